//! The alphabet and the layers that learning starts with.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::{
    Base, EngineError, HandModel, Result,
    hand::alphabet::{Alphabet, MAX_SIGNS},
    network::Layer,
};

/// The base's characters below this one are kept even if no lesson has them: Latin letters, digits and punctuation.
const LATIN_END: char = '\u{180}';
/// A new character starts less likely than the one that it is copied from, by this much.
const NEWCOMER: f32 = 2.0;

pub(super) fn adapt(
    base: &Base,
    earlier: Option<&HandModel>,
    written: impl Iterator<Item = char>,
) -> Result<(Alphabet, Vec<Layer>)> {
    let (body, print_head) = base.layers();
    let printed = base.print().recogniser.alphabet().iter().enumerate();
    let printed: HashMap<char, usize> = printed
        .filter_map(|(class, text)| Some((text.parse().ok()?, class)))
        .collect();
    let latin = printed
        .keys()
        .filter(|&&sign| sign < LATIN_END && !sign.is_control());
    let known = latin.chain(earlier.into_iter().flat_map(HandModel::alphabet));
    let alphabet = Alphabet::of(known.copied().chain(written)).ok_or_else(|| {
        EngineError::Unfit(format!(
            "the lines have more than {MAX_SIGNS} different characters"
        ))
    })?;

    let mut layers = earlier.map_or_else(|| Ok(body.to_vec()), |model| model.layers(base))?;
    let earlier_head = earlier.and_then(|model| Some((&model.description.alphabet, layers.pop()?)));
    let existing = |sign: char| {
        let learnt = earlier_head
            .as_ref()
            .and_then(|(alphabet, head)| Some(column(head, alphabet.class_of(sign)?.into())));
        learnt.or_else(|| Some(column(print_head, *printed.get(&sign)?)))
    };
    let rows = print_head.values.chunks(print_head.outputs);
    let average: Vec<_> = rows
        .map(|row| row.iter().sum::<f32>() / row.len() as f32)
        .collect();
    let new = |sign: char| {
        let plain = sign.nfkd().next().filter(|plain| !plain.is_whitespace());
        let mut column = plain.and_then(existing).unwrap_or_else(|| average.clone());
        column[print_head.inputs()] -= NEWCOMER;
        column
    };
    let blank = column(
        earlier_head.as_ref().map_or(print_head, |(_, head)| head),
        0,
    );
    let signs = alphabet.signs().iter();
    let columns = signs.map(|&sign| existing(sign).unwrap_or_else(|| new(sign)));
    let columns: Vec<_> = [blank].into_iter().chain(columns).collect();
    let row = |row: usize| columns.iter().map(move |column| column[row]);
    layers.push(Layer {
        outputs: columns.len(),
        is_depthwise: false,
        values: (0..=print_head.inputs()).flat_map(row).collect(),
    });
    Ok((alphabet, layers))
}

/// A class's weights, and last its bias.
fn column(head: &Layer, class: usize) -> Vec<f32> {
    head.values[class..]
        .iter()
        .step_by(head.outputs)
        .copied()
        .collect()
}
