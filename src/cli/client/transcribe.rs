//! `scribe transcribe`: scans in, text out, through a whole service that lives for this one command.

use std::{
    collections::HashMap,
    io::IsTerminal,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use scribe_imaging::Scratch;

use super::{
    api::Api,
    console::{Console, counted},
    context::ContextChoice,
    download::Wanted,
    export,
    files::{self, PageFiles},
    format::Format,
    jobs::{self, Watcher},
    kept, output,
    scans::{self, Found, Scan},
    upload::{Target, Uploader},
};
use crate::{
    cli::{StopSignals, hands},
    serve::Service,
    settings::Settings,
};

/// How many scans the temporary folder holds at once.
const AT_A_TIME: usize = 100;

/// Turn scans into text, with no service running
#[derive(clap::Args)]
pub struct Transcribe {
    /// An image, a PDF, a ZIP, or a folder of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    context: ContextChoice,
    /// Read with a model from `scribe train`
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["context", "languages"])]
    model: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value = "text", value_name = "FORMAT")]
    format: Format,
    /// A folder for the results, a file for each image [default: print them]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A TOML file of settings, of which those about models and images are used
    #[arg(long, env = "SCRIBE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Transcribe {
    pub async fn run(mut self) -> anyhow::Result<()> {
        let console = Console::default();
        let found = scans::find(&self.paths, false, &console)?;
        if found.is_empty() {
            return scans::none_found(&found, &console);
        }
        scans::note_skipped(&found.others, &console);
        let outputs = self.outputs(&found)?;

        let mut signals = StopSignals::listen()?;
        let data = Scratch::new().context("cannot make a temporary folder")?;
        let mut settings = Settings::scratch(self.config.as_deref(), data.path())?;
        if let Some(file) = &self.model {
            ensure!(
                settings.worker.embedded,
                "--model needs the embedded worker, which the settings turn off"
            );
            // The worker would report a bad model once for each page.
            hands::open(file, &hands::base(&settings.models.folder(), None)?)?;
            settings.worker.hand = Some(std::path::absolute(file)?);
            self.context = ContextChoice::print();
        }
        let service = Service::start(settings).await?;
        let work = async {
            let api = Api::new(
                service
                    .client()
                    .context("the temporary service has no key")?,
            );
            self.read(&api, &console, &found, &outputs).await
        };
        let outcome = tokio::select! {
            outcome = work => outcome,
            error = service.failed() => Err(error),
            () = signals.received() => Err(anyhow!("interrupted")),
        };
        service.stop().await;
        let written = outcome?;
        if let Some(out) = &self.out {
            console.note(format_args!(
                "Wrote {} to {}",
                counted(written, "file"),
                out.display()
            ));
        }
        console.finish()
    }

    /// Where each scan's result goes. It is empty without `--out`.
    fn outputs<'a>(&self, found: &'a Found) -> anyhow::Result<HashMap<&'a Path, PathBuf>> {
        let Some(out) = &self.out else {
            let is_one_file = found.scans.len() + found.documents.len() == 1
                && (found.documents.is_empty() || self.format.binds());
            ensure!(
                self.format == Format::Text || is_one_file,
                "several pages in this format need --out DIR"
            );
            ensure!(
                !self.format.is_binary() || !std::io::stdout().is_terminal(),
                "this format needs --out DIR, or a redirection to a file"
            );
            return Ok(HashMap::new());
        };
        let (mut outputs, mut taken) = (HashMap::new(), HashMap::new());
        let file = |stem: PathBuf| out.join(stem).with_added_extension(self.format.extension());
        let of_images = found
            .scans
            .iter()
            .map(|scan| (scan, file(scans::stem(&scan.relative))));
        let of_documents = found
            .documents
            .iter()
            .map(|scan| (scan, scan.relative.with_extension("")));
        for (scan, output) in of_images.chain(of_documents.map(|(scan, stem)| {
            (
                scan,
                if self.format.binds() {
                    file(stem)
                } else {
                    out.join(stem)
                },
            )
        })) {
            // Many file systems ignore case.
            if let Some(other) = taken.insert(output.to_string_lossy().to_lowercase(), &scan.path) {
                let (one, other, output) = (other.display(), scan.path.display(), output.display());
                bail!(
                    "{one} and {other} would both be written to {output}; rename one, or transcribe them apart"
                );
            }
            outputs.insert(&*scan.path, output);
        }
        if let Some(file) = kept::first_among(&outputs) {
            bail!(
                "the result would replace {}, which is a scan or may be someone's transcription of one; choose another --out",
                file.display()
            );
        }
        std::fs::create_dir_all(out)
            .with_context(|| format!("cannot write to {}", out.display()))?;
        Ok(outputs)
    }

    /// Answers how many results there were.
    async fn read(
        &self,
        api: &Api,
        console: &Console,
        found: &Found,
        outputs: &HashMap<&Path, PathBuf>,
    ) -> anyhow::Result<usize> {
        let uploader = Uploader {
            api,
            console,
            context_id: self.context.resolve(api).await?,
            copier: None,
        };
        let target = Target {
            name: "Scans".into(),
            ..Target::default()
        };
        let watcher = Watcher::new(api, console, found.scans.len());
        let mut written = 0;
        for some in found.scans.chunks(AT_A_TIME) {
            let files: Vec<_> = some.iter().map(|scan| PageFiles::of(&scan.path)).collect();
            let uploaded = uploader
                .upload(&target, &files::measure_all(&files, false, console).await)
                .await?;
            watcher.skip(some.len() - uploaded.pages.len());
            let Some(item_id) = uploaded.item_id else {
                continue;
            };
            for page in uploaded.pages {
                if !watcher
                    .wait(page.job_id, &page.files.image.display().to_string())
                    .await?
                {
                    continue;
                }
                let result = Wanted::from(self.format)
                    .fetch(api, console, &item_id, page.image_id)
                    .await?;
                match outputs.get(&*page.files.image) {
                    Some(file) => output::save(file, &result).await?,
                    None => console.write(&[page_break(written), &result].concat())?,
                }
                written += 1;
            }
            api.delete_item(item_id).await?;
        }
        drop(watcher);
        for Scan { path, .. } in &found.documents {
            let target = Target {
                name: path
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
                ..Target::default()
            };
            let item = match uploader.document(path, &target, true).await {
                Ok(item) if item.images.is_empty() => continue,
                Ok(item) => item,
                Err(error) => {
                    console.fail(path.display(), error);
                    continue;
                }
            };
            let watcher = Watcher::new(api, console, item.images.len());
            for image in &item.images {
                watcher
                    .wait(image.job_id, &jobs::page_name(&item, image))
                    .await?;
            }
            let item = api.item(&item.id).await?;
            match outputs.get(&**path) {
                Some(output) if self.format.binds() => {
                    export::write_whole(api, console, self.format.into(), &item, output).await?
                }
                Some(output) => {
                    written += export::write_pages(api, console, self.format.into(), &item, output)
                        .await?
                        .len()
                        - 1
                }
                None => {
                    console.write(page_break(written))?;
                    export::print(api, console, self.format.into(), &item).await?;
                }
            }
            written += 1;
            api.delete_item(item.id).await?;
        }
        Ok(written)
    }
}

fn page_break(written: usize) -> &'static [u8] {
    if written == 0 { b"" } else { b"\x0c" }
}
