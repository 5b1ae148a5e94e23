//! Learns a hand within one request. A client that disconnects ends it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{body::Body, extract::State};
use bytes::Bytes;
use futures::{SinkExt, StreamExt, TryStreamExt, channel::mpsc};
use scribe_document::htr::{
    RefusalCode,
    learning::{self, Given, Told},
};
use scribe_engines::{EngineError, HandModel, Learner, Lessons, Picture, Plan, Stop};
use tokio::{
    sync::Semaphore,
    time::{sleep, timeout},
};

use crate::{engines::Engines, error::WorkerError, neural::off_thread};

const SLICE: Duration = Duration::from_secs(1);
/// How long it waits before each slice while pages are being read. A worker that is never idle still learns, slowly.
const GIVING_WAY: Duration = Duration::from_secs(9);
/// A checkpoint follows the last one after this time, or this share of the way.
const CHECKPOINT_PERIOD: Duration = Duration::from_secs(60);
const CHECKPOINT_SHARE: f64 = 0.25;

pub(crate) struct School {
    engines: Arc<Engines>,
    /// Those of the requests that read.
    places: Arc<Semaphore>,
    all_places: usize,
    /// One hand is learnt at a time.
    turn: Arc<Semaphore>,
    /// For each thing that the client sends.
    patience: Duration,
}

type Telling = mpsc::Sender<(Told, Bytes)>;

pub(crate) async fn learn(
    State(school): State<Arc<School>>,
    body: Body,
) -> Result<Body, WorkerError> {
    let turn = timeout(GIVING_WAY, school.turn.clone().acquire_owned()).await;
    let turn = turn
        .map_err(|_| WorkerError::new(RefusalCode::Busy, "the worker is learning another hand"))?;
    let course = school.take_in(body).await?;
    let (telling, told) = mpsc::channel(0);
    tokio::spawn(async move {
        let _turn = turn;
        if let Err(error) = school.teach(course, telling).await {
            tracing::warn!(?error, "a hand was not learnt");
        }
    });
    Ok(Body::from_stream(learning::write(told)))
}

/// All that the client sent.
struct Course {
    lessons: Lessons,
    left_out: Vec<Told>,
    plan: Plan,
    checkpoint: Bytes,
}

impl School {
    pub fn new(engines: Arc<Engines>, places: Arc<Semaphore>, patience: Duration) -> Self {
        Self {
            engines,
            all_places: places.available_permits(),
            places,
            turn: Arc::new(Semaphore::new(1)),
            patience,
        }
    }

    async fn take_in(&self, body: Body) -> Result<Course, WorkerError> {
        let bad = || {
            WorkerError::new(
                RefusalCode::BadRequest,
                "the lessons are malformed or incomplete",
            )
        };
        let mut given =
            learning::read(body.into_data_stream().map_err(std::io::Error::other)).boxed();
        let (mut lessons, mut left_out, mut page) = (self.begin(None).await?, Vec::new(), 0);
        loop {
            let next = timeout(self.patience, given.next()).await;
            match next.ok().flatten().and_then(Result::ok).ok_or_else(bad)? {
                (Given::Start, model) if page == 0 => lessons = self.begin(Some(model)).await?,
                (Given::Start, _) => return Err(bad()),
                (Given::Page { lines }, image) => {
                    self.give_way().await;
                    let fault;
                    (lessons, fault) = self.add(lessons, lines, image).await?;
                    left_out.extend(fault.map(|reason| Told::LeftOut { page, reason }));
                    page += 1;
                }
                (Given::Learn { minutes, seed }, checkpoint) => {
                    let time = Duration::try_from_secs_f64(minutes * 60.0).map_err(|_| bad())?;
                    return Ok(Course {
                        lessons,
                        left_out,
                        plan: Plan {
                            time,
                            seed,
                            lines: None,
                        },
                        checkpoint,
                    });
                }
            }
        }
    }

    async fn begin(&self, start: Option<Bytes>) -> Result<Lessons, WorkerError> {
        let neural = self.engines.neural.clone();
        neural.weights.require([&scribe_weights::PPOCR])?;
        off_thread(move |_| {
            let start = start.as_deref().map(HandModel::from_bytes).transpose()?;
            Lessons::new(&*neural.base()?, start.as_ref())
        })
        .await
    }

    /// Also answers why the page is left out, if it is.
    async fn add(
        &self,
        mut lessons: Lessons,
        lines: Vec<scribe_document::htr::Line>,
        image: Bytes,
    ) -> Result<(Lessons, Option<String>), WorkerError> {
        let page = match self.engines.imaging.decode(image).await {
            Err(error) if error.is_bad_input() => return Ok((lessons, Some(error.to_string()))),
            page => page?,
        };
        off_thread(move |stop| {
            let lines = Vec::from_iter(lines.into_iter().map(|line| line.into_line(page.size())));
            match lessons.add_page(Picture::new(page.size(), page.samples()), &lines, stop) {
                Ok(_) => Ok((lessons, None)),
                Err(
                    fault @ (EngineError::Unfit(_)
                    | EngineError::TooManyLines(_)
                    | EngineError::TooManyLessons(_)),
                ) => Ok((lessons, Some(fault.to_string()))),
                Err(error) => Err(error),
            }
        })
        .await
    }

    /// It ends at the first thing that nobody is left to be told.
    async fn teach(&self, course: Course, mut telling: Telling) -> Result<(), WorkerError> {
        let Course {
            lessons,
            left_out,
            plan,
            checkpoint,
        } = course;
        let mut tell = async |told, file: Vec<u8>| {
            Ok::<_, WorkerError>(
                telling
                    .send((told, file.into()))
                    .await
                    .map_err(|_| EngineError::Stopped)?,
            )
        };
        for page in left_out {
            tell(page, Vec::new()).await?;
        }
        let begun = off_thread(move |stop| Ok(resumed(lessons, plan, &checkpoint, stop)));
        let mut learner = match begun.await? {
            Err(few @ EngineError::TooFewLessons { .. }) => {
                return tell(
                    Told::Refused {
                        reason: few.to_string(),
                    },
                    Vec::new(),
                )
                .await;
            }
            learner => learner?,
        };
        let mut saved = learner.progress();
        loop {
            let progress = learner.progress();
            if progress.is_done {
                break;
            } else if progress.spent >= saved.spent + CHECKPOINT_PERIOD
                || progress.share >= saved.share + CHECKPOINT_SHARE
            {
                let checkpoint;
                (checkpoint, learner) =
                    off_thread(move |_| Ok((learner.checkpoint(), learner))).await?;
                tell(Told::Checkpoint, checkpoint).await?;
                saved = progress;
            }
            tell(
                Told::Progress {
                    done: progress.share as f32,
                },
                Vec::new(),
            )
            .await?;
            self.give_way().await;
            learner = off_thread(move |stop| learner.advance(SLICE, stop).map(|_| learner)).await?;
        }
        tell(
            Told::Learnt,
            off_thread(move |stop| Ok(learner.finish(stop)?.to_bytes())).await?,
        )
        .await
    }

    async fn give_way(&self) {
        let since = Instant::now();
        while self.places.available_permits() < self.all_places && since.elapsed() < GIVING_WAY {
            sleep(SLICE / 10).await;
        }
    }
}

/// A checkpoint of other lessons, as when a page could not be fetched this time, is passed over.
fn resumed(
    lessons: Lessons,
    plan: Plan,
    checkpoint: &[u8],
    stop: &Stop,
) -> Result<Learner, EngineError> {
    let mut learner = Learner::new(lessons, plan, stop)?;
    if !checkpoint.is_empty() {
        match learner.restore(checkpoint) {
            Ok(()) => tracing::info!(
                lines_seen = learner.progress().lines_seen,
                "learning goes on from a checkpoint"
            ),
            Err(error) => tracing::warn!(%error, "learning starts again"),
        }
    }
    Ok(learner)
}
