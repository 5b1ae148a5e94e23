//! A stored event as a CloudEvent, with its item's facts and the public addresses attached.

use scribe_document::{
    geometry::Size,
    page::{AnnotationKey, Site},
};
use scribe_domain::{Cursor, EventType, ImageId, ItemId};
use scribe_store::events::StoredEvent;
use serde::Serialize;
use serde_json::{Map, Value, json, value::RawValue};
use uuid::Uuid;

/// An event, ready to send.
pub struct Frame {
    pub cursor: Cursor,
    pub kind: EventType,
    pub item: ItemId,
    pub image: Option<ImageId>,
    /// On one line.
    pub json: String,
}

#[derive(Serialize)]
struct CloudEvent {
    specversion: &'static str,
    id: Uuid,
    source: &'static str,
    #[serde(rename = "type")]
    kind: EventType,
    subject: String,
    time: String,
    datacontenttype: &'static str,
    data: Data,
}

#[derive(Serialize)]
struct Data {
    #[serde(flatten)]
    facts: Map<String, Value>,
    /// With its numbers as the client spelled them.
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Box<RawValue>>,
}

impl Frame {
    pub(crate) fn new(site: &Site, event: StoredEvent) -> Self {
        let StoredEvent {
            cursor,
            kind,
            image,
            item,
            ..
        } = event;
        let mut facts = Map::from_iter([
            ("workspaceId".into(), json!(event.workspace)),
            ("itemId".into(), json!(item)),
        ]);
        facts.extend(event.data.0);
        let given = [
            ("externalReferenceId", event.external_reference_id),
            ("idempotencyKey", event.idempotency_key),
        ];
        facts.extend(
            given
                .into_iter()
                .filter_map(|(name, value)| Some((name.to_owned(), value?.into()))),
        );
        if let Some(image) = image {
            facts.extend([
                ("itemImageId".into(), json!(image)),
                ("revision".into(), json!(event.revision)),
            ]);
            add_addresses(
                &mut facts,
                site,
                kind,
                image,
                event.imported_canvas.as_deref(),
            );
        }
        let event = CloudEvent {
            specversion: "1.0",
            id: event.id,
            source: "/scribe",
            kind,
            subject: image.map_or_else(
                || format!("items/{item}"),
                |image| format!("item-images/{image}"),
            ),
            time: crate::timestamp(event.created_at),
            datacontenttype: "application/json",
            // In JSON, a line break is only ever white space.
            data: Data {
                facts,
                metadata: event
                    .metadata
                    .and_then(|json| RawValue::from_string(json.replace(['\r', '\n'], " ")).ok()),
            },
        };
        Self {
            cursor,
            kind,
            item,
            image,
            json: serde_json::to_string(&event).expect("every key is a string"),
        }
    }
}

fn add_addresses(
    facts: &mut Map<String, Value>,
    site: &Site,
    kind: EventType,
    image: ImageId,
    imported: Option<&str>,
) {
    // Only its ids are used, which its size has no part in.
    let canvas = site.canvas(image, imported, Size::new(1, 1));
    facts.insert("canvasUri".into(), canvas.uri().into());
    if let Some(Value::String(id)) = facts.get_mut("annotationId")
        && let Ok(key) = id.parse()
    {
        *id = canvas.annotation_id(AnnotationKey(key));
    }
    if let Some(Value::String(annotation)) = facts.get_mut("annotationJson") {
        *annotation = canvas.expand_annotation(annotation);
    }
    if matches!(kind, EventType::Published | EventType::Reprocessed) {
        facts.insert("annotationPageId".into(), canvas.page_id().into());
    }
    if kind == EventType::Published {
        facts.insert("publicUrl".into(), canvas.page_id().into());
    }
}
