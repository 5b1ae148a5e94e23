//! The image that is stored for a page.

use bytes::Bytes;
use scribe_document::geometry::{Rotation, Size};
use scribe_domain::limits::IMAGE_BYTES;

use super::{
    plan::{Depth, Plan},
    poppler::{Poppler, damaged},
};
use crate::{Format, ImageError, Limits, Raster, jpeg, resolution::Resolution, vips::Source};

/// Two pictures are compared in squares of this many pixels, where a stroke of a pen shows and a shift by one does not.
const COMPARED_SQUARE: u32 = 12;
/// What resampling and colour management change, of 255.
const TOLERANCE: u8 = 24;

/// The page as a reader shows it, with whatever lies over its scan.
pub async fn draw(poppler: &Poppler, plan: &Plan, limits: Limits) -> Result<Source, ImageError> {
    // Poppler gives an image one more pixel if it ends on a pixel's edge, and blurs it to fit.
    let resolution = plan.paper.resolution(plan.size);
    let short_of = |per_inch: f64, pixels: u32| per_inch * (1.0 - 0.1 / f64::from(pixels));
    let across = short_of(resolution.across, plan.size.width);
    let down = short_of(resolution.down, plan.size.height);
    let [across, down] = match plan.paper.is_sideways {
        true => [across.min(down); 2],
        false => [across, down],
    }
    .map(|per_inch| per_inch.to_string());
    let mut options = vec![
        "-cropbox",
        "-singlefile",
        "-tiff",
        "-rx",
        &across,
        "-ry",
        &down,
    ];
    options.extend((plan.depth != Depth::Colour).then_some("-gray"));
    poppler.run("pdftoppm", &options, &["page"]).await?;
    let file = poppler.folder().join("page.tif");
    let drawn = Source::link(&file, Some(0), limits).await?;
    // Out of memory, it draws one pixel and reports success.
    (2 * drawn.size().width >= plan.size.width)
        .then_some(drawn)
        .ok_or_else(damaged)
}

pub async fn to_store(
    poppler: &Poppler,
    plan: &Plan,
    drawn: &Source,
    limits: Limits,
) -> Result<Bytes, ImageError> {
    if plan.may_be_jpeg {
        match own_jpeg(poppler, plan, drawn, limits).await {
            Ok(Some(jpeg)) => return Ok(jpeg),
            Err(error) if !error.is_bad_input() => return Err(error),
            // Poppler draws some that libvips refuses.
            Ok(None) | Err(_) => {}
        }
    }
    let resolution = plan.paper.resolution(plan.size);
    let pixels = u64::from(plan.size.width) * u64::from(plan.size.height);
    match plan.depth {
        Depth::Bilevel => drawn.one_bit_copy(resolution).await,
        Depth::Grey if pixels < IMAGE_BYTES as u64 / 2 => drawn.copy(Format::Png, resolution).await,
        _ => drawn.copy(Format::Jpeg, resolution).await,
    }
}

/// The page's JPEG, if it shows the same as the page. It does not where a stamp or a redaction lies over it.
async fn own_jpeg(
    poppler: &Poppler,
    plan: &Plan,
    drawn: &Source,
    limits: Limits,
) -> Result<Option<Bytes>, ImageError> {
    poppler.run("pdfimages", &["-j"], &["image"]).await?;
    let path = poppler.folder().join("image-000.jpg");
    if !path
        .metadata()
        .is_ok_and(|it| it.len() < IMAGE_BYTES as u64)
    {
        return Ok(None);
    }
    let file = Bytes::from(tokio::fs::read(&path).await?);
    let mut scan = Source::open(file.clone(), Format::Jpeg, limits).await?;
    let (is_upright, stated) = (scan.is_plain(), scan.resolution().map(Resolution::finest));
    if !is_upright {
        // A PDF heeds neither the orientation nor the resolution that the JPEG states.
        scan = Source::open(
            jpeg::placed(&file, Rotation::NONE, 72.0),
            Format::Jpeg,
            limits,
        )
        .await?;
    }

    let side = |pixels: u32| pixels.div_ceil(COMPARED_SQUARE);
    let small = Size::new(side(plan.size.width), side(plan.size.height));
    let page = drawn.raster(small).await?;
    let mut matches = Vec::new();
    for sideways in [Rotation::NONE, Rotation::new(1)] {
        let resolution = plan.paper.resolution(sideways.size(scan.size()));
        if resolution.is_uneven() {
            continue;
        }
        let image = scan.raster(sideways.size(small)).await?;
        for turn in [sideways, sideways + Rotation::new(2)] {
            let difference = difference(&page, &image.clone().turned(turn).await);
            matches.extend(difference.map(|sum| (sum, turn, resolution)));
        }
    }
    let best = matches.into_iter().min_by_key(|&(sum, ..)| sum);
    Ok(best.map(|(_, turn, resolution)| {
        // Where the PDF calls a pixel a point, the JPEG may know better.
        let shown = resolution
            .is_credible(turn.size(scan.size()))
            .then(|| resolution.finest());
        let agrees =
            shown.is_none_or(|shown| stated.is_some_and(|it| (it / shown - 1.0).abs() < 0.002));
        match is_upright && turn == Rotation::NONE && agrees {
            true => file,
            false => jpeg::placed(&file, turn, shown.or(stated).unwrap_or(72.0)),
        }
    }))
}

/// Summed over all pixels. `None` if any differs plainly.
fn difference(one: &Raster, other: &Raster) -> Option<u64> {
    let (width, height) = (one.size().width as usize, one.size().height as usize);
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let differences = places.map(|(x, y)| one.shade(x, y).abs_diff(other.shade(x, y)));
    differences
        .map(|it| (it <= TOLERANCE).then_some(u64::from(it)))
        .sum()
}
