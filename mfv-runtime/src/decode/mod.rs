//! The seam between the session and a decoder, and the decoders behind it.

#[cfg(any(av_codec, all(test, mobile_fakes)))]
pub(crate) mod av_codec;
pub(crate) mod bitstream;
#[cfg(any(mobile_decoder, all(test, mobile_fakes)))]
pub(crate) mod buffer_queue;
mod choice;
#[cfg(feature = "ffmpeg")]
mod libavcodec;
#[cfg(any(media_codec, all(test, mobile_fakes)))]
pub(crate) mod media_codec;
#[cfg(media_foundation)]
pub(crate) mod media_foundation;
#[cfg(any(feature = "software", video_toolbox, vulkan_video))]
mod outbox;
#[cfg(feature = "unstable-selftest")]
mod padded;
mod picture;
#[cfg(feature = "software")]
pub(crate) mod portable;
mod unavailable;
#[cfg(any(vulkan_video, test))]
mod vetting;
#[cfg(any(video_toolbox, all(test, fake_apple)))]
pub(crate) mod video_toolbox;
#[cfg(vulkan_video)]
pub(crate) mod vulkan_video;

use mfv_format::{Asset, FrameIndex};

pub(crate) use choice::backends;
pub(crate) use picture::{Chroma, Picture, Plane, Planes, Surface};
pub(crate) use unavailable::Unavailable;

#[cfg(av_codec)]
pub(crate) type Mobile = buffer_queue::System<av_codec::AvCodec>;
#[cfg(media_codec)]
pub(crate) type Mobile = buffer_queue::System<media_codec::MediaCodec>;

const PORTABLE: &str = "portable";
const LIBAVCODEC: &str = "libavcodec";
#[cfg(feature = "wgpu")]
pub(crate) const VULKAN_VIDEO: &str = "vulkan-video";

/// A kind of decoder.
pub(crate) trait Backend: Send + Sync {
    fn name(&self) -> &'static str;

    fn is_hardware(&self) -> bool {
        false
    }

    /// How many of its pictures the session may hold while it asks for another.
    fn most_pictures(&self) -> u64 {
        u64::MAX
    }

    /// Runs on the worker, where the decoder then stays.
    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError>;
}

/// An H.264 decoder. Any call may block or panic: the session survives both.
///
/// Every sample sent gives one picture, after any delay and in any order. The first sample, and
/// the first after `reset`, is an IDR; with [`Framing::AnnexB`] the parameter sets come before it.
pub(crate) trait Decoder {
    fn framing(&self) -> Framing;

    fn send(&mut self, sample: &[u8], frame: FrameIndex) -> Result<Sent, DecodeError>;

    fn receive(&mut self) -> Result<Received, DecodeError>;

    /// No more samples come before a `reset`: let out every picture.
    fn drain(&mut self) -> Result<(), DecodeError>;

    /// Forgets every sample that was sent.
    fn reset(&mut self) -> Result<(), DecodeError>;
}

// The session answers every variant below, though a build's own decoders may not give them all.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(any(feature = "software", feature = "ffmpeg")), allow(dead_code))]
pub(crate) enum Framing {
    /// Start codes.
    AnnexB,
    /// As in the file. The decoder takes the parameter sets from the asset.
    #[cfg_attr(not(any(video_toolbox, test)), expect(dead_code))]
    LengthPrefixed,
}

#[cfg_attr(not(any(feature = "software", feature = "ffmpeg")), allow(dead_code))]
pub(crate) enum Sent {
    Taken,
    /// Receive, then send the same sample again.
    Full,
}

#[cfg_attr(not(any(feature = "software", feature = "ffmpeg")), allow(dead_code))]
pub(crate) enum Received {
    /// `frame` is what came with the sample. A decoder that loses it must keep display order.
    Picture { surface: Box<dyn Surface>, frame: Option<FrameIndex> },
    /// Nothing yet.
    Pending,
    /// After `drain`: there is no more.
    Drained,
}

/// Sorted by what the session does about it.
#[derive(Debug)]
pub(crate) enum DecodeError {
    /// Try the next decoder.
    Unsupported(String),
    /// The system took the decoder away: make another.
    #[cfg_attr(not(any(system_decoder, test)), expect(dead_code))]
    Lost,
    /// Fault.
    Damaged(String),
}
