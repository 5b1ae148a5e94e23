//! How large a scan's pixels are.

use scribe_document::geometry::{ImageSpace, Size};

const MILLIMETRES: f64 = 25.4;
const POINTS: f64 = 72.0;
/// What programs write for a screen, whatever was scanned. A fax has 98.
const SCREEN: f64 = 96.5;
/// The long side of A3 or Tabloid, in inches.
const LARGEST_SHEET: f64 = 17.1;
/// A fax of 408 by 98 is the most uneven.
const MOST_UNEVEN: f64 = 4.2;
/// Less is rounding.
const LEAST_UNEVEN: f64 = 1.015;

/// In pixels an inch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Resolution {
    pub across: f64,
    pub down: f64,
}

impl Resolution {
    pub fn even(per_inch: f64) -> Self {
        Self {
            across: per_inch,
            down: per_inch,
        }
    }

    pub fn per_millimetre((across, down): (f64, f64)) -> Self {
        Self {
            across: across * MILLIMETRES,
            down: down * MILLIMETRES,
        }
    }

    /// The arguments with which `vips copy` sets it.
    pub fn arguments(self) -> [String; 2] {
        [
            format!("--xres={}", self.across / MILLIMETRES),
            format!("--yres={}", self.down / MILLIMETRES),
        ]
    }

    pub fn finest(self) -> f64 {
        self.across.max(self.down)
    }

    fn coarsest(self) -> f64 {
        self.across.min(self.down)
    }

    pub fn is_uneven(self) -> bool {
        self.finest() > LEAST_UNEVEN * self.coarsest()
    }

    /// Files that know none say 72 or less, and libvips says so for them.
    pub fn is_credible(self, size: Size<ImageSpace>) -> bool {
        let (width, height) = self.points(size);
        self.coarsest() > POINTS + 0.5
            && self.finest() < MOST_UNEVEN * self.coarsest()
            && (self.finest() > SCREEN || width.max(height) < LARGEST_SHEET * POINTS)
    }

    /// The size of the paper.
    pub fn points(self, size: Size<ImageSpace>) -> (f64, f64) {
        (
            f64::from(size.width) * POINTS / self.across,
            f64::from(size.height) * POINTS / self.down,
        )
    }

    /// The size at which the pixels are square, and none is lost.
    pub fn square(self, size: Size<ImageSpace>) -> Size<ImageSpace> {
        if !self.is_uneven() {
            return size;
        }
        let side = |pixels: u32, own: f64| (f64::from(pixels) * self.finest() / own).round() as u32;
        Size::new(side(size.width, self.across), side(size.height, self.down))
    }
}
