//! Learns the size of the images whose Canvases seem to have only a placeholder.

use futures::{StreamExt, stream};
use scribe_document::{
    geometry::{ImageSpace, Size},
    manifest::{Image, ImageInfo, Manifest},
};

use crate::{
    Actors,
    reading::scan::{IMAGE, INFO},
};

const AT_ONCE: usize = 4;
/// It gets this part of the import's time. What is left unmeasured then is named in a warning.
const PART_OF_TIME: u32 = 3;

impl Actors {
    pub(super) async fn measure_placeholders(&self, manifest: &mut Manifest) {
        let suspects = manifest.canvases.iter().filter(|it| it.needs_measuring());
        let measurements: Vec<_> = suspects.map(|canvas| self.measure(&canvas.image)).collect();
        let sizes = stream::iter(measurements)
            .buffered(AT_ONCE)
            .take_until(tokio::time::sleep(
                self.settings.iiif.import_timeout / PART_OF_TIME,
            ))
            .collect()
            .await;
        manifest.fit_to_measured(sizes);
    }

    async fn measure(&self, image: &Image) -> Option<Size<ImageSpace>> {
        if let Some(service) = &image.service
            && let Ok(info) = self.fetcher.get(&service.info_url(), INFO).await
            && let Ok(info) = ImageInfo::read(&info.bytes)
        {
            return Some(info.size);
        }
        let file = self.fetcher.get(&image.display_url(), IMAGE).await.ok()?;
        Some(self.imaging.probe(file.bytes).await.ok()?.size)
    }
}
