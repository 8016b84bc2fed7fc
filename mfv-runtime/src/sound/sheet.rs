use std::sync::Arc;

use super::{store::Store, stream::Stream};
use crate::player::{Part, Score};

/// All that the audio thread plays from.
#[derive(Default)]
pub(crate) struct Sheet {
    pub(crate) score: Score,
    /// For each of the score's parts, once its decoding has been started.
    pub(crate) streams: [Option<Arc<Stream>>; 2],
    /// Whether no other sheet will come.
    pub(crate) is_last: bool,
}

impl Sheet {
    pub(super) fn store_of(&self, part: &Part) -> Option<&Store> {
        let is_same = |it: &Option<Part>| it.as_ref().is_some_and(|it| it.session == part.session);
        let index = self.score.parts.iter().position(is_same)?;
        Some(&self.streams[index].as_ref()?.store)
    }

    /// Whether a part has no sound, or has lost it.
    pub(super) fn is_silent(&self, part: &Part) -> bool {
        part.sound.is_none() || self.store_of(part).is_some_and(Store::is_silenced)
    }
}
