//! At which size and depth a page is drawn, going by the images on it.

use scribe_document::geometry::{ImageSpace, Size};

use super::Paper;
use crate::resolution::Resolution;

const POINTS: f64 = 72.0;
/// For a page that is not one scan.
const PER_INCH: f64 = 300.0;
/// Many programs call a pixel a point, which at 300 dpi would make a letter the size of a door.
const LONGEST_SIDE: f64 = 6000.0;
const LONGEST_JPEG: f64 = 65_000.0;
/// Shares of the page. Images that cover the first are a scan, and with the second it has no margins. One that is under
/// the third is a logo or a signature.
const SCAN: f64 = 0.5;
const WHOLE_PAGE: f64 = 0.85;
const SMALL: f64 = 0.04;
/// Print that is shown on an image needs one of these, in pixels an inch or on the long side.
const SHARP_PER_INCH: f64 = 145.0;
const SHARP_SIDE: f64 = 1400.0;
/// An image with fewer pixels on its long side is no scan.
const BACKGROUND: f64 = 400.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Bilevel,
    /// Without loss.
    Grey,
    GreyJpeg,
    Colour,
}

#[derive(PartialEq)]
pub struct Plan {
    pub paper: Paper,
    pub size: Size<ImageSpace>,
    pub depth: Depth,
    /// Large enough to hold some lines of writing.
    pub has_images: bool,
    pub is_scan: bool,
    /// The page's one image is a JPEG that fills it.
    pub may_be_jpeg: bool,
}

/// A row of `pdfimages -list`.
struct Image {
    pixels: (f64, f64),
    per_inch: (f64, f64),
    is_mask: bool,
    is_jpeg: bool,
    depth: Depth,
}

impl Image {
    fn parse(row: &str) -> Option<Self> {
        let row = Vec::from_iter(row.split_whitespace());
        // Between these stands the image's object, which is one word or two.
        let [
            _,
            _,
            kind,
            width,
            height,
            colour,
            bands,
            bits,
            coding,
            ..,
            across,
            down,
            _,
            _,
        ] = row[..]
        else {
            return None;
        };
        let number = |text: &str| {
            text.parse()
                .ok()
                .filter(|it: &f64| it.is_normal() && *it > 0.0)
        };
        Some(Self {
            pixels: (number(width)?, number(height)?),
            per_inch: (number(across)?, number(down)?),
            is_mask: kind.ends_with("mask"),
            is_jpeg: coding == "jpeg" && ["1", "3"].contains(&bands),
            depth: match (colour, bands, bits, coding) {
                (_, "1", "1", _) => Depth::Bilevel,
                ("gray" | "icc", "1", _, "jpeg" | "jpx") => Depth::GreyJpeg,
                ("gray" | "icc", "1", ..) => Depth::Grey,
                _ => Depth::Colour,
            },
        })
    }

    fn share_of(&self, (width, height): (f64, f64)) -> f64 {
        let inches = self.pixels.0 / self.per_inch.0 * self.pixels.1 / self.per_inch.1;
        inches * POINTS * POINTS / (width * height)
    }

    /// Its pixels along the page's width and height, if it is as large as the page. Poppler rounds the resolution.
    fn filling(&self, (width, height): (f64, f64)) -> Option<(f64, f64)> {
        let spans = |pixels: f64, per_inch: f64, points: f64| {
            (pixels * POINTS / points - per_inch).abs() <= 0.51 + per_inch / 1000.0
        };
        let fills = |width, height| {
            spans(self.pixels.0, self.per_inch.0, width)
                && spans(self.pixels.1, self.per_inch.1, height)
        };
        match (fills(width, height), fills(height, width)) {
            (true, _) => Some(self.pixels),
            (_, true) => Some((self.pixels.1, self.pixels.0)),
            _ => None,
        }
    }
}

impl Plan {
    pub fn new(paper: Paper, listing: &str, shows_text: bool, max_pixels: u64) -> Self {
        let images = Vec::from_iter(listing.lines().filter_map(Image::parse));
        let painted = images.iter().filter(|image| !image.is_mask);
        let covered: f64 = painted.map(|image| image.share_of(paper.points)).sum();
        // A layered scan has its writing in a mask, finer than its colours. One in strips has only small images.
        let largest = images
            .iter()
            .map(|it| it.share_of(paper.points))
            .fold(0.0, f64::max);
        let main = || {
            images
                .iter()
                .filter(|it| it.share_of(paper.points) >= SMALL.min(largest / 2.0))
        };
        let fineness = |image: &Image| image.per_inch.0.max(image.per_inch.1);
        let finest = main().max_by(|one, other| fineness(one).total_cmp(&fineness(other)));

        let long_side = paper.points.0.max(paper.points.1);
        let at = |per_inch: f64| {
            (
                paper.points.0 * per_inch / POINTS,
                paper.points.1 * per_inch / POINTS,
            )
        };
        let usual = PER_INCH.min(LONGEST_SIDE * POINTS / long_side);
        let depth = images
            .iter()
            .map(|image| image.depth)
            .max()
            .unwrap_or(Depth::Colour);
        let mut plan = Self {
            paper,
            size: fitted(at(usual), max_pixels),
            depth: Depth::Colour,
            has_images: covered >= SMALL,
            is_scan: covered >= SCAN,
            may_be_jpeg: matches!(&images[..], [only] if only.is_jpeg && only.filling(paper.points).is_some()),
        };
        let Some(finest) = finest.filter(|_| plan.is_scan) else {
            return plan;
        };
        let is_whole = covered >= WHOLE_PAGE;
        let own = at(fineness(finest));
        let long = own.0.max(own.1);
        let is_sharp = long >= SHARP_SIDE
            || fineness(finest) >= SHARP_PER_INCH
            || long >= BACKGROUND && (!shows_text || depth == Depth::Bilevel);
        let is_all = is_whole || !shows_text || depth == Depth::Bilevel;
        if fineness(finest) >= usual || is_sharp && is_all {
            let exact = finest
                .filling(paper.points)
                .map(|pixels| fitted(pixels, max_pixels));
            plan.size = exact
                .filter(|&size| can_be_drawn(paper, size))
                .unwrap_or(fitted(own, max_pixels));
            if is_all {
                plan.depth = depth;
            }
        }
        plan
    }
}

impl Paper {
    pub(super) fn resolution(self, size: Size<ImageSpace>) -> Resolution {
        Resolution {
            across: f64::from(size.width) * POINTS / self.points.0,
            down: f64::from(size.height) * POINTS / self.points.1,
        }
    }
}

/// Pixels that are not square stay so only if the stored file can say it. On a turned page Poppler gets them wrong.
fn can_be_drawn(paper: Paper, size: Size<ImageSpace>) -> bool {
    let resolution = paper.resolution(size);
    !resolution.is_uneven() || resolution.is_credible(size) && !paper.is_sideways
}

fn fitted((width, height): (f64, f64), max_pixels: u64) -> Size<ImageSpace> {
    // With room for rounding up.
    let scale = (max_pixels as f64 / ((width + 2.0) * (height + 2.0))).sqrt();
    let scale = scale.min(LONGEST_JPEG / width.max(height)).min(1.0);
    let side = |length: f64| ((length * scale).round() as u32).max(1);
    Size::new(side(width), side(height))
}
