//! Keeps marks on their letters when lines are cut and joined.

use std::ops::Range;

use super::{Mark, sorted};

/// A stretch of one line that becomes part of another. All count characters.
pub struct Piece<'a> {
    /// Of the line that it comes from.
    pub marks: &'a [Mark],
    pub from: Range<usize>,
    /// Where its neighbours in that line end and start. It takes along the empty gaps up to the next.
    pub previous_end: Option<usize>,
    pub next_start: Option<usize>,
    /// In the new line.
    pub to: Range<usize>,
}

impl Piece<'_> {
    pub fn unmarked(to: Range<usize>) -> Self {
        Self {
            marks: &[],
            from: to.clone(),
            previous_end: None,
            next_start: None,
            to,
        }
    }

    /// What it has of a mark.
    fn part(&self, mark: &Mark) -> Option<Mark> {
        let place = |at: usize| match at < self.from.end {
            true => (at.saturating_sub(self.from.start) + self.to.start).min(self.to.end),
            false => self.to.end,
        };
        let (start, end) = (place(mark.start), place(mark.end));
        let takes_gap = (self.previous_end.is_none() || mark.start >= self.from.start)
            && self.next_start.is_none_or(|next| mark.start < next);
        let began_earlier = self.previous_end.is_some_and(|end| mark.start < end);
        (start < end || mark.is_empty() && takes_gap).then(|| Mark {
            start,
            end,
            continues: mark.continues || began_earlier,
            ..mark.clone()
        })
    }
}

/// The marks of a line that is made of these pieces, in this order. Parts of a mark that meet again are one mark.
pub fn gathered<'a>(pieces: impl IntoIterator<Item = Piece<'a>>) -> Vec<Mark> {
    let mut all: Vec<Mark> = Vec::new();
    // Those of `all` that reach the end of the piece before.
    let mut open: Vec<usize> = Vec::new();
    for piece in pieces {
        let mut reaching = Vec::new();
        for part in piece.marks.iter().filter_map(|mark| piece.part(mark)) {
            let goes_on = part.continues && part.start == piece.to.start && !part.is_empty();
            let earlier = open
                .iter()
                .position(|&at| goes_on && all[at].is_like(&part));
            let earlier = earlier.map(|at| open.remove(at));
            if part.end == piece.to.end && !part.is_empty() {
                reaching.push(earlier.unwrap_or(all.len()));
            }
            match earlier {
                Some(at) => all[at].end = part.end,
                None => all.push(part),
            }
        }
        if !piece.to.is_empty() {
            open = reaching;
        }
    }
    sorted(all)
}

/// Those that the next line can continue.
pub fn at_end<'a>(marks: &'a [Mark], text: &str) -> Vec<&'a Mark> {
    let end = text.trim_end().chars().count();
    let reaches_it = |mark: &&Mark| mark.start < end && end <= mark.end;
    marks.iter().filter(reaches_it).collect()
}

/// Takes `continues` off the marks that do not go on from one of those [`at_end`] of the line before.
pub fn end_strays(marks: &mut [Mark], text: &str, before: &[&Mark]) {
    let start = text.chars().take_while(|it| it.is_whitespace()).count();
    for mark in marks.iter_mut().filter(|mark| mark.continues) {
        mark.continues =
            (mark.start..mark.end).contains(&start) && before.iter().any(|it| it.is_like(mark));
    }
}
