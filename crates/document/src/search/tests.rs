use std::collections::BTreeSet;

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::*;

/// A line that starts with `>` is an aside.
fn text(page: &str) -> Text {
    let hints = |line: &str| Hints {
        is_aside: line.starts_with("> "),
        ..Hints::default()
    };
    let lines: Vec<_> = page.lines().map(|line| (line, hints(line))).collect();
    Text::of(lines.iter().map(|(line, hints)| (*line, hints)))
}

fn passes(query: &Query, filed: &BTreeSet<String>) -> bool {
    query.demands().iter().all(|Demand { terms, prefixes }| {
        !terms.is_disjoint(filed)
            || prefixes
                .iter()
                .any(|start| filed.iter().any(|term| term.starts_with(start)))
    })
}

/// The text of each match on the page before a form feed, with `/` at a line break. Whatever matches, the index must
/// also have let through.
fn found(pages: &str, query: &str, is_fuzzy: bool) -> Vec<String> {
    let (page, next) = pages.split_once('\u{c}').unwrap_or((pages, ""));
    let (lines, query) = (
        page.lines().collect::<Vec<_>>(),
        Query::parse(query, is_fuzzy).unwrap(),
    );
    let mut page = text(page);
    let filed = page.terms();
    if query.may_go_beyond(&page) {
        page.continue_on(&text(next));
    }
    let matches = query.find(&page);
    assert!(matches.is_empty() || passes(&query, &filed), "{pages:?}");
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
    let query = Query::parse(r#""out of the""#, false).unwrap();
    let lines = ["out of the house", "out of sight of the house"];
    assert_eq!(
        lines.map(|line| passes(&query, &text(line).terms())),
        [true, false]
    );
}

#[test]
fn any_kind_of_hyphen_breaks_a_word() {
    for sign in [
        "-", "\u{ad}", "‐", "‑", "¬", "⸗", "=", "„", "–", "—", ":", " -", "==", "[-]",
    ] {
        let page = format!("the corn{sign}\nfield lies");
        assert_eq!(
            found(&page, "\"the cornfield lies\"", false),
            ["the corn/field lies"],
            "{sign}"
        );
        assert_eq!(found(&page, "corn field", false), ["corn", "field"]);
    }
    assert_eq!(found("corn\n=field", "cornfield", false), ["corn/field"]);
    assert_eq!(
        found("un-\nbeliev-\nable", "unbelievable", false),
        ["un/believ/able"]
    );
    assert_eq!(found("Süd-\nTirol", "suedtirol", false), ["Süd/Tirol"]);
    for (page, absent) in [
        ("corn,\nfield", "cornfield"),
        ("said:\nNo", "saidno"),
        ("1914-\n18", "191418"),
    ] {
        assert!(found(page, absent, false).is_empty(), "{absent}");
    }
}

#[test]
fn a_note_between_the_halves_is_passed_over() {
    let page = "the cap-\n> see a foot-\n> note\nstan turns";
    assert_eq!(
        found(page, "\"capstan turns\" footnote", false),
        ["cap/stan turns", "foot/note"]
    );
    assert!(found(page, "capsee", false).is_empty());
    assert_eq!(
        found("cap-\nAnno 1702\nstan", "capstan", false),
        ["cap/stan"]
    );
}

#[test]
fn a_word_across_two_pages_is_found_on_the_first() {
    let pages = "of the ferry-\nB 2\u{c}> notes\n18\nTHE RIVER\nman's house";
    for query in ["ferryman", "ferrym*", "ferryman's"] {
        assert_eq!(found(pages, query, false), ["ferry"], "{query}");
    }
    assert_eq!(found(pages, "\"of the ferryman\"", false), ["of the ferry"]);
    assert_eq!(found(pages, "ferrymen", true), ["ferry"]);
    for absent in ["ferryboat", "ferrynotes", "man"] {
        assert!(found(pages, absent, false).is_empty(), "{absent}");
    }
}

#[test]
fn a_word_is_found_as_a_reader_types_it_and_as_it_is_written() {
    for (written, typed) in [
        ("Schäfer", "Schaefer Schafer"),
        ("Schaefer", "Schäfer"),
        ("Bu\u{364}cher", "Bücher Buecher Bucher"),
        ("Ålborg", "Aalborg Alborg"),
        ("Søren", "Soeren Soren"),
        ("Ki\u{eada}e", "Kiste"),
        ("\u{eba2}\u{f502}", "sich"),
        ("O’Neill", "ONeill O'Neill neill"),
        ("ONeill", "O'Neill"),
        ("Kauaʻi", "Kauai Kaua'i"),
        ("dʼargent", "argent"),
        ("Saʿīd", "Said"),
        ("s(an)c(t)i(ssi)m(u)s", "sanctissimus"),
        ("l'[é]glise", "eglise l'eglise"),
        ("to-morrow", "tomorrow morrow"),
        ("tomorrow", "to-morrow"),
        (
            "\u{643}\u{628}\u{64a}\u{631}",
            "\u{6a9}\u{628}\u{6cc}\u{631}",
        ),
        ("مدرسة", "مدرسه"),
        ("می\u{200c}روم", "میروم روم"),
        ("۱۲۹۹", "١٢٩٩ 1299"),
        ("רמב״ם", "רמבם"),
        ("רמב\"ם", "רמבם רמב״ם"),
        ("Jones²³", "Jones"),
        ("m²", "m2"),
    ] {
        for query in typed.split(' ').chain([written]) {
            assert!(
                !found(written, query, false).is_empty(),
                "{query} in {written}"
            );
        }
    }
    for (written, other) in [("Schafer", "Schaefer"), ("poet", "pot"), ("3-4", "34")] {
        assert!(found(written, other, false).is_empty(), "{other}");
    }
}

#[test]
fn an_alias_stands_in_a_phrase_for_its_stretch() {
    let line = "recd &c & wth";
    let aliases = [
        (0..4, "received"),
        (5..7, "et cetera"),
        (8..9, "and"),
        (10..11, "wi"),
    ];
    let aliases = aliases
        .map(|(range, text)| Alias {
            range,
            text: text.into(),
        })
        .into();
    let page = Text::of([(
        line,
        &Hints {
            aliases,
            ..Hints::default()
        },
    )]);
    for query in ["\"received et cetera and with\"", "\"recd c wth\""] {
        let query = Query::parse(query, false).unwrap();
        assert_eq!(
            query.find(&page),
            [[Span {
                line: 0,
                range: 0..13
            }]]
        );
        assert!(passes(&query, &page.terms()));
    }
}

#[test]
fn only_sure_whole_words_are_suggested() {
    let page = text("manu-\nscript d(omi)ni said:\nwell-known");
    let words: BTreeSet<_> = page.suggestions().collect();
    assert_eq!(
        words,
        ["domini", "known", "manuscript", "said", "well"].into()
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::with_cases(500) })]

    #[test]
    fn the_index_lets_through_whatever_matches(
        pages in vec(select(&["a", "ü", "ue", "ab", "²", " ", "-", "'", "[", "\n", "-\n", "-\u{c}", "京"][..]), 0..14),
        query in vec(select(&["a", "ü", "u", "ab", "2", " ", "-", "\"", "aa*", "京"][..]), 1..6),
        is_fuzzy: bool,
    ) {
        if Query::parse(&query.concat(), is_fuzzy).is_ok() {
            found(&pages.concat(), &query.concat(), is_fuzzy);
        }
    }
}
