use super::*;
use crate::manifest::{Image, ImageInfo};

fn painted_by(body: Value) -> Image {
    accepted(&v3(json!([painted("c", json!([painting("c", body)]))])))
        .canvases
        .remove(0)
        .image
}

fn served(name: &str) -> Value {
    let sign_in = json!({ "id": url("login"), "type": "AuthCookieService1" });
    with(
        image(name),
        json!({ "service": [sign_in, { "id": url("s/"), "type": "ImageService3", "profile": "level1" }] }),
    )
}

/// What is asked of a service whose image is 4000 by 6000.
fn request(info: Value, max_pixels: u64) -> String {
    let info = with(
        json!({ "id": "https://other.example/", "width": 4000, "height": 6000 }),
        info,
    );
    let service = painted_by(served("a")).service.unwrap();
    ImageInfo::read(info.to_string().as_bytes())
        .unwrap()
        .url(&service, None, max_pixels)
        .replace(&url("s/"), "")
}

#[test]
fn a_thumbnail_or_a_bare_service_keeps_its_service() {
    let thumbnail = painted_by(served("thumb.jpg"));
    assert_eq!(thumbnail.display_url(), url("thumb.jpg"));
    assert_eq!(thumbnail.service.unwrap().info_url(), url("s/info.json"));
    assert_eq!(
        painted_by(served("s")).display_url(),
        url("s/full/max/0/default.jpg")
    );
}

#[test]
fn a_private_service_is_ignored() {
    let service = json!({ "service": { "id": "http://localhost/s", "type": "ImageService3" } });
    assert_eq!(painted_by(with(image("a"), service)).service, None);
}

#[test]
fn a_selected_region_is_requested_and_published() {
    let selector = json!({ "type": "ImageApiSelector", "region": "10,20,300,400" });
    let image = painted_by(
        json!({ "type": "SpecificResource", "source": served("a"), "selector": selector }),
    );
    assert_eq!(
        image.display_url(),
        url("s/10,20,300,400/max/0/default.jpg")
    );
    assert_eq!(painted_by(image.to_body()), image);
}

#[test]
fn each_version_is_asked_for_the_whole_image_in_its_own_words() {
    let context =
        |version| json!({ "@context": format!("http://iiif.io/api/image/{version}/context.json") });
    assert_eq!(request(context(1), u64::MAX), "full/full/0/native.jpg");
    assert_eq!(request(context(2), u64::MAX), "full/full/0/default.jpg");
    assert_eq!(
        request(with(context(3), json!({ "maxWidth": 9000 })), u64::MAX),
        "full/max/0/default.jpg"
    );
}

#[test]
fn a_request_stays_within_the_servers_limits_and_ours() {
    assert_eq!(
        request(json!({ "maxWidth": 3000 }), u64::MAX),
        "full/2000,/0/default.jpg"
    );
    let profile = json!(["http://iiif.io/api/image/2/level2.json", { "maxArea": 1_500_000 }]);
    assert_eq!(
        request(json!({ "profile": profile }), u64::MAX),
        "full/1000,/0/default.jpg"
    );
    assert_eq!(request(json!({}), 240_000), "full/400,/0/default.jpg");
}

#[test]
fn a_server_that_cannot_scale_is_asked_for_a_size_that_it_lists() {
    let sizes = [500, 1000, 2000].map(|width| json!({ "width": width, "height": width * 3 / 2 }));
    assert_eq!(
        request(json!({ "profile": "level0", "sizes": sizes }), 2_000_000),
        "full/1000,1500/0/default.jpg"
    );
}
