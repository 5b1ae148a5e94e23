//! OpenID Connect discovery, code exchange and key sets.
