//! Boxes as they would be if the page's writing ran from left to right.

use super::listing::Block;
use crate::{
    geometry::{FileSpace, Rect, Rotation, Size},
    text::Direction,
};

#[derive(Clone, Copy)]
pub struct Level {
    pub size: Size<FileSpace>,
    pub turn: Rotation,
    pub direction: Direction,
}

impl Level {
    pub fn rect(self, rect: Rect<FileSpace>) -> Rect<FileSpace> {
        rect.mapped(|corner| {
            let mut point = self.turn.point(corner, self.size);
            if self.direction == Direction::RightToLeft {
                point.x = self.turn.size(self.size).width - point.x;
            }
            point
        })
    }
}

/// The turn that stands most lines upright. Their pieces must still be in Poppler's order.
pub fn turn(blocks: &[Block]) -> Rotation {
    let mut votes = [0; 4];
    for run in blocks.iter().flat_map(|block| &block.runs) {
        if let [first, .., last] = &run.pieces[..] {
            let across = i64::from(last.bounds.x) - i64::from(first.bounds.x);
            let down = i64::from(last.bounds.y) - i64::from(first.bounds.y);
            for (vote, distance) in votes.iter_mut().zip([across, -down, -across, down]) {
                *vote += distance;
            }
        }
    }
    let turns = Rotation::ALL.into_iter().zip(votes).rev();
    turns
        .max_by_key(|&(_, vote)| vote)
        .map_or(Rotation::NONE, |(turn, _)| turn)
}
