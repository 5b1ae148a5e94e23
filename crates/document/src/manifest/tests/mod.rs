mod canvases;
mod description;
mod services;
mod sizes;

use scribe_domain::network::UrlPolicy;
use serde_json::{Value, json};

use super::{Manifest, ManifestError, Options};

fn read_with(bytes: &[u8], skip_unusable_canvases: bool) -> Result<Manifest, ManifestError> {
    Manifest::read(
        bytes,
        Options {
            max_canvases: 5,
            skip_unusable_canvases,
            policy: &UrlPolicy::default(),
        },
    )
}

fn accepted(manifest: &Value) -> Manifest {
    read_with(manifest.to_string().as_bytes(), false).unwrap()
}

fn refusal(manifest: &Value) -> String {
    read_with(manifest.to_string().as_bytes(), false)
        .unwrap_err()
        .to_string()
}

/// `base` with more properties.
fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    base
}

fn url(path: &str) -> String {
    format!("https://library.example/{path}")
}

fn image(name: &str) -> Value {
    json!({ "id": url(name), "type": "Image" })
}

fn painting(canvas: &str, body: Value) -> Value {
    json!({ "id": url("same"), "motivation": "painting", "target": url(canvas), "body": body })
}

fn painted(name: &str, annotations: Value) -> Value {
    json!({ "id": url(name), "width": 600, "height": 800, "items": [{ "items": annotations }] })
}

fn canvas(name: &str) -> Value {
    painted(name, json!([painting(name, image("scan.jpg"))]))
}

fn v3(canvases: Value) -> Value {
    json!({ "type": "Manifest", "items": canvases })
}

fn canvas_v2(name: &str) -> Value {
    json!({ "@id": url(name), "width": 600, "height": 800, "images": [{ "resource": { "@id": url("scan.jpg") } }] })
}

fn v2(canvases: Value) -> Value {
    json!({ "@type": "sc:Manifest", "sequences": [{ "canvases": canvases }] })
}
