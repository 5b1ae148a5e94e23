//! Pages, their history and their OCR baselines.
