//! The list of what a Collection holds.

use std::collections::HashSet;

use super::{LanguageMap, ManifestError, input, json};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Collection {
    pub label: LanguageMap,
    /// In order, each once. The next page of a paged Collection comes last, as a Collection.
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// As written and unchecked. Whoever fetches it must judge it, and must expect Collections that hold each other.
    pub url: String,
    pub kind: MemberKind,
    pub label: LanguageMap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    Manifest,
    Collection,
}

impl Collection {
    pub fn read(bytes: &[u8]) -> Result<Self, ManifestError> {
        let root = input::parse(&input::decode(bytes)?)?;
        if json::kind(&root).as_deref() != Some("collection") {
            return Err(ManifestError::Not("Collection"));
        }
        let lists = [
            ("items", MemberKind::Manifest),
            ("members", MemberKind::Manifest),
            ("collections", MemberKind::Collection),
            ("manifests", MemberKind::Manifest),
            ("first", MemberKind::Collection),
            ("next", MemberKind::Collection),
        ];
        let mut seen: HashSet<&str> = json::id(&root).into_iter().collect();
        let mut members = Vec::new();
        for (name, usual) in lists {
            for member in json::list(&root[name]) {
                let Some(url) = json::id(member).filter(|url| seen.insert(url)) else {
                    continue;
                };
                let kind = match json::kind(member).as_deref() {
                    Some("collection") => MemberKind::Collection,
                    Some("manifest") => MemberKind::Manifest,
                    _ => usual,
                };
                members.push(Member {
                    url: url.to_owned(),
                    kind,
                    label: LanguageMap::read(&member["label"]),
                });
            }
        }
        Ok(Self {
            label: LanguageMap::read(&root["label"]),
            members,
        })
    }
}
