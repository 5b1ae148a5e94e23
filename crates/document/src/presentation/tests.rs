use serde_json::json;

use super::*;
use crate::{
    formats::Format,
    geometry::{Rect, Size},
    layout::{Layout, Line, Region, Word},
    manifest,
};

const HOST: &str = "https://scribe.example";

fn presenter(image_api: Option<&str>) -> Presenter {
    Presenter::new(Site::new(HOST), HOST, image_api)
}

fn upload(extension: &str) -> ManifestPage {
    let name = scribe_domain::UploadName::generate(&"a".repeat(64), extension);
    let (display, thumb) = (
        ("/display.jpg".into(), Size::new(6000, 3000)),
        ("/thumb.jpg".into(), Size::new(400, 200)),
    );
    let picture = Picture::Upload(Upload {
        name,
        display,
        thumb,
        is_turned: false,
    });
    ManifestPage {
        image: ImageId(7),
        imported_uri: None,
        size: Size::new(8000, 4000),
        position: 3,
        label: " ".into(),
        picture,
    }
}

fn parsed(json: String) -> Value {
    serde_json::from_str(&json).unwrap()
}

#[test]
fn every_id_that_a_page_mints_parses_back_to_its_resource() {
    let (presenter, key, item) = (
        presenter(None),
        AnnotationKey::generate(),
        ItemId::generate(),
    );
    let (ids, part) = (presenter.ids(&upload("png")), |part| {
        Resource::Image(ImageId(7), part)
    });

    for (id, resource) in [
        (
            presenter.site().item_manifest_id(item),
            Resource::ItemManifest(item),
        ),
        (
            format!("{}/item-image-7/manifest", presenter.site().base()),
            part(ImagePart::Manifest),
        ),
        (ids.uri().to_owned(), part(ImagePart::Canvas)),
        (ids.painting_page_id(), part(ImagePart::PaintingPage)),
        (ids.painting_id(), part(ImagePart::Painting)),
        (ids.page_id(), part(ImagePart::Page)),
        (format!("{}/lines", ids.uri()), part(ImagePart::Lines)),
        (ids.annotation_id(key), part(ImagePart::Annotation(key))),
        (
            format!("{}/text.alto.xml", ids.uri()),
            part(ImagePart::Text(Format::Alto)),
        ),
    ] {
        assert_eq!(
            Resource::parse(&id[presenter.site().base().len() + 1..]),
            Some(resource)
        );
    }
    for path in [
        "item-image-07/manifest",
        "item-image-7/manifest/",
        &format!("item-{item}/canvas/page-1"),
        "",
    ] {
        assert_eq!(Resource::parse(path), None, "{path}");
    }
}

#[test]
fn an_upload_is_painted_by_its_display_copy_or_by_the_image_server() {
    let body = |api, shown: &ManifestPage| parsed(presenter(api).painting(shown))["body"].take();
    let (tiff, api) = (upload("tif"), Some("https://scribe.example/iiif/3/"));
    let Picture::Upload(Upload { name, .. }) = &tiff.picture else {
        unreachable!()
    };

    let alone = body(None, &tiff);

    assert_eq!(
        (&alone["id"], &alone["width"]),
        (&json!("https://scribe.example/display.jpg"), &json!(6000))
    );
    let service = format!("{HOST}/iiif/3/https%3A%2F%2Fscribe.example%2Fstatic%2Fuploads%2F{name}");
    assert_eq!(body(api, &tiff)["service"][0]["id"], service);
    assert_eq!(body(api, &upload("heic")), alone);
    assert_eq!(
        parsed(presenter(None).canvas(&tiff).unwrap())["label"],
        json!({"none": ["3"]})
    );
}

#[test]
fn a_display_copy_that_is_smaller_than_its_canvas_has_a_service_of_the_canvas_size() {
    let service = |api, shown: &ManifestPage, audience| {
        presenter(api).painting_value(shown, audience)["body"]["service"][0].clone()
    };
    let (large, mut turned) = (upload("tif"), upload("tif"));
    if let Picture::Upload(upload) = &mut turned.picture {
        upload.is_turned = true;
    }
    let small = |shown: &ManifestPage| ManifestPage {
        size: Size::new(6000, 3000),
        ..shown.clone()
    };
    let api = Some("https://scribe.example/iiif/3");

    let own = service(None, &large, Audience::Public);

    assert_eq!(own["@id"], "https://scribe.example/display.jpg/8000x4000");
    assert_eq!(service(api, &turned, Audience::Public), own);
    assert_eq!(
        service(api, &small(&turned), Audience::Public)["profile"],
        "level2"
    );
    assert_eq!(service(api, &turned, Audience::Editor)["profile"], "level2");
    assert!(service(None, &small(&large), Audience::Public).is_null());
    assert!(service(None, &large, Audience::Editor).is_null());
    assert_eq!(
        DisplayService::parse("8000x4000"),
        Some(DisplayService { canvas: large.size })
    );
    for segment in ["8000", "0x4000", "8000x", "-1x1", "1x1x1"] {
        assert_eq!(DisplayService::parse(segment), None, "{segment}");
    }
}

#[test]
fn the_lines_of_a_page_have_only_their_text_and_their_box_on_its_canvas() {
    let (presenter, uri) = (presenter(None), "https://library.example/canvas/1");
    let shown = ManifestPage {
        imported_uri: Some(uri.into()),
        ..upload("png")
    };
    let line = |y, text: &str| Line::new(Rect::new(10, y, 900, 40).into(), text.to_owned());
    let word = Word {
        shape: Rect::new(10, 0, 90, 40).into(),
        text: "Dear".into(),
        confidence: Some(0.5),
    };
    let lines = vec![
        Line {
            words: vec![word],
            confidence: Some(0.5),
            ..line(0, "Dear")
        },
        line(50, ""),
        line(100, "<b> & c"),
    ];
    let region = Region::new("text", Rect::new(0, 0, 1000, 1000).into(), lines);
    let layout = Layout {
        size: shown.size,
        regions: vec![region],
    };
    let page = Page::from_engine(&presenter.ids(&shown), layout).unwrap();
    let expected = |at: usize, format: &str, value: &str, y: u32| {
        json!({
            "id": page.canvas().annotation_id(page.placed_lines()[at].key),
            "type": "Annotation",
            "motivation": "supplementing",
            "textGranularity": "line",
            "body": { "type": "TextualBody", "format": format, "value": value },
            "target": format!("{uri}#xywh=10,{y},900,40"),
        })
    };

    let served = parsed(presenter.lines(&page));

    assert_eq!(
        served["items"],
        json!([
            expected(0, "text/plain", "Dear", 0),
            expected(1, "text/html", "<span>&lt;b&gt; &amp; c</span>", 100)
        ])
    );
    let [public, private] = [Audience::Public, Audience::Editor]
        .map(|audience| presenter.canvas_value(&shown, audience));
    assert_eq!(
        public["annotations"],
        json!([{ "id": served["id"], "type": "AnnotationPage" }])
    );
    assert_eq!(public["seeAlso"][3]["id"], page.canvas().page_id());
    assert_eq!(private["annotations"][0]["id"], page.canvas().page_id());
}

#[test]
fn an_imported_description_is_kept_and_names_only_the_canvases_shown() {
    let uri = |n: i32| format!("https://library.example/canvas/{n}");
    let canvas = |n| {
        json!({"@id": uri(n), "label": format!("fol. {n}"), "width": 30, "height": 40,
        "images": [{"resource": {"@id": format!("https://library.example/{n}.jpg")}}]})
    };
    let range = |n, label| json!({"@id": format!("https://library.example/range/{n}"), "label": label, "canvases": [uri(n)]});
    let source = json!({"@type": "sc:Manifest", "label": {"@value": "Stundenbuch", "@language": "de"},
        "license": "https://creativecommons.org/licenses/by/4.0/", "viewingDirection": "right-to-left",
        "sequences": [{"canvases": [canvas(1), canvas(2)]}], "structures": [range(1, "Calendar"), range(2, "Hours")]});
    let options = manifest::Options {
        max_canvases: 2,
        skip_unusable_canvases: false,
        policy: &Default::default(),
    };
    let mut read = manifest::Manifest::read(source.to_string().as_bytes(), options).unwrap();
    let picture = Picture::Imported(Box::new(read.canvases.remove(1).into()));
    let shown = ManifestPage {
        imported_uri: Some(uri(2)),
        picture,
        ..upload("png")
    };
    let work = Work {
        item: ItemId::generate(),
        name: "Book".into(),
        description: read.description,
        collection: None,
    };

    let whole = parsed(presenter(None).item_manifest(
        work.clone(),
        std::slice::from_ref(&shown),
        Audience::Public,
    ));
    let one = parsed(presenter(None).image_manifest(work, &shown));

    assert_eq!(
        (&whole["label"], &whole["viewingDirection"]),
        (&json!({"de": ["Stundenbuch"]}), &json!("right-to-left"))
    );
    assert_eq!(whole["structures"].as_array().unwrap().len(), 1);
    assert_eq!(
        whole["structures"][0]["items"],
        json!([{"type": "Canvas", "id": uri(2)}])
    );
    assert_eq!(
        (&whole["items"][0]["id"], &whole["items"][0]["label"]),
        (&json!(uri(2)), &json!({"none": ["fol. 2"]}))
    );
    assert_eq!(one["rights"], "http://creativecommons.org/licenses/by/4.0/");
    assert!(one["structures"].is_null());
    assert_eq!(presenter(None).canvas(&shown), None);
}
