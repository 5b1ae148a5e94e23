//! Which addresses a user may make Scribe dial.

use std::{
    net::{IpAddr, Ipv4Addr},
    sync::LazyLock,
};

use ipnet::{Ipv4Net, Ipv6Net};

use url::{Host, Origin, Url};

/// IANA's special-purpose ranges, with multicast and the reserved block.
static SPECIAL_V4: LazyLock<[Ipv4Net; 14]> = LazyLock::new(|| {
    [
        "0.0.0.0/8",
        "10.0.0.0/8",
        "100.64.0.0/10",
        "127.0.0.0/8",
        "169.254.0.0/16",
        "172.16.0.0/12",
        "192.0.0.0/24",
        "192.0.2.0/24",
        "192.88.99.0/24",
        "192.168.0.0/16",
        "198.18.0.0/15",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "224.0.0.0/3",
    ]
    .map(|range| range.parse().expect("a valid range"))
});

/// The special-purpose ranges inside global unicast. Teredo and 6to4 are among them: they embed IPv4 addresses.
static SPECIAL_V6: LazyLock<[Ipv6Net; 4]> = LazyLock::new(|| {
    ["2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"]
        .map(|range| range.parse().expect("a valid range"))
});

pub fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => !SPECIAL_V4.iter().any(|range| range.contains(&address)),
        IpAddr::V6(address) => match address.segments() {
            // NAT64 reaches the IPv4 address in the last 32 bits.
            [0x64, 0xff9b, 0, 0, 0, 0, ..] => {
                is_public(Ipv4Addr::from_bits(address.to_bits() as u32).into())
            }
            [0x2000..=0x3fff, ..] => !SPECIAL_V6.iter().any(|range| range.contains(&address)),
            _ => false,
        },
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UrlRefusal {
    #[error("it is not an absolute http or https URL")]
    NotHttp,
    #[error("it contains a user name or password")]
    Credentials,
    #[error(
        "it points into a private network; an operator can list its origin in fetch.allow_origins"
    )]
    Private,
    #[error(
        "it is one of this server's own uploads, which goes when its item is deleted; send the file instead"
    )]
    OwnUpload,
}

/// Public addresses, and the exact origins that the operator added to them.
#[derive(Clone, Debug, Default)]
pub struct UrlPolicy {
    allow_origins: Vec<Url>,
    /// Where this deployment serves its uploads.
    own: Option<Origin>,
}

impl UrlPolicy {
    pub fn new(allow_origins: Vec<Url>, public_url: Option<&Url>) -> Self {
        Self {
            allow_origins,
            own: public_url.map(Url::origin),
        }
    }

    pub fn lists_any(&self) -> bool {
        !self.allow_origins.is_empty()
    }

    pub fn lists(&self, url: &Url) -> bool {
        self.allow_origins
            .iter()
            .any(|allowed| allowed.origin() == url.origin())
    }

    /// Judges a URL by its text. Whoever dials it must also judge each address that its name resolves to.
    pub fn check(&self, url: &str) -> Result<Url, UrlRefusal> {
        let url = Url::parse(url.trim()).map_err(|_| UrlRefusal::NotHttp)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(UrlRefusal::NotHttp);
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(UrlRefusal::Credentials);
        }
        if self.own == Some(url.origin()) && url.path().starts_with("/static/uploads/") {
            return Err(UrlRefusal::OwnUpload);
        }
        let public = match url.host().ok_or(UrlRefusal::NotHttp)? {
            Host::Ipv4(address) => is_public(address.into()),
            Host::Ipv6(address) => is_public(address.into()),
            Host::Domain(name) => {
                name.trim_end_matches('.').rsplit('.').next() != Some("localhost")
            }
        };
        if public || self.lists(&url) {
            Ok(url)
        } else {
            Err(UrlRefusal::Private)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_addresses_are_refused_in_every_spelling() {
        let hosts = "127.0.0.1 2130706433 0x7f.1 10.1.2.3 169.254.0.9 100.64.0.1 224.0.0.1 255.255.255.255 [::1] [::] \
            [::ffff:10.0.0.1] [fe80::1] [fec0::1] [fd00::1] [ff02::1] [64:ff9b::a00:1] [2002:a00:1::] localhost \
            LOCALHOST. scans.localhost";
        for host in hosts.split_whitespace() {
            assert_eq!(
                UrlPolicy::default().check(&format!("http://{host}/a")),
                Err(UrlRefusal::Private),
                "{host}"
            );
        }
    }

    #[test]
    fn public_addresses_pass_and_other_schemes_and_credentials_do_not() {
        let policy = UrlPolicy::default();
        for url in [
            " https://example.org/a ",
            "http://93.184.216.34/",
            "http://[2606:2800:220:1::1]/",
        ] {
            assert!(policy.check(url).is_ok(), "{url}");
        }
        assert_eq!(
            policy.check("/static/uploads/a.jpg"),
            Err(UrlRefusal::NotHttp)
        );
        assert_eq!(policy.check("file:///a.jpg"), Err(UrlRefusal::NotHttp));
        assert_eq!(
            policy.check("https://me:secret@example.org/"),
            Err(UrlRefusal::Credentials)
        );
    }

    #[test]
    fn a_listed_origin_matches_only_with_its_scheme_and_port() {
        let policy = UrlPolicy::new(vec!["http://127.0.0.1:8182".parse().unwrap()], None);
        assert!(policy.check("http://127.0.0.1:8182/iiif/a").is_ok());
        assert!(
            policy.check("http://127.0.0.1:8183/").is_err()
                && policy.check("https://127.0.0.1:8182/").is_err()
        );
    }
}
