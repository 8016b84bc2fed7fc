//! The commands that need the window and the graphics card.

mod doctor;
mod play;

use anyhow::Result;

use super::Outcome;
use crate::report::Terminal;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Play assets and sources in a window
    Play(Box<play::Arguments>),
    /// Show this machine's libraries, codecs and graphics adapters, and what is missing
    Doctor(doctor::Arguments),
}

pub(super) fn run(command: Command, terminal: &Terminal) -> Result<Outcome> {
    match command {
        Command::Play(arguments) => play::run(&arguments, terminal),
        Command::Doctor(arguments) => doctor::run(&arguments, terminal),
    }
}
