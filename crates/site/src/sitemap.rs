//! What crawlers are told.

use chrono::{DateTime, SecondsFormat, Utc};
use maud::{PreEscaped, html};
use scribe_document::presentation::{Presenter, SiteAddress};
use scribe_domain::WorkspaceId;

const DECLARATION: PreEscaped<&str> = PreEscaped(r#"<?xml version="1.0" encoding="UTF-8"?>"#);
const NAMESPACE: &str = "http://www.sitemaps.org/schemas/sitemap/0.9";

/// Addresses, each with the time of its last change if that is known.
pub fn sitemap(presenter: &Presenter, entries: &[(SiteAddress, Option<DateTime<Utc>>)]) -> String {
    let file = html! {
        (DECLARATION)
        urlset xmlns=(NAMESPACE) {
            @for (address, changed) in entries {
                url {
                    loc { (presenter.site_url(address)) }
                    @if let Some(time) = changed { lastmod { (time.to_rfc3339_opts(SecondsFormat::Secs, true)) } }
                }
            }
        }
    };
    file.into_string()
}

pub fn sitemap_index(presenter: &Presenter, workspace: WorkspaceId, parts: usize) -> String {
    let url = presenter.site_url(&SiteAddress::Sitemap(workspace));
    let file = html! {
        (DECLARATION)
        sitemapindex xmlns=(NAMESPACE) {
            @for part in 1..=parts { sitemap { loc { (url) "?page=" (part) } } }
        }
    };
    file.into_string()
}

/// The pages of a closed site are not forbidden here: a crawler must fetch one to see its `noindex`.
pub fn robots(presenter: &Presenter, open: &[WorkspaceId]) -> String {
    let sitemap = |&workspace: &WorkspaceId| {
        let url = presenter.site_url(&SiteAddress::Sitemap(workspace));
        format!("Sitemap: {url}\n")
    };
    let costly = ["/site/*/search", "/i/*/text.", "/p/*/text.", "/p/*/l"];
    let rules = costly.map(|path| format!("Disallow: {path}\n")).concat();
    let sitemaps = String::from_iter(open.iter().map(sitemap));
    format!("User-agent: *\n{rules}\n{sitemaps}")
}
