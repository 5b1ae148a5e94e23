//! Finds the pieces of text on a page, at a scale that suits the size of its type.

use std::{
    path::Path,
    sync::{Mutex, PoisonError},
};

use super::{
    blobs::{MARKED, Map},
    graph::Graph,
    texture,
};
use crate::{
    Cores, EngineError, Picture, Result, Stop, picture::Planes, quantile::quantile, strip::Strip,
};

const PLANES: Planes = Planes {
    bands: [2, 1, 0],
    mean: [0.485, 0.456, 0.406],
    deviation: [0.229, 0.224, 0.225],
};
/// The network's sides are multiples of this.
const GRAIN: usize = 32;
/// The first look has as many pixels as a page of 1,024 by 768.
const FIRST_PIXELS: f32 = 1024.0 * 768.0;
/// The closest look, which bounds the time that a page can take.
const MAX_PIXELS: f32 = 24e6;
/// Lines that stand lower than this, in the network's pixels, are lost or run together.
const SMALL: f32 = 13.0;
/// The height that a closer look gives them.
const AMPLE: f32 = 18.0;
/// The network's memory grows with its input, so a larger look is taken in tiles.
const TILE: usize = 1152;
/// Of a tile's edge, this much is context for the rest.
const BORDER: usize = 32;
/// A look at less than this many times the scale shows the same.
const OTHER_SCALE: f32 = 1.2;

pub(crate) struct Detector {
    graph: Graph,
    cores: Cores,
    /// One tile at a time has every core, and a few hundred megabytes.
    turn: Mutex<()>,
}

impl Detector {
    pub fn load(file: &Path, cores: &Cores) -> Result<Self> {
        let graph = Graph::load(file, cores)?;
        match graph.run(&[0.0; 3 * GRAIN * GRAIN], GRAIN, GRAIN) {
            Ok(([1, 1, GRAIN, GRAIN], _)) => Ok(Self {
                graph,
                cores: cores.clone(),
                turn: Mutex::default(),
            }),
            _ => Err(EngineError::weights(file, "it is not a text detector")),
        }
    }

    /// The page at a scale that suits print of its size.
    pub fn survey(&self, picture: Picture, stop: &Stop) -> Result<Map> {
        let look = |scale: f32| {
            let map = self.look(picture, scale, stop)?;
            Ok((map.pieces(MARKED)?, map))
        };
        let is_worth = |closer: f32, scale: f32| {
            Some(closer.min(closest(picture))).filter(|&closer| closer > OTHER_SCALE * scale)
        };

        let (mut pieces, mut map) = look((FIRST_PIXELS / pixels(picture)).sqrt().min(1.0))?;
        let missed = texture::closer_scale(picture, map.scale, &pieces);
        if let Some(closer) = missed.and_then(|closer| is_worth(closer.min(1.0), map.scale)) {
            let (more, closer) = look(closer)?;
            // Otherwise the detail was a picture, and large writing is found better from afar.
            if letters(&more) > 1.5 * letters(&pieces) {
                (pieces, map) = (more, closer);
            }
        }
        while let Some(height) = small_type(&pieces).filter(|height| height * map.scale < SMALL)
            && let Some(closer) = is_worth(AMPLE / height, map.scale)
        {
            (pieces, map) = look(closer)?;
        }
        Ok(map)
    }

    /// The page again, so that its lines stand `height` pixels high. The survey serves if they nearly do.
    pub fn refocus(&self, picture: Picture, survey: &Map, height: f32, stop: &Stop) -> Result<Map> {
        let found = small_type(&survey.pieces(MARKED)?);
        let scale = found.map_or(survey.scale, |found| (height / found).min(closest(picture)));
        if scale.max(survey.scale) < OTHER_SCALE * scale.min(survey.scale) {
            return Ok(survey.clone());
        }
        self.look(picture, scale, stop)
    }

    fn look(&self, picture: Picture, scale: f32, stop: &Stop) -> Result<Map> {
        let size = picture.size();
        let [width, height] =
            [size.width, size.height].map(|side| ((side as f32 * scale).round() as usize).max(1));
        let mut map = Map {
            scale,
            width,
            odds: vec![0; width * height],
        };
        for rows in tiles(height) {
            for columns in tiles(width) {
                let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
                stop.check()?;
                let [left, top, across, down] =
                    [columns.start, rows.start, columns.length, rows.length]
                        .map(|side| side as f32 / scale);
                let area = Strip::upright(left, top, across, down);
                let ([_, _, _, _], odds) = self.cores.run(|| {
                    self.graph.run(
                        &picture.cut(&area, columns.length, rows.length, &PLANES),
                        columns.length,
                        rows.length,
                    )
                })?;
                for y in rows.kept.clone() {
                    for x in columns.kept.clone() {
                        let odd = odds[(y - rows.start) * columns.length + x - columns.start];
                        map.odds[y * width + x] = (odd * 255.0) as u8;
                    }
                }
            }
        }
        Ok(map)
    }
}

fn pixels(picture: Picture) -> f32 {
    picture.size().width as f32 * picture.size().height as f32
}

/// Enlarging shows nothing new, but up to twofold it parts close lines.
fn closest(picture: Picture) -> f32 {
    (MAX_PIXELS / pixels(picture)).sqrt().min(2.0)
}

/// One tile's place along an axis.
struct Span {
    start: usize,
    length: usize,
    kept: std::ops::Range<usize>,
}

fn tiles(side: usize) -> impl Iterator<Item = Span> {
    let count = if side <= TILE {
        1
    } else {
        side.div_ceil(TILE - 2 * BORDER)
    };
    (0..count).map(move |index| {
        let kept = side * index / count..side * (index + 1) / count;
        let start = kept.start.saturating_sub(BORDER);
        Span {
            start,
            length: ((kept.end + BORDER).min(side) - start).next_multiple_of(GRAIN),
            kept,
        }
    })
}

/// A measure of how much text there is.
fn letters(pieces: &[Strip]) -> f32 {
    pieces.iter().map(|piece| piece.length / piece.height).sum()
}

/// The height that a quarter of the text, by length, does not reach.
fn small_type(pieces: &[Strip]) -> Option<f32> {
    quantile(
        pieces.iter().map(|piece| (piece.height, piece.length)),
        0.25,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_keep_every_pixel_once_and_fit_the_network() {
        for side in [1, 31, TILE, TILE + 1, 2 * TILE, 7001] {
            assert!(tiles(side).flat_map(|span| span.kept).eq(0..side));
            for Span {
                start,
                length,
                kept,
            } in tiles(side)
            {
                assert!(
                    length <= TILE
                        && length % GRAIN == 0
                        && start <= kept.start
                        && kept.end <= start + length
                );
            }
        }
    }
}
