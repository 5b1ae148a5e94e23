//! Values as the XML writers spell them.

use std::fmt::{self, Display, Write};

use crate::geometry::Point;

pub(super) const CREATOR: &str = concat!("Scribe ", env!("CARGO_PKG_VERSION"));

/// Text for an element or a double-quoted attribute, without the characters that XML forbids.
pub(super) struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            // A parser turns these into spaces in an attribute, unless they are references.
            '\t' | '\n' | '\r' => write!(f, "&#{};", u32::from(character)),
            _ if is_unprintable(character) => Ok(()),
            _ => f.write_char(character),
        })
    }
}

pub(super) fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{FFFE}' | '\u{FFFF}')
}

/// Points separated by spaces, with the given character between each x and y.
pub(super) struct Points<'a, S>(pub &'a [Point<S>], pub char);

impl<S> Display for Points<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, point)| {
            write!(
                f,
                "{}{}{}{}",
                if index == 0 { "" } else { " " },
                point.x,
                self.1,
                point.y
            )
        })
    }
}

/// A confidence that the schemas accept: a number from 0 to 1.
pub(super) fn fraction(confidence: Option<f32>) -> Option<f32> {
    confidence
        .filter(|value| value.is_finite())
        .map(|value| value.clamp(0.0, 1.0))
}
