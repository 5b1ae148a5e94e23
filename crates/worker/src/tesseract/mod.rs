//! Tesseract, one process a request. Linking its library would save 3%, and let a crash take the worker with it.

mod output;
mod threshold;

use std::{fs, io, path::Path, sync::Mutex, time::Duration};

use scribe_document::{
    geometry::{ImageSpace, Rect},
    htr::{self, Capabilities, RefusalCode},
    layout::{Layout, Line, Region, Shape},
};
use scribe_imaging::{Confined, ProgramError, Raster, Scratch};
use threshold::Threshold;
use tokio::sync::OnceCell;

use crate::error::WorkerError;

const DEFAULT_LANGUAGE: &str = "eng";
const IMAGE_LIST: &str = "images.txt";
const MAX_LANGUAGES: usize = 8;
/// Tesseract keeps coordinates in 16 bits.
const MAX_SIDE: u32 = 32_767;
/// No text fits in less, and Tesseract's threshold fails on it, taking the request's other lines along.
const MIN_SIDE: u32 = 8;
const BASE_MEMORY: u64 = 2 << 30;
const MEMORY_PER_PIXEL: u64 = 40;
/// Lines may overlap, but one request may not have the page copied more often than this.
const MAX_COVERAGE: u64 = 16;
const HOCR: [&str; 2] = ["-c", "tessedit_create_hocr=1"];

/// Installed languages, in the form that `-l` takes.
pub(crate) struct Languages(String);

pub(crate) struct Tesseract {
    cpu_time: Duration,
    /// Listed again when a request names one that is not here, so that a new pack needs no restart.
    known_languages: Mutex<Vec<String>>,
    threshold: OnceCell<Threshold>,
}

impl Tesseract {
    pub fn new(timeout: Duration) -> Self {
        Self {
            cpu_time: timeout + Duration::from_secs(10),
            known_languages: Mutex::default(),
            threshold: OnceCell::new(),
        }
    }

    pub fn capabilities() -> Capabilities {
        let levels = ["region", "line", "word"].map(String::from).into();
        Capabilities {
            levels,
            baselines: true,
            reading_order: true,
            text: true,
            confidence: true,
            ..Default::default()
        }
    }

    pub async fn installed_languages(&self) -> Result<Vec<String>, WorkerError> {
        let listing = self
            .run(&std::env::temp_dir(), 0, &["--list-langs"])
            .await?;
        let listing = String::from_utf8_lossy(&listing);
        // The first line is a heading, and `osd` detects scripts but reads none.
        let languages: Vec<_> = listing
            .lines()
            .skip(1)
            .filter(|&code| code != "osd")
            .map(String::from)
            .collect();
        self.known_languages
            .lock()
            .expect("no holder panics")
            .clone_from(&languages);
        Ok(languages)
    }

    /// Given one missing language among several, Tesseract would go on without it and say nothing.
    pub async fn languages(&self, hinted: &[String]) -> Result<Languages, WorkerError> {
        let is_code = |code: &String| {
            (1..=40).contains(&code.len())
                && code
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "_-/.".contains(c))
        };
        if hinted.len() > MAX_LANGUAGES || !hinted.iter().all(is_code) {
            let message = format!(
                "`languages` takes up to {MAX_LANGUAGES} codes, one an entry, such as [\"eng\", \"fra\"]"
            );
            return Err(WorkerError::new(RefusalCode::BadRequest, message));
        }
        let default = [DEFAULT_LANGUAGE.to_owned()];
        let wanted = if hinted.is_empty() {
            &default[..]
        } else {
            hinted
        };
        let missing_from =
            |installed: &[String]| wanted.iter().find(|code| !installed.contains(code));
        let unknown =
            missing_from(&self.known_languages.lock().expect("no holder panics")).is_some();
        if unknown && let Some(code) = missing_from(&self.installed_languages().await?) {
            return Err(WorkerError::new(
                RefusalCode::MissingLanguage,
                htr::missing_language(code),
            ));
        }
        Ok(Languages(wanted.join("+")))
    }

    pub async fn page(
        &self,
        page: Raster,
        languages: &Languages,
    ) -> Result<Layout<ImageSpace>, WorkerError> {
        let size = page.size();
        let mut read = self
            .read(
                page,
                vec![Rect::new(0, 0, size.width, size.height)],
                "3",
                languages,
            )
            .await?;
        Ok(Layout {
            size,
            regions: read.pop().unwrap_or_default(),
        })
    }

    /// One line for each shape, which it keeps.
    pub async fn lines(
        &self,
        page: Raster,
        shapes: Vec<Shape<ImageSpace>>,
        languages: &Languages,
    ) -> Result<Vec<Line<ImageSpace>>, WorkerError> {
        let areas = shapes
            .iter()
            .map(|shape| page.with_margin(shape.bounds))
            .collect();
        let read = self.read(page, areas, "7", languages).await?;
        let line = |(shape, regions): (Shape<ImageSpace>, Vec<Region<ImageSpace>>)| {
            let found: Vec<_> = regions
                .into_iter()
                .flat_map(|region| region.lines)
                .collect();
            let baseline = found
                .first()
                .map(|line| line.baseline.clone())
                .unwrap_or_default();
            let mut words: Vec<_> = found.into_iter().flat_map(|line| line.words).collect();
            for word in &mut words {
                word.shape.bounds = word.shape.bounds.inside(shape.bounds);
            }
            output::line(shape, baseline, words)
        };
        Ok(shapes.into_iter().zip(read).map(line).collect())
    }

    /// Reads each area as an image of its own, all in one process. `mode` is Tesseract's page segmentation mode.
    async fn read(
        &self,
        page: Raster,
        areas: Vec<Rect<ImageSpace>>,
        mode: &str,
        languages: &Languages,
    ) -> Result<Vec<Vec<Region<ImageSpace>>>, WorkerError> {
        let size = page.size();
        let pixels = u64::from(size.width) * u64::from(size.height);
        if areas
            .iter()
            .any(|area| area.width.max(area.height) > MAX_SIDE)
        {
            let message = format!(
                "Tesseract reads at most {MAX_SIDE} pixels a side; scale the image down or split it"
            );
            return Err(WorkerError::new(RefusalCode::UnreadableImage, message));
        }
        if areas.iter().map(|area| area.area()).sum::<u64>() > MAX_COVERAGE * pixels {
            let message = format!(
                "the lines cover the page more than {MAX_COVERAGE} times; send fewer in one request"
            );
            return Err(WorkerError::new(RefusalCode::BadRequest, message));
        }
        let threshold = self.threshold().await?;
        let page = threshold.prepare(page).await;
        let mut read = vec![Vec::new(); areas.len()];
        let (folder, sent) = off_thread(move || write_images(&page, &areas)).await?;
        let (places, sent): (Vec<_>, Vec<_>) = sent.into_iter().unzip();
        if sent.is_empty() {
            return Ok(read);
        }
        let args = [
            &[IMAGE_LIST, "stdout", "-l", &languages.0, "--psm", mode][..],
            threshold.settings(),
            &HOCR,
        ]
        .concat();
        let hocr = self.run(folder.path(), pixels, &args).await?;
        let parsed = off_thread(move || {
            drop(folder);
            output::parse(&hocr, &sent)
                .ok_or_else(|| io::Error::other("Tesseract's output is incomplete"))
        });
        for (place, regions) in places.into_iter().zip(parsed.await?) {
            read[place] = regions;
        }
        Ok(read)
    }

    async fn run(&self, folder: &Path, pixels: u64, args: &[&str]) -> Result<Vec<u8>, WorkerError> {
        let tesseract = Confined::new(
            "tesseract",
            folder,
            BASE_MEMORY + MEMORY_PER_PIXEL * pixels,
            self.cpu_time,
        );
        // Its own threads gain little on one page, and spin against each other when several pages are read.
        tesseract.env("OMP_THREAD_LIMIT", "1").args(args).output().await.map_err(|error| match error {
            ProgramError::Missing => WorkerError::new(
                RefusalCode::UnknownModel,
                "Tesseract is not installed; on Debian or Ubuntu, run `sudo apt-get install tesseract-ocr`",
            ),
            ProgramError::Failed => WorkerError::new(RefusalCode::Internal, "Tesseract failed on this image"),
            ProgramError::Io(error) => error.into(),
        })
    }
}

/// Areas, each with its place among those that were asked for.
type Placed = Vec<(usize, Rect<ImageSpace>)>;

/// Writes the areas that could hold text. Told that bare paper is a line, Tesseract invents a word.
fn write_images(page: &Raster, areas: &[Rect<ImageSpace>]) -> io::Result<(Scratch, Placed)> {
    let folder = Scratch::new()?;
    let (mut list, mut written) = (String::new(), Vec::new());
    for (place, &area) in areas.iter().enumerate() {
        let image = page.cut(area);
        if area.width.min(area.height) >= MIN_SIDE && !image.is_blank() {
            image.write_bmp(&folder.path().join(format!("{place}.bmp")))?;
            list += &format!("{place}.bmp\n");
            written.push((place, area));
        }
    }
    fs::write(folder.path().join(IMAGE_LIST), list)?;
    Ok((folder, written))
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T, WorkerError> {
    Ok(tokio::task::spawn_blocking(work)
        .await
        .map_err(io::Error::other)??)
}
