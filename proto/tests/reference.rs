//! Writes docs/api-reference.md from the .proto files, and fails when the committed page differs.

use std::{collections::BTreeMap, env, fs};

use prost_reflect::{
    DescriptorPool, FieldDescriptor, FileDescriptor, Kind, MessageDescriptor, MethodDescriptor,
};
use scribe_proto::{rpc, v1::FieldRules};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/api-reference.md");
const UPDATE: &str = "UPDATE_REFERENCE=1 cargo test -p scribe-proto --test reference";

#[test]
fn the_api_reference_matches_the_protos() {
    let page = reference();
    if env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    assert!(
        fs::read_to_string(PAGE).unwrap() == page,
        "docs/api-reference.md is stale; run {UPDATE}"
    );
}

fn reference() -> String {
    let pool =
        DescriptorPool::decode(&include_bytes!(concat!(env!("OUT_DIR"), "/commented.binpb"))[..])
            .unwrap();
    let mut services: Vec<_> = pool.services().collect();
    services.sort_by(|one, other| one.name().cmp(other.name()));

    let mut page = format!(
        "# API reference\n\n<!-- Generated from proto/scribe/v1 by: {UPDATE} -->\n\n\
         Every RPC of `scribe.v1`. [The API](api.md) shows how to call them. JSON spells field names in lowerCamelCase.\n\
         A field that is left out breaks no rule but *required*. † marks a field that the Lehigh server lacks.\n\n\
         | Service | RPCs |\n|---|---|\n"
    );
    for service in &services {
        let methods: Vec<_> = service
            .methods()
            .map(|method| link(method.name()))
            .collect();
        page += &format!("| {} | {} |\n", link(service.name()), methods.join(", "));
    }
    let mut types = BTreeMap::new();
    for service in &services {
        page += &section(
            "##",
            service.name(),
            &comment(&service.parent_file(), service.path()),
        );
        for method in service.methods() {
            let about = comment(&method.parent_file(), method.path());
            assert!(!about.is_empty(), "{} has no comment", method.name());
            page += &section("###", method.name(), &about);
            page += &format!("\n{}\n", access(&method));
            page += &fields("Request", &method.input(), &mut types);
            page += &fields(
                if method.is_server_streaming() {
                    "Each response"
                } else {
                    "Response"
                },
                &method.output(),
                &mut types,
            );
        }
    }
    page + "\n## Types\n" + &types.into_values().collect::<String>()
}

fn link(name: &str) -> String {
    format!("[{name}](#{})", name.to_lowercase())
}

fn section(level: &str, name: &str, about: &str) -> String {
    format!(
        "\n{level} {name}\n{}",
        if about.is_empty() {
            String::new()
        } else {
            format!("\n{about}\n")
        }
    )
}

fn comment(file: &FileDescriptor, path: &[i32]) -> String {
    let locations = &file
        .file_descriptor_proto()
        .source_code_info
        .as_ref()
        .unwrap()
        .location;
    let location = locations
        .iter()
        .find(|location| location.path == path)
        .unwrap();
    location
        .leading_comments()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

fn those_that_hold<const N: usize>(clauses: [(bool, String); N]) -> Vec<String> {
    clauses
        .into_iter()
        .filter_map(|(holds, clause)| holds.then_some(clause))
        .collect()
}

fn access(method: &MethodDescriptor) -> String {
    let path = format!("/{}/{}", method.parent_service().full_name(), method.name());
    let policy = rpc::ALL.iter().find(|one| one.path == path).unwrap().policy;
    let place = if policy.names_workspace {
        " in the named workspace"
    } else {
        ""
    };
    let clauses = those_that_hold([
        (true, format!("`POST {path}`")),
        (policy.anonymous, "open to anyone".into()),
        (
            !policy.anonymous,
            format!("least role `{}`{place}", policy.least_role),
        ),
        (
            policy.scope.is_some(),
            policy
                .scope
                .map(|scope| format!("scope `{scope}`"))
                .unwrap_or_default(),
        ),
        (
            policy.batch_starter,
            "or `items:create` for whoever started the batch".into(),
        ),
        (policy.session_only, "no keys or tokens".into()),
        (
            policy.review && !policy.anonymous,
            "open to a review session".into(),
        ),
        (
            policy.body_bytes != 4 << 20,
            format!("up to {} MiB", policy.body_bytes >> 20),
        ),
    ]);
    clauses.join(" · ")
}

/// The message's table. The types that it names are added to `types`.
fn fields(
    title: &str,
    message: &MessageDescriptor,
    types: &mut BTreeMap<String, String>,
) -> String {
    let rows = message.fields().map(|field| {
        let mark = if field.number() >= 100 { " †" } else { "" };
        let notes = [comment(&field.parent_file(), field.path()), rules(&field)]
            .join(" ")
            .replace('|', "\\|");
        format!(
            "| `{}`{mark} | {} | {} |\n",
            field.name(),
            type_of(&field, types),
            notes.trim()
        )
    });
    match rows.collect::<String>() {
        rows if rows.is_empty() => format!("\n{title}: no fields.\n"),
        rows => format!("\n| {title} | Type | Notes |\n|---|---|---|\n{rows}"),
    }
}

fn type_of(field: &FieldDescriptor, types: &mut BTreeMap<String, String>) -> String {
    let name = match field.kind() {
        Kind::Message(message) => {
            let about = comment(&message.parent_file(), message.path());
            let table = fields("Field", &message, types);
            types.insert(
                message.name().to_owned(),
                section("###", message.name(), &about) + &table,
            );
            link(message.name())
        }
        Kind::Enum(defined) => {
            let file = defined.parent_file();
            let rows = defined.values().map(|value| {
                format!(
                    "| `{}` | {} |\n",
                    value.name(),
                    comment(&file, value.path())
                )
            });
            let table = format!(
                "\n| Value | Notes |\n|---|---|\n{}",
                rows.collect::<String>()
            );
            types.insert(
                defined.name().to_owned(),
                section("###", defined.name(), &comment(&file, defined.path())) + &table,
            );
            link(defined.name())
        }
        scalar => format!("{scalar:?}"),
    };
    if field.is_list() {
        format!("list of {name}")
    } else {
        name
    }
}

fn rules(field: &FieldDescriptor) -> String {
    let rules = FieldRules::of(field);
    let excluded = rules
        .not_in
        .iter()
        .filter_map(|&number| field.kind().as_enum()?.get_value(number));
    let excluded: Vec<_> = excluded.map(|value| value.name().to_owned()).collect();
    let clauses = those_that_hold([
        (rules.required, "required".into()),
        (
            !rules.either.is_empty(),
            format!("exactly one of this and `{}`", rules.either),
        ),
        (
            !rules.requires.is_empty(),
            format!("with its `{}`", rules.requires),
        ),
        (
            rules.min_items > 0,
            format!("at least {} entries", rules.min_items),
        ),
        (
            rules.max_items > 0,
            format!("at most {} entries", rules.max_items),
        ),
        (rules.unique, "no repeats".into()),
        (rules.not_blank, "not blank".into()),
        (
            rules.min_chars > 0,
            format!("at least {} characters", rules.min_chars),
        ),
        (
            rules.max_chars > 0,
            format!("at most {} characters", rules.max_chars),
        ),
        (
            rules.max_bytes > 0,
            format!("at most {} bytes", rules.max_bytes),
        ),
        (
            !rules.pattern.is_empty(),
            format!("matches `{}`", rules.pattern),
        ),
        (
            !rules.one_of.is_empty(),
            format!("one of `{}`", rules.one_of.join("`, `")),
        ),
        (rules.email, "an email address".into()),
        (rules.min.is_some(), format!("at least {}", rules.min())),
        (
            rules.max.is_some(),
            format!("at most {}", rules.max() as i64),
        ),
        (
            !excluded.is_empty(),
            format!("not `{}`", excluded.join("`, `")),
        ),
    ]);
    if clauses.is_empty() {
        String::new()
    } else {
        format!("*({})*", clauses.join("; "))
    }
}
