use unicode_normalization::UnicodeNormalization;

/// What names share that a person takes for the same: case, spacing and the encoding of accents do not count.
pub fn name_key(name: &str) -> String {
    let words: Vec<_> = name.split_whitespace().collect();
    words.join(" ").to_lowercase().nfc().collect()
}
