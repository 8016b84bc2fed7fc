//! Stands for `converter` in a build without the feature `convert`.

use anyhow::Result;

use super::{Outcome, validate::Decode};
use crate::report::Terminal;

pub(super) const DECODE: Option<Decode> = None;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

pub(super) fn run(command: Command, _: &Terminal) -> Result<Outcome> {
    match command {}
}
