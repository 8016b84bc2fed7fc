//! The one video track: its headers, sample description and edit list.

mod tables;

pub(crate) use tables::Table;

use crate::{
    Error, ErrorKind, Metadata, ReadAt, Result, Size, Stream, Timeline,
    container::{BoxHeader, BoxTable, Fields, SampleIndex, Structure},
};

/// Unity in 16.16, 16.16 and 2.30 fixed point (14496-12, 6.2.2).
const IDENTITY_MATRIX: [u32; 9] = [1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30];
/// The fixed fields of a `VisualSampleEntry`, before its child boxes (12.1.3).
const VISUAL_SAMPLE_ENTRY_BYTES: u64 = 78;

/// A track that agrees with the metadata. Its level has not been checked.
pub(crate) struct Track {
    pub(crate) stream: Stream,
    pub(crate) samples: SampleIndex,
}

impl Track {
    pub(crate) fn read(source: &dyn ReadAt, file: &Structure, metadata: &Metadata) -> Result<Self> {
        let track = video_boxes(file)?;
        check_is_video(source, track.require(b"hdlr")?)?;
        if let Some(references) = track.find(b"dref") {
            check_is_self_contained(source, references)?;
        }
        let movie_timescale = read_movie_timescale(source, file.movie.require(b"mvhd")?)?;
        let stream = read_description(source, track.require(b"stsd")?)?;
        let encoded_size = metadata.layout().encoded_size();
        if stream.size() != encoded_size {
            let expected = format!("{}, as in the SPS", stream.size());
            return Err(Error::new(
                ErrorKind::SizeMismatch,
                "encoded_size",
                expected,
                encoded_size,
            ));
        }
        check_track_header(source, track.require(b"tkhd")?, encoded_size)?;

        let (timescale, _) = read_timescale(source, track.require(b"mdhd")?)?;
        let time_base = metadata.time_base();
        if (time_base.numerator(), time_base.denominator()) != (1, timescale) {
            let expected = format!("1/{timescale}, as in mdhd");
            return Err(Error::new(ErrorKind::TimeBaseMismatch, "time_base", expected, time_base));
        }
        let edit = track.find(b"elst").map_or(Ok(Edit::WHOLE), |elst| Edit::read(source, elst))?;
        let samples = tables::read(source, file, track, metadata, edit.start)?;
        if !edit.reaches_last_frame(metadata.timeline(), movie_timescale) {
            let found = format!("one of {}/{movie_timescale} s", edit.duration);
            let elst = track.require(b"elst")?;
            return Err(elst.error(
                ErrorKind::UnsupportedEdit,
                "an edit that shows every frame",
                found,
            ));
        }
        stream.check_reorder_depth(samples.reorder_depth())?;
        Ok(Self { stream, samples })
    }
}

/// The video is the only track.
pub(crate) fn video_boxes(file: &Structure) -> Result<&BoxTable> {
    if let Some(second) = file.tracks.get(1) {
        let trak = second.require(b"trak")?;
        return Err(trak.error(ErrorKind::UnsupportedTrack, "one track", "a second track"));
    }
    if let Some(header) = file.fragment {
        return Err(header.error(ErrorKind::UnsupportedTrack, "no fragments", "a fragmented file"));
    }
    file.movie.require(b"ftyp")?;
    file.movie.require(b"moov")?;
    file.tracks.first().ok_or_else(|| file.movie.missing("moov", b"trak"))
}

fn check_is_video(source: &dyn ReadAt, hdlr: &BoxHeader) -> Result<()> {
    let (mut fields, _) = Fields::versioned(source, hdlr)?;
    fields.u32()?;
    match &fields.array()? {
        b"vide" => Ok(()),
        other => Err(hdlr.error(ErrorKind::UnsupportedTrack, "a vide track", other.escape_ascii())),
    }
}

/// Other readers would follow a data reference to another file (8.7.2).
fn check_is_self_contained(source: &dyn ReadAt, dref: &BoxHeader) -> Result<()> {
    let Some(entry) = dref.children(source, 8).next().transpose()? else { return Ok(()) };
    if Fields::of(source, &entry).u32()? & 1 == 1 {
        return Ok(());
    }
    Err(entry.error(ErrorKind::UnsupportedTrack, "media in this file", "a reference to another"))
}

/// `mvhd` and `mdhd` start alike. Leaves the fields just after the duration.
fn read_timescale<'a>(source: &'a dyn ReadAt, header: &BoxHeader) -> Result<(u32, Fields<'a>)> {
    let (mut fields, version) = Fields::versioned(source, header)?;
    fields.bytes(8 << version)?;
    let timescale = fields.u32()?;
    fields.bytes(4 << version)?;
    if timescale == 0 {
        return Err(header.error(ErrorKind::ZeroInRational, "a timescale above 0", 0));
    }
    Ok((timescale, fields))
}

fn read_movie_timescale(source: &dyn ReadAt, mvhd: &BoxHeader) -> Result<u32> {
    let (timescale, mut fields) = read_timescale(source, mvhd)?;
    fields.bytes(16)?;
    check_matrix(&mut fields, mvhd)?;
    Ok(timescale)
}

fn check_matrix(fields: &mut Fields, header: &BoxHeader) -> Result<()> {
    for expected in IDENTITY_MATRIX {
        if fields.u32()? != expected {
            let found = "a rotation, mirror, scale or shift";
            return Err(header.error(ErrorKind::UnsupportedTrack, "the identity matrix", found));
        }
    }
    Ok(())
}

fn check_track_header(source: &dyn ReadAt, tkhd: &BoxHeader, encoded_size: Size) -> Result<()> {
    let (mut fields, version) = Fields::versioned(source, tkhd)?;
    fields.bytes((12 << version) + 24)?;
    check_matrix(&mut fields, tkhd)?;
    check_size(tkhd, Size::new(fields.u32()? >> 16, fields.u32()? >> 16), encoded_size)
}

fn check_size(header: &BoxHeader, size: Size, in_sps: Size) -> Result<()> {
    if size == in_sps {
        return Ok(());
    }
    Err(header.error(ErrorKind::SizeMismatch, format!("{in_sps}, as in the SPS"), size))
}

fn read_description(source: &dyn ReadAt, stsd: &BoxHeader) -> Result<Stream> {
    let count = Fields::versioned(source, stsd)?.0.u32()?;
    let (1, Some(entry)) = (count, stsd.children(source, 8).next().transpose()?) else {
        return Err(stsd.error(ErrorKind::UnsupportedTrack, "one sample description", count));
    };
    if &entry.kind() != b"avc1" {
        return Err(entry.error(ErrorKind::UnsupportedStream, "avc1", entry.kind().escape_ascii()));
    }
    let mut fields = Fields::of(source, &entry);
    fields.bytes(24)?;
    let size = Size::new(fields.u16()?.into(), fields.u16()?.into());
    let mut stream = None;
    for child in entry.children(source, VISUAL_SAMPLE_ENTRY_BYTES) {
        let child = child?;
        match &child.kind() {
            b"avcC" if stream.is_some() => {
                return Err(child.error(ErrorKind::MalformedBox, "one such box", "a second"));
            }
            b"avcC" => stream = Some(Stream::read(source, &child)?),
            b"pasp" => check_square_pixels(source, &child)?,
            _ => {}
        }
    }
    let stream = stream.ok_or_else(|| entry.error(ErrorKind::MissingBox, "an avcC box", "none"))?;
    check_size(&entry, size, stream.size())?;
    Ok(stream)
}

fn check_square_pixels(source: &dyn ReadAt, pasp: &BoxHeader) -> Result<()> {
    let mut fields = Fields::of(source, pasp);
    let (across, down) = (fields.u32()?, fields.u32()?);
    if across == down {
        return Ok(());
    }
    Err(pasp.error(ErrorKind::UnsupportedTrack, "square pixels", format!("{across}:{down}")))
}

/// One edit may hide the delay that B-frames cause (8.6.6). Anything more would make players
/// disagree about which frame is which.
struct Edit {
    /// On the track's clock.
    start: i64,
    /// On the movie's clock; 0 for all that there is.
    duration: u64,
}

impl Edit {
    const WHOLE: Self = Self { start: 0, duration: 0 };

    fn read(source: &dyn ReadAt, elst: &BoxHeader) -> Result<Self> {
        let refuse = |expected: &str, found: String| {
            Err(elst.error(ErrorKind::UnsupportedEdit, expected, found))
        };
        let (mut fields, version) = Fields::versioned(source, elst)?;
        let count = fields.u32()?;
        if count == 0 {
            return Ok(Self::WHOLE);
        }
        let (duration, start) = (fields.uint(version == 1)?, fields.int(version == 1)?);
        if start < 0 {
            return refuse("frame 0 at time 0", "a late start".into());
        }
        if count > 1 {
            return refuse("one edit", format!("{count} edits"));
        }
        let speed = fields.u32()?;
        if speed != 1 << 16 {
            return refuse("normal speed", format!("a speed of {}", f64::from(speed) / 65536.0));
        }
        Ok(Self { start, duration })
    }

    /// The movie's clock is coarse, so an edit need not reach the last frame's very end.
    fn reaches_last_frame(&self, timeline: Timeline, movie_timescale: u32) -> bool {
        let last = timeline.rate().ticks_of(timeline.last_frame(), movie_timescale.into());
        self.duration == 0 || last.is_some_and(|last| self.duration > last)
    }
}
