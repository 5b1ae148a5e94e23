//! What a workspace shows beside its published pages. Each change is one short transaction that touches no item.

use scribe_domain::{CollectionPath, WorkspaceId};
use scribe_store::{
    Limit,
    publications::{collections, fields},
};

use crate::{Error, Result, Services};

impl Services {
    pub async fn mark_field(
        &self,
        workspace: WorkspaceId,
        label: &str,
        is_public: bool,
    ) -> Result<()> {
        if !is_public && fields::is_dublin_core(label) {
            return Err(Error::Precondition(format!(
                "{label} is one of Dublin Core's names, which are always public; give the field another"
            )));
        }
        let mut tx = self.store.transaction(workspace).await?;
        fields::mark(&mut tx, label, is_public).await?;
        Ok(tx.commit(Limit::None).await?)
    }

    pub async fn name_collection(
        &self,
        workspace: WorkspaceId,
        path: &CollectionPath,
        is_public: bool,
    ) -> Result<()> {
        let mut tx = self.store.transaction(workspace).await?;
        match is_public {
            true => collections::name(&mut tx, path).await?,
            false => collections::unname(&mut tx, path).await?,
        }
        Ok(tx.commit(Limit::None).await?)
    }
}
