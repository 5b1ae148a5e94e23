//! `scribe hands`.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, bail};
use scribe_engines::HandModel;
use scribe_proto::{
    rpc,
    v1::{self, HandStatus},
};

use crate::cli::client::{
    api::{Api, Connection},
    console::{Console, counted, printable},
    files,
    selection::Selection,
};

const POLL: Duration = Duration::from_secs(1);

/// Learn a hand from the approved pages of a running service, and manage the hands that it has
#[derive(clap::Args)]
pub struct Hands {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Learn from the pages that are approved or marked as ground truth. A better hand becomes their default
    Learn {
        #[command(flatten)]
        selection: Selection,
        /// The longest that it may learn
        #[arg(long, value_name = "N", default_value_t = 10.0)]
        minutes: f64,
        /// Print the hand's number and leave
        #[arg(long)]
        no_wait: bool,
    },
    /// Print each hand's number, status, error rates and name
    List,
    /// Make a hand the default of an item or a collection
    Use {
        /// 0 for none
        hand: u64,
        #[command(flatten)]
        selection: Selection,
    },
    /// Learn again as pages are approved, and read the untouched pages with each better hand
    KeepLearning {
        #[arg(value_name = "on|off", action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
        is_on: bool,
        #[command(flatten)]
        selection: Selection,
    },
    /// Stop the learning of a hand
    Cancel { hand: u64 },
    /// Delete a hand with its contexts
    Delete { hand: u64 },
    /// Write a hand's file. It holds the lines that it learnt
    Download {
        hand: u64,
        /// A file that does not exist yet
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Add a file from `scribe train` or `scribe hands download`
    Upload {
        file: PathBuf,
        /// [default: the file's]
        #[arg(long)]
        name: Option<String>,
    },
}

impl Hands {
    pub async fn run(self) -> anyhow::Result<()> {
        let (console, api) = (Console::default(), self.connection.open().await?);
        match self.action {
            Action::Learn {
                selection,
                minutes,
                no_wait,
            } => {
                let selection = selection.resolve(&api).await?;
                let request = v1::LearnHandRequest {
                    selection: selection.clone(),
                    minutes,
                };
                let id = api
                    .call(rpc::LearnHand, request)
                    .await?
                    .hand
                    .unwrap_or_default()
                    .id;
                console.line(id)?;
                if !no_wait {
                    report(&console, wait(&api, &console, selection, id).await?)?;
                }
            }
            Action::List => {
                for hand in api
                    .call(rpc::ListHands, v1::ListHandsRequest {})
                    .await?
                    .hands
                {
                    let status = hand
                        .status()
                        .as_str_name()
                        .trim_start_matches("HAND_STATUS_")
                        .to_lowercase();
                    let rates = hand.exam.as_ref().map(rates).unwrap_or_default();
                    let private = if hand.holds_withheld {
                        "\tholds a withheld or removed page"
                    } else {
                        ""
                    };
                    console.line(format_args!(
                        "{}\t{status}\t{rates}\t{}{private}",
                        hand.id,
                        printable(&hand.name)
                    ))?;
                }
            }
            Action::Use {
                hand: hand_id,
                selection,
            } => {
                let selection = selection.resolve(&api).await?;
                api.call(rpc::UseHand, v1::UseHandRequest { selection, hand_id })
                    .await?;
            }
            Action::KeepLearning { is_on, selection } => {
                let request = v1::SetKeepLearningRequest {
                    selection: selection.resolve(&api).await?,
                    keep_learning: is_on,
                };
                api.call(rpc::SetKeepLearning, request).await?;
            }
            Action::Cancel { hand: hand_id } => {
                api.call(rpc::CancelHand, v1::CancelHandRequest { hand_id })
                    .await?;
            }
            Action::Delete { hand: hand_id } => {
                api.call(rpc::DeleteHand, v1::DeleteHandRequest { hand_id })
                    .await?;
            }
            Action::Download { hand: hand_id, out } => {
                let file = api
                    .call(rpc::DownloadHand, v1::DownloadHandRequest { hand_id })
                    .await?
                    .file;
                let written = std::fs::File::create_new(&out)
                    .and_then(|mut out| std::io::Write::write_all(&mut out, &file));
                written.with_context(|| out.display().to_string())?;
            }
            Action::Upload { file, name } => {
                let name = name.unwrap_or_else(|| {
                    file.file_stem()
                        .unwrap_or_default()
                        .to_string_lossy()
                        .into()
                });
                let uploaded = async {
                    let request = v1::UploadHandRequest {
                        name,
                        file: files::read(&file, HandModel::MAX_BYTES).await?,
                    };
                    anyhow::Ok(api.call(rpc::UploadHand, request).await?)
                };
                let hand = uploaded
                    .await
                    .with_context(|| file.display().to_string())?
                    .hand;
                console.line(hand.unwrap_or_default().id)?;
            }
        }
        Ok(())
    }
}

async fn wait(
    api: &Api,
    console: &Console,
    selection: Option<v1::Selection>,
    id: u64,
) -> anyhow::Result<v1::Hand> {
    let (bar, mut trouble) = (console.count_bar("Learning", 100), String::new());
    loop {
        let request = v1::GetLearningRequest {
            selection: selection.clone(),
        };
        let hands = api.call(rpc::GetLearning, request).await?.hands;
        let hand = hands
            .into_iter()
            .find(|hand| hand.id == id)
            .context("the hand has been deleted")?;
        if hand.status() != HandStatus::Learning {
            return Ok(hand);
        }
        if !hand.error_message.is_empty() && hand.error_message != trouble {
            console.note(format_args!("waiting: {}", hand.error_message));
            trouble = hand.error_message;
        }
        bar.set_position((hand.progress * 100.0) as u64);
        tokio::time::sleep(POLL).await;
    }
}

fn report(console: &Console, hand: v1::Hand) -> anyhow::Result<()> {
    for page in &hand.left_out {
        console.note(format_args!(
            "warning: {} is left out: {}",
            page.name, page.reason
        ));
    }
    match hand.status() {
        HandStatus::Failed => bail!(hand.error_message),
        HandStatus::Canceled => bail!("the learning was cancelled"),
        _ => {}
    }
    let exam = hand.exam.unwrap_or_default();
    console.note(format_args!(
        "{}: wrong characters on {} that it never saw: {}",
        hand.name,
        counted(exam.lines as usize, "line"),
        rates(&exam)
    ));
    console.note(if exam.is_better {
        "It is the default now. `scribe jobs reprocess` has it read the pages that nobody has touched".to_owned()
    } else {
        format!("{} stays the default", exam.context_before)
    });
    Ok(())
}

fn rates(exam: &v1::HandExam) -> String {
    let rate = |errors: u32| {
        format!(
            "{:.1}%",
            100.0 * f64::from(errors) / f64::from(exam.characters.max(1))
        )
    };
    format!(
        "{} before, {} after",
        exam.errors_before.map_or("unknown".to_owned(), rate),
        rate(exam.errors_after)
    )
}
