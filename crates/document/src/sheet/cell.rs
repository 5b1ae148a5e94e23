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

/// What a person sees in a cell, and how far that can be trusted.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Cell {
    pub text: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    /// As in a CSV file, which does not say what a spreadsheet took the cell for.
    #[default]
    Unknown,
    Text,
    /// A number or a date, however it was typed.
    Value,
    Error,
}

impl Cell {
    pub fn new(text: impl Into<String>, kind: Kind) -> Self {
        Self {
            text: text.into(),
            kind,
        }
    }

    /// Trimmed, without what guards it in a CSV file, and in one Unicode form.
    pub fn cleaned(&self) -> Result<Self, String> {
        let (mut text, mut kind) = (
            self.text
                .trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'),
            self.kind,
        );
        if kind == Kind::Error || kind == Kind::Unknown && FAILED_FORMULAS.contains(&text) {
            return Err(format!(
                "{text} is what a spreadsheet leaves of a formula that failed; correct or clear the cell"
            ));
        }
        let guarded = text.strip_prefix('\'').filter(|text| needs_guard(text));
        // How exporters keep a spreadsheet from dropping leading zeros.
        let literal = || {
            text.strip_prefix("=\"")?
                .strip_suffix('"')
                .filter(|text| !text.contains('"'))
        };
        if let Some(inner) = guarded.or_else(literal).filter(|_| kind == Kind::Unknown) {
            (text, kind) = (inner, Kind::Text);
        }
        if text.contains(|c: char| c.is_control() && !c.is_whitespace()) {
            return Err("a cell holds a control character".into());
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self::new(text.nfc().collect::<String>(), kind))
    }

    /// Whether this is what a spreadsheet makes of a long number, such as `3.91E+13`.
    pub fn is_rounded(&self) -> bool {
        let is_number = |part: &str| {
            !part.is_empty() && part.chars().all(|c| c.is_ascii_digit() || ".,".contains(c))
        };
        let parts = self
            .text
            .split_once("E+")
            .filter(|_| self.kind != Kind::Text);
        parts.is_some_and(|(digits, power)| is_number(digits) && is_number(power))
    }
}
