//! A transcribed line, and its course on the page.

use scribe_document::{geometry::ImageSpace, layout::Line, text};

use crate::{
    Picture,
    network::{STRIDE, ctc},
    ppocr::input::width_of,
    strip::Strip,
    track::Track,
};

/// No longer text fits the frames of the widest line.
const MAX_LINE_BYTES: usize = 4 * 800;
/// In pixels. A lower line shows no letters.
const LOWEST: f32 = 4.0;

pub(super) struct Truth {
    pub text: String,
    pub strip: Strip,
    pub track: Track,
}

impl Truth {
    /// `None` if the text cannot stand in the shape.
    pub fn of(picture: Picture, line: &Line<ImageSpace>) -> Option<Self> {
        let mut strip = Strip::of(&line.shape);
        // Only a baseline tells which way a line along the margin runs.
        if let [first, .., last] = line.baseline[..] {
            let heading = (last.y as f32 - first.y as f32).atan2(last.x as f32 - first.x as f32);
            if heading.sin().abs() > 0.8 {
                strip = strip.facing(heading);
            }
        }
        if line.text.len() > MAX_LINE_BYTES || strip.height.min(strip.length) < LOWEST {
            return None;
        }
        let text = text::normalize(&line.text.replace(is_invisible, ""));
        let track = Track::follow(picture, &strip);
        (!text.is_empty() && holds(&track, &text)).then_some(Self { text, strip, track })
    }
}

/// Control characters, marks of direction and the byte order mark have no ink to learn.
fn is_invisible(sign: char) -> bool {
    let is_mark = matches!(sign, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    is_mark || sign.is_control() && !sign.is_whitespace()
}

/// Whether the line has enough frames for the text.
pub(super) fn holds(track: &Track, text: &str) -> bool {
    let signs: Vec<_> = text.chars().collect();
    ctc::frames_needed(&signs) <= width_of(&track.straightened()) / STRIDE
}
