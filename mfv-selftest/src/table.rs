//! The pass table.

use std::time::Instant;

use anyhow::Result;

/// What a check that did not fail has to say.
#[derive(Debug)]
pub enum Outcome {
    /// With what was measured.
    Passed(String),
    /// With why it does not apply here.
    Skipped(String),
}

/// Prints each row as it comes, so that a crash leaves those before it.
#[derive(Debug, Default)]
pub struct Table {
    /// How many checks passed.
    pub passed: u32,
    /// How many failed.
    pub failed: u32,
    /// How many did not apply.
    pub skipped: u32,
}

impl Table {
    /// Runs a check and prints its row.
    pub fn row(&mut self, name: &str, check: impl FnOnce() -> Result<Outcome>) {
        let began = Instant::now();
        let (count, word, detail) = match check() {
            Ok(Outcome::Passed(detail)) => (&mut self.passed, "ok", detail),
            Ok(Outcome::Skipped(reason)) => (&mut self.skipped, "skipped", reason),
            Err(error) => (&mut self.failed, "FAILED", format!("{error:#}")),
        };
        *count += 1;
        println!("  {word:7} {name:22} {:6.2} s  {detail}", began.elapsed().as_secs_f64());
    }
}
