//! All SQL, and blobs.
