//! A straight line on the level page: one that is printed there, or the edge of a table's row or column.

use crate::strip::At;

/// The two ends of a stroke on the scan.
pub(crate) type Stroke = [At; 2];

/// An upright one runs along y and stands at an x. A level one runs along x and stands at a y.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rule {
    pub from: f32,
    pub to: f32,
    offset: f32,
    pub slope: f32,
}

#[derive(Default)]
pub(super) struct Rules {
    pub upright: Vec<Rule>,
    pub level: Vec<Rule>,
}

impl Rules {
    pub fn of(strokes: impl Iterator<Item = Stroke>) -> Self {
        let mut rules = Self::default();
        for [[x1, y1], [x2, y2]] in strokes {
            let (list, [from, to], [start, end]) = match (y2 - y1).abs() > (x2 - x1).abs() {
                true => (&mut rules.upright, [y1, y2], [x1, x2]),
                false => (&mut rules.level, [x1, x2], [y1, y2]),
            };
            list.push(Rule {
                from: from.min(to),
                to: from.max(to),
                ..Rule::through([from, start], (end - start) / (to - from))
            });
        }
        rules
    }
}

impl Rule {
    /// Without ends.
    pub fn through([along, place]: At, slope: f32) -> Self {
        Self {
            from: f32::MIN,
            to: f32::MAX,
            offset: place - slope * along,
            slope,
        }
    }

    pub fn at(&self, along: f32) -> f32 {
        self.offset + self.slope * along
    }

    /// Of a level one with an upright one.
    pub fn crossing(&self, upright: &Self) -> At {
        let y = self.at(upright.offset) / (1.0 - self.slope * upright.slope);
        [upright.at(y), y]
    }

    pub fn length(&self) -> f32 {
        self.to - self.from
    }

    /// How much of a stretch it runs along.
    pub fn share_of(&self, [from, to]: [f32; 2]) -> f32 {
        (self.to.min(to) - self.from.max(from)) / (to - from)
    }
}
