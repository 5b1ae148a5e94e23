use super::*;
use crate::manifest::Description;

fn described(more: Value) -> Description {
    accepted(&with(v2(json!([canvas_v2("a"), canvas_v2("b")])), more)).description
}

fn canvas_item(name: &str) -> Value {
    json!({ "type": "Canvas", "id": url(name) })
}

fn range(name: &str, items: Value) -> Value {
    json!({ "type": "Range", "id": url(name), "items": items })
}

#[test]
fn a_version_2_description_becomes_version_3_and_reads_back() {
    let description = described(json!({
        "label": [{ "@value": "Briefe", "@language": "de_AT" }, "Letters\u{0}"],
        "description": "Two leaves",
        "metadata": [{ "label": "Year", "value": 1788 }, { "label": "Empty", "value": "" }],
        "attribution": "A library",
        "license": [url("terms"), "https://creativecommons.org/licenses/by/4.0/"],
        "related": [url("record"), "javascript:void(0)"],
        "viewingDirection": "right-to-left",
        "viewingHint": "paged",
        "structures": [{ "@id": url("r"), "ranges": [url("s")] }, { "@id": url("s"), "canvases": [url("a")] }],
    }));
    let written = serde_json::to_string(&description).unwrap();
    let expected = json!({
        "label": { "de-AT": ["Briefe"], "none": ["Letters"] },
        "summary": { "none": ["Two leaves"] },
        "metadata": [
            { "label": { "none": ["Year"] }, "value": { "none": ["1788"] } },
            { "label": { "en": ["Rights"] }, "value": { "none": [url("terms")] } },
        ],
        "requiredStatement": { "label": { "en": ["Attribution"] }, "value": { "none": ["A library"] } },
        "rights": "http://creativecommons.org/licenses/by/4.0/",
        "homepage": [{ "type": "Text", "id": url("record"), "label": { "none": [url("record")] } }],
        "viewingDirection": "right-to-left",
        "behavior": ["paged"],
        "structures": [range("r", json!([range("s", json!([canvas_item("a")]))]))],
    });
    assert_eq!(written, expected.to_string());
    assert_eq!(
        serde_json::from_str::<Description>(&written).unwrap(),
        description
    );
    assert_eq!(
        accepted(&with(v3(json!([canvas("a")])), expected)).description,
        description
    );
}

#[test]
fn a_label_needs_no_english_and_a_canvas_without_one_is_given_none() {
    let labelled = with(canvas("a"), json!({ "label": { "ja": ["表紙", "一"] } }));
    let labels: Vec<_> = accepted(&v3(json!([labelled, canvas("b")])))
        .canvases
        .iter()
        .map(|c| c.label.text())
        .collect();
    assert_eq!(labels, [Some("表紙; 一".to_owned()), None]);
}

#[test]
fn ranges_that_name_their_parent_or_hold_each_other_make_a_tree() {
    let structures = json!([
        { "@id": url("child"), "within": url("top"), "canvases": [url("a"), url("unknown")] },
        { "@id": url("top") },
        { "@id": url("x"), "ranges": [url("y")] },
        { "@id": url("y"), "ranges": [url("x")], "canvases": [url("b#xywh=1,2,3,4")] },
    ]);
    let mut description = described(json!({ "structures": structures }));
    let first = range("top", json!([range("child", json!([canvas_item("a")]))]));
    let second = range(
        "x",
        json!([range("y", json!([canvas_item("b#xywh=1,2,3,4")]))]),
    );
    assert_eq!(json!(description.structures), json!([first, second]));

    description.retain_canvases(|id| id == url("b"));
    assert_eq!(json!(description.structures), json!([second]));
}

#[test]
fn an_endless_chain_of_ranges_is_cut_with_a_warning() {
    let link = |n: usize| json!({ "@id": url(&n.to_string()), "canvases": url("a"), "ranges": url(&(n + 1).to_string()) });
    let structures: Vec<_> = (0..2000).map(link).collect();
    let manifest = accepted(&with(
        v2(json!([canvas_v2("a")])),
        json!({ "structures": structures }),
    ));
    assert!(manifest.warnings[0].contains("cut at 32 levels"));
    assert!(serde_json::from_str::<Description>(&json!(manifest.description).to_string()).is_ok());
}
