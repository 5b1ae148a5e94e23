//! Tells a line from the words that a model puts around it, or in its place.
//!
//! Writers apologise and announce things too. So only wording about the transcription, the image or the request is taken
//! as the model's, and what stays in doubt fails the line.

use std::sync::LazyLock;

use regex::Regex;
use scribe_domain::Failure;

/// What the patterns below abbreviate.
#[rustfmt::skip]
const PHRASES: [(&str, &str); 6] = [
    ("SUBJECT", "(THE )?(SORT )*(transcription|text|line|image|(hand)?writing)( SOURCE| you (provided|requested|sent)|,? (exactly )?as (it is )?written)*"),
    ("SOURCE", "(of|in|from|on|for) THE (SORT )*(image|picture|photo|scan|document|line( of text)?|text|handwriting)"),
    ("SORT", "(transcribed|extracted|handwritten|printed|visible|exact|full|requested|provided|given|attached|uploaded)"),
    ("THE", "(the|this|that|your|my|an?)"),
    ("CANNOT", r"\bI( can['’]?t| can ?not| (could|do|wo)n['’]t| (could|do|will) not|(['’]m| am| was) (unable|not able) to)( be able to)?"),
    ("QUOTE", "[\"“„«‘'`]"),
];

fn any_of(patterns: &[&str]) -> Regex {
    let written = format!("(?i){}", patterns.join("|"));
    let expand = |pattern: String, (name, phrase): &(&str, &str)| pattern.replace(name, phrase);
    Regex::new(&PHRASES.iter().fold(written, expand)).expect("the patterns are valid")
}

/// A template may have opened the block, and a model may never close it.
static THOUGHTS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        any_of(&[r"(?s)<think(ing)?>.*?(</think(ing)?>|\z)"]),
        any_of(&[r"(?s)\A.*</think(ing)?>"]),
    ]
});
static FENCED: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[r"(?s)```([a-z]*\r?\n)?(?<inside>.*?)(```|\z)"]));
static PREAMBLE: LazyLock<Regex> = LazyLock::new(|| {
    let openings = [
        r"(here is|here['’]s|below is) SUBJECT(:|\.?\s*\n)",
        r"(SUBJECT (reads|says|is|shows|contains|appears to (be|read|say))( SUBJECT)?|it reads)( as follows)?:",
        r"SUBJECT (reads|says|is),? (?<quote>QUOTE)",
        r"(SORT )*(transcription|(transcribed|extracted) (text|line))( SOURCE)*\**(:|\s*\n)",
        r"[^\n]*\b(tra(ns|s)[ck]ri|(the|this) image\b)[^\n]*:\**\s*\n",
    ];
    let openings = openings.join("|");
    any_of(&[&format!(
        r"\A((sure|certainly|of course|ok(ay)?)[,.!]\s+)?[#* ]*({openings})(\*\*\s)?"
    )])
});
/// From its start to the end of the answer.
static REMARK: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?s)\n[\s(\[*_-]*((please )?note( that|\**:)|(please )?let me know if|I hope (this|that) helps|if you (need|have|would like) (any|more|further)|is there anything else|would you like me).*",
        r"(?s)\n\s*[\n(\[][\s(\[*_-]*((the|this) (transcription|image|text|handwriting|(first |last )?word)|(this|it) (appears|seems|looks)|I(['’]ve| have)? (kept|preserved|transcribed))\b.*",
        r" [(\[]note:[^\n]*(unclear|legible|transcri|image|handwriting|spelling).*",
        r" let me know if you (need|have|would like) (anything else|(any )?(further|more|other) (help|assistance|questions)).*",
    ])
});
static GIVES_A_READING: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[r"\b(reads|says|transcription( is)?)\**(:| QUOTE)"]));
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"CANNOT (help|assist)( you)? with (that|this|it)(\s*[.!]|\z)",
        r"CANNOT ((help|assist)( you)? with|fulfill|process|complete) THE (request|task)\b",
        r"CANNOT .*\b((this|that) (request|image)|transcri\w+|(in|process|view|see|read) images|any (\w+ )?text)\b",
        r"CANNOT (read|see|view|make out|decipher|extract|process|recogni[sz]e) THE (SORT )*(image|text|handwriting)\b",
        r"\A(I['’]m )?sorry,? (but )?CANNOT (assist|(do|provide) (that|this))\.?\z",
        r"\b(unable to transcribe|as an AI\b|language model\b)",
        r"\b(text|handwriting|legible|readable)\b.* (in|from|on) THE (SORT )*(image|picture|photo|scan)\b",
        r"\A\W*(\w+, (but )?)?(I['’]m sorry, (but )?)?(the|this) (SORT )*image (is|appears|seems|shows|contains|does|has|you|provided)",
        r"\A(\w+, )?the (text|handwriting) (is|appears) .*(legible|readable|blurry|unclear)",
        r"\A(this|it) (is|appears to be|looks like) an? (image|scan|handwritten)\b",
        r"\b(provide|upload|share|attach) THE ((clearer|better|different|higher.\w+) )?image\b",
        r"\A\W*(there is )?no[ _]((legible|readable|visible) )?text( (is )?(found|detected|visible|present|to transcribe))?\W*\z",
        r"\A[(\[](blank|empty|illegible|unreadable)[)\]]\z",
    ])
});

pub(super) fn without_thoughts(answer: &str) -> String {
    let [opened, unopened] = &*THOUGHTS;
    let rest = opened.replace_all(answer, "");
    unopened.replace(&rest, "").trim().to_owned()
}

/// The one line in `said`, which has no thoughts.
pub(super) fn line_among(said: &str) -> Result<String, Failure> {
    let fenced: Vec<_> = FENCED.captures_iter(said).take(2).collect();
    let said = match &fenced[..] {
        [] => said,
        [only] => only["inside"].trim(),
        _ => return Err(Failure::Prose),
    };
    let line = match PREAMBLE.captures(said) {
        Some(preamble) => {
            let quote = preamble.name("quote").map_or(0, |quote| quote.len());
            let rest = said[preamble[0].len() - quote..].trim();
            unquoted(without_remark(rest))?
        }
        None => without_remark(said),
    };
    match line.trim() {
        "" => Err(Failure::BlankAnswer),
        line if REFUSAL.is_match(line) => Err(Failure::Declined),
        line if line.contains('\n') => Err(Failure::Prose),
        line => Ok(line.to_owned()),
    }
}

/// If the line comes only in the remark, what stands before it is no line.
fn without_remark(said: &str) -> &str {
    let remark = REMARK
        .find(said)
        .filter(|remark| !GIVES_A_READING.is_match(remark.as_str()));
    remark.map_or(said, |remark| said[..remark.start()].trim_end())
}

/// What a preamble announces. Words after the closing quote could be the writer's or the model's.
fn unquoted(announced: &str) -> Result<&str, Failure> {
    #[rustfmt::skip]
    let pairs = [("\"", "\""), ("“", "”"), ("„", "“"), ("«", "»"), ("‘", "’"), ("'", "'"), ("`", "`"), ("**", "**")];
    let quoted = pairs
        .iter()
        .find_map(|(open, close)| announced.strip_prefix(open)?.rsplit_once(close));
    let closes_early = |inside: &str| {
        inside
            .split_once('"')
            .is_some_and(|(before, _)| before.ends_with(|last| last != ' '))
    };
    match quoted {
        Some((inside, "" | ".")) if !closes_early(inside) => Ok(inside),
        None if !announced.is_empty() => Ok(announced),
        _ => Err(Failure::Prose),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(answer: &str) -> Result<String, Failure> {
        line_among(&without_thoughts(answer))
    }

    #[test]
    fn a_writers_line_is_kept_as_it_is() {
        for line in [
            "I'm sorry, I cannot come on Sunday.",
            "Here is the money I owe:",
            "I can't help thinking of you",
            "I can't help it.",
            "I cannot help with the harvest this year",
            "I regret that I cannot comply with your request.",
            "I cannot read your letter without tears",
            "\"Come,\" he said, \"at once\"",
            "I will not bow to graven images",
            "I cannot help thinking your request a fair one",
            "Sure, I will come",
            "Note: paid in full (Note: by cheque)",
            "Let me know if you need anything",
            "The text of the sermon was: Love one another",
            "Transcription of the will: folio 3",
            "So God created man in the image of God",
            "The line is broken at Amiens",
            "Monsieur, je ne peux pas venir",
        ] {
            assert_eq!(read(line).as_deref(), Ok(line));
        }
    }

    #[test]
    fn what_a_model_puts_around_a_line_is_taken_away() {
        for answer in [
            "<think>The image shows\na letter.</think>\nDear Sir,",
            "I should read it.\n</think>\n\nDear Sir,",
            "Dear Sir,\n<think>Or is it",
            "```\nDear Sir,\n```",
            "```Dear Sir,```",
            "```text\nDear Sir,",
            "Voilà :\n```text\nDear Sir,\n```\nBonne journée !",
            "Here is the transcription: Dear Sir,",
            "Here is the transcription:\n\n\"Dear Sir,\"",
            "Sure! Here’s the transcribed text from the image:\nDear Sir,",
            "Certainly. Here is the transcription of the line.\n\nDear Sir,",
            "The text reads: “Dear Sir,”",
            "The handwritten text in the image says \"Dear Sir,\".",
            "The image contains the text: 'Dear Sir,'",
            "**Transcription:** Dear Sir,",
            "Voici la transcription :\n« Dear Sir, »",
            "Dear Sir,\n\nNote: I cannot read the text after it.",
            "Dear Sir,\n(The last word is faint.)",
            "Dear Sir, (Note: the comma is unclear)",
            "The line reads: \"Dear Sir,\" Let me know if you need anything else!",
            "<think>Hm.</think>The text reads:\n\"Dear Sir,\"\n\nLet me know if that helps.",
        ] {
            assert_eq!(read(answer).as_deref(), Ok("Dear Sir,"), "{answer}");
        }
    }

    #[test]
    fn a_models_own_words_fail_the_line() {
        use Failure::{BlankAnswer, Declined, Prose};
        for (answer, failure) in [
            ("I'm sorry, I can't assist with that.", Declined),
            ("I’m sorry, I can’t help with that request", Declined),
            ("I'm sorry, but I can't do that.", Declined),
            ("I cannot transcribe this image", Declined),
            ("I'm unable to read the handwriting.", Declined),
            ("I don't see any text.", Declined),
            ("There is no text in the image", Declined),
            ("Unfortunately, the image is too blurry.", Declined),
            ("Please provide a clearer image.", Declined),
            ("The handwriting is illegible.", Declined),
            ("This appears to be a handwritten note.", Declined),
            ("[no text]", Declined),
            ("A fine hand.\n\nThe text reads: Dear Sir", Prose),
            ("A fine hand.\nIt seems to be a greeting.", Prose),
            ("The text reads: \"Dear Sir\" or \"Dear Sis\"", Prose),
            ("```\nI cannot transcribe this.\n```", Declined),
            ("A letter.\nIts author greets someone.", Prose),
            ("Here is the money I owe:\nfive pounds", Prose),
            ("Here is the transcription:", Prose),
            ("The text reads: \"Dear Sir\", a greeting.", Prose),
            ("```Dear Sir``` or ```Dear Sis```", Prose),
            ("<think>It may be Dear Sir", BlankAnswer),
        ] {
            assert_eq!(read(answer), Err(failure), "{answer}");
        }
    }
}
