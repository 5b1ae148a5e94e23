//! Commands that are clients of a service.
