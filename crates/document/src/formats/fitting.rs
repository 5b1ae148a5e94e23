//! OCR that was made for another shape of its image. It is fitted where the cause is certain, and otherwise named.

use super::OcrPage;
use crate::{
    frame::{Frame, Orientation},
    geometry::{FileSpace, Rect, Size, Space},
    layout::{Layout, Line},
    text,
};

/// Two sizes whose proportions differ by less, beyond the rounding of each side, have the same shape.
const TOLERANCE: f64 = 0.01;

impl OcrPage {
    /// Turns a page that was measured on the stored pixels as the image is turned. Answers a warning if its boxes may
    /// not lie on the ink.
    pub fn fit(&mut self, image: Frame) -> Option<String> {
        self.layout.lines().next()?;
        let (as_upright, as_stored) = (self.suits(image.upright), self.suits(image.stored));
        if !as_stored {
            let (own, shown) = (self.layout.size, image.upright);
            return (!as_upright).then(|| {
                format!(
                    "the OCR file was made for a page of {}×{}, but the image is {}×{}, so its boxes may not fit; \
                     was the image cropped or turned since?",
                    own.width, own.height, shown.width, shown.height
                )
            });
        }
        if image.orientation == Orientation::default() && as_upright {
            return None;
        }
        let mut stored = self.layout.clone();
        if self.size_unknown {
            stored.size = image.stored.cast();
        }
        let size = stored.size;
        let turned = stored.mapped(image.orientation.size(size), |point| {
            image.orientation.point(point, size)
        });
        let gain = uprightness(&turned) - uprightness(&self.layout);
        if !as_upright || gain > 0 {
            (self.layout, self.size_unknown) = (turned, false);
            return None;
        }
        (gain == 0).then(|| {
            "the image's EXIF orientation turns or mirrors it, and the OCR file does not show whether it was made \
             before or after that, so its boxes may not fit"
                .into()
        })
    }

    /// Whether the page can have been measured on an image of this size, at some scale.
    pub fn suits<S: Space>(&self, image: Size<S>) -> bool {
        let own = self.layout.size;
        if self.size_unknown {
            return own.width <= image.width && own.height <= image.height;
        }
        let sides = [own.width, own.height, image.width, image.height].map(f64::from);
        let rounding: f64 = sides.iter().map(|side| 0.5 / side).sum();
        (sides[0] / sides[1] * sides[3] / sides[2]).ln().abs() <= TOLERANCE + rounding
    }
}

/// How many more lines stand below the one before than above it, and words after the one before than ahead of it.
fn uprightness(layout: &Layout<FileSpace>) -> i64 {
    let step = |before: [u32; 2], next: [u32; 2]| {
        let middle = u32::midpoint(next[0], next[1]);
        i64::from(middle > before[1]) - i64::from(middle < before[0])
    };
    let across = |rect: Rect<FileSpace>| [rect.x, rect.right()];
    let down = |line: &Line<FileSpace>| [line.shape.bounds.y, line.shape.bounds.bottom()];
    let of_words = |line: &Line<FileSpace>| {
        let pairs = line.words.windows(2);
        let steps =
            pairs.map(|pair| step(across(pair[0].shape.bounds), across(pair[1].shape.bounds)));
        steps.sum::<i64>()
            * if text::is_right_to_left(&line.text) {
                -1
            } else {
                1
            }
    };
    // Unspaced writing may run downwards on an upright page.
    let lines: Vec<_> = layout
        .lines()
        .filter(|line| !line.text.contains(text::is_unspaced))
        .collect();
    let of_lines = lines
        .windows(2)
        .map(|pair| step(down(pair[0]), down(pair[1])));
    of_lines
        .chain(lines.iter().map(|line| of_words(line)))
        .sum()
}
