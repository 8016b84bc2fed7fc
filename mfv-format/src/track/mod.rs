//! The tracks: one of video, and one of sound if the metadata says so.

pub(crate) mod esds;
mod headers;
mod placement;
mod runs;
mod sound;
mod tables;
mod video;

pub use sound::SoundTrack;

pub(crate) use runs::Table;
pub(crate) use sound::{check_format, check_packet_size};
pub(crate) use video::{IDENTITY_MATRIX, VideoTrack};

use crate::{
    Error, ErrorKind, Metadata, ReadAt, Result, Sound,
    container::{BoxTable, Structure},
};
use headers::read_handler;

/// Which of a file's tracks is which.
pub(crate) struct Tracks<'a> {
    source: &'a dyn ReadAt,
    file: &'a Structure,
    pub(crate) video: &'a BoxTable,
    pub(crate) sound: Option<&'a BoxTable>,
}

impl<'a> Tracks<'a> {
    /// A sound track may come before the video or after it.
    pub(crate) fn find(
        source: &'a dyn ReadAt,
        file: &'a Structure,
        allows_sound: bool,
    ) -> Result<Self> {
        let (most, expected, found) = match allows_sound {
            true => (2, "two tracks", "a third track"),
            false => (1, "one track", "a second track"),
        };
        if let Some(extra) = file.tracks.get(most) {
            return Err(extra.require(b"trak")?.error(
                ErrorKind::UnsupportedTrack,
                expected,
                found,
            ));
        }
        if let Some(header) = file.fragment {
            let found = "a fragmented file";
            return Err(header.error(ErrorKind::UnsupportedTrack, "no fragments", found));
        }
        file.movie.require(b"ftyp")?;
        file.movie.require(b"moov")?;
        let first = file.tracks.first().ok_or_else(|| file.movie.missing("moov", b"trak"))?;
        let Some(second) = file.tracks.get(1) else {
            return Ok(Self { source, file, video: first, sound: None });
        };
        if &read_handler(source, first.require(b"hdlr")?)? == b"soun" {
            return Ok(Self { source, file, video: second, sound: Some(first) });
        }
        let hdlr = second.require(b"hdlr")?;
        match &read_handler(source, hdlr)? {
            b"soun" => Ok(Self { source, file, video: first, sound: Some(second) }),
            other => {
                Err(hdlr.error(ErrorKind::UnsupportedTrack, "a soun track", other.escape_ascii()))
            }
        }
    }

    pub(crate) fn read_video(&self, metadata: &Metadata) -> Result<VideoTrack> {
        VideoTrack::read(self.source, self.file, self.video, metadata)
    }

    pub(crate) fn read_sound(&self, sound: Sound) -> Result<SoundTrack> {
        SoundTrack::read(self.source, self.file, self.require_sound()?, sound)
    }

    pub(crate) fn check_sound_edit(&self, sound: Sound) -> Result<()> {
        sound::check_edit(self.source, self.require_sound()?, sound)
    }

    fn require_sound(&self) -> Result<&'a BoxTable> {
        self.sound.ok_or_else(|| {
            let expected = "the sound track that the metadata announces";
            Error::new(ErrorKind::MissingSound, "sound", expected, "none")
        })
    }
}
