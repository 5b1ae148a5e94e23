//! What a page tells programs: Open Graph for a shared link, schema.org for search engines, and tags for Zotero.

use maud::{Markup, PreEscaped, html};
use serde_json::{Value, json};

use crate::{record::Record, shell::Shell, wording::excerpt};

pub struct Metadata<'a> {
    pub title: &'a str,
    pub description: &'a str,
    /// The address under which it is to be listed.
    pub url: String,
    pub image: Option<String>,
    /// One of schema.org's types.
    pub kind: &'static str,
    /// The name and address of what holds it.
    pub part_of: Option<(&'a str, String)>,
    /// For an item or a page, with the address to cite.
    pub source: Option<(&'a Record, String)>,
}

impl Metadata<'_> {
    pub fn tags(&self, shell: &Shell) -> Markup {
        let description = Some(excerpt(self.description)).filter(|it| !it.is_empty());
        let graph = [
            ("og:type", Some("website")),
            ("og:title", Some(self.title)),
            ("og:url", Some(self.url.as_str())),
            ("og:description", description.as_deref()),
            ("og:image", self.image.as_deref()),
            ("og:site_name", shell.site_title()),
        ];
        // JSON may spell any character as an escape, and without this one nothing can end the element.
        let schema = self.schema(shell, &description).to_string();
        let schema = schema.replace('<', "\\u003c");
        html! {
            link rel="canonical" href=(self.url);
            @if let Some(description) = &description { meta name="description" content=(description); }
            @for (property, content) in graph {
                @if let Some(content) = content { meta property=(property) content=(content); }
            }
            @if let Some((record, cited)) = &self.source { (self.for_zotero(shell, record, cited)) }
            script type="application/ld+json" { (PreEscaped(schema)) }
        }
    }

    fn for_zotero(&self, shell: &Shell, record: &Record, cited: &str) -> Markup {
        let own = [
            ("z:itemType", Some("manuscript")),
            ("z:archive", shell.site_title()),
            ("z:archiveLocation", record.first("identifier")),
            ("DC.title", Some(self.title)),
            ("citation_title", Some(self.title)),
            ("citation_public_url", Some(cited)),
        ];
        let fields = [
            ("citation_author", "creator"),
            ("citation_date", "date"),
            ("DC.creator", "creator"),
            ("DC.date", "date"),
            ("DC.identifier", "identifier"),
            ("DC.language", "language"),
            ("DC.publisher", "publisher"),
            ("DC.rights", "rights"),
            ("DC.subject", "subject"),
        ];
        html! {
            link rel="schema.DC" href="http://purl.org/dc/elements/1.1/";
            @for (name, content) in own {
                @if let Some(content) = content { meta name=(name) content=(content); }
            }
            @for (name, field) in fields {
                @for content in record.values(field) { meta name=(name) content=(content); }
            }
        }
    }

    fn schema(&self, shell: &Shell, description: &Option<String>) -> Value {
        let record = self.source.as_ref().map(|(record, _)| record);
        let field = |name| record.and_then(|record| record.first(name));
        let whole = |(name, url): &(&str, String)| json!({ "@type": "CreativeWork", "name": name, "url": url });
        let mut schema = json!({
            "@context": "https://schema.org",
            "@type": self.kind,
            "name": self.title,
            "url": self.url,
            "description": description,
            "image": self.image,
            "isPartOf": self.part_of.as_ref().map(whole),
            "publisher": shell.site_title().map(|name| json!({ "@type": "Organization", "name": name })),
            "creator": field("creator"),
            "temporal": field("date"),
            "identifier": field("identifier"),
            "inLanguage": field("language"),
            "license": field("rights"),
        });
        if let Some(members) = schema.as_object_mut() {
            members.retain(|_, value| !value.is_null());
        }
        schema
    }
}
