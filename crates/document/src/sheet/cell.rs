//! Text into a cell and out again.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

const FAILED_FORMULAS: [&str; 7] = [
    "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!",
];

/// A cell that no spreadsheet takes for a formula.
pub fn text_cell(text: &str) -> Cow<'_, str> {
    if needs_guard(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Also for text that already looks guarded, so that taking one apostrophe off always gives the text back.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '\t', '\r']) || FAILED_FORMULAS.contains(&text)
}

/// What a person sees in the cell.
pub(super) fn text_of(cell: &str) -> Result<String, String> {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if FAILED_FORMULAS.contains(&cell) {
        return Err(format!(
            "{cell} is what a spreadsheet leaves of a formula that failed; correct or clear the cell"
        ));
    }
    let guarded = cell.strip_prefix('\'').filter(|text| needs_guard(text));
    // How exporters keep a spreadsheet from dropping leading zeros.
    let literal = || {
        cell.strip_prefix("=\"")?
            .strip_suffix('"')
            .filter(|text| !text.contains('"'))
    };
    let text = guarded
        .or_else(literal)
        .unwrap_or(cell)
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    if text.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        return Err("a cell holds a control character".into());
    }
    Ok(text.nfc().collect())
}

/// Whether this is what a spreadsheet makes of a long number, such as `3.91E+13`.
pub(super) fn is_rounded(text: &str) -> bool {
    let is_number = |part: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_digit() || ".,".contains(c))
    };
    text.split_once("E+")
        .is_some_and(|(digits, power)| is_number(digits) && is_number(power))
}

/// Whether `text` is what a spreadsheet makes of `stored` by taking it for a number, as `123` of `00123`.
pub(super) fn has_lost_zeros(stored: &str, text: &str) -> bool {
    let number = |text: &str| {
        text.parse::<f64>()
            .ok()
            .filter(|_| text.chars().all(|c| c.is_ascii_digit() || c == '.'))
    };
    text.len() < stored.len() && number(text).is_some_and(|it| Some(it) == number(stored))
}
