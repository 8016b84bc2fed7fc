//! How long work tells of itself, and learns that it should stop.

use std::fmt;

#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted; nothing is left half written")
    }
}

impl std::error::Error for Interrupted {}

pub trait Progress: Sync {
    /// `activity` is one word, such as "encoding".
    fn start(&self, activity: &'static str, frames: u32);

    fn advance(&self, frames: u32) -> Result<(), Interrupted>;
}

/// For work that nobody watches or stops.
pub struct Unwatched;

impl Progress for Unwatched {
    fn start(&self, _: &'static str, _: u32) {}

    fn advance(&self, _: u32) -> Result<(), Interrupted> {
        Ok(())
    }
}
