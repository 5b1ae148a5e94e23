//! What turns a file into another of the same length.

use serde::{Deserialize, Serialize};

/// A run of zeros that is this long has a patch of its own, which takes less room.
const LONG_RUN: usize = 16;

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
    pub fn between(old: &[u8], new: &[u8]) -> Self {
        let mut patches: Vec<Patch> = Vec::new();
        for at in (0..new.len()).filter(|&at| old[at] != new[at]) {
            match patches.last_mut() {
                Some(last)
                    if last.2.is_empty() && new[last.end()..=at].iter().all(|&byte| byte == 0) =>
                {
                    last.1 = at + 1 - last.0
                }
                Some(last)
                    if at - last.end() < LONG_RUN && !new[at..].starts_with(&[0; LONG_RUN]) =>
                {
                    last.2.extend(&new[last.end()..=at])
                }
                _ if new[at] == 0 => patches.push(Patch(at, 1, Vec::new())),
                _ => patches.push(Patch(at, 0, vec![new[at]])),
            }
        }
        Self(patches)
    }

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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patches_give_the_new_file_in_pieces_of_any_size_and_stay_small() {
        let old = Vec::from_iter((0..5000_u32).map(|at| (at * at % 7) as u8));
        let mut new = old.clone();
        new[3] = 9;
        new[10..3000].fill(0);
        new[3000..3004].copy_from_slice(b"four");
        new[4999] = 8;

        let patches = Patches::between(&old, &new);

        assert!(
            patches
                .0
                .iter()
                .map(|patch| 3 + patch.2.len())
                .sum::<usize>()
                < 30
        );
        for size in [1, 7, 5000] {
            let mut patched = old.clone();
            for (index, piece) in patched.chunks_mut(size).enumerate() {
                patches.apply(index * size, piece);
            }
            assert_eq!(patched, new);
        }
        assert!(Patches::between(&old, &old).is_empty());
    }
}
