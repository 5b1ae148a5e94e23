//! Takes shadows and stains out of the paper, for a reader that has one threshold for a whole page.

use super::{Raster, off_thread};

/// The long side is cut into this many cells, each of which shows some paper between its strokes.
const CELLS: usize = 96;
const SMALLEST_CELL: usize = 16;
/// What is darker is no paper, and brightening it would make strokes of its grain.
const DARKEST_PAPER: u8 = 48;

impl Raster {
    /// In grey, with each pixel divided by the shade of the paper around it.
    pub async fn levelled(self) -> Self {
        off_thread(move || {
            let (width, height) = (self.size.width as usize, self.size.height as usize);
            let side = SMALLEST_CELL.max(width.max(height) / CELLS);
            let mut paper = vec![vec![DARKEST_PAPER; width.div_ceil(side)]; height.div_ceil(side)];
            let mut samples = Vec::with_capacity(width * height);
            for y in 0..height {
                for x in 0..width {
                    let (shade, lightest) = (self.shade(x, y), &mut paper[y / side][x / side]);
                    *lightest = shade.max(*lightest);
                    samples.push(shade);
                }
            }
            // A cell inside a thick stroke takes its neighbours' paper, and the edge of a shadow stays where it is.
            let paper = spread(&spread(&paper, u8::max), u8::min);
            for (y, row) in samples.chunks_exact_mut(width).enumerate() {
                let (above, below, down) = nearest_cells(y, side, paper.len());
                let cells = paper[above].iter().zip(&paper[below]);
                let cells = Vec::from_iter(cells.map(|(&a, &b)| mix(a.into(), b.into(), down)));
                for (x, sample) in row.iter_mut().enumerate() {
                    let (left, right, along) = nearest_cells(x, side, cells.len());
                    *sample =
                        (f32::from(*sample) * 255.0 / mix(cells[left], cells[right], along)) as u8;
                }
            }
            Self {
                size: self.size,
                bands: 1,
                samples: samples.into(),
                original: None,
            }
        })
        .await
    }
}

/// Each cell becomes the `pick` of itself and the eight around it.
fn spread(cells: &[Vec<u8>], pick: fn(u8, u8) -> u8) -> Vec<Vec<u8>> {
    let near = |at: usize, count: usize| at.saturating_sub(1)..count.min(at + 2);
    let cell = |x: usize, y: usize| {
        let rows = cells[near(y, cells.len())].iter();
        let around = rows.flat_map(|row| &row[near(x, row.len())]);
        around.copied().fold(cells[y][x], pick)
    };
    let row = |y: usize| (0..cells[y].len()).map(|x| cell(x, y)).collect();
    (0..cells.len()).map(row).collect()
}

/// The cells whose centres a pixel lies between, and how far it is from the first to the second.
fn nearest_cells(pixel: usize, side: usize, count: usize) -> (usize, usize, f32) {
    let from_centre = pixel.saturating_sub(side / 2);
    let first = from_centre / side;
    let part = (from_centre % side) as f32 / side as f32;
    (first, (first + 1).min(count - 1), part)
}

fn mix(from: f32, to: f32, part: f32) -> f32 {
    from + (to - from) * part
}
