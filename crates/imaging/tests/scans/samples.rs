//! Pixels that are not square, and samples that do not mean what they seem to.

use scribe_document::geometry::Size;
use scribe_imaging::{Imaging, Preview, Spool};

use super::{
    assert_shows,
    fixtures::{Directory, HEIGHT, WIDTH, made, tiff},
    grey,
};

#[tokio::test]
async fn a_fax_gets_square_pixels_once() {
    let fax = || Directory::group3().at(204, 98);
    let imaging = Imaging::default();

    assert_shows(tiff([fax()]), (WIDTH, 833), 0).await;
    assert_shows(tiff([fax().with(274, &[6])]), (833, WIDTH), 1).await;
    assert_shows(
        made(&["copy page.png out.jpg --xres 4 --yres 8"]),
        (1200, HEIGHT),
        0,
    )
    .await;
    let display = imaging.ingest(tiff([fax()])).await.unwrap().display;
    assert_eq!(
        imaging.probe(display).await.unwrap().size,
        Size::new(WIDTH, 833)
    );
}

#[tokio::test]
async fn a_resolution_that_cannot_be_true_stretches_nothing() {
    for (across, down) in [(300, 1), (72, 96), (2400, 100), (300, 301)] {
        let scan = tiff([Directory::group3().at(across, down)]);
        assert_shows(scan, (WIDTH, HEIGHT), 0).await;
    }
}

#[tokio::test]
async fn few_bits_in_16_fill_the_whole_range() {
    let stating = |white: u16| Directory::deep(9, white, 1).with(281, &[white]);
    let scans = [
        stating(1023),
        stating(4095),
        stating(3000),
        Directory::deep(9, 1023, 1),
        Directory::deep(9, 4095, 1).with(281, &[255]),
        Directory::deep(9, 16383, 1).with(281, &[65535]),
        Directory::deep(4095, 0, 0),
        Directory::deep(9, 65535, 1).with(281, &[4095]),
    ];
    for (index, scan) in scans.into_iter().enumerate() {
        let display = grey(
            &Imaging::default()
                .ingest(tiff([scan]))
                .await
                .unwrap()
                .display,
        );
        let (ink, paper) = (display[(9, 9)][0], display[(500, 300)][0]);
        assert!(ink < 5 && paper > 250, "{index}: {ink} on {paper}");
    }
    let colour = made(&[
        "linear page.png a.v 16 0",
        "cast a.v b.v ushort",
        "copy b.v out.png[bitdepth=16] --interpretation rgb16",
    ]);
    assert_shows(colour, (WIDTH, HEIGHT), 0).await;
}

#[tokio::test]
async fn an_extra_band_is_transparency_only_if_the_file_says_so() {
    for scan in [
        Directory::with_extra([0; 4], [255, 255, 255, 0], 0),
        Directory::with_extra([0; 2], [255, 0], 0),
        Directory::with_extra([0, 0, 0, 255], [0; 4], 2),
    ] {
        assert_shows(tiff([scan]), (WIDTH, HEIGHT), 0).await;
    }
}

#[tokio::test]
async fn a_page_of_a_tiff_keeps_its_depth_its_coding_and_its_resolution() {
    let pages = || {
        [
            Directory::group3().at(204, 98),
            Directory::deep(0, 3000, 1).with(281, &[3000]),
            Directory::palette(),
        ]
    };
    let (imaging, spool) = (Imaging::default(), Spool::new().unwrap());
    std::fs::write(spool.path(), tiff(pages())).unwrap();
    let document = imaging.open_document(spool).await.unwrap();

    for (index, alone) in pages().map(|page| tiff([page])).into_iter().enumerate() {
        let page = document.page(index, false).await.unwrap().image;
        assert!(page.len() <= alone.len() + 8);
        let (page, alone) = tokio::try_join!(imaging.ingest(page), imaging.ingest(alone)).unwrap();
        assert_eq!(page.display, alone.display);
    }
}

#[tokio::test]
async fn the_stored_previews_of_a_1_bit_scan_take_no_more_room_than_it_does() {
    let imaging = Imaging::default();
    for scan in [
        tiff([Directory::group3()]),
        made(&["colourspace page.png out.png[bitdepth=1] b-w"]),
    ] {
        let image = imaging.ingest(scan.clone()).await.unwrap();
        let stored = Preview::ALL.map(|preview| image.stored(preview).len());
        assert!(stored[0] + stored[1] <= scan.len(), "{stored:?}");
    }
    let colour = imaging
        .ingest(made(&["copy page.png out.png"]))
        .await
        .unwrap();
    assert_eq!(colour.stored(Preview::Display), colour.display);
}
