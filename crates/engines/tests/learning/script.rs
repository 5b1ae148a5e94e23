//! A made-up hand: signs that no model has seen, typed as Hebrew letters and so written from right to left.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use scribe_document::{
    geometry::{ImageSpace, Rect, Size},
    layout::Line,
};
use scribe_engines::Picture;

/// Each sign is one stroke through points of a grid, from the top left to (2, 2), with room above and below.
const SIGNS: [(char, &[[i8; 2]]); 6] = [
    ('א', &[[0, 2], [1, 0], [2, 2], [0, 1]]),
    ('ב', &[[0, 0], [2, 0], [0, 2], [1, 3]]),
    ('ג', &[[1, -1], [1, 2], [2, 1], [0, 1]]),
    ('ד', &[[0, 1], [1, 0], [2, 1], [1, 2], [0, 1]]),
    ('ה', &[[0, 0], [0, 2], [1, 1], [2, 2], [2, -1]]),
    ('ו', &[[2, 0], [0, 0], [2, 2], [0, 2], [0, 1]]),
];
/// In pixels.
const GRID: f32 = 7.0;
const ADVANCE: f32 = 20.0;
const LINE_PITCH: u32 = 56;
const WIDTH: u32 = 320;
const RIGHT_MARGIN: u32 = 290;

pub struct Page {
    size: Size<ImageSpace>,
    samples: Vec<u8>,
    pub lines: Vec<Line<ImageSpace>>,
}

impl Page {
    pub fn written(seed: u64, lines: u32) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let size = Size::new(WIDTH, (lines + 1) * LINE_PITCH);
        let mut page = Self {
            size,
            samples: vec![225; (size.width * size.height) as usize],
            lines: Vec::new(),
        };
        for line in 0..lines {
            page.write_line(40 + line * LINE_PITCH, &mut random);
        }
        page
    }

    pub fn picture(&self) -> Picture<'_> {
        Picture::new(self.size, &self.samples)
    }

    pub fn text(&self) -> String {
        self.lines
            .iter()
            .map(|line| line.text.clone() + "\n")
            .collect()
    }

    fn write_line(&mut self, top: u32, random: &mut StdRng) {
        let (mut words, mut x) = (Vec::new(), RIGHT_MARGIN as f32);
        for _ in 0..2 {
            let mut word = String::new();
            for _ in 0..random.random_range(3..=5) {
                let (sign, stroke) = SIGNS.choose(random).unwrap();
                x -= ADVANCE;
                let mut shaky = |at: i8| f32::from(at) * GRID + random.random_range(-1.0..1.0);
                let points: Vec<_> = stroke
                    .iter()
                    .map(|at| [x + shaky(at[0]), top as f32 + shaky(at[1])])
                    .collect();
                points
                    .windows(2)
                    .for_each(|ends| self.draw(ends[0], ends[1]));
                word.push(*sign);
            }
            words.push(word);
            x -= 0.7 * ADVANCE;
        }
        let left = x as u32 + 10;
        self.lines.push(Line::new(
            Rect::new(left, top - 9, RIGHT_MARGIN - left, 32).into(),
            words.join(" "),
        ));
    }

    fn draw(&mut self, from: [f32; 2], to: [f32; 2]) {
        for step in 0..=40 {
            let [x, y] = [0, 1]
                .map(|axis| (from[axis] + (to[axis] - from[axis]) * step as f32 / 40.0) as u32);
            for row in [y, y + 1] {
                self.samples[(row * WIDTH + x) as usize..][..3].fill(40);
            }
        }
    }
}
