//! What readers make of a whole file is tested in tests/pdf.

use super::language::tag;

#[test]
fn a_language_is_stated_only_as_a_tag() {
    for (typed, expected) in [
        ("ger", "de"),
        ("Français; Latin", "fr"),
        ("pt_BR", "pt-BR"),
        ("grc+lat", "grc"),
    ] {
        assert_eq!(tag(typed).unwrap(), expected);
    }
    assert_eq!(["", "mostly Scots", "de) /JS"].map(tag), [None, None, None]);
}
