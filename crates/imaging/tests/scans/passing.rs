//! Files that go to a worker as they are.

use scribe_imaging::{Imaging, Scan};

use super::fixtures::{made, with_exif_orientation};

const INK: &str = "text ink.v The_ferry_leaves_at_nine --dpi 200";

#[tokio::test]
async fn a_worker_gets_the_same_pixels_and_size_from_a_file_that_is_passed_on() {
    let imaging = Imaging::default();
    let on_its_side = with_exif_orientation(&made(&[INK, "invert ink.v out.jpg"]), 6);
    for (file, is_left_whole) in [
        (on_its_side, true),
        (made(&[INK, "copy ink.v out.png"]), true),
        (made(&[INK, "invert ink.v out.tif"]), true),
        (made(&[INK, "invert ink.v out.webp"]), false),
    ] {
        let wanted = imaging.decode(file.clone()).await.unwrap();

        let scan = imaging.pass_on(file).await.unwrap();

        let read = imaging.decode(scan.encode().await.bytes).await.unwrap();
        assert_eq!(matches!(scan, Scan::Undecoded { .. }), is_left_whole);
        assert_eq!(scan.size(), wanted.size());
        assert!(read.samples() == wanted.samples());
    }
}
