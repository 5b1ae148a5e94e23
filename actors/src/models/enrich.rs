//! Has a model read the lines of a draft. Only the audits are stored.

use futures::StreamExt;
use scribe_document::page::{Page, PageLine};
use scribe_domain::{ContextId, UserId};
use scribe_store::{images::Image, pages};
use serde_json::value::RawValue;

use crate::{
    Actors, Error, Result, blocking,
    reading::{Reader, stops_the_page},
};

/// The caller waits for every line, and loses them all if it goes away. More is work for a job.
const MAX_LINES: usize = 1000;

pub struct Enrich {
    pub image: Image,
    pub context: Option<ContextId>,
    /// Whose personal secrets may be used.
    pub person: Option<UserId>,
    pub draft: Draft,
}

/// JSON. The answer is of the same kind.
pub enum Draft {
    Line(String),
    Page(String),
}

impl Actors {
    /// A line that cannot be read keeps its text. It is an error only if none can.
    pub async fn enrich(&self, request: Enrich) -> Result<String> {
        let Enrich {
            image,
            context,
            person,
            draft,
        } = request;
        let context = self
            .order_for(image.key.workspace, image.key.item, context)
            .await?
            .context;
        let _admission = self.admit(image.key.workspace).await?;
        let stored = pages::get(self.store.pool(), &self.site, &image)
            .await?
            .ok_or(Error::NotFound("image"))?;
        let one_line = matches!(draft, Draft::Line(_));
        let (page, lines) = blocking(move || draft.parse(&stored.page)).await??;

        let reader = Reader::new(self, &image, &context, person, None).await?;
        let read = async {
            let scan = reader.scan().await?;
            let shapes = reader.shapes(&scan, &lines);
            let mut outcomes = reader.transcribe(&scan, &shapes).ready_chunks(MAX_LINES);
            let (mut readings, mut failure) = (Vec::new(), None);
            while let Some(group) = outcomes.next().await {
                reader.record_audits().await;
                for (at, outcome) in group {
                    match outcome {
                        Ok(reading) => readings.push((lines[at].key, reading)),
                        Err(error) if stops_the_page(error) => return Err(Error::from(error)),
                        Err(error) => failure = Some(error),
                    }
                }
            }
            failure
                .filter(|_| readings.is_empty())
                .map_or(Ok(readings), |error| Err(error.into()))
        };
        let readings = self
            .draining()
            .run_until_cancelled(read)
            .await
            .ok_or(Error::Draining)??;

        blocking(move || {
            let page = page.with_readings(readings)?;
            if one_line {
                page.annotation_json(lines[0].key).ok_or(Error::Crashed)
            } else {
                Ok(page.to_json())
            }
        })
        .await?
    }
}

impl Draft {
    /// The draft as a page, with at least one line.
    fn parse(self, stored: &Page) -> Result<(Page, Vec<PageLine>)> {
        let page = match &self {
            Self::Page(json) => stored.revise(json)?,
            Self::Line(json) => {
                let line: &RawValue = serde_json::from_str(json).map_err(|error| {
                    Error::Invalid(format!("annotation_json is not JSON: {error}"))
                })?;
                Page::empty(stored.canvas()).revise(&format!(r#"{{"items":[{line}]}}"#))?
            }
        };
        let lines = page.lines();
        match lines.len() {
            0 => Err(Error::Invalid(
                "annotation_json holds no annotation whose textGranularity is line".into(),
            )),
            1..=MAX_LINES => Ok((page, lines)),
            _ => Err(Error::Invalid(format!(
                "at most {MAX_LINES} lines can be enriched at once; start a job instead"
            ))),
        }
    }
}
