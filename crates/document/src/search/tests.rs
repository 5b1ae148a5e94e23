use super::*;

/// The text of each match, with `/` at a line break. Whatever matches, the index must also have let through.
fn found(page: &str, query: &str, is_fuzzy: bool) -> Vec<String> {
    let (lines, query) = (
        page.lines().collect::<Vec<_>>(),
        Query::parse(query, is_fuzzy).unwrap(),
    );
    let text = Text::of(lines.iter().copied());
    let (matches, filed) = (query.find(&text), text.terms());
    let is_filed = |term: &Term| match term {
        Term::AnyOf(spellings) => !spellings.is_disjoint(&filed),
        Term::Prefix(start) => filed.iter().any(|word| word.starts_with(start)),
    };
    assert!(matches.is_empty() || query.terms().iter().all(is_filed));
    let shown = |spans: &Vec<Span>| {
        spans
            .iter()
            .map(|span| &lines[span.line][span.range.clone()])
            .collect::<Vec<_>>()
            .join("/")
    };
    matches.iter().map(shown).collect()
}

#[test]
fn case_accents_and_old_letter_forms_do_not_count() {
    assert_eq!(
        found(
            "Die Waſſer-Straße, ﬁn d'Été; Cæsar",
            "wasser STRASSE fin ete caesar",
            false
        ),
        ["Waſſer", "Straße", "ﬁn", "Été", "Cæsar"]
    );
    assert_eq!(
        found("Ὁ λόγος كَتَبَ שָׁלוֹם", "ΛΟΓΟΣ كتب שלום", false),
        ["λόγος", "كَتَبَ", "שָׁלוֹם"]
    );
    assert_eq!(found("काम कम", "कम", false), ["कम"]);
}

#[test]
fn a_page_needs_every_word_and_a_phrase_its_order() {
    let page = "the ships come\nhome, and the storm";
    assert_eq!(
        found(page, "“come home” stor*", false),
        ["come/home", "storm"]
    );
    for absent in ["ships sail", "\"home come\"", "ship"] {
        assert!(found(page, absent, false).is_empty(), "{absent}");
    }
}

#[test]
fn a_word_broken_by_a_hyphen_is_found_whole_and_in_parts() {
    let page = "an old manu¬\nscript, well-\nknown";
    assert_eq!(
        found(page, "\"old manuscript\"", false),
        ["old manu/script"]
    );
    assert_eq!(found(page, "well-known", false), ["well/known"]);
    assert_eq!(found(page, "manu*", false), ["manu/script"]);
}

#[test]
fn an_unspaced_script_is_found_by_any_run_of_its_characters() {
    assert_eq!(
        found("私は東京\n都に住んでいます。京都", "東京都", false),
        ["東京/都"]
    );
    assert_eq!(found("ภาษาไทยง่าย", "ไทย", false), ["ไทย"]);
    assert!(found("かき", "がき", false).is_empty());
}

#[test]
fn a_fuzzy_word_forgives_one_error() {
    let page = "the harbonr, a harbor, hrabour, modem harvest";
    assert_eq!(
        found(page, "harbour modern", true),
        ["harbonr", "harbor", "hrabour", "modem"]
    );
    assert!(found(page, "tho", true).is_empty());
}

#[test]
fn a_query_that_cannot_be_answered_says_why() {
    let refusal = |query| Query::parse(query, true).unwrap_err();
    assert_eq!(
        ["\" * !", "a*", "a b c d e"].map(refusal),
        [
            QueryError::Empty,
            QueryError::ShortPrefix,
            QueryError::TooLong
        ]
    );
}

#[test]
fn the_index_tells_a_phrase_of_short_words_from_its_two_halves() {
    let terms = Query::parse(r#""out of the""#, false).unwrap().terms();
    let passes = |line| {
        let filed = Text::of([line]).terms();
        terms
            .iter()
            .all(|term| matches!(term, Term::AnyOf(spellings) if !spellings.is_disjoint(&filed)))
    };
    assert_eq!(
        [
            passes("out of the house"),
            passes("out of sight of the house")
        ],
        [true, false]
    );
}
