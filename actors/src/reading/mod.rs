use scribe_domain::{ContextSnapshot, Failure};
use scribe_store::{images::Source, jobs::attempts::Claim};

use crate::{Actors, Result, jobs::Setback};

pub(crate) struct Reading;

pub(crate) fn needs(_: &ContextSnapshot, _: &Source) -> Vec<String> {
    Vec::new()
}

pub(crate) async fn read(_: &Actors, _: &Claim) -> Result<Reading, Setback> {
    Err(Failure::UnknownModel.into())
}

pub(crate) async fn commit(_: &Actors, _: &Claim, _: Reading) -> Result<()> {
    Ok(())
}
