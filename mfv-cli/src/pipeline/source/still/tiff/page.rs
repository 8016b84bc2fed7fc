//! One page of a TIFF, as the `tiff` crate is shown it.
//!
//! The crate refuses palettes, and drops or garbles channels that it does not expect. Told that a
//! page is grey, it hands over every sample as stored. So it reads the file through patches: that
//! word, the page's place as the first in the file, and a height of whole tiles, without which it
//! overruns a plane.

use std::{
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use anyhow::Result;
use mfv_format::ReadAt;

use crate::pipeline::source::{
    format::open,
    still::header::{Page, damaged},
};

const WIDTH: u64 = 256;
const HEIGHT: u64 = 257;
const TILE_HEIGHT: u64 = 323;
const PHOTOMETRIC: u64 = 262;
const BLACK_IS_ZERO: u64 = 1;
const NEW_SUBFILE_TYPE: u64 = 254;
/// The bits of that tag for a thumbnail and for a mask.
const NO_FRAME: u64 = 0b101;
const SHORT: u64 = 3;

/// The shape of a file's directories.
struct Directories {
    file: File,
    is_big_endian: bool,
    /// The bytes of an offset: 8 in a BigTIFF.
    wide: u64,
}

/// A tag with one small value.
struct Entry {
    tag: u64,
    value: u64,
    /// Where the value is, and its length.
    place: (u64, u64),
}

impl Directories {
    fn open(path: &Path) -> Result<Self> {
        let (file, mut start) = (open(path)?.into_inner(), [0; 4]);
        file.read_exact_at(&mut start, 0).map_err(damaged)?;
        let wide = if start[2..].contains(&43) { 8 } else { 4 };
        Ok(Self { file, is_big_endian: start[0] == b'M', wide })
    }

    fn number(&self, bytes: &[u8]) -> u64 {
        let join = |number, byte: &u8| number << 8 | u64::from(*byte);
        if self.is_big_endian {
            bytes.iter().fold(0, join)
        } else {
            bytes.iter().rev().fold(0, join)
        }
    }

    fn bytes_at(&self, at: u64, length: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        self.file.read_exact_at(&mut bytes, at).map_err(|_| damaged("the file ends early"))?;
        Ok(bytes)
    }

    fn patch(&self, (at, length): (u64, u64), number: u64) -> (u64, Vec<u8>) {
        let mut bytes = number.to_le_bytes()[..length as usize].to_vec();
        if self.is_big_endian {
            bytes.reverse();
        }
        (at, bytes)
    }

    fn first(&self) -> Result<Page> {
        Ok(self.number(&self.bytes_at(self.wide, self.wide)?))
    }

    /// A directory's entries, and where the next one is.
    fn read(&self, page: Page) -> Result<(Vec<Entry>, Page)> {
        let (count_bytes, entry_bytes) = if self.wide == 8 { (8, 20) } else { (2, 12) };
        let count = self.number(&self.bytes_at(page, count_bytes)?).min(u16::MAX.into());
        let table = self.bytes_at(page + count_bytes, count * entry_bytes + self.wide)?;
        let (table, next) = table.split_at((count * entry_bytes) as usize);
        let mut entries = Vec::new();
        for (index, entry) in (0..).zip(table.chunks(entry_bytes as usize)) {
            let length = if self.number(&entry[2..4]) == SHORT { 2 } else { 4 };
            let value_at = 4 + self.wide;
            entries.push(Entry {
                tag: self.number(&entry[..2]),
                value: self.number(&entry[value_at as usize..][..length as usize]),
                place: (page + count_bytes + index * entry_bytes + value_at, length),
            });
        }
        Ok((entries, self.number(next)))
    }
}

/// 0 if the tag is missing.
fn value_of(entries: &[Entry], tag: u64) -> u64 {
    entries.iter().find(|entry| entry.tag == tag).map_or(0, |entry| entry.value)
}

/// The pages that are pictures in their own right.
pub(in crate::pipeline::source::still) fn pages(path: &Path) -> Result<Vec<Page>> {
    let directories = Directories::open(path)?;
    let (mut pages, mut seen) = (Vec::new(), std::collections::HashSet::new());
    let (mut page, mut sizes) = (directories.first()?, Vec::new());
    while page != 0 && seen.insert(page) {
        // A page that cannot be listed is left to be reported as its own frame.
        let (entries, next) = directories.read(page).unwrap_or_default();
        if value_of(&entries, NEW_SUBFILE_TYPE) & NO_FRAME == 0 {
            pages.push(page);
            sizes.push(value_of(&entries, WIDTH).saturating_mul(value_of(&entries, HEIGHT)));
        }
        page = next;
    }
    // Mipmaps and previews are often not flagged.
    if sizes.len() > 1 && sizes[1..].iter().all(|size| (1..sizes[0]).contains(size)) {
        pages.truncate(1);
    }
    if pages.is_empty() {
        pages.push(directories.first()?);
    }
    Ok(pages)
}

/// A TIFF whose first page is the one asked for, and is said to be grey.
pub(super) struct AsGrey {
    file: BufReader<File>,
    position: u64,
    patches: Vec<(u64, Vec<u8>)>,
    /// What the page really says.
    pub(super) photometric: u64,
    pub(super) height: u32,
    pub(super) is_tiled: bool,
    /// Whether the page really is the first.
    pub(super) is_first: bool,
}

impl AsGrey {
    pub(super) fn open(path: &Path, page: Option<Page>) -> Result<Self> {
        let page = match page {
            Some(page) => page,
            None => pages(path)?[0],
        };
        let directories = Directories::open(path)?;
        let (entries, _) = directories.read(page)?;
        let entry = entries.iter().find(|entry| entry.tag == PHOTOMETRIC);
        let entry = entry.ok_or_else(|| damaged("it does not say what its samples mean"))?;
        let mut patches = vec![
            directories.patch((directories.wide, directories.wide), page),
            directories.patch(entry.place, BLACK_IS_ZERO),
        ];
        let (height, tile) = (value_of(&entries, HEIGHT), value_of(&entries, TILE_HEIGHT));
        if let Some(own) = entries.iter().find(|entry| entry.tag == HEIGHT && tile > 0) {
            patches.push(directories.patch(own.place, height.next_multiple_of(tile)));
        }
        Ok(Self {
            file: open(path)?,
            position: 0,
            patches,
            height: height as u32,
            is_tiled: tile > 0,
            photometric: entry.value,
            is_first: page == directories.first()?,
        })
    }
}

impl Read for AsGrey {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let span = self.position..self.position + count as u64;
        for (start, bytes) in &self.patches {
            for (at, &byte) in (*start..).zip(bytes).filter(|(at, _)| span.contains(at)) {
                buffer[(at - span.start) as usize] = byte;
            }
        }
        self.position = span.end;
        Ok(count)
    }
}

impl Seek for AsGrey {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.file.seek(to)?;
        Ok(self.position)
    }
}
