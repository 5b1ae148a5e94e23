//! An Image API `info.json`, and the best request that it allows.

use serde_json::Value;

use super::{Crop, ImageApi, ImageService, ManifestError, image, input, json};
use crate::geometry::{ImageSpace, Size};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageInfo {
    /// Of the whole image. A server may send less than was asked, so measure what arrives.
    pub size: Size<ImageSpace>,
    api: Option<ImageApi>,
    scales: bool,
    sizes: Vec<(u32, u32)>,
    max_width: u32,
    max_height: u32,
    max_area: u64,
}

impl ImageInfo {
    pub fn read(bytes: &[u8]) -> Result<Self, ManifestError> {
        let info = input::parse(&input::decode(bytes)?)?;
        let (width, height) = json::size(&info).ok_or(ManifestError::Not("image description"))?;
        // Version 3 has these at the top, and version 2 in the profile.
        let holders = || [&info].into_iter().chain(json::list(&info["profile"]));
        let side = |name| holders().find_map(|holder: &Value| json::dimension(&holder[name]));
        let mut features = holders()
            .flat_map(|holder| json::strings(json::either(holder, "extraFeatures", "supports")));
        Ok(Self {
            size: Size::new(width, height),
            api: ImageApi::of(&info),
            scales: image::level(&info) > 0 || features.any(|feature| feature == "sizeByW"),
            sizes: json::list(&info["sizes"])
                .iter()
                .filter_map(json::size)
                .collect(),
            max_width: side("maxWidth").unwrap_or(u32::MAX),
            max_height: side("maxHeight").or(side("maxWidth")).unwrap_or(u32::MAX),
            max_area: holders()
                .find_map(|holder| holder["maxArea"].as_u64())
                .unwrap_or(u64::MAX),
        })
    }

    /// The largest JPEG within the server's limits and `max_pixels`, and never an enlargement. It is built on the id
    /// that the manifest gave, because the one in `info.json` has passed no check.
    pub fn url(&self, service: &ImageService, crop: Option<Crop>, max_pixels: u64) -> String {
        let api = self.api.unwrap_or(service.api);
        let (width, height) = crop.map_or((self.size.width, self.size.height), |crop| {
            let within =
                |start, length: u32, whole: u32| length.min(whole.saturating_sub(start)).max(1);
            (
                within(crop.x, crop.width, self.size.width),
                within(crop.y, crop.height, self.size.height),
            )
        });
        let area = |(width, height)| u64::from(width) * u64::from(height);
        let fits = |size: (u32, u32)| {
            size.0 <= self.max_width.min(width)
                && size.1 <= self.max_height.min(height)
                && area(size) <= self.max_area.min(max_pixels)
        };
        let size = if fits((width, height)) {
            None
        } else if self.scales {
            // The server derives the height and may round it up.
            let derived = |narrower| {
                (
                    narrower,
                    area((narrower, height)).div_ceil(width.into()) as u32,
                )
            };
            let (mut fitting, mut too_wide) = (1, width);
            while too_wide - fitting > 1 {
                let middle = u32::midpoint(fitting, too_wide);
                if fits(derived(middle)) {
                    fitting = middle
                } else {
                    too_wide = middle
                }
            }
            Some(format!("{fitting},"))
        } else {
            // Such a server may be a folder of files, named in each version's canonical way.
            let listed = self
                .sizes
                .iter()
                .copied()
                .filter(|&size| crop.is_none() && fits(size))
                .max();
            listed.map(|(width, height)| match api {
                ImageApi::V3 => format!("{width},{height}"),
                ImageApi::V1 | ImageApi::V2 => format!("{width},"),
            })
        };
        api.url(&service.id, crop, size.as_deref())
    }
}
