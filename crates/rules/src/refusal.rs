use scribe_document::page::PageError;
use scribe_domain::Revision;

/// Why a command does nothing. Every text is fit for the caller.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
pub enum Refusal {
    #[error(
        "the page has changed and is now at revision {current}; load it again and reapply your changes"
    )]
    Stale { current: Revision },
    #[error("{0}")]
    NotPermitted(&'static str),
    #[error("{0}")]
    Impossible(&'static str),
    #[error(transparent)]
    BadText(#[from] PageError),
    #[error(
        "the page has been handed in, approved or called blank, so no model may change it; reopen it first"
    )]
    VouchedFor,
    #[error("people have worked on the page, and this would replace their text")]
    Edited,
    #[error(
        "the page's text was imported, and may be people's work; only a request about this one page replaces it"
    )]
    MayBeEdited,
    #[error("the page is withheld; lift that first")]
    Withheld,
    #[error(
        "the page is withheld, so only an in-house model may read it; choose such a context, or lift the withholding"
    )]
    WithheldFromModel,
    #[error("the page is not approved")]
    Unapproved,
    #[error("the page is handed in, approved or blank")]
    Finished,
    #[error("the page has not been read yet")]
    NotRead,
    #[error("the page's text does not stand in the table's columns")]
    NoFit,
    #[error("the page has a table there, which may be a person's")]
    HasTable,
    /// Bulk work passes over such a page without counting it.
    #[error("the request is not about this page")]
    NotMeant,
}

impl Refusal {
    pub fn unless_current(expected: Revision, current: Revision) -> Result<(), Self> {
        if expected == current {
            Ok(())
        } else {
            Err(Self::Stale { current })
        }
    }
}
