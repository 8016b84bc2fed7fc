//! A pass over a container that finds its true frames and times. Headers lie about both.

use std::path::Path;

use anyhow::Result;

use super::{TrackReader, length, refusal};
use crate::{
    ffmpeg::{Demuxer, Fault, VideoTrack},
    media::{Damage, Fraction, VideoFrame, as_f64},
    pipeline::source::{Timing, check_frame_count, timing::Timestamps},
    report::Notices,
};

/// How much of a stream's first packet is kept, for the signs of alpha in it.
const FIRST_BYTES: usize = 1 << 20;
const ENDS_EARLY: &str = "the file ends early";

pub(super) struct Scan {
    pub(super) container: String,
    pub(super) tracks: Vec<TrackPackets>,
    pub(super) audio: Option<usize>,
    /// Why the packets stopped, unless the file simply ended.
    pub(super) damage: Option<String>,
}

pub(super) struct TrackPackets {
    pub(super) track: VideoTrack,
    /// The packets that will be shown, in decode order.
    shown: Vec<PacketTimes>,
    /// Packets before the first key frame.
    pub(super) leading: usize,
    has_key_frame: bool,
    /// The ticks of the empty packets, which repeat a picture, since the last real one.
    trailing_hold: i64,
    pub(super) first_bytes: Vec<u8>,
    pub(super) has_alpha_blocks: bool,
    /// Set when the packets ended cleanly although the file is incomplete.
    pub(super) truncation: Option<String>,
}

struct PacketTimes {
    shown_at: Option<i64>,
    decoded_at: Option<i64>,
    duration: i64,
}

impl TrackPackets {
    pub(super) fn count(&self) -> usize {
        self.shown.len()
    }

    /// From the first frame's start to the last one's end, in ticks.
    fn span(&self) -> i64 {
        let times = self.shown.iter().filter_map(|packet| packet.shown_at.or(packet.decoded_at));
        let first = times.clone().min().unwrap_or(0);
        times.max().unwrap_or(0).saturating_sub(first).saturating_add(1 + self.trailing_hold)
    }

    /// Whether every stream of the file ends, at `end` seconds, well before its stated length.
    fn ends_early(&self, end: f64) -> bool {
        let frame = self.span() as f64 * as_f64(self.track.tick) / self.count().max(1) as f64;
        self.count() > 1
            && self.track.stated_seconds.is_some_and(|stated| stated - end > 0.2 + 2.0 * frame)
    }
}

pub(super) fn read_packets(path: &Path) -> Result<Scan> {
    let mut demuxer = Demuxer::open(path)?;
    let new = |track| TrackPackets {
        track,
        shown: Vec::new(),
        leading: 0,
        has_key_frame: false,
        trailing_hold: 0,
        first_bytes: Vec::new(),
        has_alpha_blocks: false,
        truncation: None,
    };
    let mut tracks: Vec<_> = demuxer.video_tracks().into_iter().map(new).collect();
    let container = demuxer.format_name();
    // These state one length for all their streams, and the sound may be the longest.
    let states_seconds = matches!(container.as_str(), "flv" | "mxf" | "nut");
    let videos = Vec::from_iter(tracks.iter().map(|packets| packets.track.index));
    demuxer.select(&if states_seconds { (0..demuxer.stream_count()).collect() } else { videos });
    let (mut last_end, mut last_second) = (None, 0.0_f64);
    let damage = loop {
        let packet = match demuxer.read() {
            Ok(Some(packet)) => packet,
            outcome => break outcome.err(),
        };
        last_second = last_second.max(demuxer.end_in_seconds(&packet));
        let Some(packets) = tracks.iter_mut().find(|it| it.track.index == packet.stream()) else {
            continue;
        };
        if packet.data().is_empty() {
            packets.trailing_hold += packet.duration();
            continue;
        }
        packets.trailing_hold = 0;
        if packet.is_key() && !packets.has_key_frame {
            packets.has_key_frame = true;
            packets.leading = packets.shown.drain(..).count();
        }
        if packets.first_bytes.is_empty() {
            packets.first_bytes.extend(packet.data().iter().take(FIRST_BYTES));
        }
        packets.has_alpha_blocks |= packet.has_alpha_block();
        last_end = packet.end();
        if !packet.is_hidden() {
            let (shown_at, decoded_at) = (packet.shown_at(), packet.decoded_at());
            packets.shown.push(PacketTimes { shown_at, decoded_at, duration: packet.duration() });
            check_frame_count(packets.shown.len())?;
        }
    };
    let (file_size, is_short) = (path.metadata()?.len(), length::is_cut(path, &container)?);
    for packets in &mut tracks {
        let (index, declared) = (packets.track.index, packets.track.declared_frames);
        let lacks_frames = ((packets.leading + packets.count()) as i64) < declared;
        let is_cut = is_short
            || match container.as_str() {
                "mov" => demuxer.indexed_end(index) > file_size,
                "avi" if lacks_frames => {
                    let chunks = length::avi_chunks(path, index)?;
                    packets.trailing_hold = chunks.trailing_empty;
                    let is_stated = declared < length::AVI_STREAMED_FRAMES;
                    is_stated && chunks.is_whole_count && chunks.count < declared
                }
                // Writers state either frames or ticks, and a stream's writer states neither.
                "ivf" => {
                    let stated = declared.max(packets.track.declared_duration);
                    // The last frame's length is not known. In a fine clock it may be many ticks.
                    let tenth = (packets.track.tick * 10).recip().to_integer() as i64;
                    let mean = packets.span() / packets.count().max(1) as i64;
                    let leeway = if tenth > 24 { tenth.max(mean) } else { mean };
                    stated < i32::MAX.into()
                        && stated > (packets.count() as i64).max(packets.span() + leeway)
                }
                "yuv4mpegpipe" => last_end
                    .is_some_and(|end| file_size.saturating_sub(end) > "FRAME\n".len() as u64),
                _ => states_seconds && packets.ends_early(last_second),
            };
        // FFmpeg stops indexing an MP4 at the first sample that makes no sense.
        let lacks_samples =
            container == "mov" && (packets.count() as i64) < packets.track.declared_frames;
        let index_fault = demuxer
            .header_fault
            .clone()
            .filter(|fault| lacks_samples && fault.starts_with("Sample size"));
        packets.truncation = is_cut.then(|| ENDS_EARLY.to_owned()).or(index_fault);
    }
    Ok(Scan { container, tracks, audio: demuxer.audio_streams().first().copied(), damage })
}

pub(super) struct FrameTimes {
    /// In display order. `None` for a frame that has no time.
    starts: Vec<Option<i64>>,
    /// Whether the decoder will give the frames these very times.
    are_exact: bool,
    /// The clock runs backwards somewhere, as where two recordings were joined.
    jumps_back: bool,
    last_duration: Option<i64>,
    /// The first packet's, in ticks; 0 if unknown.
    frame_duration: i64,
    pub(super) damage: Option<Damage>,
    pub(super) saw_alpha: bool,
    pub(super) saw_interlace: bool,
}

impl FrameTimes {
    pub(super) fn of_packets(packets: &TrackPackets, container: &str) -> Self {
        let shown = &packets.shown;
        let are_exact = shown.iter().all(|packet| packet.shown_at.is_some());
        let time =
            |packet: &PacketTimes| if are_exact { packet.shown_at } else { packet.decoded_at };
        let mut starts: Vec<_> = shown.iter().map(time).collect();
        let is_reordered = !starts.is_sorted();
        starts.sort_unstable();
        let mut last_duration =
            shown.iter().max_by_key(|packet| time(packet)).map(|last| last.duration);
        // One length for every packet is only the header's rate. That may be false, so it
        // cannot make the last frame a hold.
        if let [Some(first), .., Some(last)] = starts[..]
            && shown.iter().all(|packet| packet.duration == shown[0].duration)
        {
            let mean_step = last.saturating_sub(first) / (starts.len() as i64 - 1);
            last_duration = last_duration.map(|ticks| ticks.min(mean_step));
        }
        last_duration = last_duration.map(|ticks| ticks + packets.trailing_hold);
        // With B-frames an MP4's durations are in decode order, so only their sum tells the end.
        let has_whole_table =
            container == "mov" && packets.track.declared_frames >= shown.len() as i64;
        if let (true, Some(Some(first)), Some(Some(last))) =
            (is_reordered && has_whole_table, starts.first(), starts.last())
        {
            last_duration =
                packets.track.declared_duration.checked_sub(last.saturating_sub(*first));
        }
        let jumps_back = !shown.iter().filter_map(|packet| packet.decoded_at).is_sorted();
        Self {
            starts,
            are_exact: are_exact && !jumps_back,
            jumps_back,
            last_duration,
            frame_duration: shown.first().map_or(0, |packet| packet.duration),
            damage: None,
            saw_alpha: false,
            saw_interlace: false,
        }
    }

    /// Decodes everything. `known_damage` is what the packets already showed.
    pub(super) fn of_frames(
        reader: &mut TrackReader,
        packets: &TrackPackets,
        container: &str,
        known_damage: Option<String>,
        notices: &mut Notices,
    ) -> Result<Self> {
        let mut times =
            Self { starts: Vec::new(), are_exact: false, ..Self::of_packets(packets, container) };
        let cause = loop {
            match reader.next() {
                Ok(Some(frame)) => {
                    times.starts.push(frame.timestamp());
                    times.saw_alpha |= frame.has_alpha();
                    times.saw_interlace |= frame.first_field().is_some();
                    check_frame_count(times.starts.len())?;
                }
                Ok(None) => break known_damage,
                Err(Fault::Damaged(cause)) => break Some(cause),
                Err(unsupported) => return Err(refusal(times.starts.len(), unsupported)),
            }
        };
        times.jumps_back = !times.starts.iter().flatten().is_sorted();
        let (frames, codec) = (times.starts.len(), packets.track.codec);
        // Hidden reference frames and single fields are packets that rightly give no frame.
        let has_spare_packets = times.saw_interlace || matches!(codec, "vp8" | "vp9" | "av1");
        if let Some(cause) = cause {
            times.damage = Some(Damage::at(frames, cause));
            times.last_duration = None;
        } else if times.saw_interlace && 3 * frames < 2 * packets.count() {
            // Each packet was one field.
            times.frame_duration *= 2;
        } else if frames < packets.count() && !has_spare_packets {
            let (lost, all) = (packets.count() - frames, packets.count());
            notices.warn(format!(
                "{lost} of the container's {all} frames hold no picture that can be decoded"
            ));
        }
        Ok(times)
    }

    pub(super) fn first(&self) -> Option<i64> {
        *self.starts.first()?
    }

    pub(super) fn timing(
        &self,
        track: &VideoTrack,
        container: &str,
        notices: &mut Notices,
    ) -> Timing {
        let frames = self.starts.len();
        if container.ends_with("_pipe") || container == "image2" {
            return Timing::Untimed { frames };
        }
        if self.jumps_back {
            notices.warn("the timestamps run backwards, so the frames are spaced evenly");
        }
        match self.starts.iter().copied().collect::<Option<Vec<_>>>().filter(|_| !self.jumps_back) {
            Some(starts) => {
                // Times may have passed through milliseconds on their way into a finer clock.
                let tick = as_f64(track.tick);
                let rounding = if tick == 0.001 { tick } else { 0.001 + tick.min(1.0 / 600.0) };
                Timing::measure(&Timestamps {
                    starts: &starts,
                    last_duration: self.last_duration,
                    tick: track.tick,
                    rounding,
                    declared_rates: &track.declared_rates,
                })
            }
            None => Timing::declared(frames, &self.rates_without_times(track)),
        }
    }

    /// A raw stream's packets have lengths from the bitstream, while its "header" may be only
    /// FFmpeg's default of 25. The header is believed where it spells the same rate more exactly.
    fn rates_without_times(&self, track: &VideoTrack) -> Vec<Fraction> {
        if self.frame_duration <= 0 {
            return track.declared_rates.clone();
        }
        let own = (track.tick * i128::from(self.frame_duration)).recip();
        // A length of a few ticks is too coarse to contradict anything.
        let agrees =
            |rate: &Fraction| (as_f64(rate / own) - 1.0).abs() < 5e-4 || self.frame_duration < 100;
        track.declared_rates.iter().copied().filter(agrees).chain([own]).collect()
    }

    pub(super) fn into_expected(self) -> Option<Vec<i64>> {
        self.are_exact.then(|| self.starts.into_iter().flatten().collect())
    }
}
