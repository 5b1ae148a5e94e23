//! The supervision tree, and the use cases that its actors run.
