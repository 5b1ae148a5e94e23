//! Moves marks through changes whose places are known.

use std::ops::Range;

use super::{Kind, Mark, sorted};

/// `changes` are bytes of `old`, in order and apart, each with what takes its place. A mark on any of the letters that
/// are replaced takes all the new ones, except that words are struck out only if all that they replace were.
pub fn through(marks: &[Mark], old: &str, changes: &[(Range<usize>, &str)]) -> Vec<Mark> {
    let (mut bytes, mut before, mut after) = (0, 0, 0);
    let counted = changes.iter().map(|(range, new)| {
        let kept = old[bytes..range.start].chars().count();
        let starts = [before + kept, after + kept];
        bytes = range.end;
        before = starts[0] + old[range.clone()].chars().count();
        after = starts[1] + new.chars().count();
        (starts[0]..before, starts[1]..after)
    });
    let changes: Vec<_> = counted.collect();
    let start_of = |at: usize| match changes[..changes.partition_point(|(old, _)| old.start <= at)]
    {
        [] => at,
        [.., (ref old, ref new)] if at < old.end => new.start,
        [.., (ref old, ref new)] => at - old.end + new.end,
    };
    let end_of = |at: usize| match changes[..changes.partition_point(|(old, _)| old.start < at)] {
        [] => at,
        [.., (ref old, ref new)] => at.saturating_sub(old.end) + new.end,
    };
    let moved = |mark: &Mark| {
        let mut start = start_of(mark.start);
        let mut end = if mark.is_empty() {
            start
        } else {
            end_of(mark.end)
        };
        if mark.kind == Kind::Deleted {
            let cut_at = |at: usize| {
                changes[..changes.partition_point(|(old, _)| old.start < at)]
                    .last()
                    .filter(|(old, _)| at < old.end)
            };
            start = cut_at(mark.start).map_or(start, |(_, new)| new.end);
            end = cut_at(mark.end).map_or(end, |(_, new)| new.start);
        }
        (mark.is_empty() || start < end).then(|| Mark {
            start,
            end,
            ..mark.clone()
        })
    };
    sorted(marks.iter().filter_map(moved).collect())
}
