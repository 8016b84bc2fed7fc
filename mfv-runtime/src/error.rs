use std::{io, sync::Arc, time::Duration};

use mfv_format::{FrameIndex, Size};

use crate::{Fallback, Shortfall};

/// The result of a call into the runtime.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a session faulted, or a request was not met.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input could not be read, or ended early.
    #[error("the clip could not be read: {0}")]
    Io(Arc<io::Error>),
    /// The input breaks a rule of the format.
    #[error("{0}")]
    Format(Arc<mfv_format::Error>),
    /// A sample does not match its checksum, or could not be decoded.
    #[error("the clip is damaged at or shortly before frame {frame}: {detail}")]
    #[non_exhaustive]
    DamagedSample {
        /// The frame whose sample was read last.
        frame: FrameIndex,
        /// What the decoder said.
        detail: String,
    },
    /// A packet of sound does not match its checksum, or could not be decoded.
    #[error("the sound is damaged at {:.2} s: {detail}", time.as_secs_f64())]
    #[non_exhaustive]
    DamagedSound {
        /// Where in the clip the packet begins.
        time: Duration,
        /// What is wrong with it.
        detail: String,
    },
    /// The stream's pictures are not the size that the metadata gives.
    #[error("the stream decodes to {found}, but the metadata says {expected}")]
    #[non_exhaustive]
    SizeMismatch {
        /// `encoded_size` in the metadata.
        expected: Size,
        /// The decoder's output.
        found: Size,
    },
    /// No decoder takes the stream. Holds each one's reason.
    #[error("no decoder takes this clip: {}", list(.0))]
    NoDecoder(Vec<Fallback>),
    /// A decoder, or other code on the session's thread, panicked with this message.
    #[error("the decoder panicked: {0}")]
    Panicked(String),
    /// A decoder or a read made no progress for this long.
    #[error("decoding made no progress for {0:?}")]
    Stalled(Duration),
    /// The graphics device is gone.
    #[error("the graphics device was lost")]
    DeviceLost,
    /// The graphics device would not make a texture or a shader, or would not draw.
    #[error("the graphics device failed: {0}")]
    Graphics(String),
    /// The system would not start a thread.
    #[error("a thread could not be started: {0}")]
    Thread(Arc<io::Error>),
    /// The clip does not fit in what is left of the budget.
    #[error("{0}")]
    OverBudget(Box<Shortfall>),
    /// A frame past the end was asked for.
    #[error("there is no frame {frame}: the last is {last}")]
    #[non_exhaustive]
    NoSuchFrame {
        /// The frame asked for.
        frame: FrameIndex,
        /// The clip's last frame.
        last: FrameIndex,
    },
    /// The clip has no marker of this name.
    #[error("there is no marker {0:?}")]
    NoSuchMarker(String),
    /// A loop does not end after it starts.
    #[error("the loop holds no frame")]
    EmptyLoop,
    /// The player has no clip, has faulted or is disposed.
    #[error("no clip is open")]
    NotOpen,
    /// A later seek, or closing, took the place of this one.
    #[error("the seek was cancelled")]
    Cancelled,
    /// A wait reached its deadline. The request still stands.
    #[error("the wait reached its deadline")]
    TimedOut,
}

fn list(fallbacks: &[Fallback]) -> String {
    let reasons: Vec<_> = fallbacks.iter().map(Fallback::to_string).collect();
    reasons.join("; ")
}

impl Error {
    pub(crate) fn io(cause: io::Error) -> Self {
        Self::Io(Arc::new(cause))
    }

    pub(crate) fn format(cause: mfv_format::Error) -> Self {
        match cause.io_error() {
            Some(io) => Self::io(io::Error::new(io.kind(), io.to_string())),
            None => Self::Format(Arc::new(cause)),
        }
    }
}
