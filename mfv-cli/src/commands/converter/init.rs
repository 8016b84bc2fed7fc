use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::{
    commands::Outcome,
    library::manifest::DEFAULT_NAME,
    pipeline::publish::{Guard, Kind, TEMPLATE},
    report::{Terminal, printable},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write mfv.toml [default: here]
    folder: Option<PathBuf>,
    /// Replace an mfv.toml that has been edited
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let path = arguments.folder.clone().unwrap_or_default().join(DEFAULT_NAME);
    let name = path.display();
    let guard = Guard::new(None::<PathBuf>, arguments.force);
    ensure!(
        !path.is_file() || guard.check(&path, Kind::Manifest).is_ok(),
        "{name} is there already. Edit it, or replace it with --force"
    );
    guard.write(&path, Kind::Manifest, TEMPLATE.as_bytes())?;
    if !terminal.is_quiet {
        terminal
            .print(printable(format!("{name}: written. Set its `source`, then run `mfv build`")))?;
    }
    Ok(Outcome::Done)
}
