//! Stands for `player` in a build without the feature `play`.

use anyhow::Result;

use super::Outcome;
use crate::report::Terminal;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

pub(super) fn run(command: Command, _: &Terminal) -> Result<Outcome> {
    match command {}
}
