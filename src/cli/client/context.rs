//! Turns `--context` and `--lang` into a context of the service.

use anyhow::{Context as _, bail};
use scribe_proto::{rpc, v1};
use scribe_remote::providers::EMBEDDED;
use scribe_weights::PPOCR;

use super::api::Api;

/// Lets the service's selection rules and defaults choose.
const AUTOMATIC: u64 = 0;

#[derive(clap::Args)]
pub struct ContextChoice {
    /// How to read the pages: tesseract, print, handwriting, or a context of your own
    #[arg(long, value_name = "NAME")]
    context: Option<String>,

    /// The language of the text, as a Tesseract code such as deu; join several with + or a comma
    #[arg(long = "lang", value_name = "CODE", value_parser = codes)]
    languages: Vec<Codes>,
}

#[derive(Clone)]
struct Codes(Vec<String>);

fn codes(list: &str) -> Result<Codes, String> {
    let codes: Vec<_> = list
        .split(['+', ','])
        .map(|code| code.trim().to_owned())
        .collect();
    let is_code = |code: &String| {
        code.len() >= 3 && code.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    if codes.iter().all(is_code) {
        Ok(Codes(codes))
    } else {
        Err("use codes such as eng, deu, fra or chi_sim".into())
    }
}

impl ContextChoice {
    pub fn print() -> Self {
        Self {
            context: Some(PPOCR.context.into()),
            languages: Vec::new(),
        }
    }

    /// In place of the context that was `resolved`. A learnt hand knows its language, so `--lang` alone leaves it in use.
    pub async fn within(&self, api: &Api, collection: &str, resolved: u64) -> anyhow::Result<u64> {
        if self.context.is_some() || self.languages.is_empty() {
            return Ok(resolved);
        }
        let request = v1::ResolveContextRequest {
            collection: collection.to_owned(),
            ..Default::default()
        };
        let default = api.call(rpc::ResolveContext, request).await?.context;
        Ok(if default.is_some_and(|it| it.hand_id != 0) {
            AUTOMATIC
        } else {
            resolved
        })
    }

    /// Languages are part of a context, so `--lang` finds or makes a copy of the chosen one that has them.
    pub async fn resolve(&self, api: &Api) -> anyhow::Result<u64> {
        let mut languages = Vec::new();
        for code in self.languages.iter().flat_map(|codes| &codes.0) {
            if !languages.contains(code) {
                languages.push(code.clone());
            }
        }
        if self.context.is_none() && languages.is_empty() {
            return Ok(AUTOMATIC);
        }

        let contexts = list(api).await?;
        let base = match &self.context {
            Some(name) => named(&contexts, name)?.clone(),
            None => {
                let default = api
                    .call(rpc::ResolveContext, Default::default())
                    .await?
                    .context
                    .unwrap_or_default();
                // So that `--lang rus` goes on working once `print` has become the system's default.
                let is_unread = |code: &String| !PPOCR.languages().any(|known| known == code);
                let falls_back = default.user_id == 0
                    && default.name == PPOCR.context
                    && languages.iter().any(is_unread);
                if falls_back {
                    named(&contexts, EMBEDDED)?.clone()
                } else {
                    default
                }
            }
        };
        if languages.is_empty() || languages == base.languages {
            return Ok(base.id);
        }

        let wanted = v1::Context {
            languages,
            ..models(&base)
        };
        if let Some(existing) = contexts
            .iter()
            .filter(|context| models(context) == wanted)
            .min_by_key(|c| c.id)
        {
            return Ok(existing.id);
        }
        let stem = format!("{} ({})", base.name, wanted.languages.join("+"));
        let is_taken = |name: &String| {
            contexts
                .iter()
                .any(|context| context.name.eq_ignore_ascii_case(name))
        };
        let name = std::iter::once(stem.clone())
            .chain((2..).map(|n| format!("{stem} {n}")))
            .find(|n| !is_taken(n));
        let request = v1::CreateContextRequest {
            context: Some(v1::Context {
                name: name.unwrap_or(stem),
                ..wanted
            }),
        };
        let created = api
            .call(rpc::CreateContext, request)
            .await
            .context("cannot make a context for --lang")?;
        Ok(created.context.unwrap_or_default().id)
    }
}

/// Only the fields that decide how a page is read.
fn models(context: &v1::Context) -> v1::Context {
    v1::Context {
        id: 0,
        user_id: 0,
        name: String::new(),
        description: String::new(),
        is_default: false,
        created_at: String::new(),
        updated_at: String::new(),
        ..context.clone()
    }
}

pub fn named<'a>(contexts: &'a [v1::Context], name: &str) -> anyhow::Result<&'a v1::Context> {
    let is_match = |context: &&v1::Context| {
        context.name.eq_ignore_ascii_case(name) || name.parse() == Ok(context.id)
    };
    match contexts.iter().filter(is_match).collect::<Vec<_>>()[..] {
        [context] => Ok(context),
        [] => {
            let names: Vec<_> = contexts
                .iter()
                .map(|context| context.name.as_str())
                .collect();
            bail!("no context is named {name:?}; there are {names:?}")
        }
        ref several => {
            let ids: Vec<_> = several.iter().map(|context| context.id).collect();
            bail!("several contexts are named {name:?}; give --context one of the ids {ids:?}")
        }
    }
}

pub async fn list(api: &Api) -> anyhow::Result<Vec<v1::Context>> {
    let request = |page_token| v1::ListContextsRequest {
        page_size: 100,
        page_token,
        ..Default::default()
    };
    let pages = api.pages(rpc::ListContexts, request, |it| &it.next_page_token);
    let pages = pages.await.context("cannot list the contexts")?;
    Ok(pages.into_iter().flat_map(|it| it.contexts).collect())
}
