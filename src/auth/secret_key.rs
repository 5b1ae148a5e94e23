//! Where the deployment's one secret key is kept.

use std::{fs, io::Write, path::Path};

use anyhow::Context;
use secrecy::{ExposeSecret, SecretString};

use super::{Keyring, Settings};

/// `data` is the folder of an embedded database. Replicas share no folder, so they must be given the key.
pub fn secret_key(settings: &Settings, data: Option<&Path>) -> anyhow::Result<SecretString> {
    if let Some(secret) = &settings.secret_key {
        Keyring::new(secret).context("in the setting auth.secret_key")?;
        return Ok(secret.clone());
    }
    let data = data.context(
        "database.url needs auth.secret_key (SCRIBE_AUTH__SECRET_KEY), the same on every replica; \
         `openssl rand -hex 32` makes one",
    )?;
    keep_secret_key(data, &hex::encode(rand::random::<[u8; 32]>()).into())
}

/// The key in the data folder, which is `new` if there was none.
pub fn keep_secret_key(data: &Path, new: &SecretString) -> anyhow::Result<SecretString> {
    let path = data.join("secret.key");
    if !path.try_exists()? {
        write(data, &path, new).with_context(|| format!("could not write {}", path.display()))?;
    }
    let secret = fs::read_to_string(&path)
        .with_context(|| format!("could not read {}", path.display()))?
        .into();
    Keyring::new(&secret).with_context(|| format!("in {}", path.display()))?;
    Ok(secret)
}

/// The file is readable by its owner alone, and durable before the database names it.
fn write(folder: &Path, path: &Path, secret: &SecretString) -> std::io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{}", secret.expose_secret().trim())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    fs::File::open(folder)?.sync_all()
}
