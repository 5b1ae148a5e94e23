//! The files in `vectors/` hold the browser to the same results: see web/src/editor/model/vectors.test.ts.

use super::*;
use crate::page::annotation::{Annotation, Header};

fn cases(json: &str) -> Vec<Value> {
    serde_json::from_str(json).unwrap()
}

#[test]
fn the_same_body_is_read_and_written_as_in_the_browser() {
    let header = Header {
        key: AnnotationKey::generate(),
        granularity: Some(Granularity::Line),
        parent: None,
        bounds: Rect::new(0, 0, 1, 1),
    };
    for case in cases(include_str!("vectors/bodies.json")) {
        let (name, item) = (
            &case["name"],
            Annotation::stored(header, &case["given"].to_string()),
        );
        assert_eq!(item.text(), case["text"], "{name}");
        assert_eq!(item.kind().as_deref(), case["type"].as_str(), "{name}");
        let written: Value = serde_json::from_str(&item.edit().text("new").finish().json).unwrap();
        assert_eq!(written, case["written"], "{name}");
    }
}
