//! `scribe replace`.

use scribe_domain::ReplacementId;
use scribe_proto::{rpc, v1};

use crate::cli::client::{
    api::{Api, Connection},
    console::{Console, counted, printable},
    selection::Selection,
};

/// So that each call ends within seconds, and stays small.
const PAGES_OF_A_CALL: usize = 100;

/// Replace text on all the pages of an item or a collection, or undo that
#[derive(clap::Args)]
pub struct Replace {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show each match and, with --yes, replace it
    Text(Text),
    /// List the latest replacements
    List,
    /// Take a replacement back, but for the words that someone has changed since
    Undo { id: String },
}

#[derive(clap::Args)]
struct Text {
    /// Plain text within one line. Accents count
    find: String,
    /// What to write instead. Empty removes the matches
    replace_with: String,
    #[command(flatten)]
    selection: Selection,
    /// Also find it in another case
    #[arg(long)]
    ignore_case: bool,
    /// Also find it as a part of a word
    #[arg(long)]
    inside_words: bool,
    /// Also change approved pages, which puts them back in progress
    #[arg(long)]
    reopen: bool,
    /// Replace the matches. Without it, nothing changes
    #[arg(long)]
    yes: bool,
}

impl Replace {
    pub async fn run(self) -> anyhow::Result<()> {
        let (console, api) = (Console::default(), self.connection.open().await?);
        match self.action {
            Action::Text(text) => text.run(&api, &console).await,
            Action::List => list(&api, &console).await,
            Action::Undo { id } => undo(&api, &console, id).await,
        }
    }
}

impl Text {
    async fn run(self, api: &Api, console: &Console) -> anyhow::Result<()> {
        let (pages, approved) = self.preview(api, console).await?;
        let lines = pages.iter().flat_map(|page| &page.lines);
        let count = lines.map(|line| line.matches.len()).sum();
        let approved = (approved > 0).then(|| counted(approved, "approved page"));
        match approved {
            Some(pages) if self.reopen => console.note(format_args!("This reopens {pages}")),
            Some(pages) => console.note(format_args!("Left out: {pages}, which --reopen changes")),
            None => {}
        }
        if !self.yes || count == 0 {
            let hint = if count > 0 {
                "; --yes replaces them"
            } else {
                ""
            };
            console.note(format_args!("Found {}{hint}", places(count, pages.len())));
            return Ok(());
        }

        let id = ReplacementId::generate().to_string();
        console.note(format_args!("To undo this: scribe replace undo {id}"));
        let (mut replaced, mut changed, mut skipped) = (0, 0, 0);
        for some in pages.chunks(PAGES_OF_A_CALL) {
            let request = v1::ReplaceTextRequest {
                replacement_id: id.clone(),
                find: self.find.clone(),
                replace_with: self.replace_with.clone(),
                pages: some.to_vec(),
            };
            let done = api.call(rpc::ReplaceText, request).await?;
            replaced += done.replaced as usize;
            changed += done.pages as usize;
            skipped += done.skipped;
        }
        console.note(format_args!("Replaced {}", places(replaced, changed)));
        if skipped > 0 {
            console.note(format_args!(
                "Left as they were: {skipped}, which read so already or have changed meanwhile"
            ));
        }
        Ok(())
    }

    /// Prints the lines. Answers the pages to change, and how many with a match are approved.
    async fn preview(
        &self,
        api: &Api,
        console: &Console,
    ) -> anyhow::Result<(Vec<v1::ChosenPage>, usize)> {
        let mut request = v1::PreviewReplacementRequest {
            selection: self.selection.resolve(api).await?,
            find: self.find.clone(),
            ignore_case: self.ignore_case,
            inside_words: self.inside_words,
            page_token: String::new(),
        };
        let (mut chosen, mut approved) = (Vec::new(), 0);
        loop {
            let found = api.call(rpc::PreviewReplacement, request.clone()).await?;
            for page in found.pages {
                approved += usize::from(page.reopens);
                if page.reopens && !self.reopen {
                    continue;
                }
                let (image, item) = (page.image.unwrap_or_default(), printable(&page.item_name));
                let state = if page.reopens { "\tapproved" } else { "" };
                for line in &page.lines {
                    let text = match &*line.mark {
                        "" => printable(&bracketed(line)),
                        mark => printable(&format!("in a mark, {mark}: {}", bracketed(line))),
                    };
                    console.line(format_args!("{item}\t{}\t{text}{state}", image.sequence))?;
                }
                chosen.push(v1::ChosenPage {
                    item_image_id: image.id,
                    lines: page.lines,
                    reopen: page.reopens,
                });
            }
            request.page_token = found.next_page_token;
            if request.page_token.is_empty() {
                return Ok((chosen, approved));
            }
        }
    }
}

async fn list(api: &Api, console: &Console) -> anyhow::Result<()> {
    let listed = api.call(rpc::ListReplacements, Default::default()).await?;
    if listed.replacements.is_empty() {
        console.note("Nothing has been replaced");
    }
    for it in listed.replacements {
        let outcome = match it.undone {
            true => "undone".to_owned(),
            false => places(it.replaced as usize, it.pages as usize),
        };
        console.line(format_args!(
            "{}\t{:.10}\t{}\t{:?} to {:?}\t{outcome}",
            it.id,
            it.created_at,
            printable(&it.author_name),
            it.find,
            it.replace_with
        ))?;
    }
    Ok(())
}

async fn undo(api: &Api, console: &Console, replacement_id: String) -> anyhow::Result<()> {
    let request = v1::UndoReplacementRequest { replacement_id };
    let (mut restored, mut pages, mut kept, mut has_more) = (0, 0, 0, true);
    while has_more {
        let done = api.call(rpc::UndoReplacement, request.clone()).await?;
        restored += done.restored as usize;
        pages += done.pages as usize;
        kept += done.kept;
        has_more = done.has_more;
    }
    console.note(format_args!("Restored {}", places(restored, pages)));
    if kept > 0 {
        console.note(format_args!(
            "Left as they are: {kept}, which someone has changed or approved since"
        ));
    }
    Ok(())
}

fn places(count: usize, pages: usize) -> String {
    format!("{} on {}", counted(count, "place"), counted(pages, "page"))
}

fn bracketed(line: &v1::MatchedLine) -> String {
    let (mut shown, mut matches) = (String::new(), line.matches.iter().peekable());
    for (at, letter) in (0..).zip(line.text.chars()) {
        shown.extend(matches.peek().filter(|it| it.start == at).map(|_| '['));
        shown.push(letter);
        shown.extend(matches.next_if(|it| it.end == at + 1).map(|_| ']'));
    }
    shown
}
