//! Why a layer is not the page's text.

use super::{
    letters,
    listing::{Block, Piece},
};
use crate::formats::error::LayerFault;

/// How many of the words that start at about the same height a word is compared with.
const NEIGHBOURS: usize = 256;

pub fn find(blocks: &[Block]) -> Option<LayerFault> {
    let pieces = Vec::from_iter(blocks.iter().flat_map(Block::pieces));
    let is_scrambled = |pieces: &mut dyn Iterator<Item = &Piece>| {
        letters::are_scrambled(pieces.map(|piece| piece.text.as_str()))
    };
    if is_unmapped(&pieces) {
        Some(LayerFault::Unmapped)
    } else if is_scrambled(&mut pieces.iter().copied())
        // One font of several may be at fault.
        || blocks.iter().any(|block| is_scrambled(&mut block.pieces()))
    {
        Some(LayerFault::Scrambled)
    } else {
        is_doubled(pieces).then_some(LayerFault::Doubled)
    }
}

fn is_no_letter(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{fffd}'..='\u{ffff}' | '\u{f0000}'..)
}

/// Sound text has a few private characters too: bullets, ligatures, and the signs of medieval scribes.
fn is_unmapped(pieces: &[&Piece]) -> bool {
    let (mut all, mut unknown, mut lost_words) = (0, 0, 0);
    for piece in pieces {
        let length = piece.text.chars().count();
        let count = piece.text.matches(is_no_letter).count();
        (all, unknown) = (all + length, unknown + count);
        // A row of one sign is an ornament, unless the sign says that a letter is missing.
        let is_ornament = !piece.text.contains('\u{fffd}')
            && piece.text.chars().all(|it| piece.text.starts_with(it));
        lost_words += usize::from(count >= 3 && 2 * count > length && !is_ornament);
    }
    4 * unknown > all || lost_words >= 3
}

/// Whether over a third of the words lie on another. Those of neighbouring lines overlap less, and differ.
fn is_doubled(mut pieces: Vec<&Piece>) -> bool {
    pieces.sort_by_key(|piece| piece.bounds.y);
    let mut is_covered = vec![false; pieces.len()];
    for (place, one) in pieces.iter().enumerate() {
        let later = pieces.iter().enumerate().skip(place + 1).take(NEIGHBOURS);
        for (other_place, other) in later.take_while(|(_, it)| it.bounds.y < one.bounds.bottom()) {
            let least = if one.text == other.text { 0.2 } else { 0.5 };
            if one.bounds.iou(other.bounds) > least {
                (is_covered[place], is_covered[other_place]) = (true, true);
            }
        }
    }
    let count = is_covered.iter().filter(|&&it| it).count();
    count > 2 && 3 * count > pieces.len()
}
