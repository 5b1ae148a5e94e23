//! Finds a page's rows. The form shows which columns are written in on the first line of a row, and which further down.

use super::{
    Form,
    bands::{self, Band},
    frame::{Rule, slot},
    sheet::{Sheet, median},
};

/// A step down of this many times the usual one is wide. Beyond the form's own extent, one of `APART` ends the table.
const WIDE: f32 = 1.3;
const APART: f32 = 2.5;
/// In heights: the most that a rule stands above the middle of its row's first line, or below that of the last.
const CLEAR: f32 = 0.8;
/// In log odds: what it says for or against a new row that layout found one there.
const FOUND: f32 = 1.5;

pub(super) struct Rows {
    pub rules: Vec<Rule>,
    pub header_rows: usize,
    /// The text below the header.
    pub body: Sheet,
}

/// Without the heading, the page gets no header rows: an entry that was taken for one would be missing from exports.
pub(super) fn find(
    form: &Form,
    sheet: &Sheet,
    columns: &[Rule],
    found: &[Rule],
    has_heading: bool,
) -> Option<Rows> {
    let slope = median(form.rows.iter().map(|rule| rule.slope))?;
    let header_rows = usize::from(has_heading) * form.table.header_rows;
    let (top, bottom) = (form.rows[header_rows], form.rows[form.rows.len() - 1]);
    let all = bands::find(sheet, columns, slope);
    let apart = APART * steps(&all).unwrap_or(sheet.height);
    let mut first = all.partition_point(|band| band.y < top.offset);
    let mut end = all.partition_point(|band| band.y < bottom.offset);
    if first >= end {
        return None;
    }
    let goes_on = |above: usize| all[above + 1].y - all[above].y < apart;
    while !has_heading && first > 0 && all[first - 1].columns.len() > 1 && goes_on(first - 1) {
        first -= 1;
    }
    let spread = |band: &Band| band.columns.len() > 1;
    while end < all.len() && (goes_on(end - 1) || spread(&all[end]) && spread(&all[end - 1])) {
        end += 1;
    }
    let bands = &all[first..end];

    let (habits, usual) = (Habits::of(form, slope), steps(bands));
    let has_tall_rows = (3..bands.len() * 4 / 5).contains(&found.len());
    let level = |offset| Rule { offset, slope };
    let mut rules = form.rows[..header_rows].to_vec();
    rules.push(match header_rows {
        0 => level(bands[0].top - CLEAR * sheet.height),
        _ => top,
    });
    for pair in bands.windows(2) {
        let (above, band) = (&pair[0], &pair[1]);
        let is_between = |rule: &&Rule| (above.bottom..band.top).contains(&rule.offset);
        let ruled = found.iter().find(is_between).filter(|_| has_tall_rows);
        let hint = match ruled {
            Some(_) => FOUND,
            None if has_tall_rows => -FOUND,
            None => 0.0,
        };
        if habits.odds(band, is_wide(above, band, usual)) + hint > 0.0 {
            let between = ((above.bottom + band.top) / 2.0).max(band.top - CLEAR * sheet.height);
            rules.push(ruled.copied().unwrap_or(level(between)));
        }
    }
    rules.push(level(bands[bands.len() - 1].bottom + CLEAR * sheet.height));
    let body = sheet.only(|word| {
        slot(&rules[header_rows..], word.y, word.x()).is_some()
            && slot(columns, word.x(), word.y).is_some()
    });
    Some(Rows {
        rules,
        header_rows,
        body,
    })
}

/// The usual distance from one line to the next.
fn steps(bands: &[Band]) -> Option<f32> {
    median(bands.windows(2).map(|pair| pair[1].y - pair[0].y))
}

fn is_wide(above: &Band, band: &Band, usual: Option<f32>) -> bool {
    usual.is_some_and(|usual| band.y - above.y > WIDE * usual)
}

/// Counts on the form, each for the lines that go on with a row and for those that start one.
struct Habits {
    lines: [f32; 2],
    after_wide_step: [f32; 2],
    in_column: Vec<[f32; 2]>,
}

impl Habits {
    fn of(form: &Form, slope: f32) -> Self {
        let body = &form.rows[form.table.header_rows..];
        let mut bands = bands::find(&form.inside, &form.columns, slope);
        bands.retain(|band| slot(body, band.y, 0.0).is_some());
        let (usual, row_of) = (steps(&bands), |band: &Band| slot(body, band.y, 0.0));
        let mut habits = Self {
            lines: [0.0; 2],
            after_wide_step: [0.0; 2],
            in_column: vec![[0.0; 2]; form.table.column_count()],
        };
        // The first line may go on from the page before, and so says nothing.
        for pair in bands.windows(2) {
            let starts = usize::from(row_of(&pair[0]) != row_of(&pair[1]));
            habits.lines[starts] += 1.0;
            habits.after_wide_step[starts] += f32::from(is_wide(&pair[0], &pair[1], usual));
            for &column in &pair[1].columns {
                habits.in_column[column][starts] += 1.0;
            }
        }
        habits
    }

    /// The log odds that a line starts a row, with each sign taken by itself.
    fn odds(&self, band: &Band, follows_wide_step: bool) -> f32 {
        if self.lines[0] == 0.0 {
            let is_entry = band.columns.len() > 1 || band.columns.contains(&0);
            return if is_entry { f32::MAX } else { -1.0 };
        }
        let weight = |counts: [f32; 2], is_there: bool| {
            // Towards how common the sign is in all lines, so that one which the form never shows weighs nothing.
            let common = (counts[0] + counts[1] + 0.5) / (self.lines[0] + self.lines[1] + 1.0);
            let [goes_on, starts] = [0, 1].map(|kind| {
                let share = (counts[kind] + common) / (self.lines[kind] + 1.0);
                if is_there { share } else { 1.0 - share }
            });
            (starts / goes_on).ln()
        };
        let columns = self.in_column.iter().enumerate();
        let columns = columns.map(|(at, &counts)| weight(counts, band.columns.contains(&at)));
        ((self.lines[1] + 0.5) / (self.lines[0] + 0.5)).ln()
            + weight(self.after_wide_step, follows_wide_step)
            + columns.sum::<f32>()
    }
}
