use scribe_domain::DocumentType;
use scribe_proto::v1 as pb;
use scribe_remote::providers::{ModelEntry, ProviderEntry};

use crate::rpc::{Call, Reply};

pub async fn get(call: Call, _: pb::GetModelCatalogRequest) -> Reply<pb::GetModelCatalogResponse> {
    let catalog = call.app.actors.registry.catalog();
    let provider = |entry: ProviderEntry| pb::ProviderDescriptor {
        id: entry.id,
        label: entry.label,
        models: models(entry.models),
        requires_api_key: entry.requires_api_key,
        supports_system_prompt: entry.supports_system_prompt,
    };
    let document_type = |kind: &DocumentType| pb::DocumentTypeDescriptor {
        id: kind.to_string(),
        description: kind.description().to_owned(),
        calibrated: false,
    };
    Ok(pb::GetModelCatalogResponse {
        transcription_providers: catalog.providers.into_iter().map(provider).collect(),
        segmentation_models: models(catalog.segmenters.into_iter().map(|id| ModelEntry {
            id,
            supports_temperature: false,
        })),
        document_types: DocumentType::ALL.iter().map(document_type).collect(),
    })
}

fn models(entries: impl IntoIterator<Item = ModelEntry>) -> Vec<pb::ModelDescriptor> {
    let model = |(
        index,
        ModelEntry {
            id,
            supports_temperature,
        },
    )| pb::ModelDescriptor {
        label: id.clone(),
        id,
        is_default: index == 0,
        supports_temperature,
    };
    entries.into_iter().enumerate().map(model).collect()
}
