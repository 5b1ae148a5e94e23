//! Which models there are, and whose turn it is.

use std::{sync::Arc, time::Duration};

use scribe_document::{
    geometry::{ImageSpace, Rect, Size},
    htr::{self, Capabilities, Catalog, Provenance, RefusalCode},
    layout::{Layout, Line, Shape},
};
use scribe_imaging::{Imaging, Limits, Raster};
use scribe_weights::{MODELS, Model, PPOCR, TROCR};
use tokio::sync::Semaphore;

use crate::{Options, error::WorkerError, form::Form, neural::Neural, tesseract::Tesseract};

const TESSERACT: &str = "tesseract";
/// A neural model spreads one page over every core. A second page fills the gaps, and more would only take memory.
const NEURAL_TURNS: usize = 2;

#[derive(Clone, Copy)]
enum Engine {
    Tesseract,
    Neural(&'static Model),
}

impl Engine {
    fn named(name: &str) -> Result<Self, WorkerError> {
        if matches!(name, "" | TESSERACT) {
            return Ok(Self::Tesseract);
        }
        if name == htr::LEARNT {
            return Ok(Self::Neural(&PPOCR));
        }
        Model::named(name).map(Self::Neural).ok_or_else(|| {
            let others = MODELS.map(|model| model.name).join(", ");
            WorkerError::new(
                RefusalCode::UnknownModel,
                format!("this worker's models are {TESSERACT}, {others}"),
            )
        })
    }
}

pub(crate) struct Engines {
    pub imaging: Imaging,
    tesseract: Tesseract,
    pub neural: Arc<Neural>,
    /// One queue for each engine, so that a page of print does not wait for the handwriting before it.
    tesseract_turns: Semaphore,
    ppocr_turns: Semaphore,
    trocr_turns: Semaphore,
    timeout: Duration,
}

impl Engines {
    pub fn new(options: &Options) -> Self {
        let concurrency = options.concurrency.get();
        Self {
            imaging: Imaging::new(Limits {
                max_pixels: options.max_pixels,
                concurrency,
                ..Limits::default()
            }),
            tesseract: Tesseract::new(options.timeout),
            neural: Arc::new(Neural::new(options)),
            tesseract_turns: Semaphore::new(concurrency),
            ppocr_turns: Semaphore::new(concurrency.min(NEURAL_TURNS)),
            trocr_turns: Semaphore::new(concurrency.min(NEURAL_TURNS)),
            timeout: options.timeout,
        }
    }

    /// The models that are installed.
    pub async fn catalog(&self) -> Catalog {
        let languages = self.tesseract.installed_languages().await.ok();
        let tesseract = languages.map(|languages| htr::Model {
            name: TESSERACT.to_owned(),
            languages,
        });
        let neural = MODELS
            .into_iter()
            .filter(|model| self.neural.weights.has(model))
            .map(|model| htr::Model {
                name: model.name.to_owned(),
                languages: model.languages().map(String::from).collect(),
            });
        Catalog {
            models: tesseract.into_iter().chain(neural).collect(),
        }
    }

    pub fn capabilities(&self, model: &str) -> Result<Capabilities, WorkerError> {
        Ok(match Engine::named(model)? {
            Engine::Tesseract => Tesseract::capabilities(),
            Engine::Neural(model) => Neural::capabilities(model),
        })
    }

    pub fn provenance(&self, model: &str) -> Result<Provenance, WorkerError> {
        let (provider, model) = match Engine::named(model)? {
            Engine::Tesseract => (TESSERACT, TESSERACT),
            Engine::Neural(model) => ("scribe", model.name),
        };
        Ok(Provenance {
            provider: provider.to_owned(),
            model: model.to_owned(),
        })
    }

    pub async fn page(&self, form: &Form) -> Result<Layout<ImageSpace>, WorkerError> {
        match Engine::named(&form.model)? {
            Engine::Neural(model) => {
                self.in_turn(form, |page| self.neural.page(model, form.hand(), page))
                    .await
            }
            Engine::Tesseract => {
                let languages = self.tesseract.languages(&form.hints.languages).await?;
                self.in_turn(form, |page| self.tesseract.page(page, &languages))
                    .await
            }
        }
    }

    /// The text of an image that is one line.
    pub async fn crop(&self, form: &Form) -> Result<String, WorkerError> {
        let read = self
            .read(form, |crop| {
                vec![Rect::new(0, 0, crop.width, crop.height).into()]
            })
            .await?;
        Ok(read.into_iter().map(|line| line.text).collect())
    }

    pub async fn lines(&self, form: &Form) -> Result<Vec<Line<ImageSpace>>, WorkerError> {
        self.read(form, |page| {
            form.lines
                .iter()
                .map(|line| line.place.shape(page))
                .collect()
        })
        .await
    }

    async fn read(
        &self,
        form: &Form,
        shapes: impl FnOnce(Size<ImageSpace>) -> Vec<Shape<ImageSpace>>,
    ) -> Result<Vec<Line<ImageSpace>>, WorkerError> {
        match Engine::named(&form.model)? {
            Engine::Neural(model) => {
                self.in_turn(form, |page| {
                    self.neural
                        .lines(model, form.hand(), page.clone(), shapes(page.size()))
                })
                .await
            }
            Engine::Tesseract => {
                let languages = self.tesseract.languages(&form.hints.languages).await?;
                self.in_turn(form, |page| {
                    self.tesseract
                        .lines(page.clone(), shapes(page.size()), &languages)
                })
                .await
            }
        }
    }

    /// The image is decoded inside the turn, so that waiting requests hold no pixels.
    async fn in_turn<T, F: Future<Output = Result<T, WorkerError>>>(
        &self,
        form: &Form,
        read: impl FnOnce(Raster) -> F,
    ) -> Result<T, WorkerError> {
        let turns = match Engine::named(&form.model)? {
            Engine::Tesseract => &self.tesseract_turns,
            Engine::Neural(model) if model == &TROCR => &self.trocr_turns,
            Engine::Neural(_) => &self.ppocr_turns,
        };
        let _turn = turns
            .acquire()
            .await
            .expect("the semaphore is never closed");
        let whole = async { read(self.imaging.decode(form.image.clone()).await?).await };
        let late = |_| {
            WorkerError::new(
                RefusalCode::Timeout,
                format!("the page was not read within {:?}", self.timeout),
            )
        };
        tokio::time::timeout(self.timeout, whole)
            .await
            .map_err(late)?
    }
}
