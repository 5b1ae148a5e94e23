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

/// Vectors spell a key without its leading zeros.
fn padded(key: &Value) -> String {
    format!("{:0>32}", key.as_str().unwrap())
}

/// A row is `[key, text, box, more]`. With a `parent` it is a word, and `with` holds unknown properties.
fn annotation_of(row: &Value) -> Value {
    let more = &row[3];
    let element = |start: &str, name: &str| {
        more[name].as_str().map_or_else(String::new, |points| {
            format!(r#"<{start} points="{points}"/>"#)
        })
    };
    let drawn =
        element("polygon", "outline") + &element(r#"polyline class="baseline""#, "baseline");
    let mut selector =
        json!({"type": "FragmentSelector", "value": format!("xywh={}", row[2].as_str().unwrap())});
    if !drawn.is_empty() {
        let svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg">{drawn}</svg>"#);
        selector = json!([selector, {"type": "SvgSelector", "value": svg}]);
    }
    let mut bodies = vec![json!({"type": "TextualBody", "format": "text/plain", "value": row[1]})];
    if let Some(direction) = more.get("direction") {
        bodies[0]["textDirection"] = direction.clone();
    }
    bodies.extend(
        more.get("note")
            .map(|note| json!({"purpose": "commenting", "value": note})),
    );
    let mut annotation = json!({
        "id": canvas().annotation_id(key_of(&row[0])),
        "type": "Annotation",
        "motivation": "supplementing",
        "textGranularity": if more["parent"].is_null() { "line" } else { "word" },
        "body": bodies,
        "target": {"type": "SpecificResource", "source": canvas().uri(), "selector": selector},
    });
    let members = annotation.as_object_mut().unwrap();
    members.extend(
        more.get("parent")
            .map(|key| ("parent".into(), padded(key).into())),
    );
    members.extend(
        more.get("confidence")
            .map(|value| ("confidence".into(), value.clone())),
    );
    members.extend(more["with"].as_object().cloned().unwrap_or_default());
    annotation
}

fn key_of(key: &Value) -> AnnotationKey {
    AnnotationKey::from_hex(&padded(key)).unwrap()
}

fn each<T>(list: &Value, read: fn(&Value) -> T) -> Option<Vec<T>> {
    Some(list.as_array()?.iter().map(read).collect())
}

/// First the line `a` is `typed` over, if the case says so. A `split` at 0 halves the line.
fn edited(given: &Page, case: &Value) -> Result<Page, PageError> {
    let page = saved(given, |items| {
        if let Some(typed) = case.get("typed") {
            items[0]["body"][0]["value"] = typed.clone();
        }
    });
    if let Some(keys) = each(&case["join"], key_of) {
        page.join_lines(&keys)
    } else if let Some(keys) = each(&case["joinWords"], key_of) {
        page.join_words_into_line(&keys)
    } else if let Some(keys) = each(&case["words"], key_of) {
        keys.into_iter()
            .try_fold(page, |page, key| page.split_line_into_words(key, &[]))
    } else {
        let key = key_of(&case["split"][0]);
        match case["split"][1].as_u64().unwrap() {
            0 => page.split_line_in_two(key, 0),
            characters => page.split_line_at(key, characters as usize),
        }
    }
}

/// New keys are `f1`, `f2` and so on, in page order. A result of `null` is a refusal.
#[test]
fn lines_are_split_joined_and_fitted_as_in_the_browser() {
    for case in cases(include_str!("vectors/edits.json")) {
        let given = saved(&page(&[]), |items| {
            *items = each(&case["given"], annotation_of).unwrap()
        });
        let result = edited(&given, &case).ok().map(|page| {
            let fresh = page
                .items
                .iter()
                .filter(|item| given.get(item.key).is_none());
            let json = (1..).zip(fresh).fold(page.to_json(), |json, (n, item)| {
                json.replace(&item.key.to_string(), &padded(&format!("f{n}").into()))
            });
            let mut items = each(
                &serde_json::from_str::<Value>(&json).unwrap()["items"],
                Value::clone,
            )
            .unwrap();
            for item in &mut items {
                item.as_object_mut().unwrap().remove("writtenBy");
            }
            items
        });
        assert_eq!(
            result,
            each(&case["result"], annotation_of),
            "{}",
            case["name"]
        );
    }
}
