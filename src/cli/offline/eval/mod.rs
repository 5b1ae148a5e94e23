mod folder;

use std::{collections::BTreeMap, fmt::Write, path::PathBuf};

use anyhow::{Context, bail, ensure};
use scribe_document::{
    formats::OcrPage,
    geometry::{FileSpace, Rect},
    layout::Layout,
    metrics::{Detection, Errors, character_errors, word_errors},
};
use serde_json::{Value, json};

use self::folder::Sample;
use super::print;

/// Measure character and word error rates, and line detection, against ground truth
#[derive(Debug, clap::Args)]
pub struct Eval {
    /// A folder of ground truth, or one file: text, hOCR, ALTO, PAGE or a IIIF AnnotationPage
    truth: PathBuf,
    /// A folder of results with the same names, or one file, in any of those formats
    results: PathBuf,
    /// Print JSON, with rates as fractions
    #[arg(long)]
    json: bool,
}

impl Eval {
    pub async fn run(self) -> anyhow::Result<()> {
        let scores = self.scores()?;
        let total = Score::total(scores.iter().map(|(_, score)| score));
        if self.json {
            let pages: serde_json::Map<_, _> = scores
                .into_iter()
                .map(|(name, score)| (name, score.to_json()))
                .collect();
            return print(format!(
                "{:#}\n",
                json!({ "pages": pages, "total": total.to_json() })
            ));
        }
        let mut table = format!(
            "{:>8} {:>8} {:>8} {:>11}  page\n",
            "CER", "WER", "line F1", "characters"
        );
        for (name, score) in scores
            .iter()
            .map(|(name, score)| (name.as_str(), score))
            .chain([("total", &total)])
        {
            let percent = |rate: f64| format!("{:.2}%", rate * 100.0);
            let (cer, wer) = (
                percent(score.characters.rate()),
                percent(score.words.rate()),
            );
            let f1 = score
                .lines
                .map_or("-".to_owned(), |lines| percent(lines.f1()));
            writeln!(
                table,
                "{cer:>8} {wer:>8} {f1:>8} {:>11}  {name}",
                score.characters.length
            )?;
        }
        print(&table)
    }

    fn scores(&self) -> anyhow::Result<Vec<(String, Score)>> {
        let is_folder = |path: &PathBuf| {
            anyhow::Ok(
                path.metadata()
                    .context(path.display().to_string())?
                    .is_dir(),
            )
        };
        let (truths, results) = match (is_folder(&self.truth)?, is_folder(&self.results)?) {
            (true, true) => (
                folder::candidates(&self.truth)?,
                folder::candidates(&self.results)?,
            ),
            (false, false) => {
                let only = |path: &PathBuf| {
                    BTreeMap::from([(self.results.display().to_string(), vec![path.clone()])])
                };
                (only(&self.truth), only(&self.results))
            }
            _ => bail!("give two folders or two files"),
        };
        let (mut scores, mut missing) = (Vec::new(), Vec::new());
        for (name, paths) in truths {
            let Some(truth) = Sample::first_of(&paths)? else {
                continue;
            };
            let result = Sample::first_of(results.get(&name).map_or(&[], Vec::as_slice))?;
            missing.extend(result.is_none().then(|| name.clone()));
            scores.push((name, Score::of(&truth, result)));
        }
        ensure!(
            !scores.is_empty(),
            "{} holds no text, hOCR, ALTO, PAGE or AnnotationPage",
            self.truth.display()
        );
        ensure!(
            missing.len() < scores.len(),
            "no transcription in {} matches the ground truth",
            self.results.display()
        );
        missing.iter().for_each(|name| {
            eprintln!("warning: {name} has no result, and counts as wholly wrong")
        });
        scores.sort_by_cached_key(|(name, _)| scribe_document::file_names::natural_key(name));
        Ok(scores)
    }
}

struct Score {
    characters: Errors,
    words: Errors,
    /// Only when both sides have boxes, for as many pages.
    lines: Option<Detection>,
}

impl Score {
    fn of(truth: &Sample, result: Option<Sample>) -> Self {
        let blank = |page: &OcrPage| OcrPage {
            layout: Layout::empty(page.layout.size),
            size_unknown: true,
            image: None,
        };
        let result = result.unwrap_or_else(|| Sample {
            text: String::new(),
            pages: truth.pages.iter().map(blank).collect(),
        });
        let comparable = !truth.pages.is_empty() && truth.pages.len() == result.pages.len();
        Self {
            characters: character_errors(&truth.text, &result.text),
            words: word_errors(&truth.text, &result.text),
            lines: comparable.then(|| truth.pages.iter().zip(result.pages).map(detection).sum()),
        }
    }

    /// Weighs each page by its length.
    fn total<'a>(scores: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            characters: scores.clone().map(|score| score.characters).sum(),
            words: scores.clone().map(|score| score.words).sum(),
            lines: scores
                .filter_map(|score| score.lines)
                .reduce(|sum, lines| sum + lines),
        }
    }

    fn to_json(&self) -> Value {
        let lines = |lines: Detection| json!({ "precision": lines.precision(), "recall": lines.recall(), "f1": lines.f1() });
        json!({
            "cer": self.characters.rate(),
            "wer": self.words.rate(),
            "characters": self.characters.length,
            "words": self.words.length,
            "lines": self.lines.map(lines),
        })
    }
}

/// The two files may count in different units. If either has no page size, they are taken to count in the same.
fn detection((truth, result): (&OcrPage, OcrPage)) -> Detection {
    let boxes = |layout: &Layout<FileSpace>| {
        layout
            .lines()
            .map(|line| line.shape.bounds)
            .collect::<Vec<Rect<_>>>()
    };
    let same_units = truth.size_unknown || result.size_unknown;
    let found = if same_units {
        result.layout
    } else {
        result.layout.scaled(truth.layout.size)
    };
    Detection::of(&boxes(&truth.layout), &boxes(&found))
}
