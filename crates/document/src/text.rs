//! How words make a line, in any script.
