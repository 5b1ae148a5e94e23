//! Readers and writers of OCR files.
