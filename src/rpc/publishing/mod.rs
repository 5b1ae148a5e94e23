use super::{Call, transport::Routes};

pub fn routes() -> Routes<Call> {
    Routes::new()
}
