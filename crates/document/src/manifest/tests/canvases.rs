use scribe_domain::limits::MANIFEST_BYTES;

use super::*;
use crate::{
    formats::Format,
    geometry::Size,
    manifest::{CanvasFault, Collection, MemberKind, Version},
};

fn body(body: Value) -> Value {
    v3(json!([painted("c", json!([painting("c", body)]))]))
}

#[test]
fn the_version_comes_from_the_shape_and_not_the_context() {
    let context =
        json!({ "@context": ["https://iiif.io/api/presentation/2/context.json"], "logo": 1 });
    assert_eq!(
        accepted(&with(v3(json!([canvas("c")])), context)).version,
        Version::Three
    );
    assert_eq!(accepted(&v2(json!([canvas_v2("c")]))).version, Version::Two);
}

#[test]
fn a_byte_order_mark_and_numbers_in_quotes_change_nothing() {
    let manifest = v3(json!([canvas("c")]));
    let saved = format!("\u{FEFF}{manifest}")
        .replace("600", "\"600\"")
        .replace("800", "800.0");
    assert_eq!(read_with(saved.as_bytes(), false), Ok(accepted(&manifest)));
}

#[test]
fn version_2_is_forgiven_its_types_formats_and_targets() {
    for (format, expected) in [("image/jpg", Some("image/jpeg")), ("", None)] {
        let resource = json!({ "@id": url("a"), "@type": "dcTypes:Image", "format": format });
        let images =
            json!({ "images": [{ "on": "elsewhere", "motivation": "odd", "resource": resource }] });
        let manifest = accepted(&v2(json!([with(canvas_v2("c"), images)])));
        assert_eq!(manifest.canvases[0].image.format.as_deref(), expected);
    }
}

#[test]
fn version_3_must_paint_exactly_its_canvas() {
    let changed = |change| {
        refusal(&v3(json!([painted(
            "c",
            json!([with(painting("c", image("a")), change)])
        )])))
    };
    assert!(changed(json!({ "target": url("c#xywh=0,0,600,800") })).contains("exactly"));
    assert!(changed(json!({ "motivation": null })).contains("`painting`"));
}

#[test]
fn the_first_sequence_and_the_first_full_image_are_read_with_a_warning() {
    let inset = json!({ "on": url("c#xywh=5,5,10,10"), "resource": { "@id": url("inset") } });
    let images = json!({ "images": [inset, { "resource": { "@id": url("full") } }] });
    let sequences =
        json!([{ "canvases": [with(canvas_v2("c"), images)] }, { "canvases": [canvas_v2("d")] }]);
    let old = accepted(&json!({ "sequences": sequences }));
    assert_eq!(
        (old.canvases.len(), &old.canvases[0].image.url),
        (1, &url("full"))
    );
    assert!(
        old.warnings[0].contains("several sequences")
            && old.warnings[1].contains("several resources")
    );

    let overlaid = json!([
        painting("c#xywh=5,5,10,10", image("inset")),
        painting("c", image("full"))
    ]);
    let new = accepted(&v3(json!([painted("c", overlaid)])));
    assert_eq!(
        (&new.canvases[0].image.url, new.warnings.len()),
        (&url("full"), 1)
    );
}

#[test]
fn a_choice_gives_its_first_supported_public_image() {
    let items = json!([
        { "id": url("a"), "type": "Video" },
        with(image("b"), json!({ "format": "image/svg+xml" })),
        { "id": "https://user:word@library.example/c", "type": "Image" },
        { "type": "SpecificResource", "source": image("d") },
        image("e"),
    ]);
    assert_eq!(
        accepted(&body(json!({ "type": "Choice", "items": items }))).canvases[0]
            .image
            .url,
        url("d")
    );
}

#[test]
fn an_image_must_be_at_a_public_or_listed_address() {
    let at = |id| body(json!({ "id": id, "type": "Image" }));
    assert!(refusal(&at("/static/uploads/a.jpg")).contains("not an absolute"));
    assert!(refusal(&at("http://127.0.0.1:8182/a.jpg")).contains("fetch.allow_origins"));
    let policy = UrlPolicy::new(vec!["http://127.0.0.1:8182".parse().unwrap()], None);
    let options = Options {
        max_canvases: 1,
        skip_unusable_canvases: false,
        policy: &policy,
    };
    assert!(
        Manifest::read(
            at("http://127.0.0.1:8182/a.jpg").to_string().as_bytes(),
            options
        )
        .is_ok()
    );
}

#[test]
fn ids_and_urls_are_kept_exactly() {
    let names = ["a#/1", "a?b=$c", "a b", "a%2Fé"];
    let canvases = names.map(|name| painted(name, json!([painting(name, image(name))])));
    for (canvas, name) in accepted(&v3(json!(canvases))).canvases.iter().zip(names) {
        assert_eq!((&canvas.id, &canvas.image.url), (&url(name), &url(name)));
    }
}

#[test]
fn an_unusable_canvas_refuses_the_manifest_unless_it_may_be_skipped() {
    let lost = with(painted("lost", json!([])), json!({ "label": "f. 2" }));
    let relative = with(canvas("r"), json!({ "id": "r" }));
    let manifest = v3(json!([
        lost,
        canvas("a"),
        canvas("a"),
        canvas(&"x".repeat(1024)),
        relative
    ]));
    let message = refusal(&manifest);
    assert!(
        message.starts_with("Canvas 1 (f. 2)") && message.contains("skip_unusable_canvases"),
        "{message}"
    );

    let rest = read_with(manifest.to_string().as_bytes(), true).unwrap();
    let faults: Vec<_> = rest.skipped.iter().map(|canvas| canvas.fault).collect();
    assert_eq!(
        faults,
        [
            CanvasFault::NoImage,
            CanvasFault::RepeatedId,
            CanvasFault::LongId,
            CanvasFault::NoId
        ]
    );
    assert_eq!(
        (
            rest.canvases.len(),
            rest.canvases[0].position,
            rest.warnings.len()
        ),
        (1, 2, 4)
    );
    assert!(read_with(body(json!(null)).to_string().as_bytes(), true).is_err());
}

#[test]
fn a_canvas_without_a_size_takes_its_images() {
    let mut manifest = body(with(image("a"), json!({ "width": 30, "height": 40 })));
    manifest["items"][0]["width"] = json!(0);
    assert_eq!(accepted(&manifest).canvases[0].size, Size::new(30, 40));
}

#[test]
fn limits_are_named() {
    for manifest in [v2, v3].map(|version| version(json!([0, 0, 0, 0, 0, 0]))) {
        assert!(
            refusal(&manifest)
                .contains("6 Canvases, and the limit is 5; iiif.max_manifest_canvases")
        );
    }
    assert_eq!(
        read_with(&vec![b' '; MANIFEST_BYTES + 1], false),
        Err(ManifestError::TooLarge)
    );
    assert_eq!(
        read_with(format!("[{}0]", "0,".repeat(1_000_000)).as_bytes(), false),
        Err(ManifestError::TooManyValues)
    );
    assert!(matches!(
        read_with("[".repeat(10_000).as_bytes(), false),
        Err(ManifestError::NotJson(_))
    ));
}

#[test]
fn what_is_not_a_manifest_is_named() {
    assert!(
        refusal(&json!({ "type": "Collection", "items": [0, 0, 0, 0, 0, 0] }))
            .contains("a IIIF Collection")
    );
    assert!(refusal(&json!({ "protocol": "http://iiif.io/api/image" })).contains("image service"));
    assert!(refusal(&json!([1])).contains("not a IIIF manifest"));
    assert!(refusal(&v2(json!([]))).contains("no Canvases"));
    assert_eq!(
        read_with(b"\n<!doctype html><p>", false),
        Err(ManifestError::WebPage)
    );
    assert!(
        read_with(b"{\n\"a\": }", false)
            .unwrap_err()
            .to_string()
            .contains("line 2 column 6")
    );
}

#[test]
fn ocr_is_found_by_profile_format_or_label_in_see_also_or_rendering() {
    let ocr = |links| {
        accepted(&v3(json!([with(canvas("c"), links)])))
            .canvases
            .remove(0)
            .ocr
            .map(|link| link.format)
    };
    let link = |more| with(json!({ "id": url("ocr") }), more);
    let hocr = link(json!({ "profile": "http://kba.github.io/hocr-spec/1.2/" }));
    let alto = link(json!({ "format": "text/xml", "label": { "none": ["METS-ALTO"] } }));
    let other = link(json!({ "format": "text/html", "label": "Palo Alto" }));
    assert_eq!(ocr(json!({ "seeAlso": hocr })), Some(Format::Hocr));
    assert_eq!(
        ocr(json!({ "seeAlso": [other], "rendering": [alto] })),
        Some(Format::Alto)
    );
    assert_eq!(
        ocr(json!({ "seeAlso": link(json!({ "format": Format::Page.media_type() })) })),
        Some(Format::Page)
    );
    assert_eq!(
        ocr(json!({ "seeAlso": with(hocr, json!({ "id": "http://localhost/ocr" })) })),
        None
    );
}

#[test]
fn a_collection_lists_each_member_once_and_then_its_next_page() {
    let members = |collection: Value| {
        let members = Collection::read(collection.to_string().as_bytes())
            .unwrap()
            .members;
        members
            .into_iter()
            .map(|member| (member.url, member.kind))
            .collect::<Vec<_>>()
    };
    let expected = [
        (url("m"), MemberKind::Manifest),
        (url("c"), MemberKind::Collection),
    ];
    let items =
        json!([{ "id": url("m"), "type": "Manifest" }, { "id": url("c"), "type": "Collection" }]);
    assert_eq!(
        members(json!({ "type": "Collection", "items": items })),
        expected
    );
    let old = json!({ "@type": "sc:Collection", "manifests": [{ "@id": url("m") }, url("m")], "next": url("c") });
    assert_eq!(members(old), expected);
}
