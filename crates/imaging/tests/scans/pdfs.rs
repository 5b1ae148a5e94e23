//! The pages of PDFs, through the real Poppler.

use bytes::Bytes;
use scribe_document::{
    formats::{LayerFault, ReadError, plain_text},
    geometry::Rotation,
};
use scribe_imaging::{Coding, Embeddable, Format, Imaging, PageText, Spool};

use super::{
    assert_shows,
    fixtures::{HEIGHT, WIDTH, made},
};

const GREY_JPEG: &str = "/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/DCTDecode";
const SIZE: &str = "/Width 600/Height 400";
/// At 200 dpi.
const PAGE: &str = "/MediaBox[0 0 216 144]";
const SCAN: &str = "q 216 0 0 144 0 0 cm /I0 Do Q";
const STAMP: &str = "BT /F 7 Tf 120 5 Td (Copy 17 of the county office) Tj ET";

/// One page, whose images are `/I0` and so on. Poppler finds the objects without a table of them.
fn pdf(page: &str, content: &str, images: &[(&str, &[u8])]) -> Vec<u8> {
    let stream = |number: usize, keys: &str, data: &[u8]| {
        let head = format!("{number} 0 obj\n<<{keys}/Length {}>>\nstream\n", data.len());
        [head.as_bytes(), data, b"\nendstream\nendobj\n"].concat()
    };
    let names = String::from_iter((0..images.len()).map(|at| format!("/I{at} {} 0 R", at + 5)));
    let mut file = format!(
        "%PDF-1.4\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n2 0 obj\n<</Type/Pages/Kids[3 0 R]/Count 1>>\nendobj\n\
         3 0 obj\n<</Type/Page/Parent 2 0 R{page}/Contents 4 0 R/Resources<</XObject<<{names}>>\
         /Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>\nendobj\n"
    )
    .into_bytes();
    file.extend(stream(4, "", content.as_bytes()));
    for (at, (keys, data)) in images.iter().enumerate() {
        file.extend(stream(at + 5, &format!("/Subtype/Image{keys}"), data));
    }
    file.extend(b"trailer\n<</Root 1 0 R>>\n%%EOF\n");
    file
}

fn with_jpeg(page: &str, content: &str, jpeg: &[u8]) -> Vec<u8> {
    pdf(page, content, &[(&format!("{SIZE}{GREY_JPEG}"), jpeg)])
}

/// The image, and the text or the fault of its layer.
async fn split(pdf: Vec<u8>) -> (Bytes, Option<Result<String, ReadError>>) {
    let spool = Spool::new().unwrap();
    std::fs::write(spool.path(), pdf).unwrap();
    let document = Imaging::default().open_document(spool).await.unwrap();
    let page = document.page(0, true).await.unwrap();
    let text = page.text.map(|text| match text {
        PageText::Layer(layer, _) => layer.map(|it| plain_text(&it.page.layout)),
        PageText::File(_) => unreachable!(),
    });
    (page.image, text)
}

async fn embedded(image: Bytes) -> (Embeddable, (u32, u32)) {
    let imaging = Imaging::default();
    let scan = imaging
        .embeddable(image, None, Rotation::NONE)
        .await
        .unwrap();
    let (width, height) = scan.points.unwrap();
    (scan, (width.round() as u32, height.round() as u32))
}

fn quarter() -> Bytes {
    made(&["colourspace page.png out.jpg[strip] b-w"])
}

/// The fixtures' picture, a bit a pixel.
fn bits() -> Vec<u8> {
    let byte = |x: u32, y: u32| match x {
        _ if y >= HEIGHT / 2 => 0xFF,
        ..37 => 0,
        37 => 0x0F,
        _ => 0xFF,
    };
    (0..HEIGHT)
        .flat_map(|y| (0..WIDTH / 8).map(move |x| byte(x, y)))
        .collect()
}

#[tokio::test]
async fn a_jpeg_stays_that_jpeg_on_a_turned_page_too_and_gets_the_resolution_of_the_pdf() {
    let jpeg = quarter();
    for (degrees, size, inked, paper) in [
        (0, (WIDTH, HEIGHT), 0, (216, 144)),
        (90, (HEIGHT, WIDTH), 1, (144, 216)),
        (180, (WIDTH, HEIGHT), 3, (216, 144)),
    ] {
        let (image, _) = split(with_jpeg(&format!("{PAGE}/Rotate {degrees}"), SCAN, &jpeg)).await;

        assert!(image.trim_ascii_end().ends_with(&jpeg[20..]), "{degrees}");
        assert_eq!(embedded(image.clone()).await.1, paper);
        assert_shows(image, size, inked).await;
    }
}

#[tokio::test]
async fn what_a_page_hides_of_its_jpeg_stays_hidden() {
    let jpeg = quarter();
    let redacted = with_jpeg(PAGE, &format!("{SCAN} 1 g 50 104 8 8 re f"), &jpeg);
    let cropped = with_jpeg(&format!("{PAGE}/CropBox[0 36 216 144]"), SCAN, &jpeg);

    let (redacted, cropped) = (split(redacted).await.0, split(cropped).await.0);

    let redacted = super::grey(&redacted);
    assert!(redacted.dimensions() == (WIDTH, HEIGHT) && redacted[(150, 100)][0] > 240);
    assert_eq!(super::grey(&cropped).dimensions(), (WIDTH, 300));
}

#[tokio::test]
async fn a_1_bit_scan_keeps_its_pixels_on_film_under_a_stamp_and_as_a_fax() {
    let keys = format!("{SIZE}/ColorSpace/DeviceGray/BitsPerComponent 1");
    for (width, height, over, shown) in [
        (18, 12, "", HEIGHT),
        (216, 144, STAMP, HEIGHT),
        (216, 288, "", 800),
    ] {
        let content = format!("q {width} 0 0 {height} 0 0 cm /I0 Do Q {over}");
        let page = format!("/MediaBox[0 0 {width} {height}]");
        let (image, _) = split(pdf(&page, &content, &[(&keys, &bits())])).await;

        let (scan, paper) = embedded(image.clone()).await;
        assert!(matches!(scan.coding, Coding::Group4 | Coding::Flate));
        assert_eq!(
            (scan.width, scan.height, paper),
            (WIDTH, HEIGHT, (width, height))
        );
        assert_shows(image, (WIDTH, shown), 0).await;
    }
}

#[tokio::test]
async fn a_layered_scan_has_the_resolution_of_its_writing() {
    let paper = "/Width 2/Height 2/ColorSpace/DeviceRGB/BitsPerComponent 8";
    let writing = format!("{SIZE}/ImageMask true/BitsPerComponent 1");
    let layers: [(&str, &[u8]); 2] = [(paper, &[255, 250, 230].repeat(4)), (&writing, &bits())];

    let (image, _) = split(pdf(PAGE, "216 0 0 144 0 0 cm /I0 Do /I1 Do", &layers)).await;

    assert_eq!(assert_shows(image, (WIDTH, HEIGHT), 0).await, Format::Jpeg);
}

#[tokio::test]
async fn a_layer_is_kept_only_if_it_accounts_for_the_writing() {
    const LINE: &str = "The_ferry_left_at_seven_and_came_back";
    let writing = format!("text ink.v {} --dpi 170", [LINE; 5].join("\n"));
    let draw = |last| made(&[&writing, "embed ink.v light.v 30 30 600 400", last]);
    let (paper, film) = (draw("invert light.v out.jpg"), draw("copy light.v out.jpg"));
    let hidden = "BT 3 Tr /F 11 Tf 11 TL 10 136 Td (The ferry left at seven and came back too) ' \
        (with the mail and twelve people on board) ' (and a cart that was laden with the barley) ' \
        (for the brewer who lives beside the bridge) ' (and who had waited for it since Monday) ' ET";
    let watermark = "0.8 g BT /F 30 Tf 0.9 0.4 -0.4 0.9 30 60 Tm (SPECIMEN) Tj ET";
    let text = async |scan: &Bytes, over: &str| {
        split(with_jpeg(PAGE, &format!("{SCAN} {over}"), scan))
            .await
            .1
    };

    assert!(
        text(&paper, hidden)
            .await
            .unwrap()
            .unwrap()
            .starts_with("The ferry left")
    );
    for (scan, over) in [(&paper, STAMP), (&paper, watermark), (&film, STAMP)] {
        assert_eq!(
            text(scan, over).await,
            Some(Err(ReadError::Layer(LayerFault::Partial))),
            "{over}"
        );
    }
}

#[tokio::test]
async fn a_page_of_print_keeps_its_text_beside_a_photograph_and_a_blank_one_has_none() {
    let photograph = made(&["fractsurf a.v 600 400 2.7", "scale a.v out.jpg"]);
    let content = format!("q 200 0 0 120 8 18 cm /I0 Do Q {STAMP}");

    let (image, text) = split(with_jpeg(PAGE, &content, &photograph)).await;

    assert_eq!(text, Some(Ok("Copy 17 of the county office\n".into())));
    assert_eq!(super::grey(&image).dimensions(), (900, 600));
    assert_eq!(split(pdf(PAGE, "", &[])).await.1, None);
}

#[tokio::test]
async fn a_table_is_read_by_rows_and_prose_by_columns_however_its_page_is_turned() {
    let cells = [
        "Boat", "Tons", "Master", "Heron", "12", "Ida Roe", "Mary Ann", "40", "Tom Lee",
    ];
    let cell = |(at, text): (usize, &&str)| {
        format!(
            "BT /F 8 Tf {} {} Td ({text}) Tj ET ",
            10 + at % 3 * 70,
            120 - at / 3 * 11
        )
    };
    let content = String::from_iter(cells.iter().enumerate().map(cell));
    let prose = [
        "The ferry left the landing",
        "at seven with the mail.",
        "It came back at noon",
        "with a cart of the barley.",
    ];
    let line = |(at, text): (usize, &&str)| {
        format!(
            "BT /F 7 Tf {} {} Td ({text}) Tj ET ",
            10 + at / 2 * 110,
            40 - at % 2 * 9
        )
    };
    let across = "Those were all the boats that crossed in the year of the flood.";
    let content = content
        + &format!("BT /F 7 Tf 10 70 Td ({across}) Tj ET ")
        + &String::from_iter(prose.iter().enumerate().map(line));
    for degrees in [0, 90, 180, 270] {
        let (_, text) = split(pdf(&format!("{PAGE}/Rotate {degrees}"), &content, &[])).await;

        let text = text.unwrap().unwrap().replace("\n\n", "\n");
        assert_eq!(
            Vec::from_iter(text.lines()),
            [&cells[..], &[across], &prose].concat(),
            "{degrees}"
        );
    }
}
