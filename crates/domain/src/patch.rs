//! What turns a file into another of the same length.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A run of zeros that is this long has a patch of its own, which takes less room.
const LONG_RUN: usize = 16;
const PIECE_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Patches(Vec<Patch>);

/// From an offset: so many zeros, and then these bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Patch(usize, usize, Vec<u8>);

impl Patch {
    fn end(&self) -> usize {
        self.0 + self.1 + self.2.len()
    }
}

impl Patches {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// To the piece of the file that starts at `offset`.
    pub fn apply(&self, offset: usize, piece: &mut [u8]) {
        let end = offset + piece.len();
        let reaching = &self.0[self.0.partition_point(|patch| patch.end() <= offset)..];
        for patch @ Patch(start, zeros, bytes) in reaching.iter().take_while(|patch| patch.0 < end)
        {
            for at in offset.max(*start)..end.min(patch.end()) {
                piece[at - offset] = (at - start).checked_sub(*zeros).map_or(0, |at| bytes[at]);
            }
        }
    }

    /// What becomes of `part`, which lies at `offset` in the old file, a little at a time.
    pub fn pieces(&self, offset: usize, part: &[u8]) -> impl Iterator<Item = Vec<u8>> {
        let offsets = (offset..).step_by(PIECE_BYTES);
        part.chunks(PIECE_BYTES).zip(offsets).map(|(old, offset)| {
            let mut piece = old.to_vec();
            self.apply(offset, &mut piece);
            piece
        })
    }
}

/// Notes changes to a file, from its start to its end, and leaves the file as it is.
///
/// A change is cut off where it reaches past the file, or back before the end of an earlier one. A byte that keeps its
/// value needs no patch.
pub struct Patcher<'a> {
    old: &'a [u8],
    settled: usize,
    patches: Patches,
}

impl<'a> Patcher<'a> {
    pub fn new(old: &'a [u8]) -> Self {
        Self {
            old,
            settled: 0,
            patches: Patches::default(),
        }
    }

    pub fn old(&self) -> &'a [u8] {
        self.old
    }

    pub fn so_far(&self) -> &Patches {
        &self.patches
    }

    pub fn finish(self) -> Patches {
        self.patches
    }

    pub fn fill(&mut self, range: Range<usize>, byte: u8) {
        self.change(range, |_| byte);
    }

    pub fn write(&mut self, start: usize, bytes: &[u8]) {
        self.change(start..start + bytes.len(), |at| bytes[at - start]);
    }

    fn change(&mut self, range: Range<usize>, new: impl Fn(usize) -> u8) {
        let (old, Patches(patches)) = (self.old, &mut self.patches);
        let (start, end) = (range.start.max(self.settled), range.end.min(old.len()));
        if start >= end {
            return;
        }
        self.settled = end;
        let starts_long_run = |at| (at..at + LONG_RUN).all(|at| at < end && new(at) == 0);
        for at in (start..end).filter(|&at| old[at] != new(at)) {
            match (patches.last_mut(), new(at)) {
                (Some(last), 0)
                    if last.2.is_empty() && old[last.end()..at].iter().all(|&byte| byte == 0) =>
                {
                    last.1 = at + 1 - last.0
                }
                (Some(last), byte) if at - last.end() < LONG_RUN && !starts_long_run(at) => {
                    last.2.extend(&old[last.end()..at]);
                    last.2.push(byte);
                }
                (_, 0) => patches.push(Patch(at, 1, Vec::new())),
                (_, byte) => patches.push(Patch(at, 0, vec![byte])),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patches_give_the_new_file_in_pieces_of_any_size_and_stay_small() {
        let old = Vec::from_iter((0..200_000_u64).map(|at| (at * at % 7) as u8));
        let mut new = old.clone();
        new[3] = 9;
        new[10..70_000].fill(0);
        new[70_000..70_004].copy_from_slice(b"four");
        new[199_999] = 8;

        let mut patcher = Patcher::new(&old);
        patcher.write(3, &[9]);
        patcher.fill(10..70_000, 0);
        patcher.write(70_000, b"four");
        patcher.fill(199_999..usize::MAX, 8);
        let patches = patcher.finish();

        let sizes = patches.0.iter().map(|patch| 3 + patch.2.len());
        assert!(sizes.sum::<usize>() < 30);
        for size in [1, 7, old.len()] {
            let mut patched = old.clone();
            for (index, piece) in patched.chunks_mut(size).enumerate() {
                patches.apply(index * size, piece);
            }
            assert!(patched == new);
        }
        assert!(Vec::from_iter(patches.pieces(5, &old[5..])).concat() == new[5..]);
    }

    #[test]
    fn what_changes_nothing_or_comes_too_late_makes_no_patch() {
        let mut patcher = Patcher::new(b"ab\0\0");

        patcher.write(0, b"ab");
        patcher.fill(1..9, 0);
        patcher.write(0, b"x");

        assert!(patcher.finish().is_empty());
    }
}
