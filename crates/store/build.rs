fn main() {
    // `sqlx::migrate!` sees edits to the files that it embeds, but not new files.
    println!("cargo::rerun-if-changed=../../migrations");
    println!("cargo::rerun-if-changed=sqlx.toml");
}
