use sqlx::{ConnectOptions, postgres::PgConnectOptions};

use crate::Result;

pub(crate) fn options(url: &str) -> Result<PgConnectOptions> {
    Ok(url
        .parse::<PgConnectOptions>()?
        .application_name("scribe")
        .disable_statement_logging())
}
