//! The first stage: what a source really is, and its pictures in order.

mod animation;
mod asset;
mod color;
mod format;
mod png;
mod profile;
mod scrutiny;
mod still;
mod timing;
mod video;

use std::{
    ffi::OsStr,
    fs::File,
    ops::Range as Span,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use image::metadata::Orientation;
use mfv_format::{ReadAt, Size, limits::MAX_FRAMES};

pub use asset::{is_asset, top_level_boxes};
pub use color::{AlphaClaim, SourceColor};
pub use profile::Profile;
pub use scrutiny::{Doubt, Scrutiny};
pub use timing::{Timing, common_rates};

use self::profile::Profiles;
use crate::{
    files::{is_lfs_pointer, sequence::find_frames},
    media::{Alpha, Damage, Fraction, Picture, check_size},
    report::Notices,
    settings::convert::{SourceAlpha, SourceOptions},
};

pub type Pictures<'a> = Box<dyn Iterator<Item = Result<Picture>> + 'a>;

#[derive(Clone, Debug)]
pub struct Facts {
    pub container: String,
    pub codec: String,
    /// The first picture as stored.
    pub size: Size,
    pub pixel_aspect: Fraction,
    pub orientation: Orientation,
    pub is_interlaced: bool,
    pub bit_depth: u32,
    /// [`Alpha::Opaque`] when there is no alpha channel. See [`Source::alpha_claim`].
    pub alpha: Alpha,
    pub color: SourceColor,
    pub timing: Timing,
    /// Why there are no frames after those in `timing`, unless the source simply ends.
    pub damage: Option<Damage>,
    pub streams: Option<Streams>,
}

impl Facts {
    pub fn has_sound(&self) -> bool {
        self.streams.as_ref().is_some_and(|streams| streams.audio.is_some())
    }
}

#[derive(Clone, Debug)]
pub struct Streams {
    pub video: usize,
    pub all_video: Vec<usize>,
    pub audio: Option<usize>,
    /// When the first frame is shown, in seconds on the container's clock.
    pub start: Fraction,
}

/// Pictures that are made from those of other sources.
pub trait Derived: Sync {
    fn pictures(&self, frames: Span<usize>) -> Result<Pictures<'_>>;

    fn files(&self) -> &[PathBuf];
}

enum Reader {
    Derived(Box<dyn Derived>),
    Images(still::Images),
    Animation(animation::Animation),
    Video(Box<video::Video>),
}

/// What opening any kind of source gives.
struct Opened<R> {
    reader: R,
    facts: Facts,
    claim: AlphaClaim,
    profiles: Profiles,
}

impl<R> Opened<R> {
    fn with_reader(self, wrap: impl FnOnce(R) -> Reader) -> Opened<Reader> {
        let Self { reader, facts, claim, profiles } = self;
        Opened { reader: wrap(reader), facts, claim, profiles }
    }
}

pub struct Source {
    pub path: PathBuf,
    pub facts: Facts,
    /// How sure [`Facts::alpha`] is.
    pub alpha_claim: AlphaClaim,
    profiles: Profiles,
    reader: Reader,
}

impl Source {
    pub fn open(
        path: &Path,
        options: &SourceOptions,
        scrutiny: Scrutiny,
        notices: &mut Notices,
    ) -> Result<Self> {
        let Opened { reader, mut facts, claim, profiles } = match find_frames(path, notices)? {
            Some(files) => {
                still::Images::open(files, options, notices)?.with_reader(Reader::Images)
            }
            None => open_file(path, options, scrutiny, notices)?,
        };
        if let Some(stream) = options.stream.filter(|&stream| stream > 0 && facts.streams.is_none())
        {
            bail!("images have no stream {stream}. Leave out --stream");
        }
        if facts.timing.frames() == 0 {
            return Err(facts.damage.unwrap_or_else(|| Damage::at(0, "it has no frames")).into());
        }
        check_size(facts.size)?;
        match options.source_alpha.map(Alpha::from) {
            Some(Alpha::Opaque) => facts.alpha = Alpha::Opaque,
            Some(stated) if facts.alpha == Alpha::Opaque => {
                notices.warn(format!("--source-alpha is {stated}, but there is no alpha channel"));
            }
            Some(stated) => facts.alpha = stated,
            None => {}
        }
        let alpha_claim = match options.source_alpha {
            _ if facts.alpha == Alpha::Opaque => AlphaClaim::Settled,
            Some(SourceAlpha::WhiteMatte) => AlphaClaim::WhiteMatte,
            Some(_) => AlphaClaim::Settled,
            None => claim,
        };
        Ok(Self { path: path.to_owned(), facts, alpha_claim, profiles, reader })
    }

    pub fn derived(facts: Facts, pictures: impl Derived + 'static) -> Self {
        Self {
            path: pictures.files()[0].clone(),
            facts,
            alpha_claim: AlphaClaim::Settled,
            profiles: Profiles::default(),
            reader: Reader::Derived(Box::new(pictures)),
        }
    }

    pub fn is_derived(&self) -> bool {
        matches!(self.reader, Reader::Derived(_))
    }

    /// Only a video has a container that can mislead.
    pub fn doubt(&self) -> Doubt {
        match &self.reader {
            Reader::Video(video) => video.doubt.clone(),
            _ => Doubt::default(),
        }
    }

    /// The pictures of these frames, which must be among those in [`Facts::timing`].
    pub fn pictures(&self, frames: Span<usize>) -> Result<Pictures<'_>> {
        match &self.reader {
            Reader::Derived(derived) => derived.pictures(frames),
            Reader::Images(images) => Ok(images.pictures(frames)),
            Reader::Animation(animation) => animation.pictures(frames),
            Reader::Video(video) => video.pictures(frames),
        }
    }

    /// What a frame's colours must go through to be sRGB.
    pub fn profile(&self, frame: usize) -> Option<&Profile> {
        self.profiles.of(frame)
    }

    /// Every file that is read.
    pub fn files(&self) -> &[PathBuf] {
        match &self.reader {
            Reader::Derived(derived) => derived.files(),
            Reader::Images(images) => &images.files,
            _ => std::slice::from_ref(&self.path),
        }
    }
}

fn open_file(
    path: &Path,
    options: &SourceOptions,
    scrutiny: Scrutiny,
    notices: &mut Notices,
) -> Result<Opened<Reader>> {
    let metadata = path.metadata().context("cannot open the file")?;
    ensure!(metadata.is_file(), "this is a pipe or device. Save it as a file first");
    ensure!(metadata.len() > 0, "the file is empty. Copy or export it again");
    let file = File::open(path).context("cannot open the file")?;
    ensure!(!is_lfs_pointer(&file), "this is a Git LFS pointer, not the clip. Run `git lfs pull`");
    ensure!(
        !is_asset(&file),
        "this is already an MFV asset. Convert the artwork that it was made from"
    );
    check_is_no_archive(&file)?;
    if let Some(animation) = animation::Animation::open(path, options, notices)? {
        return Ok(animation.with_reader(Reader::Animation));
    }
    let opened = if format::Format::of(path)?.is_some() {
        still::Images::open(vec![path.to_owned()], options, notices)?.with_reader(Reader::Images)
    } else {
        let video = video::Video::open(path, options, scrutiny, notices)?;
        video.with_reader(|video| Reader::Video(Box::new(video)))
    };
    if opened.facts.timing.frames() == 1 && has_neighbour(path) {
        notices.note("this is one frame of a numbered sequence. Its folder or a pattern such as fx_%04d.png takes them all");
    }
    Ok(opened)
}

/// Whether a file with the next or the previous number lies beside this one.
fn has_neighbour(path: &Path) -> bool {
    let Some(name) = path.file_name().and_then(OsStr::to_str) else { return false };
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let end = stem.trim_end_matches(|letter: char| !letter.is_ascii_digit()).len();
    let start = stem[..end].trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
    let Ok(own) = name[start..end].parse::<i128>() else { return false };
    let (before, width, after) = (&name[..start], end - start, &name[end..]);
    let exists =
        |other: i128| path.with_file_name(format!("{before}{other:0width$}{after}")).exists();
    exists(own.saturating_add(1)) || exists(own - 1)
}

fn check_is_no_archive(file: &File) -> Result<()> {
    let signatures: [(&str, u64, &[u8]); 5] = [
        ("ZIP", 0, b"PK\x03\x04"),
        ("7z", 0, b"7z\xbc\xaf"),
        ("RAR", 0, b"Rar!"),
        ("gzip", 0, b"\x1f\x8b\x08"),
        ("tar", 257, b"ustar"),
    ];
    for (kind, offset, signature) in signatures {
        let mut found = vec![0; signature.len()];
        ensure!(
            file.read_exact_at(&mut found, offset).is_err() || found != signature,
            "this is a {kind} archive. Unpack it, and convert the folder of frames"
        );
    }
    Ok(())
}

fn check_frame_count(frames: usize) -> Result<()> {
    ensure!(
        frames <= MAX_FRAMES as usize,
        "there are more frames than the limit of {MAX_FRAMES}. Export a shorter clip"
    );
    Ok(())
}
