//! How the pixels in an image file lie, compared with the upright image that Scribe shows.

use crate::geometry::{ImageSpace, Point, Rotation, Size, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub upright: Size<ImageSpace>,
    /// What a program sees that ignores the orientation, and the shape of the pixels.
    pub stored: Size<ImageSpace>,
    pub orientation: Orientation,
}

impl From<Size<ImageSpace>> for Frame {
    /// An image that is stored as it is shown, or of which nothing else is known.
    fn from(size: Size<ImageSpace>) -> Self {
        Self {
            upright: size,
            stored: size,
            orientation: Orientation::default(),
        }
    }
}

/// What makes stored pixels upright: a mirroring from left to right, then a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Orientation {
    is_mirrored: bool,
    turn: Rotation,
}

impl Orientation {
    /// A value that is not from 1 to 8 changes nothing.
    pub fn from_exif(value: u32) -> Self {
        let quarters = match value {
            6 | 7 => 1,
            3 | 4 => 2,
            5 | 8 => 3,
            _ => 0,
        };
        Self {
            is_mirrored: matches!(value, 2 | 4 | 5 | 7),
            turn: Rotation::new(quarters),
        }
    }

    pub fn size<S: Space>(self, stored: Size<S>) -> Size<S> {
        self.turn.size(stored)
    }

    pub fn point<S: Space>(self, point: Point<S>, stored: Size<S>) -> Point<S> {
        let mirrored = Point::new(stored.width.saturating_sub(point.x), point.y);
        self.turn
            .point(if self.is_mirrored { mirrored } else { point }, stored)
    }
}
