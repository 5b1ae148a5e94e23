//! How ink is told from paper that has stains and shadows.

use scribe_imaging::Raster;

use super::Tesseract;
use crate::error::WorkerError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Threshold {
    /// Sauvola's, which came with Tesseract 5.
    Local,
    /// Tesseract 4 has one for the whole image, and ignores a setting that asks for another.
    Global,
}

impl Threshold {
    fn of_version(printed: &str) -> Self {
        if printed.starts_with("tesseract 4.") {
            Self::Global
        } else {
            Self::Local
        }
    }

    pub fn settings(self) -> &'static [&'static str] {
        match self {
            Self::Local => &["-c", "thresholding_method=2"],
            Self::Global => &[],
        }
    }

    pub async fn prepare(self, page: Raster) -> Raster {
        match self {
            Self::Local => page,
            Self::Global => page.levelled().await,
        }
    }
}

impl Tesseract {
    pub(super) async fn threshold(&self) -> Result<Threshold, WorkerError> {
        let ask = async || {
            let printed = self.run(&std::env::temp_dir(), 0, &["--version"]).await?;
            Ok(Threshold::of_version(&String::from_utf8_lossy(&printed)))
        };
        self.threshold.get_or_try_init(ask).await.copied()
    }
}

#[cfg(test)]
mod tests {
    use std::{process::Command, time::Duration};

    use scribe_imaging::Imaging;

    use super::*;

    const LINE: &str = "The harvest is in and the barns are full again";

    /// Without the setting, any Tesseract thresholds as version 4 does.
    #[tokio::test]
    async fn tesseract_4_reads_a_page_that_lies_half_in_shadow() {
        let folder = tempfile::tempdir().unwrap();
        let text = [LINE; 3].join("\n");
        for args in [
            &["text", "ink.v", &text, "--dpi", "300", "--font", "serif 12"][..],
            &["embed", "ink.v", "placed.v", "60", "80", "1400", "400"],
            &["linear", "placed.v", "paper.v", "--", "-0.8", "250"],
            &["grey", "ramp.v", "1400", "400"],
            &["linear", "ramp.v", "light.v", "0.8", "0.2"],
            &["multiply", "paper.v", "light.v", "lit.v"],
            &["cast", "lit.v", "page.png", "uchar"],
        ] {
            let status = Command::new("vips")
                .args(args)
                .current_dir(&folder)
                .status();
            assert!(status.unwrap().success());
        }
        let page = std::fs::read(folder.path().join("page.png")).unwrap();
        let page = Imaging::default().decode(page.into()).await.unwrap();
        let tesseract = Tesseract::new(Duration::from_secs(120));
        let version = "tesseract 4.1.1\n leptonica-1.82.0\n";
        tesseract
            .threshold
            .set(Threshold::of_version(version))
            .unwrap();

        let english = tesseract.languages(&[]).await.unwrap();
        let read = tesseract.page(page, &english).await.unwrap();

        assert_eq!(tesseract.threshold.get(), Some(&Threshold::Global));
        assert_eq!(Vec::from_iter(read.lines().map(|it| &it.text)), [LINE; 3]);
    }
}
