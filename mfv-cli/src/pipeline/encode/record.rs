//! What an asset says of how it was made.

use serde_json::{Value, json};

use crate::{pipeline::normalize::Reading, settings::convert::Rate};

/// The metadata key under which an asset says how it was made.
pub const RECORD_KEY: &str = "mfv";

/// `choices` are the reasons for its layout.
pub fn record_of(rate: Rate, choices: &[String], reading: Option<Reading>) -> Value {
    // By way of its text, or 23.1 would be widened to 23.100000381469727.
    let crf = if let Rate::Crf(crf) = rate { crf.to_string().parse::<f64>().ok() } else { None };
    let mut record = json!({"version": env!("CARGO_PKG_VERSION"), "crf": crf, "choices": choices});
    if let Some(reading) = reading {
        record["reading"] = json!(reading);
    }
    record
}
