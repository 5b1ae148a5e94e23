//! Scans as scanners, phones and archives save them, through the real libvips.

mod embedding;
mod fixtures;
mod negatives;
mod passing;
mod pdfs;
mod samples;

use std::time::Duration;

use bytes::Bytes;
use fixtures::{Directory, HEIGHT, WIDTH, made, tiff, with_exif_orientation};
use image::GrayImage;
use scribe_document::geometry::{Rect, Size};
use scribe_imaging::{Format, ImageError, Imaging, Limits, Preview};

/// Which quarters are dark: top left, top right, bottom left, bottom right.
fn dark_quarters(image: &GrayImage) -> Vec<usize> {
    let shades = [(1, 1), (3, 1), (1, 3), (3, 3)]
        .map(|(x, y)| image[(image.width() * x / 4, image.height() * y / 4)][0]);
    assert!(
        shades.iter().all(|shade| !(70..230).contains(shade)),
        "neither ink nor paper: {shades:?}"
    );
    (0..4).filter(|&quarter| shades[quarter] < 128).collect()
}

fn grey(encoded: &[u8]) -> GrayImage {
    image::load_from_memory(encoded).unwrap().into_luma8()
}

/// The previews, and what a worker is sent, all show the picture with its ink in `quarter`.
async fn assert_shows(file: Bytes, (width, height): (u32, u32), quarter: usize) -> Format {
    let imaging = Imaging::default();
    let (ingested, raster) =
        tokio::try_join!(imaging.ingest(file.clone()), imaging.decode(file)).unwrap();
    let size = Size::new(width, height);
    assert_eq!((ingested.size, raster.size()), (size, size));
    let copies = [
        (ingested.display, Preview::Display.size(size)),
        (ingested.thumb, Preview::Thumb.size(size)),
        (raster.encode().await.bytes, size),
    ];
    for (copy, size) in copies {
        let mut decoder = image::ImageReader::new(std::io::Cursor::new(&copy))
            .with_guessed_format()
            .unwrap()
            .into_decoder()
            .unwrap();
        assert_eq!(
            image::ImageDecoder::orientation(&mut decoder).unwrap(),
            image::metadata::Orientation::NoTransforms
        );
        let copy = grey(&copy);
        assert_eq!(
            (copy.dimensions(), dark_quarters(&copy)),
            ((size.width, size.height), vec![quarter])
        );
    }
    ingested.format
}

async fn refusal(file: impl Into<Bytes>) -> String {
    let (imaging, file) = (Imaging::default(), file.into());
    let error = imaging.ingest(file.clone()).await.unwrap_err();
    assert!(error.is_bad_input());
    assert_eq!(
        imaging.decode(file).await.err().unwrap().to_string(),
        error.to_string()
    );
    error.to_string()
}

macro_rules! reads {
    ($($name:ident: $format:ident = $file:expr;)*) => {$(
        #[tokio::test]
        async fn $name() {
            assert_eq!(assert_shows($file, (WIDTH, HEIGHT), 0).await, Format::$format);
        }
    )*};
}

const TO_GREY: &str = "colourspace page.png step.v b-w";
const TO_CMYK: &str = "icc_transform page.png step.v cmyk --input-profile srgb";

reads! {
    reads_progressive_jpeg: Jpeg = made(&["copy page.png out.jpg[interlace]"]);
    reads_cmyk_jpeg: Jpeg = made(&[TO_CMYK, "copy step.v out.jpg"]);
    reads_cmyk_tiff_without_a_profile: Tiff = made(&[TO_CMYK, "copy step.v out.tif[strip,profile=none]"]);
    reads_palette_png: Png = made(&["copy page.png out.png[palette,bitdepth=2]"]);
    reads_palette_tiff: Tiff = tiff([Directory::palette()]);
    reads_16_bit_colour_tiff: Tiff = made(&["colourspace page.png out.tif[compression=lzw] rgb16"]);
    reads_16_bit_grey_png: Png = made(&["colourspace page.png out.png[bitdepth=16] grey16"]);
    reads_group_3_tiff: Tiff = tiff([Directory::group3()]);
    reads_fax_tiff_with_reversed_bits: Tiff = tiff([Directory::group3().bits_reversed()]);
    reads_group_4_tiff: Tiff = made(&[TO_GREY, "copy step.v out.tif[bitdepth=1,compression=ccittfax4,miniswhite]"]);
    reads_jpeg_compressed_tiff: Tiff = made(&["copy page.png out.tif[compression=jpeg]"]);
    reads_a_pyramid_as_one_page: Tiff = made(&["copy page.png out.tif[tile,pyramid,tile-width=64,tile-height=64]"]);
    reads_a_bigtiff_pyramid: Tiff = made(&["copy page.png out.tif[bigtiff,tile,pyramid]"]);
    reads_past_a_marked_thumbnail: Tiff = tiff([Directory::grey(300, 300).with(254, &[1]), Directory::grey(WIDTH, HEIGHT)]);
    reads_past_an_unmarked_thumbnail: Tiff = tiff([Directory::grey(WIDTH, HEIGHT), Directory::grey(120, 80)]);
    reads_jpeg_2000_at_full_size: Jpeg2000 = made(&["copy page.png out.jp2"]);
    reads_heic: Heic = made(&["copy page.png out.heic"]);
    reads_gif: Gif = made(&["copy page.png out.gif"]);
    puts_transparent_webp_on_white: WebP = made(&["copy clear.png out.webp[lossless]"]);
    puts_transparent_png_on_white: Png = made(&["copy clear.png out.png"]);
    puts_transparent_16_bit_grey_on_white: Png = made(&["colourspace clear.png out.png[bitdepth=16] grey16"]);
}

#[tokio::test]
async fn every_exif_orientation_comes_out_upright_and_an_invalid_one_is_ignored() {
    let jpeg = made(&["copy page.png out.jpg[strip]"]);
    for (orientation, quarter) in (0..).zip([0, 0, 1, 3, 2, 0, 1, 3, 2, 0]) {
        let size = if (5..=8).contains(&orientation) {
            (HEIGHT, WIDTH)
        } else {
            (WIDTH, HEIGHT)
        };
        assert_shows(with_exif_orientation(&jpeg, orientation), size, quarter).await;
    }
}

#[tokio::test]
async fn a_tiff_is_turned_upright_too() {
    assert_shows(
        tiff([Directory::grey(WIDTH, HEIGHT).with(274, &[6])]),
        (HEIGHT, WIDTH),
        1,
    )
    .await;
}

#[tokio::test]
async fn the_display_copy_of_a_long_scan_is_6000_pixels() {
    let scroll = tiff([Directory::grey(9000, 90).with(274, &[8])]);

    assert_shows(scroll, (90, 9000), 2).await;
    assert_eq!(
        Preview::Display.size(Size::new(90, 9000)),
        Size::new(60, 6000)
    );
}

#[tokio::test]
async fn several_real_pages_are_refused_with_their_count() {
    let page = || Directory::grey(WIDTH, HEIGHT);
    let thumbnail = Directory::grey(60, 40).with(254, &[1]);

    assert!(
        refusal(tiff([page(), thumbnail, page(), page()]))
            .await
            .starts_with("the TIFF file holds 3 pages")
    );
    assert!(
        refusal(tiff([page(), Directory::grey(300, 200)]))
            .await
            .contains("2 pages")
    );
    assert!(
        refusal(tiff([page(), Directory::grey(40, 90)]))
            .await
            .contains("2 pages")
    );
    assert!(
        refusal(made(&["gifsave page.png out.gif --page-height 200"]))
            .await
            .contains("GIF file holds 2 pages")
    );
}

#[tokio::test]
async fn a_page_behind_too_many_reduced_copies_is_not_overlooked() {
    let copies = (0..10_000).map(|_| Directory::grey(2, 2).with(254, &[1]));
    let page = || [Directory::grey(WIDTH, HEIGHT)];

    assert!(
        refusal(tiff(page().into_iter().chain(copies).chain(page())))
            .await
            .contains("more than 10000 images")
    );
}

#[tokio::test]
async fn a_truncated_file_of_any_format_is_refused() {
    for extension in ["jpg", "png", "gif", "webp", "tif", "jp2", "heic"] {
        let whole = made(&[
            "gaussnoise step.v 300 200",
            &format!("cast step.v out.{extension} uchar"),
        ]);
        let message = refusal(whole.slice(..whole.len() * 9 / 10)).await;
        assert!(message.contains("truncated"), "{extension}: {message}");
    }
}

#[tokio::test]
async fn a_tiff_cut_off_after_its_first_page_is_refused() {
    let whole = tiff([
        Directory::grey(WIDTH, HEIGHT),
        Directory::grey(WIDTH, HEIGHT),
    ]);

    assert!(
        refusal(whole.slice(..whole.len() * 3 / 4))
            .await
            .contains("truncated")
    );
}

#[tokio::test]
async fn what_is_not_an_accepted_image_is_named() {
    assert_eq!(refusal("").await, "the file is empty");
    assert!(refusal("%PDF-1.7").await.contains("a PDF"));
    assert!(
        refusal("\n<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>")
            .await
            .contains("SVG")
    );
    assert!(
        refusal(made(&["copy page.png out.ppm"]))
            .await
            .contains("use JPEG, PNG")
    );
}

#[tokio::test]
async fn the_pixel_limit_is_checked_on_the_header() {
    let page = tiff([Directory::grey(WIDTH, HEIGHT)]);
    let imaging = Imaging::new(Limits {
        max_pixels: 200_000,
        ..Limits::default()
    });

    let message = imaging.probe(page).await.unwrap_err().to_string();

    assert_eq!(
        message,
        "the image is 600 × 400 pixels, over the limit of 0.2 megapixels; scale it down"
    );
}

#[tokio::test]
async fn running_out_of_time_is_not_blamed_on_the_file() {
    let imaging = Imaging::new(Limits {
        timeout: Duration::ZERO,
        ..Limits::default()
    });

    let error = imaging
        .probe(tiff([Directory::grey(WIDTH, HEIGHT)]))
        .await
        .unwrap_err();

    assert!(matches!(error, ImageError::TooSlow(_)) && !error.is_bad_input());
}

#[tokio::test]
async fn a_crop_has_a_margin_and_stays_inside_the_page() {
    let raster = Imaging::default()
        .decode(made(&["copy page.png out.png"]))
        .await
        .unwrap();

    let corner = grey(&raster.crop(Rect::new(250, 180, 100, 40)).await.bytes);
    let outside = grey(&raster.crop(Rect::new(590, 900, 100, 40)).await.bytes);

    assert_eq!(
        (corner.dimensions(), dark_quarters(&corner)),
        ((108, 48), vec![0])
    );
    assert_eq!(outside.dimensions(), (14, 1));
}
