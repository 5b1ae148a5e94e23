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
        })
    }

    /// Changes a word of the first line, and saves.
    pub async fn save(&mut self) -> Result<()> {
        let mut annotation_page_json = std::mem::take(&mut self.json);
        let at = annotation_page_json
            .find(COUNTER)
            .context("the page has lost its counter")?
            + COUNTER.len();
        annotation_page_json.replace_range(at..at + 6, &format!("{:06}", self.revision));
        let request = pb::SaveAnnotationPageRequest {
            item_image_id: self.image,
            annotation_page_json,
            expected_revision: self.revision,
        };
        let saved = self.client.call(rpc::SaveAnnotationPage, request).await?;
        ensure!(
            saved.revision > self.revision,
            "the save changed nothing, so it measures nothing"
        );
        (self.revision, self.json) = (saved.revision, saved.annotation_page_json);
        Ok(())
    }
}
