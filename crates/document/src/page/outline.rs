//! Cuts and unites outlines and baselines.

use crate::geometry::{CanvasSpace, Point, Rect};

type At = Point<CanvasSpace>;

/// The part of an outline inside a box (Sutherland and Hodgman). Empty if no area is left.
pub fn clip_outline(outline: &[At], rect: Rect<CanvasSpace>) -> Vec<At> {
    Some(clip(outline, rect, true))
        .filter(|points| points.len() >= 3)
        .unwrap_or_default()
}

pub fn clip_baseline(baseline: &[At], rect: Rect<CanvasSpace>) -> Vec<At> {
    Some(clip(baseline, rect, false))
        .filter(|points| points.len() >= 2)
        .unwrap_or_default()
}

fn clip(points: &[At], rect: Rect<CanvasSpace>, closed: bool) -> Vec<At> {
    let mut points: Vec<_> = points
        .iter()
        .map(|point| [point.x, point.y].map(f64::from))
        .collect();
    for (axis, edge, inward) in [
        (0, rect.x, 1.0),
        (0, rect.right(), -1.0),
        (1, rect.y, 1.0),
        (1, rect.bottom(), -1.0),
    ] {
        let depth = |point: [f64; 2]| (point[axis] - f64::from(edge)) * inward;
        let mut previous = points.last().copied().filter(|_| closed);
        for point in std::mem::take(&mut points) {
            if let Some(from) = previous
                .replace(point)
                .filter(|&from| depth(from) * depth(point) < 0.0)
            {
                let share = depth(from) / (depth(from) - depth(point));
                points.push([0, 1].map(|n| from[n] + (point[n] - from[n]) * share));
            }
            points.extend((depth(point) >= 0.0).then_some(point));
        }
    }
    points
        .into_iter()
        .map(|[x, y]| Point::new(x.round() as u32, y.round() as u32))
        .collect()
}

/// The convex hull (Andrew's monotone chain).
pub fn hull(mut points: Vec<At>) -> Vec<At> {
    fn half<'a>(points: impl Iterator<Item = &'a At>) -> Vec<At> {
        let step = |from: At, to: At| {
            (
                i128::from(to.x) - i128::from(from.x),
                i128::from(to.y) - i128::from(from.y),
            )
        };
        let mut chain = Vec::new();
        for &point in points {
            while let [.., a, b] = chain[..]
                && step(a, b).0 * step(a, point).1 <= step(a, b).1 * step(a, point).0
            {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    }
    points.sort_by_key(|point| (point.x, point.y));
    [half(points.iter()), half(points.iter().rev())].concat()
}
