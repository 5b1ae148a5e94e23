//! Whole-pixel shapes, each tied to the space that it was measured in.
//!
//! A Canvas, the image that paints it and an OCR file of that image can have three different sizes. A shape gets from
//! one space to another only through a [`Scale`].

use std::marker::PhantomData;

/// The coordinates of the IIIF Canvas, upright. Everything stored is in this space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CanvasSpace {}

/// The pixels of the decoded, upright image that an engine reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageSpace {}

/// The units of an hOCR, ALTO or PAGE file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileSpace {}

pub trait Space: Copy + Eq + std::fmt::Debug {}
impl Space for CanvasSpace {}
impl Space for ImageSpace {}
impl Space for FileSpace {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size<S> {
    pub width: u32,
    pub height: u32,
    space: PhantomData<S>,
}

impl<S: Space> Size<S> {
    pub const fn new(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            space: PhantomData,
        }
    }

    /// The same numbers in another space, where one defines the other: an upload's Canvas is the size of its image.
    pub const fn cast<T: Space>(self) -> Size<T> {
        Size::new(self.width, self.height)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point<S> {
    pub x: u32,
    pub y: u32,
    space: PhantomData<S>,
}

impl<S: Space> Point<S> {
    pub const fn new(x: u32, y: u32) -> Self {
        Self {
            x,
            y,
            space: PhantomData,
        }
    }

    pub fn clamped(self, size: Size<S>) -> Self {
        Self::new(self.x.min(size.width), self.y.min(size.height))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect<S> {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
    space: PhantomData<S>,
}

impl<S: Space> Rect<S> {
    pub const fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self {
            x,
            y,
            width,
            height,
            space: PhantomData,
        }
    }

    /// The box with these opposite corners, in either order.
    pub fn between(a: Point<S>, b: Point<S>) -> Self {
        Self::new(
            a.x.min(b.x),
            a.y.min(b.y),
            a.x.abs_diff(b.x),
            a.y.abs_diff(b.y),
        )
    }

    pub fn around(points: &[Point<S>]) -> Option<Self> {
        points
            .iter()
            .map(|&point| Self::between(point, point))
            .reduce(Self::union)
    }

    pub fn right(self) -> u32 {
        self.x.saturating_add(self.width)
    }

    pub fn bottom(self) -> u32 {
        self.y.saturating_add(self.height)
    }

    /// Clockwise from the top left.
    pub fn corners(self) -> [Point<S>; 4] {
        let (left, top, right, bottom) = (self.x, self.y, self.right(), self.bottom());
        [(left, top), (right, top), (right, bottom), (left, bottom)].map(|(x, y)| Point::new(x, y))
    }

    pub fn xywh(self) -> [u32; 4] {
        [self.x, self.y, self.width, self.height]
    }

    /// With its corners moved by a scale, a quarter turn or a mirroring.
    pub fn mapped<T: Space>(self, point: impl Fn(Point<S>) -> Point<T>) -> Rect<T> {
        let [start, _, end, _] = self.corners();
        Rect::between(point(start), point(end))
    }

    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn union(self, other: Self) -> Self {
        Self::between(
            Point::new(self.x.min(other.x), self.y.min(other.y)),
            Point::new(
                self.right().max(other.right()),
                self.bottom().max(other.bottom()),
            ),
        )
    }

    /// The area that the two boxes share.
    pub fn overlap(self, other: Self) -> u64 {
        let width = self
            .right()
            .min(other.right())
            .saturating_sub(self.x.max(other.x));
        let height = self
            .bottom()
            .min(other.bottom())
            .saturating_sub(self.y.max(other.y));
        u64::from(width) * u64::from(height)
    }

    /// Intersection over union, from 0 to 1.
    pub fn iou(self, other: Self) -> f64 {
        let shared = self.overlap(other) as f64;
        if shared == 0.0 {
            0.0
        } else {
            shared / (self.area() as f64 + other.area() as f64 - shared)
        }
    }

    /// The nearest box that lies inside `outer` and is not empty. Neither may `outer` be.
    pub fn inside(self, outer: Self) -> Self {
        let start = Point::new(
            self.x.clamp(outer.x, outer.right() - 1),
            self.y.clamp(outer.y, outer.bottom() - 1),
        );
        let end = Point::new(
            self.right().clamp(start.x + 1, outer.right()),
            self.bottom().clamp(start.y + 1, outer.bottom()),
        );
        Self::between(start, end)
    }

    /// The nearest box that lies inside `size` and is at least one pixel wide and high.
    pub fn clamped(self, size: Size<S>) -> Self {
        let x = self.x.min(size.width.saturating_sub(1));
        let y = self.y.min(size.height.saturating_sub(1));
        Self::new(
            x,
            y,
            (self.right().min(size.width) - x).max(1),
            (self.bottom().min(size.height) - y).max(1),
        )
    }
}

/// Maps one space onto another that shows the same page. Each axis has its own factor.
#[derive(Clone, Copy, Debug)]
pub struct Scale<From, To> {
    pub from: Size<From>,
    pub to: Size<To>,
}

impl<From: Space, To: Space> Scale<From, To> {
    pub fn point(self, point: Point<From>) -> Point<To> {
        let along = |value: u32, from: u32, to: u32| {
            (f64::from(value) * f64::from(to) / f64::from(from.max(1))).round()
        };
        let x = along(point.x, self.from.width, self.to.width);
        let y = along(point.y, self.from.height, self.to.height);
        Point::new(x as u32, y as u32).clamped(self.to)
    }

    pub fn points(self, points: &[Point<From>]) -> Vec<Point<To>> {
        points.iter().map(|&point| self.point(point)).collect()
    }

    pub fn rect(self, rect: Rect<From>) -> Rect<To> {
        rect.mapped(|point| self.point(point)).clamped(self.to)
    }
}

/// Quarters of a circle, clockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rotation(u8);

impl Rotation {
    pub const NONE: Self = Self(0);
    pub const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

    pub fn new(quarters: i64) -> Self {
        Self(quarters.rem_euclid(4) as u8)
    }

    pub fn quarters(self) -> u8 {
        self.0
    }

    pub fn degrees(self) -> u16 {
        u16::from(self.0) * 90
    }

    pub fn size<S: Space>(self, size: Size<S>) -> Size<S> {
        if self.0.is_multiple_of(2) {
            size
        } else {
            Size::new(size.height, size.width)
        }
    }

    /// Where a point ends up when a page of this `size` is turned.
    pub fn point<S: Space>(self, point: Point<S>, size: Size<S>) -> Point<S> {
        let Point { x, y, .. } = point.clamped(size);
        match self.0 {
            0 => Point::new(x, y),
            1 => Point::new(size.height - y, x),
            2 => Point::new(size.width - x, size.height - y),
            _ => Point::new(y, size.width - x),
        }
    }
}

impl std::ops::Add for Rotation {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(i64::from(self.0) + i64::from(other.0))
    }
}

impl std::ops::Sub for Rotation {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(i64::from(self.0) - i64::from(other.0))
    }
}
