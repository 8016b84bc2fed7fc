//! Jumping in a file.

use ffmpeg_next::ffi;

use crate::ffmpeg::demux::Demuxer;

impl Demuxer {
    /// Goes to a key frame at about this time or before it, if the container can.
    pub fn seek(&mut self, stream: usize, seconds: f64) -> bool {
        let Some(tick) = self.input.stream(stream).map(|it| f64::from(it.time_base())) else {
            return false;
        };
        let (ticks, flags) = ((seconds / tick).round() as i64, ffi::AVSEEK_FLAG_BACKWARD);
        // SAFETY: the context is open, and has the stream.
        unsafe { ffi::av_seek_frame(self.input.as_mut_ptr(), stream as _, ticks, flags) >= 0 }
    }
}
