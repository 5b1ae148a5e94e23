//! Generated pages: lines are set in reading order, then broken, jittered, scaled, turned and shuffled.

use std::f32::consts::{FRAC_PI_2, PI};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use scribe_document::geometry::Size;

use crate::{
    layout::{Found, Joining, Kind, arrange},
    strip::{At, Strip, turn},
};

const PAGES: u64 = 100;

/// Measures are in the heights of an ordinary line.
pub struct Page {
    pub random: StdRng,
    pub lines: Vec<(Strip, Kind)>,
    /// From one line to the next.
    pub pitch: f32,
    /// How far an end of a line strays, and three times how far its middle does.
    pub jitter: f32,
    /// The share of lines that the detector finds in two pieces, and the widest gap between those.
    pub broken: (f32, f32),
    /// The share of lines that it runs into the next column.
    pub bridged: f32,
}

impl Page {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.random.random_range(low..=high)
    }

    pub fn put(&mut self, kind: Kind, x: f32, y: f32, width: f32, height: f32) {
        let [left, right, down] = [(); 3].map(|()| self.between(-self.jitter, self.jitter));
        let (length, height) = (
            width + height / 2.0 + right - left,
            height * self.between(0.92, 1.08),
        );
        self.lines.push((
            Strip::upright(x + left - height / 4.0, y + down / 3.0, length, height),
            kind,
        ));
    }

    pub fn line(&mut self, x: f32, y: f32, width: f32) {
        self.put(Kind::Text, x, y, width, 1.0);
    }

    /// Indented paragraphs, whose lines fall short of the right edge by up to `ragged`. Answers where it ends.
    pub fn column(&mut self, x: f32, top: f32, width: f32, rows: usize, ragged: f32) -> f32 {
        let mut left_in_paragraph = 6;
        for row in 0..rows {
            let indent = if left_in_paragraph == 0 { 1.0 } else { 0.0 };
            if left_in_paragraph == 0 {
                left_in_paragraph = self.random.random_range(4..9);
            }
            left_in_paragraph -= 1;
            let short = self.between(
                0.0,
                if left_in_paragraph == 0 {
                    0.7 * width
                } else {
                    ragged
                },
            );
            self.line(
                x + indent,
                top + row as f32 * self.pitch,
                width - indent - short,
            );
        }
        top + rows as f32 * self.pitch
    }

    pub fn columns(&mut self, x: f32, top: f32, count: usize, rows: usize) -> f32 {
        let ends = (0..count).map(|index| {
            let lower = self.between(0.0, 0.4);
            self.column(x + index as f32 * 16.0, top + lower, 15.0, rows, 0.0)
        });
        ends.fold(top, f32::max)
    }

    /// With a space after each word.
    fn found(&mut self, strip: Strip) -> Found {
        let (mut blanks, mut at) = (Vec::new(), -strip.length / 2.0);
        loop {
            at += self.between(1.0, 4.0) * strip.height;
            if at > strip.length / 2.0 - strip.height {
                return Found { strip, blanks };
            }
            let space = self.between(0.25, 0.45) * strip.height;
            blanks.push([strip.at(at, 0.0), strip.at(at + space, 0.0)]);
        }
    }

    fn pieces(&mut self) -> Vec<Found> {
        let mut pieces = Vec::new();
        for (line, kind) in self.lines.clone() {
            // A heading that breaks just over a gutter cannot be told from two headings.
            if kind == Kind::Text
                && line.length > 7.0 * line.height
                && self.between(0.0, 1.0) < self.broken.0
            {
                let (at, gap) = (
                    self.between(0.3, 0.7),
                    self.between(-0.2, self.broken.1) * line.height / line.length,
                );
                pieces.extend([
                    line.part(0.0, at - gap / 2.0),
                    line.part(at + gap / 2.0, 1.0),
                ]);
            } else {
                pieces.push(line);
            }
        }
        let mut found: Vec<Found> = Vec::new();
        for piece in pieces {
            let (piece, may_bridge) = (self.found(piece), self.between(0.0, 1.0) < self.bridged);
            let start = piece.strip.at(0.25 - piece.strip.length / 2.0, 0.0);
            let end = |other: &Found| other.strip.at(other.strip.length / 2.0 - 0.25, 0.0);
            let adjoins = |other: &&mut Found| {
                (end(other)[0] - start[0]).abs() < 1.2 && (end(other)[1] - start[1]).abs() < 0.2
            };
            match found.iter_mut().find(adjoins).filter(|_| may_bridge) {
                Some(other) => {
                    other.blanks.push([end(other), start]);
                    other.blanks.extend(piece.blanks);
                    other.strip =
                        Strip::around([other.strip.corners(), piece.strip.corners()].concat(), 0.0);
                }
                None => found.push(piece),
            }
        }
        found.shuffle(&mut self.random);
        found
    }
}

/// Every page that `set` makes on a sheet of this size must come back in its lines, their order and their kinds.
pub fn assert_read_as_set(sheet: [f32; 2], set: impl Fn(&mut Page)) {
    let is_misread = |&seed: &u64| {
        let random = StdRng::seed_from_u64(seed);
        let mut page = Page {
            random,
            lines: Vec::new(),
            pitch: 1.0,
            jitter: 0.12,
            broken: (0.1, 0.4),
            bridged: 0.0,
        };
        page.pitch = page.between(0.9, 1.4);
        set(&mut page);
        let direction = [0.0, FRAC_PI_2, PI][seed as usize % 3];
        let (scale, angle) = (
            page.between(12.0, 150.0),
            direction + page.between(-0.08, 0.08),
        );
        let [width, height] = if direction == FRAC_PI_2 {
            [sheet[1], sheet[0]]
        } else {
            sheet
        };
        let on_scan = |at: At| {
            let [x, y] = turn([0, 1].map(|axis| at[axis] - sheet[axis] / 2.0), angle);
            [(x + width / 2.0) * scale, (y + height / 2.0) * scale]
        };
        let scan = |strip: &Strip| Strip::around(strip.corners().map(on_scan), angle + strip.angle);
        let scanned = |Found { strip, blanks }| Found {
            strip: scan(&strip).facing(0.0),
            blanks: blanks.iter().map(|ends| ends.map(on_scan)).collect(),
        };
        let pieces: Vec<_> = page.pieces().into_iter().map(scanned).collect();

        let blocks = arrange(
            &pieces,
            &[],
            direction,
            Size::new((width * scale) as u32, (height * scale) as u32),
            Joining::default(),
        );

        let read = blocks
            .iter()
            .flat_map(|block| block.lines.iter().map(|line| (line, block.kind)));
        let place = |(line, kind): (&Strip, Kind)| {
            let is_it = |set: Strip| {
                (0..2).all(|axis| (set.centre[axis] - line.centre[axis]).abs() < scale / 3.0)
            };
            page.lines
                .iter()
                .position(|(set, set_kind)| is_it(scan(set)) && *set_kind == kind)
        };
        let places: Vec<_> = read.map(place).collect();
        let is_right = places.iter().copied().eq((0..page.lines.len()).map(Some));
        if !is_right {
            println!(
                "page {seed}: {:?}",
                places
                    .iter()
                    .map(|it| it.map_or(-1, |it| it as i32))
                    .collect::<Vec<_>>()
            );
        }
        !is_right
    };
    assert_eq!(
        (0..PAGES).filter(is_misread).collect::<Vec<_>>(),
        [0; 0],
        "these pages were misread"
    );
}
