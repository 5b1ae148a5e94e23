//! Which models there are, and whose turn it is.

use std::time::Duration;

use scribe_document::{
    geometry::{ImageSpace, Rect},
    htr::{Capabilities, Catalog, Model, Provenance, RefusalCode},
    layout::{Layout, Line},
};
use scribe_imaging::{Imaging, Limits, Raster};
use tokio::sync::Semaphore;

use crate::{Options, error::WorkerError, form::Form, tesseract::Tesseract};

const TESSERACT: &str = "tesseract";

pub(crate) struct Engines {
    imaging: Imaging,
    tesseract: Tesseract,
    turns: Semaphore,
    timeout: Duration,
}

impl Engines {
    pub fn new(options: &Options) -> Self {
        let concurrency = options.concurrency.get();
        Self {
            imaging: Imaging::new(Limits { max_pixels: options.max_pixels, concurrency, ..Limits::default() }),
            tesseract: Tesseract::new(options.timeout),
            turns: Semaphore::new(concurrency),
            timeout: options.timeout,
        }
    }

    pub async fn catalog(&self) -> Result<Catalog, WorkerError> {
        let languages = self.tesseract.installed_languages().await?;
        Ok(Catalog { models: vec![Model { name: TESSERACT.to_owned(), languages }] })
    }

    pub fn capabilities(&self, model: &str) -> Result<Capabilities, WorkerError> {
        self.provenance(model).map(|_| Tesseract::capabilities())
    }

    pub fn provenance(&self, model: &str) -> Result<Provenance, WorkerError> {
        match model {
            "" | TESSERACT => Ok(Provenance { provider: TESSERACT.to_owned(), model: TESSERACT.to_owned() }),
            _ => Err(WorkerError::new(RefusalCode::UnknownModel, format!("this worker's only model is {TESSERACT}"))),
        }
    }

    pub async fn page(&self, form: &Form) -> Result<Layout<ImageSpace>, WorkerError> {
        let languages = self.tesseract.languages(&form.hints.languages).await?;
        self.in_turn(form, |page| self.tesseract.page(page, &languages)).await
    }

    /// The text of an image that is one line.
    pub async fn crop(&self, form: &Form) -> Result<String, WorkerError> {
        let languages = self.tesseract.languages(&form.hints.languages).await?;
        let read = self.in_turn(form, |crop| {
            let whole = Rect::new(0, 0, crop.size().width, crop.size().height);
            self.tesseract.lines(crop, vec![whole.into()], &languages)
        });
        Ok(read.await?.into_iter().map(|line| line.text).collect())
    }

    pub async fn lines(&self, form: &Form) -> Result<Vec<Line<ImageSpace>>, WorkerError> {
        let languages = self.tesseract.languages(&form.hints.languages).await?;
        self.in_turn(form, |page| {
            let shapes = form.lines.iter().map(|line| line.place.shape(page.size())).collect();
            self.tesseract.lines(page, shapes, &languages)
        })
        .await
    }

    /// The image is decoded inside the turn, so that waiting requests hold no pixels.
    async fn in_turn<T, F: Future<Output = Result<T, WorkerError>>>(
        &self,
        form: &Form,
        read: impl FnOnce(Raster) -> F,
    ) -> Result<T, WorkerError> {
        let _turn = self.turns.acquire().await.expect("the semaphore is never closed");
        let whole = async { read(self.imaging.decode(form.image.clone()).await?).await };
        let late =
            |_| WorkerError::new(RefusalCode::Timeout, format!("the page was not read within {:?}", self.timeout));
        tokio::time::timeout(self.timeout, whole).await.map_err(late)?
    }
}
