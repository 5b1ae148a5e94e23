//! The tag of a language that someone has typed.

use crate::search::fold;

/// Each tag, with the codes that catalogues use and the names that people do.
const NAMES: [&str; 30] = [
    "ar ara arabic",
    "cs ces cze czech",
    "cy cym wel welsh",
    "da dan danish dansk",
    "de deu ger german deutsch",
    "el ell gre",
    "en eng english",
    "es spa spanish espanol",
    "fa fas per persian",
    "fi fin finnish suomi",
    "fr fra fre french francais",
    "ga gle irish",
    "he heb hebrew",
    "hi hin hindi",
    "hu hun hungarian magyar",
    "is isl ice icelandic",
    "it ita italian italiano",
    "ja jpn japanese",
    "ko kor korean",
    "la lat latin",
    "nl nld dut dutch nederlands",
    "no nor norwegian norsk",
    "pl pol polish polski",
    "pt por portuguese portugues",
    "ru rus russian",
    "sv swe swedish svenska",
    "tr tur turkish",
    "uk ukr ukrainian",
    "yi yid yiddish",
    "zh zho chi chinese",
];

/// Of the first, if it names several. `None` for what is neither a tag nor a name above.
pub fn tag(typed: &str) -> Option<String> {
    let first = typed.split([',', ';', '+', '/', '|', '(']).next()?.trim();
    let mut parts = first.split(['-', '_']);
    let language = fold(parts.next()?);
    let known = NAMES
        .iter()
        .find(|names| names.split(' ').any(|name| name == language));
    let is_code =
        (2..=3).contains(&language.len()) && language.bytes().all(|it| it.is_ascii_lowercase());
    let language = known
        .map(|names| &names[..2])
        .or(is_code.then_some(&language))?;
    let is_subtag =
        |it: &&str| (2..=8).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_alphanumeric());
    Some(
        [language]
            .into_iter()
            .chain(parts.take_while(is_subtag))
            .collect::<Vec<_>>()
            .join("-"),
    )
}
