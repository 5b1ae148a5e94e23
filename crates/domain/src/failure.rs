use crate::word_enum::word_enum;

word_enum! {
    /// Why work failed. Only the class is kept: what a provider or a subprocess said may quote a document or a secret.
    pub enum Failure {
        Authentication, Rejection, Timeout, RateLimit, Unavailable, BadAnswer, BlankAnswer, MissingCredential,
        UnknownModel, SourceUnavailable, SourceRefused, UnreadableImage, LeaseExpired, Canceled, Internal,
        Withheld, NoRoom, NoCredit, UnservedModel, UnknownToWorker, CutOff, Declined, Prose,
    }
}

impl Failure {
    /// The fixed text that clients see.
    pub fn message(self) -> &'static str {
        match self {
            Self::Authentication => "the provider did not accept the credential",
            Self::Rejection => "the provider rejected the request",
            Self::Timeout => "the provider did not answer in time",
            Self::RateLimit => "the provider's rate limit was reached",
            Self::Unavailable => "the provider is unavailable",
            Self::BadAnswer => "the provider's answer was too large or malformed",
            Self::BlankAnswer => "the model found no text that it could read",
            Self::CutOff => {
                "the model used up its output limit before it had answered; lower the context's thinking, or raise the provider's max_output_tokens"
            }
            Self::Declined => "the model declined to transcribe the line",
            Self::Prose => "the model answered in its own words, and not with one line",
            Self::NoCredit => {
                "the provider's account is out of credit or over its spending limit; an admin can add credit or another key"
            }
            Self::UnservedModel => {
                "the provider does not have this model, which may be retired; choose another, or check the provider's url"
            }
            Self::UnknownToWorker => {
                "the worker is running but fails even on a blank image; it may not know the context's model or document type"
            }
            Self::MissingCredential => {
                "the workspace has no secret for this provider; an admin can add one"
            }
            Self::UnknownModel => "the context names a model or language that is not installed",
            Self::SourceUnavailable => "the image's source is unavailable",
            Self::SourceRefused => {
                "the image's source refused the request, or its address is not allowed"
            }
            Self::UnreadableImage => "the image could not be read",
            Self::LeaseExpired => "the server that did this work stopped before it finished",
            Self::Canceled => "the work was canceled",
            Self::Withheld => "the page is withheld, so only an in-house model may read it",
            Self::NoRoom => "the database quota has no room for the text; make room, then retry",
            Self::Internal => "internal error",
        }
    }

    /// Whether the same request can succeed later without anyone changing anything.
    pub fn is_transient(self) -> bool {
        use Failure::*;
        matches!(
            self,
            Timeout | RateLimit | Unavailable | SourceUnavailable | LeaseExpired | Internal
        )
    }
}
