//! Reads the members of an IIIF Collection, in Presentation 2 or 3.

use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    Manifest(String),
    Collection(String),
    /// With its position, from 1.
    Unusable(usize),
}

/// `None` for a document that is no Collection. A further page of a long one counts as a Collection in it.
pub fn members(bytes: &[u8]) -> Option<Vec<Member>> {
    let document: Value = serde_json::from_str(String::from_utf8_lossy(bytes).trim_start_matches('\u{FEFF}')).ok()?;
    if kind(&document)? != "collection" {
        return None;
    }
    let lists = [("items", ""), ("members", ""), ("collections", "collection"), ("manifests", "manifest")];
    let listed =
        lists.into_iter().flat_map(|(key, kind)| entries(&document[key]).iter().map(move |entry| (entry, kind)));
    let pages = ["first", "next"].into_iter().flat_map(|key| entries(&document[key])).map(|page| (page, "collection"));
    let member = |((entry, implied), position): ((&Value, &str), usize)| {
        let id = entry.as_str().or(entry["id"].as_str()).or(entry["@id"].as_str()).map(|id| id.trim().to_owned());
        match (kind(entry).as_deref().unwrap_or(implied), id) {
            ("manifest", Some(id)) => Member::Manifest(id),
            ("collection", Some(id)) => Member::Collection(id),
            _ => Member::Unusable(position),
        }
    };
    Some(listed.chain(pages).zip(1..).map(member).collect())
}

fn kind(resource: &Value) -> Option<String> {
    let kind = resource["type"].as_str().or(resource["@type"].as_str())?;
    Some(kind.trim_start_matches("sc:").to_ascii_lowercase())
}

/// JSON-LD lets a list of one be written as that one.
fn entries(value: &Value) -> &[Value] {
    match value {
        Value::Array(list) => list,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

#[cfg(test)]
mod tests {
    use super::{Member::*, *};

    #[test]
    fn both_versions_give_their_members_in_order() {
        let three = r#"{"type": "Collection", "items": [
            {"id": "m", "type": "Manifest"}, {"id": "c", "type": "Collection"}, {"type": "Manifest"}]}"#;
        assert_eq!(members(three.as_bytes()).unwrap(), [Manifest("m".into()), Collection("c".into()), Unusable(3)]);

        let two = "\u{FEFF}{\"@type\": \"sc:Collection\", \"manifests\": {\"@id\": \"m\"}, \"next\": \"page2\"}";
        assert_eq!(members(two.as_bytes()).unwrap(), [Manifest("m".into()), Collection("page2".into())]);
    }

    #[test]
    fn a_manifest_or_a_web_page_is_no_collection() {
        assert_eq!(members(br#"{"type": "Manifest", "items": []}"#), None);
        assert_eq!(members(b"<html>"), None);
    }
}
