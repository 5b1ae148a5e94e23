//! A page's lines alone, in the plainest form of annotation, which is the one that every viewer reads.

use serde_json::{Value, json};

use super::{CONTEXT, GRANULARITY_CONTEXT, ImagePart, Presenter};
use crate::page::Page;

impl Presenter {
    /// Of each line only its id, its text and its box are copied, so nothing else in a page can become public here.
    pub fn lines(&self, page: &Page) -> String {
        let canvas = page.canvas();
        let items = page.placed_lines().into_iter().map(|line| {
            json!({
                "id": canvas.annotation_id(line.key),
                "type": "Annotation",
                "motivation": "supplementing",
                "textGranularity": "line",
                "body": text_body(&line.text),
                "target": canvas.part_uri(line.bounds),
            })
        });
        json!({
            "@context": [GRANULARITY_CONTEXT, CONTEXT],
            "id": self.part_id(canvas.image(), ImagePart::Lines),
            "type": "AnnotationPage",
            "items": items.collect::<Value>(),
        })
        .to_string()
    }
}

/// Viewers take even plain text for HTML, so text that could pass for markup is given as HTML, escaped.
pub(super) fn text_body(text: &str) -> Value {
    if !text.contains(['<', '&']) {
        return json!({ "type": "TextualBody", "format": "text/plain", "value": text });
    }
    let escaped = quick_xml::escape::partial_escape(text);
    json!({ "type": "TextualBody", "format": "text/html", "value": format!("<span>{escaped}</span>") })
}
