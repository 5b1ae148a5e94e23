//! What a person's address and name may be, wherever they come from.

use crate::error::ApiError;

const EMAIL_CHARS: usize = 254;
const NAME_CHARS: usize = 255;

pub fn email(text: &str) -> Result<&str, ApiError> {
    let text = text.trim();
    if text.chars().count() > EMAIL_CHARS || !scribe_proto::is_email(text) {
        return Err(ApiError::invalid_argument(
            "give an email address such as name@example.org",
        ));
    }
    Ok(text)
}

/// `None` if it is blank.
pub fn name(text: &str) -> Result<Option<&str>, ApiError> {
    let text = text.trim();
    if text.chars().count() > NAME_CHARS || text.contains(char::is_control) {
        let message = format!("a name is one line of at most {NAME_CHARS} characters");
        return Err(ApiError::invalid_argument(message));
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}
