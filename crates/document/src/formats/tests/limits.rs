use scribe_domain::limits::OCR_FILE_BYTES;

use super::{
    hocr::{line, page, word},
    *,
};
use crate::formats::ReadError;

/// `file(n)` has n of the limited thing.
fn holds(limit: usize, message: &str, file: impl Fn(usize) -> String) {
    accepted(&file(limit));
    let refusal = refusal(&file(limit + 1));
    assert!(refusal.contains(message), "{refusal}");
}

#[test]
fn depth_is_limited() {
    holds(128, "more than 128 levels", |n| {
        page(&["<b>".repeat(n - 1), "</b>".repeat(n - 1)].concat())
    });
}

#[test]
fn elements_are_limited() {
    holds(80_000, "more than 80000 elements", |n| {
        page(&"<b/>".repeat(n - 1))
    });
}

#[test]
fn attributes_are_limited() {
    let attributes = |n| {
        (0..n)
            .map(|index| format!(" a{index}=''"))
            .collect::<String>()
    };
    holds(64, "more than 64 attributes", |n| {
        page(&format!("<b{}/>", attributes(n)))
    });
}

#[test]
fn words_are_limited() {
    holds(4096, "more than 4096 bytes", |n| {
        page(&line(&word(&"a".repeat(n))))
    });
    holds(4096, "more than 4096 bytes", |n| {
        page(&line(&"a".repeat(n)))
    });
}

#[test]
fn annotations_are_limited_and_the_setting_is_named() {
    let file = page(&line(&word("a").repeat(8)));
    assert!(read(file.as_bytes(), 10).is_ok());
    assert!(
        read(file.as_bytes(), 9)
            .unwrap_err()
            .to_string()
            .contains("iiif.max_annotations")
    );
}

#[test]
fn size_is_limited() {
    assert_eq!(
        read(&vec![b' '; OCR_FILE_BYTES + 1], 10),
        Err(ReadError::TooLarge)
    );
}

#[test]
fn a_declared_entity_is_never_expanded() {
    let doctype = "<!DOCTYPE html [<!ENTITY e0 'ha'><!ENTITY e1 '&e0;&e0;'><!ENTITY e2 SYSTEM 'absent.txt'>]>";
    for body in [line("&e1;"), line("&e2;"), "<b title='&e1;'/>".to_owned()] {
        assert!(
            refusal(&[doctype, &page(&body)].concat())
                .contains("declared entities are never expanded")
        );
    }
}
