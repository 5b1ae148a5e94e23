//! The characters that the recogniser's classes stand for.

/// The list under `character_dict` in PaddleOCR's `inference.yml`: one character an entry, bare or in quotes.
pub(super) fn from_yaml(yaml: &str) -> Option<Vec<String>> {
    let lines = yaml.lines().map(|line| line.trim_start_matches(' '));
    let entries = lines
        .skip_while(|line| line.trim_end() != "character_dict:")
        .skip(1);
    let letters = entries
        .map_while(|line| line.strip_prefix("- "))
        .map(scalar)
        .collect::<Option<Vec<_>>>()?;
    (!letters.is_empty()).then_some(letters)
}

fn scalar(entry: &str) -> Option<String> {
    let inside = |quote: char| entry.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(single) = inside('\'') {
        return Some(single.replace("''", "'"));
    }
    let Some(escape) = inside('"').and_then(|double| double.strip_prefix('\\')) else {
        return Some(inside('"').unwrap_or(entry).to_owned());
    };
    match escape.strip_prefix(['x', 'u', 'U']) {
        Some(hex) => Some(char::from_u32(u32::from_str_radix(hex, 16).ok()?)?.into()),
        None if matches!(escape, "\\" | "\"" | "/") => Some(escape.to_owned()),
        // The other escapes are kinds of white space.
        None => Some(" ".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_a_character_is_read_and_the_list_ends_at_the_next_key() {
        let entries = [
            "'!'",
            "''''",
            "'\"'",
            "\\",
            "é",
            "\u{3000}",
            "\"\\U0001F600\"",
            "\"\\\\\"",
            "'-'",
        ];
        let list = entries.map(|entry| format!("  - {entry}\n")).concat();
        let yaml = format!("PostProcess:\n  character_dict:\n{list}PreProcess:\n  - DecodeImage\n");

        assert_eq!(
            from_yaml(&yaml).unwrap(),
            ["!", "'", "\"", "\\", "é", "\u{3000}", "😀", "\\", "-"]
        );
        assert_eq!(from_yaml("PostProcess:\n  name: DBPostProcess\n"), None);
    }
}
