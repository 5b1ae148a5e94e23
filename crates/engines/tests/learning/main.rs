//! Learning with the real weights of PP-OCR, which are found through `SCRIBE_TEST_MODELS`.

mod script;

use std::{path::Path, sync::OnceLock, time::Duration};

use scribe_document::{
    formats::plain_text, geometry::Rect, layout::Line, metrics::character_errors,
};
use scribe_engines::{Base, Cores, EngineError, Hand, HandModel, Learner, Lessons, Plan, Stop};
use script::Page;

fn base() -> Option<&'static Base> {
    static BASE: OnceLock<Option<Base>> = OnceLock::new();
    let load = || {
        let folder = Path::new(&std::env::var_os("SCRIBE_TEST_MODELS")?).join("ppocr");
        let cores = Cores::new(std::thread::available_parallelism().unwrap());
        folder
            .join("rec.onnx")
            .exists()
            .then(|| Base::load(&folder, &cores).unwrap())
    };
    let base = BASE.get_or_init(load).as_ref();
    if base.is_none() {
        scribe_testkit::skip("SCRIBE_TEST_MODELS names no folder with the weights for print");
    }
    base
}

fn learner(base: &Base, earlier: Option<&HandModel>, page: &Page, lines: usize) -> Learner {
    let (mut lessons, stop) = (Lessons::new(base, earlier).unwrap(), Stop::default());
    lessons
        .add_page(page.picture(), &page.lines, &stop)
        .unwrap();
    let plan = Plan {
        lines: Some(lines),
        time: Duration::MAX,
        seed: 1,
    };
    Learner::new(lessons, plan, &stop).unwrap()
}

fn complete(mut learner: Learner) -> HandModel {
    assert!(
        learner
            .advance(Duration::MAX, &Stop::default())
            .unwrap()
            .is_done
    );
    learner.finish(&Stop::default()).unwrap()
}

#[test]
fn a_made_up_hand_that_runs_from_right_to_left_is_learnt_and_can_be_built_on() {
    let Some(base) = base() else { return };
    let (stop, unseen) = (Stop::default(), Page::written(2, 8));

    let bytes = complete(learner(base, None, &Page::written(1, 40), 400)).to_bytes();

    let model = HandModel::from_bytes(&bytes).unwrap();
    let scores = model.scores();
    assert!(scores.before() > 0.8 && scores.after() < 0.1, "{scores:?}");
    assert_eq!((scores.learnt_lines, scores.held_out_lines), (35, 5));
    let hand = Hand::new(base, &model).unwrap();
    let read = hand.page(unseen.picture(), &stop).unwrap();
    let text = plain_text(&read);
    assert!(
        character_errors(&unseen.text(), &text).rate() < 0.1,
        "{text}"
    );
    for (line, written) in read.lines().zip(&unseen.lines) {
        let [first, second] = &line.words[..] else {
            panic!("not two words: {line:?}")
        };
        assert!(first.shape.bounds.x > second.shape.bounds.x, "{line:?}");
        let feet = written.shape.bounds.y + 23;
        assert!(
            line.baseline.len() > 1 && line.baseline.iter().all(|at| at.y.abs_diff(feet) < 8),
            "{line:?}"
        );
    }

    // Only a model that knows the hand can place a transcript of it.
    let (typed, transcript) = (
        Page::written(3, 22),
        Page::written(3, 22).text() + "not on the page",
    );
    let mut lessons = Lessons::new(base, Some(&model)).unwrap();
    let unplaced = lessons
        .add_transcript(typed.picture(), &transcript, &stop)
        .unwrap();
    let unplaced: Vec<_> = unplaced.iter().map(|line| line.number).collect();
    assert_eq!((lessons.lines(), unplaced), (22, vec![23]));
    let learner = Learner::new(lessons, Plan::default(), &stop).unwrap();
    let before = learner.finish(&stop).unwrap().scores().before();
    let now = learner.progress().error_now;
    assert!(before < 0.15 && now < 0.15, "{before} {now}");
}

#[test]
fn learning_goes_on_from_a_checkpoint_to_the_same_weights() {
    let Some(base) = base() else { return };
    let (page, stop) = (Page::written(4, 20), Stop::default());
    let (mut first, mut second) = (
        learner(base, None, &page, 12),
        learner(base, None, &page, 12),
    );
    assert_eq!(first.advance(Duration::ZERO, &stop).unwrap().lines_seen, 4);
    let (checkpoint, raised) = (first.checkpoint(), Stop::default());
    raised.raise();
    assert!(matches!(
        first.advance(Duration::MAX, &raised),
        Err(EngineError::Stopped)
    ));

    assert!(second.restore(&checkpoint[..checkpoint.len() - 1]).is_err());
    second.restore(&checkpoint).unwrap();

    assert_eq!(second.progress(), first.progress());
    assert!(complete(first).to_bytes() == complete(second).to_bytes());
    let refusal = learner(base, None, &Page::written(5, 20), 12)
        .restore(&checkpoint)
        .unwrap_err();
    assert!(refusal.to_string().contains("other lessons"), "{refusal}");
}

#[test]
fn a_page_at_the_wrong_scale_is_refused_and_too_few_lines_give_no_model() {
    let Some(base) = base() else { return };
    let (page, stop) = (Page::written(6, 10), Stop::default());
    let mut lessons = Lessons::new(base, None).unwrap();
    let halve = |line: &Line<_>| {
        let Rect {
            x,
            y,
            width,
            height,
            ..
        } = line.shape.bounds;
        Line {
            shape: Rect::new(x / 2, y / 2, width / 2, height / 2).into(),
            ..line.clone()
        }
    };
    let halved: Vec<_> = page.lines.iter().map(halve).collect();
    let mut lines = page.lines.clone();
    lines[3].text = lines[3].text.repeat(20);

    let refusal = lessons
        .add_page(page.picture(), &halved, &stop)
        .unwrap_err();
    let too_long = lessons.add_page(page.picture(), &lines, &stop).unwrap();

    assert!(
        refusal.to_string().contains("do not lie on the writing"),
        "{refusal}"
    );
    assert_eq!((lessons.lines(), too_long), (9, vec![3]));
    let too_few = Learner::new(lessons, Plan::default(), &stop);
    assert!(matches!(
        too_few,
        Err(EngineError::TooFewLessons {
            found: 9,
            needed: 20
        })
    ));
}
