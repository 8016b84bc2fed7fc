//! The hardware decoders that have failed lately, so that each new clip need not find out again. Pure.
//!
//! The cause may pass, or lie in one clip. So a decoder is only ever left out for a while, and for
//! longer each time that it fails again.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use mfv_format::Asset;

use super::path::Path;

/// How long a decoder is left out the first time, the second time, and so on.
const BANS: [Duration; 4] = [
    Duration::from_secs(30),
    Duration::from_secs(2 * 60),
    Duration::from_secs(8 * 60),
    Duration::from_secs(30 * 60),
];
/// How many clips are remembered for one decoder.
const MOST_CLIPS: usize = 256;

/// Tells clips apart, however they were opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ClipId(u64);

impl ClipId {
    pub(super) fn of(asset: &Asset) -> Self {
        let samples = asset.samples().in_decode_order();
        let mut hasher = DefaultHasher::new();
        (asset.stream().configuration_record(), samples.len()).hash(&mut hasher);
        samples.iter().take(256).for_each(|sample| sample.size.hash(&mut hasher));
        Self(hasher.finish())
    }
}

#[derive(Default)]
pub(crate) struct Failures(HashMap<Path, Record>);

#[derive(Default)]
struct Record {
    every_clip: Ban,
    /// The oldest first.
    clips: Vec<(ClipId, Ban)>,
    /// The clip of the last failure, unless the decoder has played another since.
    last_clip: Option<ClipId>,
}

#[derive(Default)]
struct Ban {
    times: usize,
    until: Duration,
    reason: String,
}

impl Ban {
    /// Clips that fail together have one cause, and count once.
    fn impose(&mut self, reason: &str, now: Duration) {
        if now >= self.until {
            self.until = now.saturating_add(BANS[self.times.min(BANS.len() - 1)]);
            self.times += 1;
            self.reason = reason.into();
        }
    }

    fn reason(&self, now: Duration) -> Option<&str> {
        (now < self.until).then_some(&self.reason)
    }
}

impl Failures {
    /// Why `path` should not be tried for this clip now.
    pub(super) fn objection(&self, path: &Path, clip: ClipId, now: Duration) -> Option<String> {
        let record = self.0.get(path)?;
        let own = record.clips.iter().find(|(other, _)| *other == clip);
        match own.and_then(|(_, ban)| ban.reason(now)) {
            Some(reason) => Some(format!("it failed on this clip a while ago: {reason}")),
            None => Some(format!("it failed a while ago: {}", record.every_clip.reason(now)?)),
        }
    }

    /// An error counts against other clips only once a second clip has met one too.
    pub(super) fn note_error(&mut self, path: &Path, clip: ClipId, reason: &str, now: Duration) {
        let record = self.0.entry(path.clone()).or_default();
        if record.last_clip.replace(clip).is_some_and(|last| last != clip) {
            record.every_clip.impose(reason, now);
        }
        let known = record.clips.iter().position(|(other, _)| *other == clip);
        let mut ban = known.map(|at| record.clips.remove(at).1).unwrap_or_default();
        ban.impose(reason, now);
        if record.clips.len() == MOST_CLIPS {
            record.clips.remove(0);
        }
        record.clips.push((clip, ban));
    }

    /// A failure that no other clip should risk: a stall, which freezes the picture for seconds, or
    /// an error on the guard's own clip.
    pub(super) fn note_breakdown(
        &mut self,
        path: &Path,
        clip: ClipId,
        reason: &str,
        now: Duration,
    ) {
        self.note_error(path, clip, reason, now);
        self.0.entry(path.clone()).or_default().every_clip.impose(reason, now);
    }

    /// The decoder has played a clip until it was closed.
    pub(super) fn note_success(&mut self, path: &Path, clip: ClipId) {
        if let Some(record) = self.0.get_mut(path) {
            record.every_clip.times = 0;
            record.last_clip = None;
            record.clips.retain(|(other, _)| *other != clip);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLIPS: [ClipId; 3] = [ClipId(0), ClipId(1), ClipId(2)];

    fn path() -> Path {
        Path::new("decoder", "device", "output")
    }

    fn seconds_left_out(failures: &Failures, clip: ClipId, now: Duration) -> usize {
        let later = (0..).map(|seconds| now + Duration::from_secs(seconds));
        later.take_while(|&time| failures.objection(&path(), clip, time).is_some()).count()
    }

    #[test]
    fn one_clip_that_keeps_failing_counts_against_itself_alone() {
        let (mut failures, mut now) = (Failures::default(), Duration::ZERO);
        for expected in [30, 120, 480, 1800, 1800] {
            failures.note_error(&path(), CLIPS[0], "an error", now);
            assert_eq!(seconds_left_out(&failures, CLIPS[0], now), expected);
            assert_eq!(seconds_left_out(&failures, CLIPS[1], now), 0);
            now += Duration::from_secs(3600);
        }
    }

    #[test]
    fn a_second_clip_counts_against_all_unless_one_has_played_in_between() {
        for (has_played, expected) in [(false, 30), (true, 0)] {
            let (mut failures, now) = (Failures::default(), Duration::ZERO);
            failures.note_error(&path(), CLIPS[0], "an error", now);
            if has_played {
                failures.note_success(&path(), CLIPS[2]);
            }
            failures.note_error(&path(), CLIPS[1], "an error", now);
            assert_eq!(seconds_left_out(&failures, CLIPS[2], now), expected);
        }
    }

    #[test]
    fn stalls_at_one_time_count_once_and_success_wipes_the_slate() {
        let (mut failures, mut now) = (Failures::default(), Duration::ZERO);
        for (has_played, expected) in [(false, 30), (false, 120), (true, 30)] {
            if has_played {
                failures.note_success(&path(), CLIPS[2]);
            }
            failures.note_breakdown(&path(), CLIPS[0], "a stall", now);
            failures.note_breakdown(&path(), CLIPS[1], "a stall", now);
            assert_eq!(seconds_left_out(&failures, CLIPS[2], now), expected);
            now += Duration::from_secs(3600);
        }
    }
}
