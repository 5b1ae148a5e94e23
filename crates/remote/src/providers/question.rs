//! Has a vision model read one line.
//!
//! A vendor's models differ in how they are told to think and in whether they take a schema, refuse every other way with a
//! 400, and change each year. So the ways are tried in turn, and the first that a model takes is remembered. A refusal is
//! not billed.

use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::RequestBuilder;
use scribe_domain::{Failure, Thinking};
use scribe_imaging::Encoded;
use serde_json::json;
use url::Url;

use super::{
    Call, CallError, Tokens,
    answer_form::{INSTRUCTION, SCHEMA, line_in},
    request::Request,
    vendors::{Question, Vendor, Way, change, without_nulls},
};
use crate::client::below;

impl Call<'_> {
    /// `finish` makes a result of the line's text.
    pub async fn ask<T>(
        &self,
        vendor: &dyn Vendor,
        crop: &Encoded,
        finish: impl Fn(String) -> Result<T, Failure> + Sync,
    ) -> Result<T, CallError> {
        let read = |body: &[u8], tokens: &mut Tokens| {
            let answer = vendor.answer(body).map_err(|_| Failure::BadAnswer)?;
            *tokens = answer.tokens;
            finish(line_in(&answer.text?)?)
        };
        let ways = self.ways(vendor);
        let (known, key) = (
            &self.provider.ways,
            (self.model.to_owned(), self.thinking()),
        );
        let mut at = known.get(&key).map_or(0, |at| *at);
        loop {
            let way = &ways[at];
            let request = Request::Question { vendor, crop, way };
            let outcome = self.run(request, &read).await;
            match &outcome {
                Err(error) if error.is_bad_request() && at + 1 < ways.len() => at += 1,
                Err(error) if error.status != Some(200) => return outcome,
                _ => {
                    known.insert(key, at);
                    return outcome;
                }
            }
        }
    }

    fn ways(&self, vendor: &dyn Vendor) -> Vec<Way> {
        let mut thinking = vendor.thinking(self.thinking(), self.max_output_tokens());
        thinking.push(json!({}));
        let older = vendor.older_fields(self.max_output_tokens());
        let mut ways = Vec::new();
        for fields in [json!({})].into_iter().chain(older) {
            for has_schema in [true, false] {
                ways.extend(thinking.iter().cloned().map(|mut changes| {
                    change(&mut changes, &fields);
                    Way {
                        changes,
                        has_schema,
                    }
                }));
            }
        }
        ways
    }

    fn thinking(&self) -> Thinking {
        self.choice.thinking.unwrap_or_default()
    }

    fn max_output_tokens(&self) -> u32 {
        self.provider
            .max_output_tokens
            .unwrap_or(match self.thinking() {
                Thinking::Least | Thinking::Low => 4096,
                Thinking::Medium => 8192,
                Thinking::High => 16384,
            })
    }

    pub fn question(
        &self,
        vendor: &dyn Vendor,
        base: &Url,
        crop: &Encoded,
        way: &Way,
    ) -> RequestBuilder {
        let mut body = vendor.body(&Question {
            model: self.model,
            system_prompt: Some(self.choice.system_prompt.as_str())
                .filter(|prompt| !prompt.is_empty()),
            instruction: INSTRUCTION,
            schema: way.has_schema.then_some(&*SCHEMA),
            media_type: crop.media_type,
            image_base64: &BASE64_STANDARD.encode(&crop.bytes),
            temperature: self
                .choice
                .temperature
                .filter(|_| self.provider.takes_temperature(self.model)),
            max_output_tokens: self.max_output_tokens(),
        });
        change(&mut body, &way.changes);
        let path = vendor.path(self.model);
        // Compatible servers publish their address with the version, as in `http://host:8000/v1`.
        let versioned = base.path().trim_end_matches('/').ends_with("/v1");
        let url = below(
            base,
            path.strip_prefix("v1/")
                .filter(|_| versioned)
                .unwrap_or(&path),
        );
        let http = self.registry.client.post(url).json(&without_nulls(body));
        vendor
            .headers()
            .iter()
            .fold(http, |http, &(name, value)| http.header(name, value))
    }
}
