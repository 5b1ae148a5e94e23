//! The cookies that Scribe sets. Scripts can read none of them.

use std::time::Duration;

use cookie::SameSite;
use http::{
    HeaderMap, HeaderName,
    header::{COOKIE, SET_COOKIE},
};
use url::Url;

pub const SESSION: Cookie = Cookie {
    name: "scribe_session",
    path: "/",
};
/// Ties an OpenID provider's answer to the browser that asked for it.
pub const SIGN_IN: Cookie = Cookie {
    name: "scribe_sign_in",
    path: "/auth/oidc",
};

pub type SetCookie = [(HeaderName, String); 1];

pub struct Cookie {
    name: &'static str,
    path: &'static str,
}

impl Cookie {
    pub fn read(&self, headers: &HeaderMap) -> Option<String> {
        // Another program on this host may have set a cookie that is not ASCII.
        headers.get_all(COOKIE).iter().find_map(|line| {
            let line = String::from_utf8_lossy(line.as_bytes());
            let found = cookie::Cookie::split_parse(&*line)
                .flatten()
                .find(|cookie| cookie.name() == self.name)?;
            Some(found.value().to_owned())
        })
    }

    pub fn set(&self, public_url: &Url, value: &str, lifetime: Duration) -> SetCookie {
        let cookie = cookie::Cookie::build((self.name, value))
            .path(self.path)
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(public_url.scheme() == "https")
            .max_age(lifetime.try_into().unwrap_or(cookie::time::Duration::MAX));
        [(SET_COOKIE, cookie.to_string())]
    }

    pub fn clear(&self, public_url: &Url) -> SetCookie {
        self.set(public_url, "", Duration::ZERO)
    }
}
