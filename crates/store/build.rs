fn main() {
    // `sqlx::migrate!` sees edits to the files that it embeds, but not new files.
    println!("cargo::rerun-if-changed=../../migrations");
    println!("cargo::rerun-if-changed=sqlx.toml");
    // Queries are checked against the descriptions in .sqlx/, which scripts/record-sql refreshes, and never against
    // whatever DATABASE_URL happens to name. `cargo install` would not read that from a configuration file.
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE");
    if std::env::var_os("SQLX_OFFLINE").is_none() {
        println!("cargo::rustc-env=SQLX_OFFLINE=true");
    }
}
