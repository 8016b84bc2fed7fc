//! Reading containers. FFmpeg gets an open file, never a name, and may open nothing else.

use std::{
    ffi::{CStr, CString},
    fs::File,
    path::Path,
    ptr,
};

use anyhow::{Context, Result, anyhow, bail};
use ffmpeg_next::{Dictionary, codec::packet::side_data::Type as SideData, ffi, format, media};
use mfv_format::{ReadAt, Size, limits::MAX_SIDE};
use num_rational::Ratio;

use super::{
    check,
    fault::{Fault, MAX_PIXELS},
    frame::{display_matrix, fraction},
    log,
    own_cursor::OwnCursor,
};
use crate::media::{ColorTags, Damage, Fraction, check_size};

/// Formats whose content is the name of other files or of a server.
const REFERENCE_FORMATS: [&str; 9] = [
    "hls",
    "dash",
    "concat",
    "sdp",
    "rtsp",
    "imf",
    "avisynth",
    "vapoursynth",
    "webm_dash_manifest",
];
/// Formats that would draw any text or bytes as a picture of a terminal.
const TEXT_FORMATS: [&str; 5] = ["tty", "bin", "xbin", "adf", "idf"];

/// What a container says of one video stream.
#[derive(Clone, Debug)]
pub struct VideoTrack {
    pub index: usize,
    pub codec: &'static str,
    pub size: Size,
    pub tick: Fraction,
    /// The rates in the headers, the likelier first.
    pub declared_rates: Vec<Fraction>,
    pub declared_frames: i64,
    /// In ticks.
    pub declared_duration: i64,
    /// The length of the whole file.
    pub stated_seconds: Option<f64>,
    pub pixel_aspect: Option<Fraction>,
    /// `[a, b, c, d]` of the display matrix: x' = ax + cy, y' = bx + dy.
    pub matrix: Option<[i32; 4]>,
    /// Cover art or a thumbnail.
    pub is_picture: bool,
    /// WebM says that each block carries alpha beside its colour.
    pub flags_alpha: bool,
    pub dolby_vision_profile: Option<u8>,
    pub extradata: Vec<u8>,
    pub color_tags: ColorTags,
    pub icc_profile: Option<Vec<u8>>,
}

pub struct Packet(pub(super) ffmpeg_next::Packet);

impl Packet {
    pub fn stream(&self) -> usize {
        self.0.stream()
    }

    pub fn data(&self) -> &[u8] {
        self.0.data().unwrap_or_default()
    }

    pub fn shown_at(&self) -> Option<i64> {
        self.0.pts()
    }

    pub fn decoded_at(&self) -> Option<i64> {
        self.0.dts()
    }

    pub fn duration(&self) -> i64 {
        self.0.duration()
    }

    pub fn is_key(&self) -> bool {
        self.0.is_key()
    }

    /// Needed for decoding, but hidden by an edit list.
    pub fn is_hidden(&self) -> bool {
        use ffmpeg_next::packet::Ref;
        // SAFETY: the packet is valid while `self` lives.
        unsafe { (*self.0.as_ptr()).flags & ffi::AV_PKT_FLAG_DISCARD != 0 }
    }

    /// Whether it has WebM's block addition 1, which is alpha.
    pub fn has_alpha_block(&self) -> bool {
        self.0.side_data().any(|side| {
            side.kind() == SideData::MatroskaBlockAdditional
                && side.data().starts_with(&1_u64.to_be_bytes())
        })
    }

    /// The offset in the file just past it, where the container knows.
    pub fn end(&self) -> Option<u64> {
        Some(u64::try_from(self.0.position()).ok()? + self.0.size() as u64)
    }
}

pub struct Demuxer {
    pub(super) input: format::context::Input,
    selected: Vec<usize>,
    /// The video streams as the headers alone had them. Decoders overwrite their colour tags.
    declared: Vec<VideoTrack>,
    /// What FFmpeg found wrong with headers that it accepted all the same.
    pub header_fault: Option<String>,
    /// Its last packet is whatever is left of the file.
    has_no_length: bool,
}

impl Demuxer {
    pub fn open(path: &Path) -> Result<Self> {
        let extension = path.extension().and_then(|text| text.to_str()).unwrap_or_default();
        let open = || Self::from_file(File::open(path).context("cannot open the file")?, extension);
        let mut demuxer = open()?;
        let met_damage = demuxer.learn_streams()?;
        // Matroska steps over damage that it meets while reading ahead. Its headers say enough,
        // so start again and meet the damage at its own frame.
        if met_damage && demuxer.format_name() == "matroska" { open() } else { Ok(demuxer) }
    }

    /// Reads the headers only. `extension` helps with the few formats that have no signature.
    pub fn from_file(file: File, extension: &str) -> Result<Self> {
        super::init();
        let has_no_length = is_piped_wav(&file);
        let mut io = format::context::StreamIo::from_read_seek(OwnCursor::new(file))?;
        let letters: String = extension.chars().filter(char::is_ascii_alphanumeric).collect();
        let name = CString::new(format!("source.{letters}"))?;

        let mut kind = ptr::null();
        // SAFETY: `io` and `name` are alive, and a format that was found has a static name.
        let kind_name = unsafe {
            let code = ffi::av_probe_input_buffer2(
                io.as_mut_ptr(),
                &mut kind,
                name.as_ptr(),
                ptr::null_mut(),
                0,
                0,
            );
            (code >= 0).then(|| CStr::from_ptr((*kind).name).to_string_lossy())
        };
        match kind_name.as_deref() {
            Some(name) if REFERENCE_FORMATS.contains(&name) => bail!(
                "this is a playlist or reference ({name}), which is never followed. Convert the \
                 video file itself"
            ),
            Some(name) if !TEXT_FORMATS.contains(&name) => {}
            _ => bail!(
                "this is not a video or image of a known kind. Export ProRes 4444 or numbered PNG files"
            ),
        }

        let mut options = Dictionary::new();
        options.set("protocol_whitelist", "none");
        // SAFETY: on failure FFmpeg frees the context but not `io`; on success `Input` owns both.
        let (opened, complaint) = log::watch(ptr::null(), || unsafe {
            let mut context = ffi::avformat_alloc_context();
            (*context).pb = io.as_mut_ptr();
            let mut options = options.disown();
            let code = ffi::avformat_open_input(&mut context, name.as_ptr(), kind, &mut options);
            drop(Dictionary::own(options));
            check(code).map(|()| format::context::Input::wrap_with_custom_io(context, io))
        });
        let input = opened.map_err(|error| match error {
            ffmpeg_next::Error::PatchWelcome => anyhow!(Fault::Unsupported(complaint.clone())),
            _ => damaged_headers(complaint.as_ref().unwrap_or(&error.to_string())),
        })?;
        let mut demuxer = Self {
            input,
            selected: Vec::new(),
            declared: Vec::new(),
            header_fault: complaint,
            has_no_length,
        };
        demuxer.declared = demuxer.video_tracks();
        Ok(demuxer)
    }

    /// Reads ahead, and says whether that met damage. It may decode a frame, so sizes are checked
    /// first and the decoders are limited.
    fn learn_streams(&mut self) -> Result<bool> {
        let tracks = self.video_tracks();
        let mut sizes = tracks.iter().filter(|track| !track.is_picture).map(|track| track.size);
        if sizes.clone().all(|size| size.width.max(size.height) > MAX_SIDE) {
            sizes.try_for_each(check_size)?;
        }
        let limited = |_| {
            let mut options = Dictionary::new();
            options.set("max_pixels", &MAX_PIXELS.to_string());
            // SAFETY: each is owned again below.
            unsafe { options.disown() }
        };
        let mut options: Vec<_> = (0..self.input.nb_streams()).map(limited).collect();
        // SAFETY: there is one dictionary for each stream, as the call requires.
        let (code, complaint) = unsafe {
            let context = self.input.as_mut_ptr();
            let list = if options.is_empty() { ptr::null_mut() } else { options.as_mut_ptr() };
            let outcome =
                log::watch(context.cast(), || ffi::avformat_find_stream_info(context, list));
            options.into_iter().for_each(|options| drop(Dictionary::own(options)));
            outcome
        };
        check(code).map_err(|error| damaged_headers(&error.to_string()))?;
        Ok(complaint.is_some())
    }

    /// `mov` for all of the MP4 family, `matroska` for WebM too.
    pub fn format_name(&self) -> String {
        self.input.format().name().split(',').next().unwrap_or_default().to_owned()
    }

    pub fn video_tracks(&self) -> Vec<VideoTrack> {
        self.input
            .streams()
            .filter(|stream| stream.parameters().medium() == media::Type::Video)
            .map(|stream| {
                let mut track = describe(&stream, self.input.duration());
                let declared = self.declared.iter().find(|declared| declared.index == track.index);
                track.color_tags =
                    declared.map_or(track.color_tags, |declared| declared.color_tags);
                track
            })
            .collect()
    }

    pub fn stream_count(&self) -> usize {
        self.input.nb_streams() as usize
    }

    /// When a packet ends on the container's clock; 0 if it has no time.
    pub fn end_in_seconds(&self, packet: &Packet) -> f64 {
        let tick = self.input.stream(packet.stream()).map_or(0.0, |it| f64::from(it.time_base()));
        let start = packet.shown_at().or(packet.decoded_at()).unwrap_or(0);
        (start as f64 + packet.duration() as f64) * tick
    }

    /// Makes [`Self::read`] return these streams only.
    pub fn select(&mut self, streams: &[usize]) {
        self.selected = streams.to_vec();
        for index in (0..self.input.nb_streams() as usize).filter(|index| !streams.contains(index))
        {
            if let Some(mut stream) = self.input.stream_mut(index) {
                // SAFETY: the stream is valid, and `discard` is the caller's to set.
                unsafe { (*stream.as_mut_ptr()).discard = ffi::AVDiscard::AVDISCARD_ALL };
            }
        }
    }

    /// The next packet, `None` at a clean end, or what is wrong with the file from here on.
    pub fn read(&mut self) -> Result<Option<Packet>, String> {
        loop {
            let mut packet = ffmpeg_next::Packet::empty();
            // SAFETY: the pointer is only compared.
            let context = unsafe { self.input.as_ptr() };
            let (outcome, complaint) = log::watch(context.cast(), || packet.read(&mut self.input));
            match (outcome, complaint) {
                (_, Some(complaint)) => return Err(complaint),
                (Err(ffmpeg_next::Error::Eof), _) => return Ok(None),
                (Err(error), _) => return Err(error.to_string()),
                _ if !self.selected.contains(&packet.stream()) => {}
                _ if packet.is_corrupt() && !self.has_no_length => {
                    return Err("its data is incomplete".into());
                }
                _ => return Ok(Some(Packet(packet))),
            }
        }
    }

    /// The offset just past the last of a stream's samples that the container's index lists.
    pub fn indexed_end(&mut self, stream: usize) -> u64 {
        let Some(mut stream) = self.input.stream_mut(stream) else { return 0 };
        // SAFETY: each entry is read at once, before any other call on the stream.
        unsafe {
            let stream = stream.as_mut_ptr();
            (0..ffi::avformat_index_get_entries_count(stream))
                .filter_map(|index| ffi::avformat_index_get_entry(stream, index).as_ref())
                .map(|entry| entry.pos.saturating_add(entry.size().into()).max(0) as u64)
                .max()
                .unwrap_or(0)
        }
    }
}

/// A program that writes to a pipe cannot go back to fill in the length, and leaves 0 or a huge one.
fn is_piped_wav(file: &File) -> bool {
    let mut header = [0; 12];
    let is_read = file.read_exact_at(&mut header, 0).is_ok();
    let length = u32::from_le_bytes([header[4], header[5], header[6], header[7]]);
    is_read
        && header.starts_with(b"RIFF")
        && header.ends_with(b"WAVE")
        && !(1..0x7fff_0000).contains(&length)
}

fn damaged_headers(cause: &str) -> anyhow::Error {
    Damage::at(0, cause).into()
}

pub(super) fn extradata_of(stream: &format::stream::Stream) -> Vec<u8> {
    // SAFETY: the parameters are valid while the input is, and hold `extradata_size` bytes.
    unsafe {
        let parameters = &*(*stream.as_ptr()).codecpar;
        match parameters.extradata_size {
            ..=0 => Vec::new(),
            size => std::slice::from_raw_parts(parameters.extradata, size as usize).to_vec(),
        }
    }
}

fn describe(stream: &format::stream::Stream, microseconds: i64) -> VideoTrack {
    // SAFETY: the stream and its parameters are valid while the input is.
    let (raw, parameters) = unsafe { (&*stream.as_ptr(), &*(*stream.as_ptr()).codecpar) };
    let side_data =
        |kind| Some(stream.side_data().find(|side| side.kind() == kind)?.data().to_vec());
    let pictures = ffi::AV_DISPOSITION_ATTACHED_PIC | ffi::AV_DISPOSITION_TIMED_THUMBNAILS;
    VideoTrack {
        index: stream.index(),
        codec: stream.parameters().id().name(),
        size: Size::new(parameters.width.max(0) as u32, parameters.height.max(0) as u32),
        tick: fraction(stream.time_base()).unwrap_or(Ratio::new(1, 1000)),
        declared_rates: [stream.avg_frame_rate(), stream.rate()]
            .into_iter()
            .filter_map(fraction)
            .collect(),
        declared_frames: stream.frames(),
        declared_duration: stream.duration(),
        stated_seconds: (microseconds > 0).then(|| microseconds as f64 / 1e6),
        pixel_aspect: fraction(raw.sample_aspect_ratio.into()),
        matrix: side_data(SideData::DisplayMatrix).and_then(|bytes| display_matrix(&bytes)),
        is_picture: raw.disposition & pictures != 0,
        flags_alpha: stream.metadata().get("alpha_mode") == Some("1"),
        dolby_vision_profile: side_data(SideData::DOVI_CONF)
            .and_then(|record| record.get(2).copied()),
        extradata: extradata_of(stream),
        icc_profile: side_data(SideData::ICC_PROFILE),
        color_tags: ColorTags {
            matrix: parameters.color_space as u8,
            transfer: parameters.color_trc as u8,
            primaries: parameters.color_primaries as u8,
            is_full_range: None,
        },
    }
}
