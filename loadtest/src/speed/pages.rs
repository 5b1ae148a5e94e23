//! Pages to measure with, and someone who edits one.

use anyhow::{Context, Result, ensure};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use scribe_proto::{Client, rpc, v1 as pb};
use scribe_testkit::fixtures;

/// With ten words a line, this is the typical page.
pub const TYPICAL_LINES: usize = 40;
/// The first word of the first line, before its number.
const COUNTER: &str = r#""value":"edit"#;

/// Made-up words, of which a few are very common and most are rare, as in real text.
pub fn words(random: &mut StdRng, count: usize) -> Vec<String> {
    const SYLLABLES: [&str; 20] = [
        "an", "be", "cor", "di", "en", "fa", "gel", "ho", "in", "ka", "lo", "men", "no", "or",
        "pa", "ri", "sen", "ter", "ul", "ve",
    ];
    let word = |_| {
        let rank = 100_000_f64.powf(random.random()) as usize;
        std::iter::successors(Some(rank), |rest| Some(rest / 20).filter(|&rest| rest > 0))
            .map(|rest| SYLLABLES[rest % 20])
            .collect()
    };
    (0..count).map(word).collect()
}

/// As an engine writes it, with baselines and confidence.
pub fn hocr(lines: usize, seed: u64) -> String {
    let mut random = StdRng::seed_from_u64(seed);
    let mut body = String::new();
    for row in 0..lines {
        let (top, bottom) = (20 + row * 40, 50 + row * 40);
        body += &format!(
            "<span class='ocr_line' title='bbox 40 {top} 2040 {bottom}; baseline 0.001 -5'>"
        );
        for (column, word) in words(&mut random, 10).iter().enumerate() {
            let (left, word) = (
                40 + column * 200,
                if row + column == 0 {
                    "edit000000"
                } else {
                    word
                },
            );
            let confidence = random.random_range(60..100);
            body += &format!(
                "<span class='ocrx_word' title='bbox {left} {top} {} {bottom}; x_wconf {confidence}'>{word}</span> ",
                left + 180
            );
        }
        body += "</span>";
    }
    format!(
        "<html><head><meta name='ocr-system' content='tesseract 5.3.0'/></head>\
         <body><div class='ocr_page' title='bbox 0 0 2100 {}'>{body}</div></body></html>",
        40 + lines * 40
    )
}

pub struct Editor {
    pub client: Client,
    pub image: u64,
    pub revision: u64,
    pub json: String,
    /// The first line, once that has been saved by itself. `json` is then out of date.
    line: Option<String>,
}

impl Editor {
    pub async fn of_new_page(client: Client, lines: usize) -> Result<Self> {
        Self::of_seeded_page(client, lines, 1).await
    }

    pub async fn of_seeded_page(client: Client, lines: usize, seed: u64) -> Result<Self> {
        let request = pb::ProcessHocrRequest {
            hocr: hocr(lines, seed),
            image_data: fixtures::blank(2100, 40 + lines as u32 * 40, "png"),
            idempotency_key: rand::random::<u64>().to_string(),
            ..Default::default()
        };
        let image = client.call(rpc::ProcessHocr, request).await?.item_image_id;
        let page = client
            .call(
                rpc::GetAnnotationPage,
                pb::GetAnnotationPageRequest {
                    item_image_id: image,
                },
            )
            .await?;
        Ok(Self {
            client,
            image,
            revision: page.revision,
            json: page.annotation_page_json,
            line: None,
        })
    }

    /// Changes a word of the first line, and saves the page.
    pub async fn save(&mut self) -> Result<()> {
        if self.line.take().is_some() {
            let request = pb::GetAnnotationPageRequest {
                item_image_id: self.image,
            };
            self.json = self
                .client
                .call(rpc::GetAnnotationPage, request)
                .await?
                .annotation_page_json;
        }
        let request = pb::SaveAnnotationPageRequest {
            item_image_id: self.image,
            annotation_page_json: retyped(std::mem::take(&mut self.json), self.revision)?,
            expected_revision: self.revision,
        };
        let saved = self.client.call(rpc::SaveAnnotationPage, request).await?;
        self.json = saved.annotation_page_json;
        self.advance(saved.revision)
    }

    /// Makes the same change, and saves only that.
    pub async fn save_line(&mut self) -> Result<()> {
        let line = match self.line.take() {
            Some(line) => line,
            None => {
                let page: serde_json::Value = self.json.parse()?;
                let mut items = page["items"].as_array().into_iter().flatten();
                items
                    .find(|it| it["textGranularity"] == "line")
                    .context("the page has no line")?
                    .to_string()
            }
        };
        let annotations = vec![pb::AnnotationChange {
            annotation_json: retyped(line, self.revision)?,
            after_id: None,
        }];
        let request = pb::SavePageChangesRequest {
            item_image_id: self.image,
            expected_revision: self.revision,
            changes: Some(pb::PageChanges {
                annotations,
                ..Default::default()
            }),
        };
        let saved = self.client.call(rpc::SavePageChanges, request).await?;
        let mut changed = saved.changes.into_iter().flat_map(|it| it.annotations);
        self.line = Some(
            changed
                .next()
                .context("the line did not come back")?
                .annotation_json,
        );
        self.advance(saved.revision)
    }

    fn advance(&mut self, revision: u64) -> Result<()> {
        ensure!(
            revision > self.revision,
            "the save changed nothing, so it measures nothing"
        );
        self.revision = revision;
        Ok(())
    }
}

fn retyped(mut json: String, number: u64) -> Result<String> {
    let at = json
        .find(COUNTER)
        .context("the page has lost its counter")?
        + COUNTER.len();
    json.replace_range(at..at + 6, &format!("{number:06}"));
    Ok(json)
}
