//! Decoding video, strictly: a frame that FFmpeg had to patch up is an error.

use anyhow::{Context, Result, anyhow};
use ffmpeg_next::{
    Dictionary, codec, decoder, ffi,
    format::Pixel,
    frame,
    packet::{Mut, Ref},
};

use super::{
    check,
    demux::{Demuxer, Packet, extradata_of},
    fault::{Fault, MAX_PIXELS},
    frame::{Converter, RawFrame},
    is_drained, log,
    sei::without_sei,
};

/// Each thread holds a frame, so their number is capped to keep memory the same on any machine.
const MAX_THREADS: usize = 4;

pub struct Decoder {
    decoder: decoder::Video,
    /// The stream's configuration, if a packet that fails may be tried again without its SEI.
    retry_with: Option<Vec<u8>>,
    converter: Converter,
    /// Whether a graphics card decoded the last frame.
    pub used_hardware: bool,
}

impl Decoder {
    /// Whether this FFmpeg has a decoder of this name.
    pub fn exists(name: &str) -> bool {
        decoder::find_by_name(name).is_some()
    }

    /// `name` picks a decoder other than FFmpeg's usual one for the stream. Without threads, an
    /// error comes back with the very packet that caused it.
    pub fn open(
        demuxer: &Demuxer,
        stream: usize,
        name: Option<&str>,
        is_threaded: bool,
    ) -> Result<Self> {
        Self::open_with(demuxer, stream, name, is_threaded, |_| {})
    }

    pub(super) fn open_with(
        demuxer: &Demuxer,
        stream: usize,
        name: Option<&str>,
        is_threaded: bool,
        prepare: impl FnOnce(&mut codec::Context),
    ) -> Result<Self> {
        let threads = if is_threaded { rayon::current_num_threads().min(MAX_THREADS) } else { 1 };
        let stream = demuxer.input.stream(stream).context("the stream is gone")?;
        let id = stream.parameters().id();
        let codec = name.map_or_else(|| decoder::find(id), decoder::find_by_name).ok_or_else(|| {
            anyhow!("this FFmpeg cannot decode the codec ({}). Export ProRes 4444 or numbered PNG files", id.name())
        })?;
        let mut context = codec::Context::new_with_codec(codec);
        context.set_parameters(stream.parameters())?;
        prepare(&mut context);
        let mut decoder = context.decoder();
        decoder.set_packet_time_base(stream.time_base());
        let mut options = Dictionary::new();
        options.set("threads", &threads.to_string());
        // FFV1 tells of a bad checksum only in the log, which is watched on this thread alone.
        // With frame threads, MPEG-4's decoder aborts the process on a last frame that is cut.
        let by_slices = matches!(id, codec::Id::FFV1 | codec::Id::MPEG4);
        options.set("thread_type", if by_slices { "slice" } else { "frame+slice" });
        // The TIFF decoder would take any tag that it does not know for damage.
        options
            .set("err_detect", if id == codec::Id::TIFF { "crccheck" } else { "crccheck+explode" });
        options.set("max_pixels", &MAX_PIXELS.to_string());
        let decoder = (decoder.open_as_with(codec, options).and_then(|opened| opened.video()))
            .with_context(|| format!("cannot start decoding {}", id.name()))?;
        let may_retry = !is_threaded && matches!(id, codec::Id::H264 | codec::Id::HEVC);
        let retry_with = may_retry.then(|| extradata_of(&stream));
        Ok(Self { decoder, retry_with, converter: Converter::default(), used_hardware: false })
    }

    /// The next frame, fed by `read`; `None` after the last; or what is wrong with it.
    pub fn next_frame(
        &mut self,
        read: impl FnMut() -> Result<Option<Packet>, String>,
    ) -> Result<Option<RawFrame>, Fault> {
        if self.decoder.id() != codec::Id::FFV1 {
            return self.decode(read);
        }
        // SAFETY: the pointer is only compared.
        let context = unsafe { self.decoder.as_ptr() };
        let (frame, complaint) = log::watch(context.cast(), || self.decode(read));
        complaint.map_or(frame, |cause| Err(cause.into()))
    }

    fn decode(
        &mut self,
        mut read: impl FnMut() -> Result<Option<Packet>, String>,
    ) -> Result<Option<RawFrame>, Fault> {
        let mut frame = frame::Video::empty();
        loop {
            match self.decoder.receive_frame(&mut frame) {
                Ok(()) => break,
                Err(ffmpeg_next::Error::Eof) => return Ok(None),
                Err(error) if is_drained(error) => match read()? {
                    // An empty packet holds the last picture. A decoder would take it for the end.
                    Some(packet) if packet.data().is_empty() => {}
                    Some(packet) => self.send(&packet)?,
                    None => self.decoder.send_eof().map_err(|error| describe(error, None))?,
                },
                Err(error) => return Err(describe(error, None)),
            }
        }
        // SAFETY: the frame was just filled.
        let raw = unsafe { &*frame.as_ptr() };
        if raw.decode_error_flags != 0 || raw.flags & ffi::AV_FRAME_FLAG_CORRUPT != 0 {
            return Err(Fault::Damaged("part of the picture is missing".into()));
        }
        let is_rgb = raw.colorspace == ffi::AVColorSpace::AVCOL_SPC_RGB;
        self.used_hardware = !raw.hw_frames_ctx.is_null();
        let mut frame = if self.used_hardware { download(&frame)? } else { frame };
        if is_rgb && self.decoder.id() == codec::Id::AV1 {
            relabel_as_rgb(&mut frame);
        }
        self.converter.readable(frame).map(Some).map_err(|format| Fault::Unsupported(Some(format)))
    }

    fn send(&mut self, packet: &Packet) -> Result<(), Fault> {
        let id = self.decoder.id();
        let mut send = || self.decoder.send_packet(&packet.0);
        // FFV1's log is being watched already.
        let (outcome, complaint) =
            if id == codec::Id::FFV1 { (send(), None) } else { log::watch_warnings(send) };
        let Err(error) = outcome else { return Ok(()) };
        // A strict decoder gives up on a whole picture for one bad SEI, which holds no pixels.
        let is_hevc = id == codec::Id::HEVC;
        let bare = self.retry_with.as_ref().and_then(|it| without_sei(packet.data(), it, is_hevc));
        let Some(bare) = bare else { return Err(describe(error, complaint)) };
        let mut again = ffmpeg_next::Packet::copy(&bare);
        // SAFETY: both packets are valid.
        let copied =
            check(unsafe { ffi::av_packet_copy_props(again.as_mut_ptr(), packet.0.as_ptr()) });
        copied
            .and_then(|()| self.decoder.send_packet(&again))
            .map_err(|error| describe(error, None))
    }
}

/// Lossless AV1 holds green, blue and red, which its decoders may still label as YCbCr.
fn relabel_as_rgb(frame: &mut frame::Video) {
    frame.set_format(match frame.format() {
        Pixel::YUV444P => Pixel::GBRP,
        Pixel::YUV444P10LE => Pixel::GBRP10LE,
        Pixel::YUV444P12LE => Pixel::GBRP12LE,
        other => other,
    });
}

fn download(on_card: &frame::Video) -> Result<frame::Video, String> {
    let mut frame = frame::Video::empty();
    // SAFETY: both frames are valid, and FFmpeg gives an empty one a format and buffers.
    unsafe {
        check(ffi::av_hwframe_transfer_data(frame.as_mut_ptr(), on_card.as_ptr(), 0))
            .and_then(|()| check(ffi::av_frame_copy_props(frame.as_mut_ptr(), on_card.as_ptr())))
    }
    .map_err(|error| format!("the graphics card did not hand it over: {error}"))?;
    Ok(frame)
}

fn describe(error: ffmpeg_next::Error, complaint: Option<String>) -> Fault {
    let is_lacking = |text: &String| {
        let text = text.to_lowercase();
        ["not supported", "not implemented"].iter().any(|words| text.contains(words))
    };
    match error {
        ffmpeg_next::Error::PatchWelcome
        | ffmpeg_next::Error::Other { errno: ffmpeg_next::error::ENOSYS } => {
            Fault::Unsupported(complaint)
        }
        _ if complaint.as_ref().is_some_and(is_lacking) => Fault::Unsupported(complaint),
        _ => Fault::Damaged("its data does not decode".into()),
    }
}
