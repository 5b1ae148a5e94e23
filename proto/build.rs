//! Generates the message types, and a marker type with its policy for each RPC.

use std::{env, error::Error, fmt::Write, fs, path::PathBuf};

use heck::ToUpperCamelCase;
use prost_reflect::{ExtensionDescriptor, MethodDescriptor};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=scribe");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files = fs::read_dir("scribe/v1")?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<PathBuf>>>()?;
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "proto")
    });
    files.sort();

    let mut compiler = protox::Compiler::new(["."])?;
    compiler
        .include_imports(true)
        .include_source_info(true)
        .open_files(&files)?;
    fs::write(
        out.join("commented.binpb"),
        compiler.encode_file_descriptor_set(),
    )?;
    prost_build::Config::new()
        .bytes(["."])
        .compile_fds(compiler.file_descriptor_set())?;

    let pool = compiler.descriptor_pool();
    let option = pool
        .get_extension_by_name("scribe.v1.policy")
        .ok_or("options.proto declares no policy")?;
    let mut rpcs = String::from("rpcs! {\n");
    for service in pool.services() {
        for method in service.methods() {
            writeln!(
                rpcs,
                "{}({}) -> {}, \"/{}/{}\", {}, {};",
                method.name().to_upper_camel_case(),
                method.input().name().to_upper_camel_case(),
                method.output().name().to_upper_camel_case(),
                service.full_name(),
                method.name(),
                method.is_server_streaming(),
                policy(&method, &option)?,
            )?;
        }
    }
    fs::write(out.join("rpcs.rs"), rpcs + "}\n")?;

    // The binary decodes this one at each start, and has no use for comments.
    let mut compiler = protox::Compiler::new(["."])?;
    compiler.include_imports(true).open_files(files)?;
    Ok(fs::write(
        out.join("descriptors.binpb"),
        compiler.encode_file_descriptor_set(),
    )?)
}

/// The method's policy as a Rust expression. A scope or role that does not exist then fails to compile.
fn policy(method: &MethodDescriptor, option: &ExtensionDescriptor) -> Result<String> {
    let options = method.options();
    let declared = options.get_extension(option);
    let declared = declared
        .as_message()
        .ok_or("the policy option is not a message")?;
    let value = |name| {
        declared
            .get_field_by_name(name)
            .ok_or(format!("RpcPolicy has no field {name}"))
    };
    let variant =
        |name| value(name).map(|value| value.as_str().unwrap_or_default().to_upper_camel_case());

    let (scope, role) = (variant("scope")?, variant("least_role")?);
    if role.is_empty() {
        return Err(format!(
            "{} needs `option (policy)` with a least_role",
            method.full_name()
        )
        .into());
    }
    let scope = if scope.is_empty() {
        "None".to_owned()
    } else {
        format!("Some(scribe_domain::Scope::{scope})")
    };
    let body_mib = value("body_mib")?
        .as_u32()
        .filter(|&mib| mib > 0)
        .unwrap_or(4);
    let mut fields = format!(
        "scope: {scope}, least_role: scribe_domain::Role::{role}, body_bytes: {body_mib} << 20"
    );
    for flag in [
        "session_only",
        "anonymous",
        "review",
        "names_workspace",
        "batch_starter",
    ] {
        write!(fields, ", {flag}: {}", value(flag)?.as_bool() == Some(true))?;
    }
    Ok(format!("Policy {{ {fields} }}"))
}
