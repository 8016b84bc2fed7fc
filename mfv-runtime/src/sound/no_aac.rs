//! Stands for `aac` in a build without the feature `sound`.

use mfv_format::SoundTrack;

use super::decoder::PacketDecoder;
use crate::{Error, Fallback, Result};

pub(crate) fn open(_: &SoundTrack) -> Result<Box<dyn PacketDecoder>> {
    let reason = "this build of mfv-runtime lacks the feature `sound`".into();
    Err(Error::NoDecoder(vec![Fallback { decoder: "aac", reason }]))
}
