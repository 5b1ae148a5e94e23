use std::{os::unix::fs::symlink, path::Path};

use tempfile::TempDir;
use tokio::process::Command;

use crate::harness::{fixtures::scan, refusal, scribe, stdout};

#[tokio::test]
async fn bash_completes_a_command_from_the_generated_script() {
    let script = stdout(&mut scribe(&[], &["completions", "bash"])).await;
    let press_tab = r#"COMP_WORDS=(scribe admin ba) COMP_CWORD=2; _scribe scribe ba admin; echo "${COMPREPLY[@]}""#;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script + press_tab).unwrap();
    assert_eq!(
        stdout(Command::new("bash").arg(file.path())).await,
        "backup\n"
    );
}

#[tokio::test]
async fn a_missing_program_is_named_with_the_command_that_installs_it() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("page.png"), scan("words")).unwrap();
    let path = std::env::var_os("PATH").unwrap();
    let link = |program: &str| {
        let found = std::env::split_paths(&path)
            .map(|dir| dir.join(program))
            .find(|it| Path::exists(it));
        symlink(found.unwrap(), folder.path().join(program)).unwrap();
    };
    for (package, programs) in [
        ("libvips-tools", &["vips", "vipsheader"][..]),
        ("tesseract-ocr", &[]),
    ] {
        let mut transcribe = scribe(&[], &["transcribe", "page.png"]);
        let said = refusal(transcribe.current_dir(&folder).env("PATH", folder.path())).await;
        assert!(
            said.contains(&format!("sudo apt-get install {package}`")),
            "{said}"
        );
        programs.iter().for_each(|program| link(program));
    }
}
