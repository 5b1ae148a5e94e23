//! Marks as TEI's elements.

use std::fmt::{self, Write};

use chrono::NaiveDate;

use super::Token;
use crate::{
    formats::markup::Escaped,
    marks::{Kind, Mark, Stretch},
};

pub(super) fn write(out: &mut String, stretches: &[Stretch<'_>]) -> fmt::Result {
    for stretch in stretches {
        match stretch {
            Stretch::Text(text) => write!(out, "{}", Escaped(text))?,
            Stretch::Marked {
                mark,
                continues,
                text,
                inside,
            } => match mark.replacement() {
                Some(replacement) => {
                    let name = if mark.kind == Kind::Error {
                        "corr"
                    } else {
                        "expan"
                    };
                    let replacement = Escaped(if *continues { "" } else { replacement });
                    out.push_str("<choice>");
                    element(out, mark, text, inside)?;
                    write!(out, "<{name}>{replacement}</{name}></choice>")?;
                }
                None => element(out, mark, text, inside)?,
            },
        }
    }
    Ok(())
}

fn element(out: &mut String, mark: &Mark, text: &str, inside: &[Stretch<'_>]) -> fmt::Result {
    let mut value = mark.value.as_deref().filter(|it| !it.trim().is_empty());
    let mut attribute = |name: &str, spelled: fn(&str) -> String| {
        value
            .take()
            .map(|value| format!(r#" {name}="{}""#, spelled(value)))
    };
    let (as_word, as_text) = (
        |it: &str| Token(it).to_string(),
        |it: &str| Escaped(it).to_string(),
    );
    let (name, attribute) = match &mark.kind {
        Kind::Deleted => ("del", None),
        Kind::Added => ("add", None),
        Kind::Unclear => ("unclear", attribute("reason", as_word)),
        Kind::Gap => ("gap", attribute("reason", as_word)),
        Kind::Supplied => ("supplied", attribute("reason", as_word)),
        Kind::Abbreviation => ("abbr", None),
        Kind::Error => ("sic", None),
        Kind::Person => ("persName", attribute("key", as_text)),
        Kind::Place => ("placeName", attribute("key", as_text)),
        Kind::Date => ("date", when(mark).map(|when| format!(r#" when="{when}""#))),
        Kind::Own(name) if name == "organization" => ("orgName", attribute("key", as_text)),
        kind if kind.is_style() => ("hi", Some(format!(r#" rend="{}""#, kind.as_ref()))),
        kind => ("seg", Some(format!(r#" type="{}""#, Token(kind.as_ref())))),
    };
    write!(out, "<{name}{}", attribute.unwrap_or_default())?;

    // What has no attribute of its own is kept as a label.
    let is_said = |value: &&str| mark.replacement().is_some() || name == "date" && is_date(value);
    let value = value.filter(|value| !is_said(value)).map(str::to_owned);
    let properties = mark
        .properties
        .iter()
        .map(|(key, it)| format!("{key}: {it}"));
    let rest: Vec<_> = value.into_iter().chain(properties).collect();
    if !rest.is_empty() {
        write!(out, r#" n="{}""#, Escaped(&rest.join("; ")))?;
    }
    match mark.kind {
        Kind::Gap if text.is_empty() => out.write_str("/>"),
        // A gap holds no text, so what the transcriber typed for it describes it.
        Kind::Gap => write!(out, "><desc>{}</desc></gap>", Escaped(text)),
        _ => {
            out.push('>');
            write(out, inside)?;
            write!(out, "</{name}>")
        }
    }
}

/// From the mark's value, or from the parts that Transkribus has.
fn when(mark: &Mark) -> Option<String> {
    let part =
        |(name, digits): (&str, usize)| Some(format!("{:0>digits$}", mark.properties.get(name)?));
    let parts: Vec<_> = [("year", 4), ("month", 2), ("day", 2)]
        .into_iter()
        .map_while(part)
        .collect();
    mark.value
        .clone()
        .into_iter()
        .chain([parts.join("-")])
        .find(|it| is_date(it))
}

/// A year, a month or a day, as XML Schema spells them.
fn is_date(text: &str) -> bool {
    let day = match text.len() {
        4 => format!("{text}-01-01"),
        7 => format!("{text}-01"),
        _ => text.to_owned(),
    };
    let is_spelled_so = |date: NaiveDate| date.to_string() == day && day.len() == 10;
    !day.starts_with("0000") && day.parse().is_ok_and(is_spelled_so)
}
