//! The addresses of the public site. Those of an item, a page and a line hold only ids, so they outlast moves and renames.

use std::fmt;

use scribe_domain::{ImageId, ItemId, Revision, WorkspaceId};
use sha2::{Digest, Sha256};

use super::CollectionId;
use crate::page::AnnotationKey;

/// `Display` gives its path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SiteAddress {
    Front(WorkspaceId),
    Search(WorkspaceId),
    Sitemap(WorkspaceId),
    Logo(WorkspaceId),
    Collection(CollectionId),
    Item(ItemId),
    ItemFile(ItemId, Download),
    Page(Passage),
    PageFile(ImageId, Option<Revision>, Download),
    LineImage(ImageId, LineName),
}

/// A page or one of its lines, as it is published now or at one revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Passage {
    pub image: ImageId,
    pub revision: Option<Revision>,
    pub line: Option<LineName>,
}

/// Forty bits of the digest of a line's key, which tell the lines of a page apart however their keys were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineName(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Download {
    Text,
    Pdf,
    Tei,
}

impl Download {
    pub const ALL: [Self; 3] = [Self::Text, Self::Pdf, Self::Tei];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Pdf => "pdf",
            Self::Tei => "tei.xml",
        }
    }

    fn parse(file: &str) -> Option<Self> {
        let extension = file.strip_prefix("text.")?;
        Self::ALL.into_iter().find(|it| it.extension() == extension)
    }
}

impl From<AnnotationKey> for LineName {
    fn from(key: AnnotationKey) -> Self {
        let digest = Sha256::digest(key.0.as_bytes());
        let bytes = digest[..5].iter();
        Self(bytes.fold(0, |name, &byte| name << 8 | u64::from(byte)))
    }
}

impl LineName {
    fn parse(name: &str) -> Option<Self> {
        u64::from_str_radix(name.strip_prefix('l')?, 16)
            .ok()
            .map(Self)
    }
}

impl From<ImageId> for Passage {
    fn from(image: ImageId) -> Self {
        Self {
            image,
            revision: None,
            line: None,
        }
    }
}

impl SiteAddress {
    pub fn page(image: ImageId) -> Self {
        Self::Page(image.into())
    }

    pub fn parse(path: &str) -> Option<Self> {
        let path = path.strip_suffix('/').unwrap_or(path);
        if let Some(collection) = path.strip_prefix("/c/") {
            return CollectionId::parse(&format!("collection-{collection}")).map(Self::Collection);
        }
        let names: Vec<_> = path.strip_prefix('/')?.split('/').collect();
        let workspace = |id: &str| id.parse().ok().filter(|&id| id > 0).map(WorkspaceId);
        let item = |id: &str| id.parse().ok().map(ItemId);
        let address = match names[..] {
            ["site", id] => Self::Front(workspace(id)?),
            ["site", id, "search"] => Self::Search(workspace(id)?),
            ["site", id, "sitemap.xml"] => Self::Sitemap(workspace(id)?),
            ["site", id, "logo"] => Self::Logo(workspace(id)?),
            ["i", id] => Self::Item(item(id)?),
            ["i", id, file] => Self::ItemFile(item(id)?, Download::parse(file)?),
            ["p", id, line, "image.jpg"] => {
                Self::LineImage(ImageId(id.parse().ok()?), LineName::parse(line)?)
            }
            ["p", id, ref rest @ ..] => Self::within_page(ImageId(id.parse().ok()?), rest)?,
            _ => return None,
        };
        // One spelling, so that one thing is cached and indexed once.
        (address.to_string() == path).then_some(address)
    }

    fn within_page(image: ImageId, names: &[&str]) -> Option<Self> {
        let number = names
            .first()
            .and_then(|it| it.strip_prefix('r')?.parse().ok());
        let revision = number.map(Revision);
        let last = names.get(usize::from(revision.is_some()));
        Some(match last.and_then(|file| Download::parse(file)) {
            Some(download) => Self::PageFile(image, revision, download),
            None => Self::Page(Passage {
                image,
                revision,
                line: last.and_then(|name| LineName::parse(name)),
            }),
        })
    }
}

impl fmt::Display for LineName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "l{:010x}", self.0)
    }
}

impl fmt::Display for Passage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/p/{}", self.image)?;
        self.revision.map_or(Ok(()), |it| write!(f, "/r{it}"))?;
        self.line.map_or(Ok(()), |it| write!(f, "/{it}"))
    }
}

impl fmt::Display for SiteAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Front(workspace) => write!(f, "/site/{workspace}"),
            Self::Search(workspace) => write!(f, "/site/{workspace}/search"),
            Self::Sitemap(workspace) => write!(f, "/site/{workspace}/sitemap.xml"),
            Self::Logo(workspace) => write!(f, "/site/{workspace}/logo"),
            Self::Collection(id) => f.write_str(&id.to_string().replacen("collection-", "/c/", 1)),
            Self::Item(item) => write!(f, "/i/{}", item.0),
            Self::ItemFile(item, file) => write!(f, "/i/{}/text.{}", item.0, file.extension()),
            Self::Page(passage) => passage.fmt(f),
            &Self::PageFile(image, revision, file) => {
                let page = Passage {
                    revision,
                    ..image.into()
                };
                write!(f, "{page}/text.{}", file.extension())
            }
            Self::LineImage(image, line) => write!(f, "/p/{image}/{line}/image.jpg"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_one_spelling_which_never_changes() {
        let line = LineName::from(AnnotationKey(uuid::Uuid::nil()));
        assert_eq!(line.to_string(), "l374708fff7");
        for path in [
            "/site/3",
            "/site/3/sitemap.xml",
            "/c/3/Bo%C3%AEte%201/Letters",
            "/i/0198c5a4-7b1e-7000-8000-000000000001/text.tei.xml",
            "/p/12",
            "/p/12/r3",
            "/p/12/l374708fff7",
            "/p/12/r3/l0000000001",
            "/p/12/r3/text.pdf",
            "/p/12/l374708fff7/image.jpg",
        ] {
            assert_eq!(SiteAddress::parse(path).unwrap().to_string(), path);
        }
        for path in ["/p/012", "/p/12/r", "/p/12/l1", "/p/12/r3/r4", "/site/-3"] {
            assert_eq!(SiteAddress::parse(path), None, "{path}");
        }
    }
}
