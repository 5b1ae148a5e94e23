//! What a workspace's public site says of itself, and of a text.

use crate::word_enum::word_enum;

word_enum! {
    /// How far readers can trust a published revision.
    pub enum TextStatus {
        /// A machine's reading.
        Draft,
        /// People have worked on it, and nobody has approved it.
        Corrected,
        /// Approved.
        Checked,
        /// Nothing says who made it.
        Unknown,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SiteProfile {
    /// Until then, nothing else here is public.
    pub is_open: bool,
    /// Empty until one is given.
    pub title: String,
    pub introduction: String,
    pub contact: String,
    pub has_logo: bool,
}

impl SiteProfile {
    /// Never the workspace's name, which is private.
    pub fn shown_title(&self) -> &str {
        if self.title.is_empty() {
            "Reading room"
        } else {
            &self.title
        }
    }
}
