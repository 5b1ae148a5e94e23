use super::{run, write};
use crate::harness::{fixtures::scan, scribe};

#[tokio::test]
async fn a_folder_is_mirrored_as_text_and_one_bad_file_fails_alone() {
    let (folder, scratch) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    write(
        folder.path(),
        "scans/1.png",
        scan("The harbour opens at dawn"),
    );
    write(
        folder.path(),
        "scans/box 1/letter 1.5.png",
        scan("The ships come home"),
    );
    write(folder.path(), "scans/torn.png", &scan("Never read")[..200]);
    write(folder.path(), "scans/notes.txt", "no image");
    let transcribe = async |arguments: &[&str]| {
        run(scribe(&[], &["transcribe", "--context", "tesseract"])
            .args(arguments)
            .current_dir(&folder)
            .env("TMPDIR", scratch.path()))
        .await
    };

    let (status, _, errors) = transcribe(&["scans", "--out", "text"]).await;

    assert!(
        status == 1
            && errors.contains("error: scans/torn.png: ")
            && errors.contains("Wrote 2 files"),
        "{errors}"
    );
    let read = |name| std::fs::read_to_string(folder.path().join("text").join(name)).unwrap();
    assert_eq!(
        [read("1.txt"), read("box 1/letter 1.5.txt")],
        ["The harbour opens at dawn\n", "The ships come home\n"]
    );
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);

    let (status, alto, _) = transcribe(&["scans/1.png", "--format", "alto"]).await;
    assert!(status == 0 && alto.contains("CONTENT=\"harbour\""));
    assert_eq!(transcribe(&["scans/1.png", "--out", "text"]).await.0, 0);

    write(folder.path(), "scans/1.jpg", scan("A namesake"));
    let (status, _, errors) = transcribe(&["scans", "--out", "text"]).await;
    assert!(
        status == 1 && errors.contains("would both be written"),
        "{errors}"
    );
    assert_eq!(transcribe(&[]).await.0, 2);
}

#[tokio::test]
async fn what_may_be_a_persons_transcription_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["masters/1.png", "access/1.JPG", "picked/2.png"] {
        write(folder.path(), name, scan("The harbour opens at dawn"));
    }
    std::os::unix::fs::symlink("../masters/1.png", folder.path().join("picked/1.png")).unwrap();

    for (scans, format, out, typed) in [
        ("masters", "text", "masters", "masters/1.txt"),
        ("picked", "text", "masters", "masters/1.txt"),
        ("masters", "text", "access", "access/1.txt"),
        ("masters", "page", "masters/page", "masters/page/1.page.xml"),
    ] {
        write(folder.path(), typed, "As a person typed it");
        let arguments = ["transcribe", scans, "--format", format, "--out", out];
        let (status, _, errors) = run(scribe(&[], &arguments).current_dir(&folder)).await;

        assert!(
            status == 1 && errors.contains(&format!("would replace {typed}")),
            "{errors}"
        );
        let left = std::fs::read_to_string(folder.path().join(typed)).unwrap();
        assert_eq!(left, "As a person typed it");
    }
}
