//! The parameter sets that a decoder must be given to start at a key frame.
//!
//! A file without checksums may change a set among its samples and never repeat it. The only way
//! to know is to look through the samples before the key frame, which is done once.

use mfv_format::{Asset, FrameIndex, ParameterSets, ReadAt};

/// So that a long search can be cancelled, and is seen to make progress.
const SAMPLES_A_STEP: usize = 256;

pub(super) struct ParameterHistory {
    /// The sets from each key frame on at which they had changed, starting with frame 0.
    changes: Vec<(FrameIndex, ParameterSets)>,
    /// The sets after the first `searched` samples.
    latest: ParameterSets,
    searched: usize,
}

impl ParameterHistory {
    pub(super) fn new(asset: &Asset) -> Self {
        let latest = ParameterSets::of(asset.stream());
        let searched = if asset.has_checksums() { usize::MAX } else { 0 };
        Self { changes: vec![(FrameIndex(0), latest.clone())], latest, searched }
    }

    pub(super) fn in_header(&self) -> &ParameterSets {
        &self.changes[0].1
    }

    /// `None` means that there is more to search: ask again.
    pub(super) fn at(
        &mut self,
        key: FrameIndex,
        asset: &Asset,
        source: &dyn ReadAt,
    ) -> mfv_format::Result<Option<&ParameterSets>> {
        for _ in 0..SAMPLES_A_STEP {
            if self.searched >= key.0 as usize {
                let later = self.changes.partition_point(|&(from, _)| from <= key);
                return Ok(Some(&self.changes[later - 1].1));
            }
            self.latest.pass(
                asset.stream(),
                asset.samples().in_decode_order(),
                self.searched,
                source,
            )?;
            self.searched += 1;
            let next = FrameIndex(self.searched as u32);
            if asset.samples().is_key_frame(next)
                && self.changes.last().is_some_and(|(_, sets)| *sets != self.latest)
            {
                self.changes.push((next, self.latest.clone()));
            }
        }
        Ok(None)
    }
}
