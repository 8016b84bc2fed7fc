//! The values of `--sound` and `--sound-bitrate`.

use std::path::{Path, PathBuf};

use super::values::without_bit_rate_unit;
use crate::settings::{
    numbers::{quantity, tidy},
    path_of,
    value::{Parsed, read_by},
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SoundChoice {
    None,
    /// The source's own.
    Keep,
    File(PathBuf),
}
read_by!(SoundChoice, parse_choice);

impl SoundChoice {
    /// What it means when a file in `folder` says it.
    pub fn said_in(self, folder: &Path) -> Self {
        match self {
            Self::File(path) => Self::File(folder.join(path_of(&path.to_string_lossy()))),
            other => other,
        }
    }
}

/// In bits a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SoundBitrate(pub u64);
read_by!(SoundBitrate, parse_bitrate);

fn parse_choice(text: &str) -> Parsed<SoundChoice> {
    Ok(match tidy(text).as_str() {
        "" => return Err("expected keep, none or a file's name".into()),
        "keep" | "true" => SoundChoice::Keep,
        "none" | "false" => SoundChoice::None,
        _ => SoundChoice::File(text.into()),
    })
}

fn parse_bitrate(text: &str) -> Parsed<SoundBitrate> {
    match quantity(without_bit_rate_unit(&tidy(text)), "96k or 128k")? {
        rate @ 16_000..=512_000 => Ok(SoundBitrate(rate)),
        rate @ 16..=512 => {
            Err(format!("that is only {rate} bits a second; for kilobits write {rate}k"))
        }
        _ => Err("expected bits a second from 16k to 512k".into()),
    }
}
