//! What makes a picture unusable, whichever library reads it.

use std::fmt;

use anyhow::{Result, ensure};
use mfv_format::{Size, limits::MAX_SIDE};

/// The first frame of a source that cannot be had.
#[derive(Clone, Debug)]
pub struct Damage {
    pub frame: usize,
    pub cause: String,
}

impl Damage {
    pub fn at(frame: usize, cause: impl fmt::Display) -> Self {
        Self { frame, cause: cause.to_string().trim().trim_end_matches('.').to_owned() }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frame, cause } = self;
        write!(f, "damaged or cut short at frame {frame} ({cause}). Copy or export it again")?;
        if *frame > 0 {
            write!(f, ", or keep the frames before it with --end {frame}f")?;
        }
        Ok(())
    }
}

impl std::error::Error for Damage {}

pub fn check_size(size: Size) -> Result<()> {
    ensure!(size.area() > 0, "the picture is empty ({size}). Export it again");
    ensure!(
        size.width.max(size.height) <= MAX_SIDE,
        "the picture is {size}, past the limit of {MAX_SIDE} pixels a side. Export it smaller"
    );
    Ok(())
}
