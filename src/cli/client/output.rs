//! The files that commands write.

use std::{fs::File, io::Write, path::Path};

use anyhow::Context;

/// An export that breaks off must not look whole, nor replace an earlier one.
pub(super) async fn write_file(
    out: &Path,
    fill: impl AsyncFnOnce(&mut File) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let partial = out.with_added_extension("partial");
    let created = out
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| File::create(&partial));
    let unwritable = || format!("cannot write {}", out.display());
    let mut file = created.with_context(unwritable)?;
    if let Err(error) = fill(&mut file).await {
        let _ = std::fs::remove_file(&partial);
        return Err(error);
    }
    std::fs::rename(partial, out).with_context(unwritable)
}

pub(super) async fn save(out: &Path, content: &[u8]) -> anyhow::Result<()> {
    write_file(out, async |file| {
        file.write_all(content)
            .with_context(|| format!("cannot write {}", out.display()))
    })
    .await
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
