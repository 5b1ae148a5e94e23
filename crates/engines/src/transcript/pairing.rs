//! Chooses for each typed line the found lines that show it.

use std::ops::Range;

use super::likeness::beyond_chance;

/// A reading that is shorter or longer than the text by more than this share shows only part of it, or more.
const LENGTH: f32 = 0.35;
/// A line out of order must be more alike than chance by this much, and than any other place.
const CLEARLY: f32 = 0.15;

#[derive(Clone)]
struct Candidate {
    run: Range<usize>,
    likeness: f32,
}

/// No found line is given twice.
pub(super) fn pair(typed: &[Vec<char>], readings: &[Vec<char>]) -> Vec<Option<Range<usize>>> {
    let candidates: Vec<_> = typed
        .iter()
        .map(|line| candidates(line, readings))
        .collect();
    let mut runs = in_order(typed, &candidates, readings.len());

    // Notes and page numbers are often typed somewhere else than they are found.
    for (line, candidates) in candidates.iter().enumerate() {
        let is_free = |it: &&Candidate| !runs.iter().flatten().any(|run| overlap(run, &it.run));
        let free: Vec<_> = candidates.iter().filter(is_free).collect();
        let best = free.iter().max_by(|a, b| a.likeness.total_cmp(&b.likeness));
        let is_clear = |best: &&&Candidate| {
            let mut rivals = free.iter().filter(|it| !overlap(&it.run, &best.run));
            best.likeness > CLEARLY && rivals.all(|it| it.likeness < best.likeness - CLEARLY)
        };
        if runs[line].is_none() {
            runs[line] = best.filter(is_clear).map(|best| best.run.clone());
        }
    }
    runs
}

/// From each found line, the runs that come nearest to the typed line's length, if they are like it.
fn candidates(typed: &[char], readings: &[Vec<char>]) -> Vec<Candidate> {
    let slack = (LENGTH * typed.len() as f32) as usize + 1;
    let mut candidates = Vec::new();
    for start in 0..readings.len() {
        let (mut read, mut ends) = (Vec::new(), Vec::new());
        for (index, reading) in readings.iter().enumerate().skip(start) {
            read.extend((index > start).then_some(' '));
            read.extend(reading);
            if read.len() > typed.len() + slack {
                break;
            }
            if read.len() + slack >= typed.len() {
                ends.push((index + 1, read.len()));
            }
        }
        ends.sort_by_key(|&(_, length)| length.abs_diff(typed.len()));
        let nearest = ends.into_iter().take(4).map(|(end, length)| Candidate {
            run: start..end,
            likeness: beyond_chance(typed, &read[..length]),
        });
        candidates.extend(nearest.filter(|candidate| candidate.likeness > 0.0));
    }
    candidates
}

/// The candidates that keep both orders and together match the most characters.
fn in_order(
    typed: &[Vec<char>],
    candidates: &[Vec<Candidate>],
    found: usize,
) -> Vec<Option<Range<usize>>> {
    // The most that the first typed lines gain on the first found lines.
    let mut gains = vec![vec![0.0_f32; found + 1]];
    let gain = |gains: &[Vec<f32>], line: usize, it: &Candidate| {
        gains[line][it.run.start] + it.likeness * typed[line].len() as f32
    };
    for (line, candidates) in candidates.iter().enumerate() {
        let mut row = gains[line].clone();
        for candidate in candidates {
            row[candidate.run.end] = row[candidate.run.end].max(gain(&gains, line, candidate));
        }
        for end in 1..=found {
            row[end] = row[end].max(row[end - 1]);
        }
        gains.push(row);
    }
    let (mut runs, mut end) = (vec![None; typed.len()], found);
    for (line, candidates) in candidates.iter().enumerate().rev() {
        let is_best =
            |it: &&Candidate| it.run.end <= end && gain(&gains, line, it) >= gains[line + 1][end];
        if let Some(chosen) = candidates.iter().find(is_best) {
            (runs[line], end) = (Some(chosen.run.clone()), chosen.run.start);
        }
    }
    runs
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
