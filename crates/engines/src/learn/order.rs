//! Which lines are held out, and in what order the others are shown.

use std::collections::HashSet;

use rand::{SeedableRng, rngs::SmallRng, seq::SliceRandom};
use sha2::{Digest, Sha256};

/// One line in this many is held out, within the bounds.
const HELD_OUT_OF: usize = 10;
const HELD_OUT: [usize; 2] = [5, 150];
/// This many batches at a time are made of lines of like width, so that the cores finish a step together.
const SORTED_BATCHES: usize = 8;

/// Indices of the held-out lines, and of the others.
///
/// The choice goes by the text and not by chance, so that it stays nearly the same as pages are added. Lines that an
/// earlier model has learnt come last, since they would flatter it.
pub(super) fn hold_out<'a>(
    texts: impl Iterator<Item = &'a str>,
    learnt_before: &[String],
) -> (Vec<usize>, Vec<usize>) {
    let learnt_before: HashSet<_> = learnt_before.iter().map(String::as_str).collect();
    // Repeats of one text go last too: they must not fill the sample.
    let mut met = HashSet::new();
    let mut rank = |text| {
        (
            !met.insert(text),
            learnt_before.contains(text),
            <[u8; 32]>::from(Sha256::digest(text)),
        )
    };
    let mut ranked: Vec<_> = texts
        .enumerate()
        .map(|(index, text)| (rank(text), index))
        .collect();
    ranked.sort_unstable();
    let mut held_out: Vec<_> = ranked.into_iter().map(|(_, index)| index).collect();
    let mut others =
        held_out.split_off((held_out.len() / HELD_OUT_OF).clamp(HELD_OUT[0], HELD_OUT[1]));
    others.sort_unstable();
    (held_out, others)
}

/// One pass over the lines, in whole batches, each with its widest line first.
pub(super) fn batches(
    lines: &[usize],
    width_of: impl Fn(usize) -> usize,
    size: usize,
    seed: [u64; 2],
) -> Vec<Vec<usize>> {
    let (mut random, mut lines) = (random(&seed), lines.to_vec());
    lines.shuffle(&mut random);
    lines.truncate(lines.len() / size * size);
    for some in lines.chunks_mut(SORTED_BATCHES * size) {
        some.sort_by_key(|&line| std::cmp::Reverse(width_of(line)));
    }
    let mut batches: Vec<_> = lines.chunks(size).map(<[_]>::to_vec).collect();
    batches.shuffle(&mut random);
    batches
}

/// Chance is drawn afresh for each use, so that a checkpoint need not hold it and threads cannot reorder it.
pub(super) fn random(keys: &[u64]) -> SmallRng {
    let bytes: Vec<_> = keys.iter().flat_map(|key| key.to_le_bytes()).collect();
    SmallRng::from_seed(Sha256::digest(bytes).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_an_earlier_model_learnt_are_not_held_out() {
        let texts: Vec<_> = (0..200).map(|number| format!("line {number}")).collect();
        let split =
            |count, learnt: &[String]| hold_out(texts[..count].iter().map(String::as_str), learnt);
        let (first, learnt) = split(100, &[]);
        let learnt: Vec<_> = learnt.iter().map(|&line| texts[line].clone()).collect();

        let (second, others) = split(200, &learnt);

        assert_eq!([first.len(), second.len(), others.len()], [10, 20, 180]);
        assert!(second.iter().all(|&line| !learnt.contains(&texts[line])));
    }
}
