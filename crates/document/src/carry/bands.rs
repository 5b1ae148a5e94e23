//! The lines of writing across a table, each with the columns that it has something in.

use std::collections::BTreeSet;

use super::{
    frame::{Rule, slot},
    sheet::{Sheet, Word},
};

/// In heights: writing in another column that is no further up or down is on the same line.
const LEVEL: f32 = 0.7;
/// In the same column it must be this near.
const SAME: f32 = 0.35;

pub(super) struct Band {
    /// Of its longest part, from a row's rule.
    pub y: f32,
    /// The middles of its highest and lowest parts.
    pub top: f32,
    pub bottom: f32,
    pub columns: BTreeSet<usize>,
}

/// From the top down. `slope` is that of the rows.
pub(super) fn find(sheet: &Sheet, columns: &[Rule], slope: f32) -> Vec<Band> {
    let column_of = |word: &Word| slot(columns, word.x(), word.y);
    let parts = sheet.runs.iter();
    let parts = parts.flat_map(|run| run.chunk_by(|a, b| column_of(a) == column_of(b)));
    let mut parts: Vec<_> = parts.collect();
    let length = |part: &[Word]| part[part.len() - 1].end - part[0].start;
    parts.sort_by(|a, b| length(b).total_cmp(&length(a)));

    let mut bands: Vec<Band> = Vec::new();
    for part in parts {
        let Some(column) = column_of(&part[0]) else {
            continue;
        };
        let y = part.iter().map(|it| it.y - slope * it.x()).sum::<f32>() / part.len() as f32;
        let distance = |band: &Band| (band.y - y).abs() / sheet.height;
        let below = bands.partition_point(|band| band.y < y);
        let neighbours = below.saturating_sub(1)..bands.len().min(below + 1);
        let open = bands[neighbours].iter_mut().filter(|band| {
            let is_taken = band.columns.contains(&column);
            distance(band) < if is_taken { SAME } else { LEVEL }
        });
        match open.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            Some(band) => {
                (band.top, band.bottom) = (band.top.min(y), band.bottom.max(y));
                band.columns.insert(column);
            }
            None => {
                let band = Band {
                    y,
                    top: y,
                    bottom: y,
                    columns: [column].into(),
                };
                bands.insert(below, band);
            }
        }
    }
    bands
}
