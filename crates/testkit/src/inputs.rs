//! What a test needs and a checkout does not hold. `tests/client/inputs.ts` does the same for the Node suites.

use std::{env, fs::OpenOptions, io::Write, path::PathBuf, thread};

/// The only way for a test to leave work out. Under `CI=true` it fails. Elsewhere it is noted in the file that
/// `SCRIBE_TEST_SKIPS` names, from which `scripts/test` makes its summary.
pub fn skip(reason: &str) {
    let test = match thread::current().name() {
        Some("main") | None => env::args().next().unwrap_or_default(),
        Some(name) => name.to_owned(),
    };
    let note = format!("{test}: {reason}\n");
    assert!(
        !env::var("CI").is_ok_and(|ci| ci == "true"),
        "nothing is skipped under CI=true, and an input is missing for {note}"
    );
    // Not `eprintln!`, which the harness hides when a test passes.
    std::io::stderr()
        .write_all(format!("skipped {note}").as_bytes())
        .unwrap();
    if let Some(path) = env::var_os("SCRIBE_TEST_SKIPS") {
        let file = OpenOptions::new().create(true).append(true).open(path);
        file.unwrap().write_all(note.as_bytes()).unwrap();
    }
}

/// The public corpus, or `None` after a [`skip`].
pub fn corpus() -> Option<PathBuf> {
    let corpus = env::var_os("SCRIBE_CORPUS").filter(|folder| !folder.is_empty());
    if corpus.is_none() {
        skip("SCRIBE_CORPUS does not name the public corpus");
    }
    corpus.map(PathBuf::from)
}
