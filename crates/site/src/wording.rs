//! Small pieces of text that many pages have.

use chrono::{DateTime, Utc};
use maud::{Markup, html};
use scribe_document::presentation::ManifestPage;

/// "1 page", "12,000 pages".
pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev();
    let groups = Vec::from_iter(groups.map(String::from_utf8_lossy));
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", groups.join(","))
}

pub fn day(time: DateTime<Utc>) -> String {
    time.format("%-d %B %Y").to_string()
}

/// "page 12", but "f. 3r" and "Cover".
pub fn page_name(page: &ManifestPage) -> String {
    match page.shown_label() {
        number if number.bytes().all(|it| it.is_ascii_digit()) => format!("page {number}"),
        label => label,
    }
}

/// About as much as a search engine shows.
pub fn excerpt(text: &str) -> String {
    let mut excerpt = String::new();
    for word in text.split_whitespace() {
        excerpt.extend((!excerpt.is_empty()).then_some(' '));
        excerpt.push_str(word);
        if let Some((end, _)) = excerpt.char_indices().nth(200) {
            return format!("{}…", &excerpt[..end]);
        }
    }
    excerpt
}

/// A query string, without the names whose value is empty.
pub fn parameters(pairs: &[(&str, &str)]) -> String {
    url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(pairs.iter().filter(|(_, value)| !value.is_empty()))
        .finish()
}

pub fn is_web_address(text: &str) -> bool {
    url::Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
        && !text.contains(char::is_whitespace)
}

/// Text in which each web or mail address is a link.
pub fn linked(text: &str) -> Markup {
    let is_mail = |word: &str| {
        let is_plain = |it: char| it.is_alphanumeric() || "@.-_+".contains(it);
        let parts = word.split_once('@');
        parts.is_some_and(|(name, host)| !name.is_empty() && host.contains('.'))
            && word.chars().all(is_plain)
    };
    html! {
        @for piece in text.split_inclusive(char::is_whitespace) {
            @let word = piece.trim_end().trim_end_matches(['.', ',', ';']);
            @if is_web_address(word) {
                a href=(word) { (word) }
            } @else if is_mail(word) {
                a href={ "mailto:" (word) } { (word) }
            } @else {
                (word)
            }
            (&piece[word.len()..])
        }
    }
}

/// A paragraph for each stretch between empty lines.
pub fn paragraphs(text: &str) -> Markup {
    let text = text.replace("\r\n", "\n");
    html! {
        @for paragraph in text.split("\n\n").map(str::trim).filter(|it| !it.is_empty()) {
            p dir="auto" { (linked(paragraph)) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_web_and_mail_addresses_become_links() {
        assert_eq!(
            linked("Write to a@b.org, or javascript:alert(1) https://b.org/\"><i>.").into_string(),
            "Write to <a href=\"mailto:a@b.org\">a@b.org</a>, or javascript:alert(1) \
             <a href=\"https://b.org/&quot;&gt;&lt;i&gt;\">https://b.org/&quot;&gt;&lt;i&gt;</a>."
        );
    }
}
