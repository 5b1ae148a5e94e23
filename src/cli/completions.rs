//! `scribe completions`

use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

/// Print the script with which a shell completes Scribe's commands and flags
#[derive(clap::Args)]
#[command(after_help = "For example, in ~/.bashrc:\n  source <(scribe completions bash)")]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        // The generator panics at a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut super::Command::command(),
            "scribe",
            &mut script,
        );
        Ok(std::io::stdout().write_all(&script)?)
    }
}
