//! Writes docs/programmer/rpcs.md from the .proto files, and fails when the committed page differs.

use std::{env, fs};

use prost_reflect::{DescriptorPool, FileDescriptor, MethodDescriptor};
use scribe_proto::rpc;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/programmer/rpcs.md");
const UPDATE: &str = "UPDATE_REFERENCE=1 cargo test -p scribe-proto --test reference";

const INTRODUCTION: &str = "\
Every RPC of `scribe.v1`, with the least [role and the scope](../administrator/access.md#roles-and-scopes) that it needs.
[The API](api.md) shows how to call one. Its fields, their rules and its whole description are in its service's `.proto` file.

*Review* means that a review link's session may call it, and *starter* that `items:create` is enough for whoever started the batch.
";

#[test]
fn the_list_of_rpcs_matches_the_protos() {
    let page = reference();
    if env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    assert!(
        fs::read_to_string(PAGE).unwrap() == page,
        "docs/programmer/rpcs.md is stale; run {UPDATE}"
    );
}

fn reference() -> String {
    let pool =
        DescriptorPool::decode(&include_bytes!(concat!(env!("OUT_DIR"), "/commented.binpb"))[..])
            .unwrap();
    let mut services: Vec<_> = pool.services().collect();
    services.sort_by(|one, other| one.name().cmp(other.name()));

    let mut page =
        format!("# RPCs\n\n<!-- Generated from proto/scribe/v1 by: {UPDATE} -->\n\n{INTRODUCTION}");
    for service in services {
        let file = service.parent_file();
        page += &format!(
            "\n## {}\n\n[{path}](../../proto/{path})\n\n| RPC | Needs | Does |\n|---|---|---|\n",
            service.name(),
            path = file.name(),
        );
        for method in service.methods() {
            let purpose = first_sentence(&file, method.path());
            assert!(!purpose.is_empty(), "{} has no comment", method.name());
            page += &format!("| `{}` | {} | {purpose} |\n", method.name(), needs(&method));
        }
    }
    page
}

fn first_sentence(file: &FileDescriptor, path: &[i32]) -> String {
    let source = file.file_descriptor_proto().source_code_info.as_ref();
    let mut locations = source.unwrap().location.iter();
    let location = locations.find(|location| location.path == path).unwrap();
    let words: Vec<_> = location.leading_comments().split_whitespace().collect();
    let mut sentences = words.split_inclusive(|word| word.ends_with('.'));
    sentences.next().unwrap_or_default().join(" ")
}

fn needs(method: &MethodDescriptor) -> String {
    let path = format!("/{}/{}", method.parent_service().full_name(), method.name());
    let policy = rpc::ALL.iter().find(|one| one.path == path).unwrap().policy;
    if policy.anonymous {
        return "Nothing".into();
    }
    let mut needs = format!("`{}`", policy.least_role);
    if policy.names_workspace {
        needs += " in the named workspace";
    }
    if let Some(scope) = policy.scope {
        needs += &format!(", `{scope}`");
    }
    let notes = [
        (policy.session_only, "; no keys or tokens"),
        (policy.batch_starter, "; starter"),
        (policy.review, "; review"),
    ];
    needs.extend(
        notes
            .iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, note)| *note),
    );
    needs
}
