//! Animated WebP (RFC 9649, 2.7). The `image` crate decodes each frame as a still: its own
//! animation support clears the whole canvas where only the last frame's area should be.

use std::{
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use image::ImageFormat;
use mfv_format::Size;
use num_rational::Ratio;

use super::{
    Patches,
    canvas::{Disposal, Patch},
};
use crate::media::{Fraction, check_size};

const HAS_ANIMATION: u8 = 0x02;
const HAS_ALPHA: u8 = 0x10;
const DISPOSES: u8 = 0x01;
const REPLACES: u8 = 0x02;
/// The fields of an `ANMF` chunk, before the frame's own chunks.
const FRAME_HEADER_BYTES: usize = 16;

pub(super) struct WebP {
    file: BufReader<File>,
    /// The bytes that the RIFF header promises and that have not been read.
    bytes_left: u64,
    size: Size,
    profile: Option<Vec<u8>>,
}

fn u24(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], 0])
}

fn chunk(kind: &[u8; 4], payload: &[u8]) -> Vec<u8> {
    [kind, &(payload.len() as u32).to_le_bytes(), payload].concat()
}

impl WebP {
    /// `None` for a still WebP.
    pub(super) fn open(path: &Path) -> Result<Option<Self>> {
        let mut file = BufReader::new(File::open(path)?);
        let mut start = [0; 30];
        if file.read_exact(&mut start).is_err()
            || &start[12..16] != b"VP8X"
            || start[20] & HAS_ANIMATION == 0
        {
            return Ok(None);
        }
        let riff_size = u32::from_le_bytes([start[4], start[5], start[6], start[7]]);
        let bytes_left = u64::from(riff_size).saturating_sub(22);
        Ok(Some(Self {
            file,
            bytes_left,
            size: Size::new(u24(&start, 24) + 1, u24(&start, 27) + 1),
            profile: None,
        }))
    }

    /// The payload of the next `ANMF` chunk.
    fn next_frame(&mut self) -> Result<Option<Vec<u8>>> {
        while self.bytes_left >= 8 {
            let mut header = [0; 8];
            self.file.read_exact(&mut header).context("the file ends early")?;
            let size = u64::from(u32::from_le_bytes([header[4], header[5], header[6], header[7]]));
            let mut payload = Vec::new();
            (&mut self.file).take(size.next_multiple_of(2)).read_to_end(&mut payload)?;
            ensure!(payload.len() as u64 >= size, "the file ends early");
            self.bytes_left = self.bytes_left.saturating_sub(8 + payload.len() as u64);
            if header.starts_with(b"ANMF") {
                ensure!(payload.len() > FRAME_HEADER_BYTES, "it has no picture");
                return Ok(Some(payload));
            } else if header.starts_with(b"ICCP") {
                self.profile = Some(payload);
            }
        }
        Ok(None)
    }
}

impl Patches for WebP {
    fn size(&self) -> Size {
        self.size
    }

    fn profile(&self) -> Option<Vec<u8>> {
        self.profile.clone()
    }

    fn skip(&mut self) -> Result<Option<Fraction>> {
        Ok(self.next_frame()?.map(|frame| Ratio::new(u24(&frame, 12).into(), 1000)))
    }

    fn decode(&mut self) -> Result<Option<Patch>> {
        let Some(frame) = self.next_frame()? else { return Ok(None) };
        check_size(Size::new(u24(&frame, 6) + 1, u24(&frame, 9) + 1))?;
        let (flags, data) = (frame[15], &frame[FRAME_HEADER_BYTES..]);
        let alpha = if data.starts_with(b"VP8 ") { 0 } else { HAS_ALPHA };
        let header = chunk(b"VP8X", &[&[alpha, 0, 0, 0], &frame[6..12]].concat());
        let still = chunk(b"RIFF", &[b"WEBP", &header[..], data].concat());
        Ok(Some(Patch {
            x: 2 * u24(&frame, 0),
            y: 2 * u24(&frame, 3),
            pixels: image::load_from_memory_with_format(&still, ImageFormat::WebP)?.into_rgba16(),
            blends: flags & REPLACES == 0,
            disposal: if flags & DISPOSES == 0 { Disposal::Keep } else { Disposal::Clear },
        }))
    }
}
