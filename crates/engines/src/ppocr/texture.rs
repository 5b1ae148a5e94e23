//! Tells whether a page has fine detail that the detector passed over. From far away, a newspaper is only its headlines.

use crate::{Picture, picture::Planes, strip::Strip};

/// The page is sampled in `GRID` by `GRID` patches of `SIDE` by `SIDE` samples, `ZOOM` times as close as it was seen.
const GRID: usize = 16;
const SIDE: usize = 24;
const ZOOM: f32 = 2.5;
/// A patch is busy if more than one sample in `BUSY` differs from the next by `EDGE` of the range, across and down.
const EDGE: f32 = 0.1;
const BUSY: usize = 16;
/// Less of the page than this may be a stamp or an ornament.
const SHARE: f32 = 0.08;

/// The scale at which to look again, if much that is busy lies outside the pieces that were found at `scale`.
pub(super) fn closer_scale(picture: Picture, scale: f32, pieces: &[Strip]) -> Option<f32> {
    let (size, reach) = (picture.size(), SIDE as f32 / (ZOOM * scale));
    let is_missed = |&patch: &usize| {
        let along = |index: usize, side: u32| (index as f32 + 0.5) / GRID as f32 * side as f32;
        let centre = [
            along(patch % GRID, size.width),
            along(patch / GRID, size.height),
        ];
        let touches = |piece: &Strip| {
            let [u, v] = piece.place_of(centre);
            2.0 * u.abs() < piece.length + reach && 2.0 * v.abs() < piece.height + reach
        };
        !pieces.iter().any(touches)
            && is_busy(
                picture,
                &Strip {
                    centre,
                    angle: 0.0,
                    length: reach,
                    height: reach,
                },
            )
    };
    ((0..GRID * GRID).filter(is_missed).count() as f32 > SHARE * (GRID * GRID) as f32)
        .then_some(ZOOM * scale)
}

fn is_busy(picture: Picture, patch: &Strip) -> bool {
    let green = &picture.cut(patch, SIDE, SIDE, &Planes::PLAIN)[SIDE * SIDE..2 * SIDE * SIDE];
    let edges = |step: usize| {
        green
            .iter()
            .zip(&green[step..])
            .filter(|&(a, b)| (a - b).abs() > EDGE)
            .count()
    };
    // Rules and the edges of leaves run only one way.
    BUSY * edges(1).min(edges(SIDE)) > green.len()
}

#[cfg(test)]
mod tests {
    use scribe_document::geometry::Size;

    use super::*;

    #[test]
    fn fine_strokes_call_for_a_closer_look_unless_they_were_found() {
        let samples: Vec<u8> = (0..1000 * 1000)
            .map(|at| {
                if at < 300_000 && (at + at / 1000) % 16 < 6 {
                    40
                } else {
                    200
                }
            })
            .collect();
        let picture = Picture::new(Size::new(1000, 1000), &samples);

        assert_eq!(closer_scale(picture, 0.2, &[]), Some(0.5));
        assert_eq!(
            closer_scale(picture, 0.2, &[Strip::upright(0.0, 0.0, 1000.0, 300.0)]),
            None
        );
    }
}
