//! `scribe page`.

use std::path::PathBuf;

use anyhow::Context;
use scribe_imaging::Imaging;
use scribe_proto::{rpc, v1};

use crate::cli::client::{
    api::{Api, Connection},
    console::{Console, printable},
    context::ContextChoice,
    files::{Contents, PageFiles},
    items,
    upload::fingerprint,
};

/// List, fix and review the pages of an item
#[derive(clap::Args)]
pub struct Page {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print each page's number, state and label
    List {
        /// The id or exact name of an item
        item: String,
    },
    /// Label each page that has no label with the name of its file. The public sees labels
    LabelFromFiles {
        /// The id or exact name of an item
        item: String,
    },
    /// Add an image as a page, and transcribe it
    Insert {
        /// The id or exact name of an item
        item: String,
        #[command(flatten)]
        image: Image,
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        context: ContextChoice,
    },
    /// Move a page within its item
    Move {
        #[command(flatten)]
        page: Which,
        #[command(flatten)]
        place: Place,
    },
    /// Give a page a label, such as "2 verso"
    Label {
        #[command(flatten)]
        page: Which,
        label: String,
    },
    /// Turn a page with its boxes
    Turn {
        #[command(flatten)]
        page: Which,
        /// Clockwise
        #[arg(value_parser = ["90", "180", "270"])]
        degrees: String,
        /// Then transcribe it again, whoever wrote its text
        #[arg(long)]
        read_again: bool,
    },
    /// Give a page another image, and keep its text
    Replace {
        #[command(flatten)]
        page: Which,
        #[command(flatten)]
        image: Image,
        /// For a page that has been turned: whether the new file needs the same turn
        #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
        keep_turn: Option<bool>,
        /// The clockwise turn that sets the new file as the page stands
        #[arg(long, value_name = "DEGREES", value_parser = ["0", "90", "180", "270"], conflicts_with = "keep_turn")]
        turn: Option<String>,
    },
    /// Put a page in the trash, with its history
    Remove(Which),
    /// Hand a page in, approve it, return it, or call it blank
    Mark {
        #[command(flatten)]
        page: Which,
        state: State,
        /// With in-progress: why the page is returned
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
}

#[derive(clap::Args)]
struct Which {
    /// The id or exact name of an item
    item: String,
    /// The page's number, as `scribe page list` shows it
    page: u32,
}

#[derive(clap::Args)]
struct Place {
    /// The number of the page that is to follow [default: the end]
    #[arg(long, value_name = "N")]
    before: Option<u32>,
}

#[derive(clap::Args)]
struct Image {
    file: PathBuf,
    /// Send a JPEG of it, and record the name and SHA-256 of the master
    #[arg(long)]
    access_copy: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum State {
    InProgress,
    NeedsReview,
    Approved,
    Blank,
}

impl Page {
    pub async fn run(self) -> anyhow::Result<()> {
        let (console, api) = (Console::default(), self.connection.open().await?);
        let item = match self.action {
            Action::List { item } => items::find(&api, &item).await?,
            action => api.item(&action.apply(&api).await?).await?,
        };
        for image in &item.images {
            let state = image
                .state()
                .as_str_name()
                .trim_start_matches("PAGE_STATE_")
                .to_lowercase();
            let withheld = if image.withheld.is_some() || item.withheld.is_some() {
                "\twithheld"
            } else {
                ""
            };
            console.line(format_args!(
                "{}\t{state}\t{}{withheld}",
                image.sequence,
                printable(&image.label)
            ))?;
        }
        Ok(())
    }
}

impl Action {
    /// Answers the id of the item.
    async fn apply(self, api: &Api) -> anyhow::Result<String> {
        let (name, number) = match &self {
            Self::List { item } | Self::LabelFromFiles { item } | Self::Insert { item, .. } => {
                (item, None)
            }
            Self::Move { page, .. }
            | Self::Label { page, .. }
            | Self::Turn { page, .. }
            | Self::Replace { page, .. }
            | Self::Remove(page)
            | Self::Mark { page, .. } => (&page.item, Some(page.page)),
        };
        let item = items::find(api, name).await?;
        let page = number.map(|number| numbered(&item, number)).transpose()?;
        let (item_image_id, expected_revision) =
            page.map_or((0, 0), |page| (page.id, page.revision));
        let before = |place: Place| {
            place
                .before
                .map_or(Ok(0), |number| numbered(&item, number).map(|page| page.id))
        };
        match self {
            Self::List { .. } => {}
            Self::Insert {
                image,
                place,
                context,
                ..
            } => {
                let Contents {
                    filename,
                    bytes: image_data,
                    master,
                } = image.read().await?;
                let mut request = v1::InsertPageRequest {
                    item_id: item.id.clone(),
                    before_image_id: before(place)?,
                    context_id: context.resolve(api).await?,
                    filename,
                    image_data,
                    master,
                    ..Default::default()
                };
                request.idempotency_key = fingerprint(&request, &item.updated_at);
                api.import(rpc::InsertPage, request).await?;
            }
            Self::Move { place, .. } => {
                api.call(
                    rpc::MovePage,
                    v1::MovePageRequest {
                        item_image_id,
                        before_image_id: before(place)?,
                    },
                )
                .await?;
            }
            Self::Label { label, .. } => {
                api.call(
                    rpc::RelabelPage,
                    v1::RelabelPageRequest {
                        item_image_id,
                        label,
                    },
                )
                .await?;
            }
            Self::Turn {
                degrees,
                read_again,
                ..
            } => {
                let quarter_turns = degrees.parse::<u32>()? / 90;
                let request = v1::TurnPageRequest {
                    item_image_id,
                    expected_revision,
                    quarter_turns,
                    read_again,
                    context_id: 0,
                };
                api.call(rpc::TurnPage, request).await?;
            }
            Self::Replace {
                image,
                keep_turn,
                turn,
                ..
            } => {
                anyhow::ensure!(
                    keep_turn.is_some()
                        || turn.is_some()
                        || page.is_none_or(|page| page.quarter_turns == 0),
                    "the page has been turned; add --keep-turn yes if the new file lies as the old one did, or --keep-turn no"
                );
                let Contents {
                    filename,
                    bytes: image_data,
                    master,
                } = image.read().await?;
                let request = v1::ReplacePageImageRequest {
                    item_image_id,
                    expected_revision,
                    filename,
                    image_data,
                    master,
                    keep_turn,
                    quarter_turns: turn
                        .map(|it| it.parse::<u32>())
                        .transpose()?
                        .map(|degrees| degrees / 90),
                };
                api.call(rpc::ReplacePageImage, request).await?;
            }
            Self::LabelFromFiles { .. } => {
                api.call(
                    rpc::LabelFromFileNames,
                    v1::LabelFromFileNamesRequest {
                        item_id: item.id.clone(),
                    },
                )
                .await?;
            }
            Self::Remove(_) => {
                api.call(
                    rpc::RemovePage,
                    v1::RemovePageRequest {
                        item_image_id,
                        expected_revision,
                    },
                )
                .await?;
            }
            Self::Mark { state, note, .. } => {
                let state = match state {
                    State::InProgress => v1::PageState::InProgress,
                    State::NeedsReview => v1::PageState::NeedsReview,
                    State::Approved => v1::PageState::Approved,
                    State::Blank => v1::PageState::Blank,
                };
                let (state, note) = (state.into(), note.unwrap_or_default());
                api.call(
                    rpc::SetPageState,
                    v1::SetPageStateRequest {
                        item_image_id,
                        expected_revision,
                        state,
                        note,
                    },
                )
                .await?;
            }
        }
        Ok(item.id)
    }
}

impl Image {
    async fn read(self) -> anyhow::Result<Contents> {
        let (files, copier) = (
            PageFiles::of(&self.file),
            self.access_copy.then(Imaging::default),
        );
        let contents = async {
            files
                .measure(self.access_copy)
                .await?
                .contents(copier.as_ref())
                .await
        };
        contents
            .await
            .with_context(|| files.image.display().to_string())
    }
}

pub fn numbered(item: &v1::Item, number: u32) -> anyhow::Result<&v1::ItemImage> {
    let page = item.images.iter().find(|image| image.sequence == number);
    page.with_context(|| {
        format!(
            "{:?} has no page {number}; `scribe page list` shows its pages",
            item.name
        )
    })
}
