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

    write(folder.path(), "scans/1.txt", "As a person typed it");
    let (status, _, errors) = transcribe(&["scans", "--out", "text/../scans"]).await;
    assert!(
        status == 1 && errors.contains("would replace scans/1.txt"),
        "{errors}"
    );
    assert_eq!(read("../scans/1.txt"), "As a person typed it");
    assert_eq!(transcribe(&["scans/1.png", "--out", "text"]).await.0, 0);

    write(folder.path(), "scans/1.jpg", scan("A namesake"));
    let (status, _, errors) = transcribe(&["scans", "--out", "text"]).await;
    assert!(
        status == 1 && errors.contains("would both be written"),
        "{errors}"
    );
    assert_eq!(transcribe(&[]).await.0, 2);
}
