//! What vision models do, whoever serves them.

use scribe_document::geometry::Rect;
use scribe_domain::{Failure, ModelChoice, Thinking};
use serde_json::json;

use crate::{
    reading::*,
    strict_vendor::{KINDS, vendor},
};

const SORRY: &str = "I'm sorry, I cannot come on Sunday.";
/// What each vendor is told first.
const LEAST: &[&str] = &["none", "disabled", "minimal", "false"];

#[tokio::test]
async fn a_models_own_words_are_never_a_line_and_a_writers_apology_is() {
    use Failure::{BlankAnswer, Declined, Prose};
    let filled = |text, remark, outcome| {
        json!({"text": text, "remark": remark, "outcome": outcome}).to_string()
    };
    let (line, draft) = (form(SORRY), form("a draft"));
    let cases = [
        (line.clone(), Ok(SORRY)),
        (form("a {b} \"c\" {"), Ok("a {b} \"c\" {")),
        (filled(SORRY, "The ink is faint.", "transcribed"), Ok(SORRY)),
        (
            format!("Voici la transcription :\n```json\n{line}\n```\n"),
            Ok(SORRY),
        ),
        (format!("<think>Perhaps {draft}</think>\n{line}"), Ok(SORRY)),
        (format!("{line}\nI hope this helps."), Ok(SORRY)),
        (json!({"text": SORRY}).to_string(), Ok(SORRY)),
        (SORRY.into(), Ok(SORRY)),
        ("[\"a\", null]".into(), Ok("[\"a\", null]")),
        (format!("<think>{draft}</think>{SORRY}"), Ok(SORRY)),
        (format!("<think>Perhaps {draft}"), Err(Prose)),
        (line.replace('}', ""), Err(Prose)),
        (json!({"line": SORRY}).to_string(), Err(Prose)),
        ("I'm sorry, I can't help with that.".into(), Err(Declined)),
        (form("I'm sorry, I can't help with that."), Err(Declined)),
        ("```\nDear Sir\n```".into(), Ok("Dear Sir")),
        (form("The line reads:\nDear Sir"), Ok("Dear Sir")),
        (form("hm</think>Dear Sir"), Ok("Dear Sir")),
        (form("Dear Sir\nDear Madam"), Err(Prose)),
        (
            filled("Lo siento, no puedo.", "", "declined"),
            Err(Declined),
        ),
        (filled("[no text]", "", "no_text"), Err(BlankAnswer)),
        (String::new(), Err(BlankAnswer)),
    ];
    let (page, shapes) = (page().await, [Rect::new(0, 0, 99, 40).into()]);
    for (kind, (answer, expected)) in KINDS
        .into_iter()
        .flat_map(|kind| cases.iter().map(move |case| (kind, case)))
    {
        let registry = vendor(kind, LEAST, answer).await;
        let read = read_at(&registry, &caller(1), &choice(), &page, &shapes).await;
        assert_eq!(
            read[0].as_deref().map_err(|it| it.failure),
            *expected,
            "{kind}: {answer}"
        );
    }
}

#[tokio::test]
async fn each_model_is_told_how_much_to_think_in_the_way_that_it_takes() {
    use Thinking::{High, Least, Low, Medium};
    let cases: [(_, _, &[_]); 18] = [
        ("openai", Least, &["minimal"]),
        ("openai", Least, &["low"]),
        ("openai", Least, &[""]),
        ("openai", High, &["high"]),
        ("anthropic", Least, &["between_tools"]),
        ("anthropic", Least, &["low"]),
        ("anthropic", Medium, &["adaptive medium"]),
        ("anthropic", Low, &["enabled"]),
        ("anthropic", High, &["enabled"]),
        ("gemini", Least, &["low"]),
        ("gemini", Least, &["0"]),
        ("gemini", Least, &["128"]),
        ("gemini", High, &["high"]),
        ("gemini", Medium, &["4096"]),
        ("gemini", Low, &[""]),
        ("ollama", Low, &["low"]),
        ("ollama", High, &["true"]),
        ("ollama", High, &[""]),
    ];
    for (kind, thinking, takes) in cases {
        let (registry, caller) = (vendor(kind, takes, &form("a line")).await, caller(1));
        let choice = ModelChoice {
            thinking: Some(thinking),
            temperature: Some(0.2),
            ..choice()
        };
        let lines = async || read(&registry, &caller, &choice, 1).await;

        assert_eq!(lines().await, [Ok("a line".into())], "{kind} {takes:?}");
        caller.take_audits();
        assert_eq!(lines().await, [Ok("a line".into())]);
        assert_eq!(caller.take_audits().len(), 1, "the way is remembered");
    }
}

#[tokio::test]
async fn a_server_that_refuses_the_schema_is_asked_without_it() {
    let choice = ModelChoice {
        transcription_model: "old".into(),
        ..choice()
    };
    for kind in KINDS {
        for takes in [LEAST, &[""]] {
            let (registry, caller) = (vendor(kind, takes, "").await, caller(1));
            let lines = async || read(&registry, &caller, &choice, 1).await;

            assert_eq!(lines().await, [Ok("unbound".into())], "{kind} {takes:?}");
            caller.take_audits();
            assert_eq!(lines().await, [Ok("unbound".into())]);
            assert_eq!(caller.take_audits().len(), 1, "the way is remembered");
        }
    }
}

#[tokio::test]
async fn a_retired_model_is_named() {
    let choice = ModelChoice {
        transcription_model: "retired".into(),
        ..choice()
    };
    for kind in KINDS {
        let read = read(&vendor(kind, LEAST, "").await, &caller(1), &choice, 1).await;
        assert_eq!(
            read[0].as_ref().unwrap_err().failure,
            Failure::UnservedModel
        );
    }
}

#[tokio::test]
async fn a_crop_of_any_size_is_accepted() {
    let registry = vendor("anthropic", LEAST, &form("a line")).await;
    for (maker, width, height) in [
        ("black", 1, 1),
        ("black", 9000, 20),
        ("black", 33, 8100),
        ("gaussnoise", 2300, 2300),
    ] {
        let (page, whole) = (
            page_of(maker, width, height).await,
            [Rect::new(0, 0, width, height).into()],
        );
        let read = read_at(&registry, &caller(1), &choice(), &page, &whole).await;
        assert_eq!(read, [Ok("a line".into())], "{width} by {height}");
    }
}
