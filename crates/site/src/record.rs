//! What the site says of an item: all that its manifest does, as plain text.

use maud::{Markup, html};
use scribe_document::manifest::{Description, Entry, Link, Range, ViewingDirection};
use scribe_domain::{ItemId, ItemRecord, is_language_tag};

use crate::wording::{is_web_address, linked};

pub struct Record {
    pub item: ItemId,
    pub title: String,
    pub(crate) summary: String,
    /// Labels and values.
    pub(crate) fields: Vec<(String, String)>,
    /// Whom an imported manifest asks to be named wherever it is shown.
    pub(crate) credit: Option<(String, String)>,
    pub(crate) homepages: Vec<Link>,
    pub(crate) contents: Vec<Range>,
    pub(crate) is_right_to_left: bool,
}

impl Record {
    /// `imported` is what a source's manifest said, and `own` has only public fields.
    pub fn new(item: ItemId, name: String, imported: Description, own: &ItemRecord) -> Self {
        let entry = |entry: &Entry| Some((entry.label.text()?, plain(&entry.value.text()?)));
        let rights = Some(own.rights.clone()).filter(|it| !it.is_empty());
        let named = |label: &str, value: &str| (label.to_owned(), value.to_owned());
        let providers = imported.provider.iter().filter_map(|it| it.label.text());
        let fields = [named("Identifier", &own.identifier)]
            .into_iter()
            .chain(own.fields.iter().map(|it| named(&it.label, &it.value)))
            .chain(imported.metadata.iter().filter_map(entry))
            .chain(providers.map(|name| named("Provider", &name)))
            .chain([named("Language", &own.language)])
            .chain(rights.or(imported.rights).map(|it| named("Rights", &it)));
        let title = imported.label.text().unwrap_or(name);
        Self {
            item,
            fields: fields.filter(|it| !it.1.trim().is_empty()).collect(),
            title: Some(title)
                .filter(|it| !it.trim().is_empty())
                .unwrap_or_else(|| "Untitled".into()),
            summary: plain(&imported.summary.text().unwrap_or_default()),
            credit: imported.required_statement.as_ref().and_then(entry),
            homepages: imported.homepage,
            contents: imported.structures,
            is_right_to_left: imported.viewing_direction == Some(ViewingDirection::RightToLeft),
        }
    }

    /// Those of one of Dublin Core's names, in lower case.
    pub(crate) fn values(&self, name: &'static str) -> impl Iterator<Item = &str> {
        let is_named = move |label: &str| {
            let label = shown_label(label).to_lowercase();
            label == name || name == "creator" && label == "author"
        };
        let fields = self.fields.iter().filter(move |(label, _)| is_named(label));
        fields.map(|(_, value)| value.as_str())
    }

    pub(crate) fn first(&self, name: &'static str) -> Option<&str> {
        self.values(name).next()
    }

    pub(crate) fn language_tag(&self) -> Option<&str> {
        self.values("language").find(|text| is_language_tag(text))
    }

    /// Who, when and which, in a line.
    pub(crate) fn byline(&self) -> Markup {
        let parts = ["creator", "date", "identifier"].map(|name| self.first(name));
        html! {
            @for (at, part) in parts.into_iter().flatten().enumerate() {
                @if at > 0 { " · " }
                bdi { (part) }
            }
        }
    }

    pub(crate) fn table(&self) -> Markup {
        html! {
            dl.record {
                @for (label, value) in self.fields.iter().chain(&self.credit) {
                    div {
                        dt { bdi { (shown_label(label)) } }
                        dd dir="auto" { (linked(value)) }
                    }
                }
                @for link in self.homepages.iter().filter(|link| is_web_address(&link.id)) {
                    div {
                        dt { "At its source" }
                        dd dir="auto" { a href=(link.id) { (link.label.text().unwrap_or_default()) } }
                    }
                }
            }
        }
    }
}

/// `dc:creator` is shown as Creator.
pub fn shown_label(label: &str) -> String {
    match label.split_once([':', '.']) {
        Some((prefix, name)) if ["dc", "dcterms"].contains(&&*prefix.to_lowercase()) => {
            let mut letters = name.chars();
            let initial = letters.next().into_iter().flat_map(char::to_uppercase);
            initial.chain(letters).collect()
        }
        _ => label.to_owned(),
    }
}

/// The text of a manifest's value, which may be HTML.
fn plain(value: &str) -> String {
    let has_tag = ["</", "/>", "<br"].iter().any(|it| value.contains(it));
    if !has_tag {
        return value.to_owned();
    }
    let mut pieces = value.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('>') {
            Some((tag, rest)) => {
                text.extend((tag.starts_with("br") || tag == "/p").then_some('\n'));
                text.push_str(rest);
            }
            None => text.extend(["<", piece]),
        }
    }
    let text = text.trim();
    quick_xml::escape::unescape(text).map_or_else(|_| text.to_owned(), Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_imported_value_loses_its_tags_and_keeps_its_text() {
        assert_eq!(
            plain("<p>A &amp; <a href=\"x\">B</a></p><p>1 &lt; 2</p>"),
            "A & B\n1 < 2"
        );
        assert_eq!(plain("<unknown> & co"), "<unknown> & co");
    }
}
