#![no_main]

use scribe_document::manifest::{Collection, ImageApi, ImageInfo, ImageService, Manifest, Options};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let options = Options {
        max_canvases: 500,
        skip_unusable_canvases: true,
        policy: &Default::default(),
    };
    if let Ok(manifest) = Manifest::read(input, options) {
        assert!(!manifest.canvases.is_empty());
        for canvas in &manifest.canvases {
            assert!(canvas.size.width > 0 && canvas.size.height > 0);
            assert!(options.policy.check(&canvas.image.url).is_ok());
            drop((canvas.image.display_url(), canvas.image.to_body()));
        }
    }
    if let Ok(info) = ImageInfo::read(input) {
        let service = ImageService {
            id: "https://images.example/a".into(),
            api: ImageApi::V2,
            level: 1,
        };
        assert!(info.url(&service, None, 1_000_000).starts_with(&service.id));
    }
    drop(Collection::read(input));
});
