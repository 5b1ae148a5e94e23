//! The model worker and its engines.
