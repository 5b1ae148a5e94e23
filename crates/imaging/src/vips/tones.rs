//! Samples that libvips would take for something else: a band that is no transparency, and few bits stored in 16.

use super::Source;
use crate::ImageError;

/// What scanners and cameras measure with.
const DEPTHS: [u32; 4] = [8, 10, 12, 14];

impl Source {
    /// The input from which the picture shows as it was meant. For most files that is the file.
    pub(super) async fn toned(&self) -> Result<String, ImageError> {
        let mut input = self.input.clone();
        if let Some(bands) = self
            .samples
            .meant_bands
            .filter(|&it| it < self.header.bands)
        {
            let bands = format!("--n={bands}");
            input = self.step("extract_band", &input, &["0", &bands]).await?;
        }
        if let Some(range) = self.narrow_range(&input).await? {
            let gain = 255.0 / range;
            // libvips has turned such a file's values round, within all 16 bits.
            let black = if self.samples.is_zero_white {
                65535.0 - range
            } else {
                0.0
            };
            let [gain, offset] = [gain, 0.5 - gain * black].map(|number| number.to_string());
            input = self
                .step("linear", &input, &["--uchar", "--", &gain, &offset])
                .await?;
        }
        Ok(input)
    }

    /// The distance from black to white, where 16-bit samples use only their low bits. The file's word for it counts
    /// unless its samples prove it wrong.
    async fn narrow_range(&self, input: &str) -> Result<Option<f64>, ImageError> {
        if self.header.sample != "ushort" {
            return Ok(None);
        }
        let extreme = if self.samples.is_zero_white {
            "min"
        } else {
            "max"
        };
        let printed = self.run("vips", &[extreme, input]).await?;
        let extreme: f64 = String::from_utf8_lossy(&printed)
            .trim()
            .parse()
            .map_err(|_| ImageError::Damaged(self.format))?;
        let used = if self.samples.is_zero_white {
            65535.0 - extreme
        } else {
            extreme
        };
        // Many writers state the full range without looking.
        let stated = self
            .samples
            .max_value
            .filter(|value| (255..65535).contains(value));
        let usual = DEPTHS.map(|bits| (1 << bits) - 1);
        let mut ranges = stated.into_iter().chain(usual).map(|range| range as f64);
        Ok(ranges.find(|&range| used <= range))
    }

    /// Runs an operation into a file of its own, and answers that as the next input.
    pub(super) async fn step(
        &self,
        operation: &str,
        input: &str,
        arguments: &[&str],
    ) -> Result<String, ImageError> {
        let output = format!("{operation}.tif[bigtiff]");
        self.run("vips", &[&[operation, input, &output], arguments].concat())
            .await?;
        Ok(format!("{operation}.tif[access=sequential]"))
    }
}
