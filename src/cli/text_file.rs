//! Plain text that a person has typed and saved.

/// UTF-8, or UTF-16 with a byte order mark. Without the mark, UTF-16 can pass for UTF-8 that is full of zeros.
pub fn decode(bytes: &[u8]) -> anyhow::Result<String> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    anyhow::ensure!(
        !is_damaged && !text.contains('\0'),
        "the file is not UTF-8 text; save it as UTF-8"
    );
    Ok(text.into_owned())
}
