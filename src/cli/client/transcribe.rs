//! `scribe transcribe`: scans in, text out, through a whole service that lives for this one command.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use scribe_proto::{rpc, v1};

use super::{
    api::Api,
    console::{Console, counted},
    context::ContextChoice,
    format::{self, Format},
    jobs::Watcher,
    scans::{self, Scan},
    upload::{PageFiles, Uploader},
};
use crate::{cli::StopSignals, serve::Service, settings::Settings};

/// How many scans the temporary folder holds at once.
const AT_A_TIME: usize = 100;

/// Turn scans into text, with no service running
#[derive(clap::Args)]
pub struct Transcribe {
    /// An image, or a folder of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    context: ContextChoice,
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
    pub async fn run(self) -> anyhow::Result<()> {
        let console = Console::default();
        let found = scans::find(&self.paths, &console)?;
        if found.scans.is_empty() {
            return scans::none_found(&found, &console);
        }
        scans::note_skipped(&found.others, &console);
        let outputs = self.outputs(&found.scans)?;

        let mut signals = StopSignals::listen()?;
        let data = tempfile::Builder::new().prefix("scribe-").tempdir().context("cannot make a temporary folder")?;
        let service = Service::start(Settings::scratch(self.config.as_deref(), data.path())?).await?;
        let work = async {
            let api = Api::new(service.client().context("the temporary service has no key")?);
            self.read(&api, &console, &found.scans, &outputs).await
        };
        let outcome = tokio::select! {
            outcome = work => outcome,
            error = service.failed() => Err(error),
            () = signals.received() => Err(anyhow!("interrupted")),
        };
        service.stop().await;
        let written = outcome?;
        if let Some(out) = &self.out {
            console.note(format_args!("Wrote {} to {}", counted(written, "file"), out.display()));
        }
        console.finish()
    }

    /// Where each scan's result goes. It is empty without `--out`.
    fn outputs<'a>(&self, scans: &'a [Scan]) -> anyhow::Result<HashMap<&'a Path, PathBuf>> {
        let Some(out) = &self.out else {
            ensure!(self.format == Format::Text || scans.len() == 1, "several images in this format need --out DIR");
            return Ok(HashMap::new());
        };
        let (mut outputs, mut taken) = (HashMap::new(), HashMap::new());
        for scan in scans {
            let output = out.join(scans::stem(&scan.relative)).with_added_extension(self.format.extension());
            // Many file systems ignore case.
            if let Some(other) = taken.insert(output.to_string_lossy().to_lowercase(), &scan.path) {
                let (one, other, output) = (other.display(), scan.path.display(), output.display());
                bail!("{one} and {other} would both be written to {output}; rename one, or transcribe them apart");
            }
            outputs.insert(&*scan.path, output);
        }
        std::fs::create_dir_all(out).with_context(|| format!("cannot write to {}", out.display()))?;
        Ok(outputs)
    }

    /// Answers how many results there were.
    async fn read(
        &self,
        api: &Api,
        console: &Console,
        scans: &[Scan],
        outputs: &HashMap<&Path, PathBuf>,
    ) -> anyhow::Result<usize> {
        let uploader = Uploader { api, console, context_id: self.context.resolve(api).await? };
        let watcher = Watcher::new(api, console, scans.len());
        let mut written = 0;
        for some in scans.chunks(AT_A_TIME) {
            let files: Vec<_> = some.iter().map(|scan| PageFiles { image: scan.path.clone(), ocr: None }).collect();
            let uploaded = uploader.upload("Scans", None, &files).await?;
            watcher.skip(some.len() - uploaded.pages.len());
            for page in uploaded.pages {
                if !watcher.wait(page.job_id, &page.files.image.display().to_string()).await? {
                    continue;
                }
                let result = self.format.fetch(api, page.image_id).await?;
                match outputs.get(&*page.files.image) {
                    Some(output) => format::save(output, &result)?,
                    None => console.write(&[if written == 0 { &b""[..] } else { b"\x0c" }, &result].concat())?,
                }
                written += 1;
            }
            if let Some(item_id) = uploaded.item_id {
                api.call(rpc::DeleteItem, v1::DeleteItemRequest { item_id }).await?;
            }
        }
        Ok(written)
    }
}
