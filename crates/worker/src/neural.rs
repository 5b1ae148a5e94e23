//! PP-OCR and TrOCR, each loaded when it is first used and kept until the worker stops.

use std::{
    num::NonZeroUsize,
    path::Path,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use bytes::Bytes;
use scribe_document::{
    geometry::ImageSpace,
    htr::{Capabilities, RefusalCode},
    layout::{Layout, Line, Shape},
};
use scribe_engines::{Base, Cores, EngineError, Hand, HandModel, Picture, PpOcr, Stop, TrOcr};
use scribe_imaging::Raster;
use scribe_weights::{Folder, Model, PPOCR, TROCR};

use crate::{Options, error::WorkerError};

type Slot<T> = Mutex<Option<Arc<T>>>;

pub(crate) struct Neural {
    pub weights: Folder,
    threads: NonZeroUsize,
    cores: OnceLock<Cores>,
    ppocr: Slot<PpOcr>,
    trocr: Slot<TrOcr>,
    base: Slot<Base>,
    own_hand: Option<Bytes>,
    /// With its file. Only a request that brings the same bytes gets it.
    last_hand: Mutex<Option<(Bytes, Arc<Hand>)>>,
}

/// Whether the worker could load `folder` as this model's weights.
pub fn check_weights(model: &Model, folder: &Path) -> Result<(), EngineError> {
    let cores = Cores::new(Options::default().concurrency);
    if model == &TROCR {
        TrOcr::load(folder, &cores).map(drop)
    } else {
        PpOcr::load(folder, &cores).map(drop)
    }
}

impl Neural {
    pub fn new(options: &Options) -> Self {
        Self {
            weights: options.weights.clone(),
            threads: options.concurrency,
            base: Slot::default(),
            own_hand: options.hand.as_ref().map(|hand| hand.to_bytes().into()),
            last_hand: Mutex::default(),
            cores: OnceLock::new(),
            ppocr: Slot::default(),
            trocr: Slot::default(),
        }
    }

    pub fn capabilities(model: &Model) -> Capabilities {
        let levels = if model == &TROCR {
            &["region", "line"][..]
        } else {
            &["region", "line", "word"]
        };
        Capabilities {
            levels: levels.iter().map(ToString::to_string).collect(),
            polygons: true,
            baselines: model == &PPOCR,
            reading_order: true,
            region_types: true,
            text: true,
            confidence: true,
            ..Default::default()
        }
    }

    /// PP-OCR finds the lines, whichever model reads them. `hand` is the file of one that stands in for it.
    pub async fn page(
        self: &Arc<Self>,
        model: &'static Model,
        hand: Option<Bytes>,
        page: Raster,
    ) -> Result<Layout<ImageSpace>, WorkerError> {
        self.weights.require([&PPOCR, model])?;
        self.run(page, move |engines, picture, stop| {
            if let Some(hand) = engines.hand(model, hand)? {
                return hand.page(picture, stop);
            }
            let mut layout = engines
                .loaded(&engines.ppocr, &PPOCR, PpOcr::load)?
                .page(picture, stop)?;
            if model != &PPOCR {
                let shapes: Vec<_> = layout.lines().map(|line| line.shape.clone()).collect();
                layout
                    .lines_mut()
                    .zip(engines.read(model, picture, &shapes, stop)?)
                    .for_each(|(line, read)| *line = read);
            }
            Ok(layout)
        })
        .await
    }

    pub async fn lines(
        self: &Arc<Self>,
        model: &'static Model,
        hand: Option<Bytes>,
        page: Raster,
        shapes: Vec<Shape<ImageSpace>>,
    ) -> Result<Vec<Line<ImageSpace>>, WorkerError> {
        self.weights.require([model])?;
        self.run(page, move |engines, picture, stop| {
            match engines.hand(model, hand)? {
                Some(hand) => hand.lines(picture, &shapes, stop),
                None => engines.read(model, picture, &shapes, stop),
            }
        })
        .await
    }

    fn read(
        &self,
        model: &Model,
        picture: Picture,
        shapes: &[Shape<ImageSpace>],
        stop: &Stop,
    ) -> Result<Vec<Line<ImageSpace>>, EngineError> {
        if model == &TROCR {
            self.loaded(&self.trocr, model, TrOcr::load)?
                .lines(picture, shapes, stop)
        } else {
            self.loaded(&self.ppocr, model, PpOcr::load)?
                .lines(picture, shapes, stop)
        }
    }

    pub fn base(&self) -> Result<Arc<Base>, EngineError> {
        self.loaded(&self.base, &PPOCR, Base::load)
    }

    /// The hand that a request brings, or else the worker's own, if one stands in for this model.
    fn hand(
        &self,
        model: &Model,
        brought: Option<Bytes>,
    ) -> Result<Option<Arc<Hand>>, EngineError> {
        let Some(file) = brought
            .or_else(|| self.own_hand.clone())
            .filter(|_| model == &PPOCR)
        else {
            return Ok(None);
        };
        let mut last = self
            .last_hand
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if last.as_ref().is_none_or(|(known, _)| *known != file) {
            let hand = Hand::new(&*self.base()?, &HandModel::from_bytes(&file)?)?;
            *last = Some((file, Arc::new(hand)));
        }
        Ok(last.as_ref().map(|(_, hand)| hand.clone()))
    }

    /// A load that fails is tried again by the next request.
    fn loaded<T>(
        &self,
        slot: &Slot<T>,
        model: &Model,
        load: impl FnOnce(&Path, &Cores) -> Result<T, EngineError>,
    ) -> Result<Arc<T>, EngineError> {
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let engine = match slot.take() {
            Some(engine) => engine,
            None => Arc::new(load(
                &self.weights.of(model),
                self.cores.get_or_init(|| Cores::new(self.threads)),
            )?),
        };
        Ok(slot.insert(engine).clone())
    }

    async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        page: Raster,
        work: impl FnOnce(&Self, Picture, &Stop) -> Result<T, EngineError> + Send + 'static,
    ) -> Result<T, WorkerError> {
        let engines = self.clone();
        off_thread(move |stop| work(&engines, Picture::new(page.size(), page.samples()), stop))
            .await
    }
}

/// Dropping the future stops the work.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce(&Stop) -> Result<T, EngineError> + Send + 'static,
) -> Result<T, WorkerError> {
    let guard = StopOnDrop(Stop::default());
    let stop = guard.0.clone();
    let done = tokio::task::spawn_blocking(move || work(&stop)).await;
    Ok(done.map_err(|_| {
        WorkerError::new(RefusalCode::Internal, "the engine failed on this image")
    })??)
}

struct StopOnDrop(Stop);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}
