//! What a PDF gets of a scan.

use bytes::Bytes;
use scribe_document::geometry::Rotation;
use scribe_imaging::{Coding, Embeddable, Imaging};

use super::{
    assert_shows,
    fixtures::{Directory, HEIGHT, WIDTH, made, tiff, with_exif_orientation},
};

async fn embedded(scan: &Bytes, quarters: i64) -> Embeddable {
    let (imaging, turn) = (Imaging::default(), Rotation::new(quarters));
    imaging.embeddable(scan.clone(), None, turn).await.unwrap()
}

fn paper(scan: &Embeddable) -> Option<(u32, u32)> {
    scan.points
        .map(|(x, y)| (x.round() as u32, y.round() as u32))
}

#[tokio::test]
async fn a_jpeg_is_not_coded_again_to_be_turned() {
    let plain = made(&["copy page.png out.jpg[strip,Q=30]"]);

    let scan = embedded(&with_exif_orientation(&plain, 6), 1).await;

    assert_eq!((&scan.data, scan.turn.degrees()), (&plain, 180));
    assert_eq!(
        (scan.width, scan.height, scan.points),
        (WIDTH, HEIGHT, None)
    );
}

#[tokio::test]
async fn a_mirrored_or_cmyk_jpeg_becomes_an_upright_one_of_rgb() {
    let mirrored = with_exif_orientation(&made(&["copy page.png out.jpg[strip]"]), 2);
    let cmyk = made(&[super::TO_CMYK, "copy step.v out.jpg"]);
    for (file, quarter) in [(mirrored, 1), (cmyk, 0)] {
        let scan = embedded(&file, 0).await;
        assert_eq!(scan.coding, Coding::Jpeg { is_grey: false });
        assert_shows(scan.data, (WIDTH, HEIGHT), quarter).await;
    }
}

#[tokio::test]
async fn a_1_bit_scan_stays_one_and_its_resolution_gives_the_paper() {
    let fax = tiff([Directory::group3().at(200, 100)]);
    let png = made(&["colourspace page.png out.png[bitdepth=1] b-w"]);
    let palette = made(&["copy page.png out.png[palette,bitdepth=1]"]);

    let turned = embedded(&fax, 1).await;

    assert_eq!(
        (paper(&turned), turned.turn.degrees()),
        (Some((288, 216)), 90)
    );
    for file in [fax, png, palette] {
        let scan = embedded(&file, 0).await;
        assert!(matches!(scan.coding, Coding::Group4 | Coding::Flate));
        assert_eq!((scan.width, scan.height), (WIDTH, HEIGHT));
        assert!(scan.data.len() < 2 * file.len());
    }
}
