//! Who a request comes from, when proxies may stand between.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use http::HeaderMap;

use crate::settings::http::Network;

pub const FORWARDED_FOR: &str = "x-forwarded-for";

/// What limits are counted by. One IPv6 client has a whole /64, so that is its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClientAddress(pub IpAddr);

impl ClientAddress {
    /// Each proxy appends its own peer, so the list is true from the right, up to the first untrusted address.
    pub(super) fn of(peer: IpAddr, headers: &HeaderMap, proxies: &[Network]) -> Self {
        let lines = headers.get_all(FORWARDED_FOR).iter();
        let mut hops = lines
            .rev()
            .flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','))
            .map(hop);
        let mut client = peer.to_canonical();
        while proxies.iter().any(|proxy| proxy.0.contains(&client))
            && let Some(earlier) = hops.next().flatten()
        {
            client = earlier.to_canonical();
        }
        Self(match client {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}

/// Some proxies add the port.
fn hop(bytes: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(bytes).ok()?.trim();
    text.parse()
        .or_else(|_| text.parse().map(|address: SocketAddr| address.ip()))
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(peer: &str, lines: &[&str]) -> String {
        let headers = lines
            .iter()
            .map(|line| (FORWARDED_FOR.parse().unwrap(), line.parse().unwrap()))
            .collect();
        let proxies = ["10.0.0.0/8".parse().unwrap(), "127.0.0.1".parse().unwrap()];
        ClientAddress::of(peer.parse().unwrap(), &headers, &proxies)
            .0
            .to_string()
    }

    #[test]
    fn only_what_trusted_proxies_appended_is_believed() {
        assert_eq!(client("192.0.2.1", &["192.0.2.2"]), "192.0.2.1");
        assert_eq!(
            client(
                "::ffff:127.0.0.1",
                &["192.0.2.9, 192.0.2.2:4711", "10.1.1.1"]
            ),
            "192.0.2.2"
        );
        assert_eq!(client("10.0.0.1", &["192.0.2.9, unknown"]), "10.0.0.1");
        assert_eq!(client("10.0.0.1", &[]), "10.0.0.1");
    }

    #[test]
    fn an_ipv6_client_is_its_network() {
        assert_eq!(client("2001:db8:1:2:3:4:5:6", &[]), "2001:db8:1:2::");
    }
}
