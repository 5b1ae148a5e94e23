//! Contexts and their selection rules.
