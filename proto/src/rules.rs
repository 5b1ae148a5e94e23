//! Holds a request to the `(rules)` on its fields. `options.proto` says what each rule means.

use std::{
    collections::{HashMap, HashSet},
    sync::{LazyLock, OnceLock},
};

use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, Value};
use regex::Regex;

use crate::{ConnectError, method::DESCRIPTORS, v1::FieldRules};

struct Rules {
    declared: FieldRules,
    pattern: OnceLock<Regex>,
}

/// By the field's full name. Every field of every message is here.
static RULES: LazyLock<HashMap<String, Rules>> = LazyLock::new(|| {
    let fields = DESCRIPTORS
        .all_messages()
        .flat_map(|message| message.fields().collect::<Vec<_>>());
    let rules = |field: &FieldDescriptor| Rules {
        declared: FieldRules::of(field),
        pattern: OnceLock::new(),
    };
    fields
        .map(|field| (field.full_name().to_owned(), rules(&field)))
        .collect()
});

impl FieldRules {
    pub fn of(field: &FieldDescriptor) -> Self {
        let option = field.parent_pool().get_extension_by_name("scribe.v1.rules");
        let declared = option.and_then(|option| {
            field
                .options()
                .get_extension(&option)
                .as_message()?
                .transcode_to()
                .ok()
        });
        declared.expect("options.proto declares the rules option")
    }
}

/// The first broken rule, as the path to its field and what the field must be.
struct Broken {
    path: String,
    demand: String,
}

impl From<String> for Broken {
    fn from(demand: String) -> Self {
        Self {
            path: String::new(),
            demand,
        }
    }
}

impl Broken {
    fn under(self, parent: &str) -> Self {
        Self {
            path: format!("{parent}{}", self.path),
            ..self
        }
    }
}

macro_rules! demand {
    ($holds:expr, $($demand:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($demand)*).into());
        }
    };
}

pub(crate) fn check(request: &DynamicMessage) -> Result<(), ConnectError> {
    check_message(request).map_err(|Broken { path, demand }| {
        ConnectError::invalid_argument(format!("{} {demand}", path.trim_start_matches('.')))
    })
}

fn check_message(message: &DynamicMessage) -> Result<(), Broken> {
    for field in prost_reflect::ReflectMessage::descriptor(message).fields() {
        check_field(message, &field)
            .map_err(|broken| broken.under(&format!(".{}", field.name())))?;
    }
    Ok(())
}

fn check_field(message: &DynamicMessage, field: &FieldDescriptor) -> Result<(), Broken> {
    let rules = &RULES[field.full_name()];
    let FieldRules {
        required,
        either,
        min_items,
        max_items,
        unique,
        ..
    } = &rules.declared;
    let is_set = message.has_field(field);
    demand!(
        either.is_empty() || is_set != message.has_field_by_name(either),
        "or {either} must be set, and not both"
    );
    demand!(is_set || !required, "is required");
    if !is_set {
        return Ok(());
    }
    let value = message.get_field(field);
    let Some(entries) = value.as_list() else {
        return check_value(&value, field, rules);
    };
    demand!(
        entries.len() >= *min_items as usize,
        "must have at least {min_items} entries"
    );
    demand!(
        within(entries.len(), *max_items),
        "must have at most {max_items} entries"
    );
    let mut seen = HashSet::new();
    for (index, entry) in entries.iter().enumerate() {
        check_value(entry, field, rules).map_err(|broken| broken.under(&format!("[{index}]")))?;
        demand!(
            !unique || seen.insert((entry.as_str(), entry.as_u64())),
            "must not repeat an entry, as it does at [{index}]"
        );
    }
    Ok(())
}

fn check_value(value: &Value, field: &FieldDescriptor, rules: &Rules) -> Result<(), Broken> {
    let FieldRules {
        max_bytes,
        not_in,
        requires,
        ..
    } = &rules.declared;
    match value {
        Value::String(text) => return check_text(text, rules),
        Value::Bytes(bytes) => {
            demand!(
                within(bytes.len(), *max_bytes),
                "must be at most {max_bytes} bytes"
            );
        }
        Value::Message(inner) => {
            demand!(
                requires.is_empty() || inner.has_field_by_name(requires),
                "must have its {requires}"
            );
            return check_message(inner);
        }
        Value::EnumNumber(number) => {
            let Kind::Enum(defined) = field.kind() else {
                return Ok(());
            };
            let allowed = || {
                defined
                    .values()
                    .filter(|one| one.number() != 0 && !not_in.contains(&one.number()))
            };
            demand!(
                allowed().any(|one| one.number() == *number),
                "must be one of {}",
                allowed()
                    .map(|one| one.name().to_owned())
                    .collect::<Vec<_>>()
                    .join(", ")
            );
        }
        Value::I32(number) => return check_number(f64::from(*number), &rules.declared),
        Value::U32(number) => return check_number(f64::from(*number), &rules.declared),
        Value::I64(number) => return check_number(*number as f64, &rules.declared),
        Value::U64(number) => return check_number(*number as f64, &rules.declared),
        Value::F32(number) => return check_number(f64::from(*number), &rules.declared),
        Value::F64(number) => return check_number(*number, &rules.declared),
        Value::Bool(_) | Value::List(_) | Value::Map(_) => {}
    }
    Ok(())
}

fn check_number(number: f64, rules: &FieldRules) -> Result<(), Broken> {
    let (min, max) = (rules.min.unwrap_or(f64::MIN), rules.max.unwrap_or(f64::MAX));
    demand!(number.is_finite(), "must be a finite number");
    demand!(number >= min, "must be at least {min}");
    demand!(number <= max, "must be at most {max}");
    Ok(())
}

fn check_text(text: &str, rules: &Rules) -> Result<(), Broken> {
    let FieldRules {
        not_blank,
        min_chars,
        max_chars,
        max_bytes,
        pattern,
        one_of,
        email,
        ..
    } = &rules.declared;
    let chars = text.chars().count();
    demand!(
        within(text.len(), *max_bytes),
        "must be at most {max_bytes} bytes"
    );
    demand!(
        within(chars, *max_chars),
        "must be at most {max_chars} characters"
    );
    demand!(
        chars >= *min_chars as usize,
        "must be at least {min_chars} characters"
    );
    // Postgres cannot store it.
    demand!(!text.contains('\0'), "must not contain the NUL character");
    demand!(
        !not_blank || !text.trim_start().is_empty(),
        "must not be blank"
    );
    demand!(
        one_of.is_empty() || one_of.iter().any(|one| one == text),
        "must be one of {}",
        one_of.join(", ")
    );
    demand!(!email || is_email(text), "must be an email address");
    let regex = || {
        rules
            .pattern
            .get_or_init(|| Regex::new(pattern).expect("a test compiles every pattern"))
    };
    demand!(
        pattern.is_empty() || regex().is_match(text),
        "must match {pattern}"
    );
    Ok(())
}

/// A limit of 0 is one that was not declared.
fn within(size: usize, limit: u32) -> bool {
    limit == 0 || size <= limit as usize
}

/// A bare address, without a display name.
pub fn is_email(text: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|one| one.is_alphanumeric() || one == '-')
    };
    let is_local =
        |one: char| !one.is_whitespace() && !one.is_control() && !"<>()[],;:\"\\".contains(one);
    text.split_once('@').is_some_and(|(local, host)| {
        !local.is_empty() && local.chars().all(is_local) && host.split('.').all(is_label)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{Codec, Rpc, rpc};

    fn verdict<R: Rpc>(_: R, request: Value) -> String {
        let read = Codec::Json.read_request(R::METHOD, request.to_string().into());
        read.map_or_else(|error| error.message, |_| "ok".to_owned())
    }

    #[test]
    fn every_pattern_compiles_and_no_request_has_a_list_of_numbers() {
        for rules in RULES.values() {
            Regex::new(&rules.declared.pattern).unwrap();
        }
        // The codec would count a packed list as one value.
        let mut messages: Vec<_> = rpc::ALL.iter().map(|method| method.request()).collect();
        while let Some(message) = messages.pop() {
            assert!(
                message.fields().all(|field| !field.is_packed()),
                "{}",
                message.name()
            );
            messages.extend(
                message
                    .fields()
                    .filter_map(|field| field.kind().as_message().cloned()),
            );
        }
    }

    #[test]
    fn a_refusal_names_the_field_by_its_path() {
        let file = json!({"filename": "a.png", "size": 1, "contentSha256": "a".repeat(64)});
        let batch = |second| {
            verdict(
                rpc::StartUploadBatch,
                json!({"batchId": "b", "files": [file, second]}),
            )
        };
        assert_eq!(batch(file.clone()), "ok");
        assert_eq!(
            batch(json!({"filename": "b.png"})),
            "files[1].size is required"
        );
        assert_eq!(
            batch(json!({"filename": "b\0"})),
            "files[1].filename must not contain the NUL character"
        );
        assert_eq!(
            batch(json!({"filename": "b", "size": 1, "contentSha256": "A".repeat(64)})),
            "files[1].content_sha256 must match ^[0-9a-f]{64}$"
        );
    }

    #[test]
    fn text_is_measured_in_characters_and_may_not_be_only_space() {
        let rename = |name: String| verdict(rpc::RenameItem, json!({"itemId": "i", "name": name}));
        assert_eq!(rename("é".repeat(255)), "ok");
        assert_eq!(
            rename("é".repeat(256)),
            "name must be at most 255 characters"
        );
        assert_eq!(rename(" \u{a0}\n".into()), "name must not be blank");
    }

    #[test]
    fn lists_numbers_and_enums_keep_to_their_rules() {
        let join = |ids| {
            verdict(
                rpc::JoinLines,
                json!({"itemImageId": 1, "annotationPageJson": "{}", "selectedAnnotationIds": ids}),
            )
        };
        assert_eq!(
            join(json!(["a"])),
            "selected_annotation_ids must have at least 2 entries"
        );
        assert_eq!(
            join(json!(["a", ""])),
            "selected_annotation_ids[1] must not be blank"
        );
        assert_eq!(
            join(json!(["a", "a"])),
            "selected_annotation_ids must not repeat an entry, as it does at [1]"
        );
        assert_eq!(
            verdict(rpc::ListItems, json!({"pageSize": 101})),
            "page_size must be at most 100"
        );
        for format in [5, 77] {
            let request = json!({"itemImageId": 1, "expectedRevision": 1, "format": format});
            assert!(
                verdict(rpc::ExportAnnotationPage, request).starts_with("format must be one of ")
            );
        }
        let context = json!({"name": "n", "segmentationModel": "m", "transcriptionProvider": "p", "temperature": "NaN"});
        assert_eq!(
            verdict(rpc::CreateContext, json!({"context": context})),
            "context.temperature must be a finite number"
        );
        assert_eq!(
            verdict(rpc::UpdateContext, json!({"context": context})),
            "context must have its id"
        );
    }

    #[test]
    fn ocr_comes_with_exactly_one_image() {
        let ocr = |url, data| {
            verdict(
                rpc::ProcessHocr,
                json!({"hocr": "x", "idempotencyKey": "k", "imageUrl": url, "imageData": data}),
            )
        };
        assert_eq!([ocr("u", ""), ocr("", "AA==")], ["ok", "ok"]);
        assert_eq!(
            [ocr("", ""), ocr("u", "AA==")],
            ["image_url or image_data must be set, and not both"; 2]
        );
    }

    #[test]
    fn a_member_needs_a_bare_address_and_may_be_a_transcriber() {
        let add = |email| {
            verdict(
                rpc::AddWorkspaceMember,
                json!({"workspaceId": 1, "email": email, "role": "transcriber"}),
            )
        };
        assert_eq!(add("o'neil+scans@example.org"), "ok");
        for email in [
            "example.org",
            "A <a@example.org>",
            "a@b@example.org",
            "a@example..org",
        ] {
            assert_eq!(add(email), "email must be an email address");
        }
    }
}
