//! Turning an MP4 into an MFV.

use std::{
    io::{self, Write},
    ops::Range,
};

use crate::{
    FrameIndex, METADATA_UUID, Metadata, ReadAt, Result,
    checksums::Checksums,
    container::{BoxHeader, Boxes, CHECKSUMS_UUID, Structure},
    h264::Survey,
    metadata::check_payload_size,
    track::{Table, Track, video_boxes},
};

const COPY_BYTES: u64 = 256 << 10;
const CHUNK_TABLE_ANCESTORS: [[u8; 4]; 5] = [*b"moov", *b"trak", *b"mdia", *b"minf", *b"stbl"];

/// Writes `mp4` to `out` as an MFV: `ftyp`, the metadata box, `moov`, the checksums, then the media.
///
/// The track is checked against `metadata`, and against any checksums that it already has, before
/// anything is written. Chunk offsets follow the media, growing to 64 bits if they must. Sync
/// samples that are not IDR pictures are no longer listed. A level too low for the stream is
/// raised, also where samples repeat the SPS, which are otherwise untouched. Earlier MFV boxes and
/// padding are dropped; other boxes follow the media.
pub fn inject(mp4: &dyn ReadAt, metadata: &Metadata, out: &mut dyn Write) -> Result<()> {
    let file = Structure::read(mp4)?;
    let Track { stream, samples } = Track::read(mp4, &file, metadata)?;
    let json = metadata.to_json_announcing_checksums();
    check_payload_size(json.len() as u64, 0)?;
    let all_samples = samples.in_decode_order();
    // New checksums must not vouch for old damage.
    if let Some(old) = Checksums::read(mp4, &file, all_samples.len())? {
        old.check_all(mp4, all_samples)?;
    }
    let Survey { key_frames, sps_offsets } = Survey::of(mp4, &stream, &samples)?;
    let mut patches = stream.level_patches(metadata.timeline(), &samples, &sps_offsets)?;
    patches.sort_unstable();
    let mp4 = &Patched { source: mp4, patches };
    let checksums = Checksums::of(mp4, all_samples)?;

    let mut ftyp = Vec::new();
    copy_box(mp4, file.movie.require(b"ftyp")?, &mut ftyp)?;
    let metadata_box = boxed(*b"uuid", &[&METADATA_UUID, json.as_bytes()].concat());
    let checksum_box_size = new_size(16 + Checksums::payload_size(all_samples.len()));
    let mut rewriter = MoovRewriter {
        mp4,
        file: &file,
        video_table: video_boxes(&file)?.require(b"stbl")?.offset(),
        key_frames: (key_frames != samples.key_frames()).then_some(key_frames),
        media_starts: Vec::new(),
        wide: false,
    };
    // Offsets depend on the size of `moov`, which depends only on their width.
    let beside_moov = (ftyp.len() + metadata_box.len()) as u64 + checksum_box_size;
    let old_moov = file.movie.require(b"moov")?;
    for wide in [false, true] {
        rewriter.wide = wide;
        rewriter.place_media(0);
        let media_start = beside_moov + rewriter.rewrite(old_moov)?.len() as u64;
        if rewriter.place_media(media_start) <= u32::MAX.into() {
            break;
        }
    }

    let moov = rewriter.rewrite(old_moov)?;
    let headers = [&ftyp[..], &metadata_box, &moov];
    for header in headers {
        out.write_all(header)?;
    }
    out.write_all(&boxed(*b"uuid", &[&CHECKSUMS_UUID[..], &checksums.payload(headers)].concat()))?;
    for media in &file.media {
        out.write_all(&box_header(*b"mdat", media.end - media.start))?;
        copy(mp4, media.clone(), out)?;
    }
    for header in Boxes::top_level(mp4)? {
        let header = header?;
        let is_done =
            matches!(&header.kind(), b"ftyp" | b"moov" | b"mdat" | b"free" | b"skip" | b"wide");
        if !is_done && !matches!(header.extended_type(), Some(METADATA_UUID | CHECKSUMS_UUID)) {
            copy_box(mp4, &header, out)?;
        }
    }
    Ok(())
}

/// A source with single bytes replaced.
struct Patched<'a> {
    source: &'a dyn ReadAt,
    /// By rising offset.
    patches: Vec<(u64, u8)>,
}

impl ReadAt for Patched<'_> {
    fn size(&self) -> io::Result<u64> {
        self.source.size()
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.source.read_exact_at(buffer, offset)?;
        let end = offset + buffer.len() as u64;
        let first = self.patches.partition_point(|&(at, _)| at < offset);
        for &(at, byte) in self.patches[first..].iter().take_while(|&&(at, _)| at < end) {
            buffer[(at - offset) as usize] = byte;
        }
        Ok(())
    }
}

struct MoovRewriter<'a> {
    mp4: &'a dyn ReadAt,
    file: &'a Structure,
    /// Where the video track's `stbl` is.
    video_table: u64,
    /// Those to list, unless the file lists them already.
    key_frames: Option<Vec<FrameIndex>>,
    /// Where each payload of `file.media` starts in the output.
    media_starts: Vec<u64>,
    wide: bool,
}

impl MoovRewriter<'_> {
    /// Lays the `mdat` boxes out from `start`, and returns where they end.
    fn place_media(&mut self, start: u64) -> u64 {
        self.media_starts.clear();
        self.file.media.iter().fold(start, |at, media| {
            let size = media.end - media.start;
            let end = at + new_size(size);
            self.media_starts.push(end - size);
            end
        })
    }

    fn rewrite(&self, header: &BoxHeader) -> Result<Vec<u8>> {
        for track in &self.file.tracks {
            if header.offset() == track.one_of(b"stco", b"co64")?.offset() {
                return self.rewrite_chunk_offsets(header);
            }
        }
        let mut payload = Vec::from_iter(header.extended_type().into_iter().flatten());
        if CHUNK_TABLE_ANCESTORS.starts_with(header.path().kinds()) {
            let key_frames =
                self.key_frames.as_deref().filter(|_| header.offset() == self.video_table);
            for child in header.children(self.mp4, 0) {
                let child = child?;
                if key_frames.is_none() || &child.kind() != b"stss" {
                    payload.extend(self.rewrite(&child)?);
                }
            }
            payload.extend(key_frames.map(sync_sample_box).unwrap_or_default());
        } else {
            copy(self.mp4, header.payload(), &mut payload)?;
        }
        Ok(boxed(header.kind(), &payload))
    }

    fn rewrite_chunk_offsets(&self, header: &BoxHeader) -> Result<Vec<u8>> {
        let was_wide = &header.kind() == b"co64";
        let mut table = Table::open(self.mp4, header, if was_wide { 8 } else { 4 })?;
        let mut payload = [[0; 4], table.entries.to_be_bytes()].concat();
        for _ in 0..table.entries {
            let old = table.fields.uint(was_wide)?;
            // `Track::read` saw every chunk inside an `mdat`, unless the file changed since.
            let index = self.file.media_holding(old..old).ok_or_else(|| {
                header.error(crate::ErrorKind::SampleOverrun, "a chunk in mdat", old)
            })?;
            let new = self.media_starts[index] + (old - self.file.media[index].start);
            payload.extend(&new.to_be_bytes()[if self.wide { 0 } else { 4 }..]);
        }
        Ok(boxed(if self.wide { *b"co64" } else { *b"stco" }, &payload))
    }
}

/// Samples count from 1, and a key frame's place in decode order is its frame number.
fn sync_sample_box(key_frames: &[FrameIndex]) -> Vec<u8> {
    let numbers = key_frames.iter().map(|frame| frame.0 + 1);
    let words = [0, key_frames.len() as u32].into_iter().chain(numbers);
    boxed(*b"stss", &Vec::from_iter(words.flat_map(u32::to_be_bytes)))
}

fn box_header(kind: [u8; 4], payload_size: u64) -> Vec<u8> {
    match u32::try_from(payload_size + 8) {
        Ok(size) => [size.to_be_bytes(), kind].concat(),
        Err(_) => [&1_u32.to_be_bytes()[..], &kind, &(payload_size + 16).to_be_bytes()].concat(),
    }
}

fn new_size(payload_size: u64) -> u64 {
    box_header([0; 4], payload_size).len() as u64 + payload_size
}

fn boxed(kind: [u8; 4], payload: &[u8]) -> Vec<u8> {
    [&box_header(kind, payload.len() as u64), payload].concat()
}

/// Writes the header anew, because "to the end of the file" stops being true when a box moves.
fn copy_box(source: &dyn ReadAt, header: &BoxHeader, out: &mut dyn Write) -> Result<()> {
    let extended_type = Vec::from_iter(header.extended_type().into_iter().flatten());
    out.write_all(&box_header(header.kind(), extended_type.len() as u64 + header.payload_size()))?;
    out.write_all(&extended_type)?;
    copy(source, header.payload(), out)
}

fn copy(source: &dyn ReadAt, range: Range<u64>, out: &mut dyn Write) -> Result<()> {
    let mut buffer = vec![0; COPY_BYTES.min(range.end - range.start) as usize];
    for start in range.clone().step_by(COPY_BYTES as usize) {
        let part = &mut buffer[..COPY_BYTES.min(range.end - start) as usize];
        source.read_exact_at(part, start)?;
        out.write_all(part)?;
    }
    Ok(())
}
