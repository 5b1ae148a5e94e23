//! `scribe models`: the weights of the print and handwriting engines.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use scribe_weights::{Folder, Found, Hub, MODELS, Model, megabytes};

use super::client::Console;
use crate::settings::WeightsLocation;

/// List, download or add the weights of the print and handwriting engines
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The folder of weights [default: the setting models.dir]
    #[arg(long, global = true, value_name = "DIR")]
    dir: Option<PathBuf>,
    #[command(flatten)]
    location: WeightsLocation,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show each model, its size, and whether it is installed
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Download weights from the Hugging Face hub, and verify them. A download that broke off goes on
    Pull {
        /// A context (print, handwriting) or a model (ppocr, trocr)
        #[arg(value_name = "NAME", default_value = "print", value_parser = wanted)]
        names: Vec<Wanted>,
        /// Check installed weights too, and replace any that are not the pinned ones
        #[arg(long)]
        force: bool,
    },
    /// Copy weights from a folder, in place of those that are installed
    #[command(allow_missing_positional = true)]
    Add {
        /// A context or a model [default: every model that the folder holds]
        #[arg(value_name = "NAME", value_parser = wanted)]
        name: Option<Wanted>,
        /// It is searched with its subfolders
        #[arg(required = true)]
        folder: PathBuf,
    },
}

#[derive(Clone)]
struct Wanted(Vec<&'static Model>);

fn wanted(name: &str) -> Result<Wanted, String> {
    let names = || {
        MODELS
            .map(|model| format!("{}, {}", model.context, model.name))
            .join(", ")
    };
    Model::meant_by(name)
        .map(Wanted)
        .ok_or_else(|| format!("choose from {}", names()))
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let (folder, console) = (self.location.folder(self.dir)?, Console::default());
        match self.action {
            Action::List { json } => list(&folder, json, &console),
            Action::Pull { names, force } => {
                let hub = Hub::from_environment()?;
                for model in MODELS
                    .into_iter()
                    .filter(|model| names.iter().any(|name| name.0.contains(model)))
                {
                    if let Err(error) = pull(&hub, model, &folder, force, &console).await {
                        console.fail(model.name, error);
                    }
                }
                console.finish()
            }
            Action::Add {
                name,
                folder: source,
            } => add(
                &name.map_or(MODELS.into(), |it| it.0),
                &source,
                &folder,
                &console,
            ),
        }
    }
}

fn list(folder: &Folder, json: bool, console: &Console) -> anyhow::Result<()> {
    if json {
        return console.json(&MODELS.map(|model| {
            serde_json::json!({
                "name": model.name, "context": model.context, "source": model.source, "bytes": model.bytes(),
                "installed": folder.has(model), "folder": folder.of(model).to_string_lossy(),
            })
        }));
    }
    console.line(format_args!(
        "{:7}{:13}{:>8}  {:11}SOURCE",
        "MODEL", "CONTEXT", "SIZE", "STATE"
    ))?;
    for model @ Model {
        name,
        context,
        source,
        ..
    } in MODELS
    {
        let (size, state) = (
            megabytes(model.bytes()),
            if folder.has(model) {
                "installed"
            } else {
                "missing"
            },
        );
        console.line(format_args!(
            "{name:7}{context:13}{size:>8}  {state:11}{source}"
        ))?;
    }
    console.note(format_args!(
        "Weights are kept in {}",
        folder.path().display()
    ));
    Ok(())
}

async fn pull(
    hub: &Hub,
    model: &'static Model,
    folder: &Folder,
    force: bool,
    console: &Console,
) -> anyhow::Result<()> {
    let is_pinned = || {
        model
            .files
            .iter()
            .all(|file| file.is_at(&folder.of(model).join(file.name)))
    };
    if folder.has(model) && (!force || is_pinned()) {
        console.note(format_args!("{} is installed already", model.name));
        return Ok(());
    }
    let staging = folder.stage(model)?;
    console.note(format_args!(
        "Getting {}: {}, {}",
        model.name,
        model.source,
        megabytes(model.bytes())
    ));
    let bar = console.byte_bar("Downloading", model.bytes());
    hub.pull(&staging, |bytes| bar.set_position(bytes)).await?;
    staging.install()?;
    console.note(format_args!(
        "Installed {} in {}",
        model.name,
        folder.of(model).display()
    ));
    Ok(())
}

fn add(
    models: &[&'static Model],
    source: &Path,
    folder: &Folder,
    console: &Console,
) -> anyhow::Result<()> {
    let mut added = 0;
    for &model in models {
        let Some(found) = Found::search(model, source)? else {
            continue;
        };
        let staging = folder.stage(model)?;
        let are_pinned = found.copy_to(&staging)?;
        if !are_pinned && let Err(error) = scribe_worker::check_weights(model, staging.path()) {
            staging.clear()?;
            return Err(error).context(format!("these are not weights of {}", model.name));
        }
        staging.install()?;
        let remark = if are_pinned {
            ""
        } else {
            ". They are not the pinned files, but they load"
        };
        console.note(format_args!(
            "Installed {} in {}{remark}",
            model.name,
            folder.of(model).display()
        ));
        added += 1;
    }
    let needs = |model: &&Model| {
        let files: Vec<_> = model.files.iter().map(|file| file.name).collect();
        format!("{} has {}", model.name, files.join(", "))
    };
    ensure!(
        added > 0,
        "{} holds no weights: {}",
        source.display(),
        models.iter().map(needs).collect::<Vec<_>>().join("; ")
    );
    Ok(())
}
