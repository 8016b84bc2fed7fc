//! What an AVIF, HEIC or JPEG 2000 file says about itself that FFmpeg does not pass on (ISO/IEC 23008-12).

use std::{fs::File, path::Path};

use anyhow::{Result, anyhow, ensure};
use mfv_format::Boxes;

use super::mov::payload_of;
use crate::media::Damage;

const BRANDS: [&[u8]; 6] = [b"avif", b"avis", b"heic", b"heix", b"mif1", b"msf1"];
const ALPHA_URNS: [&[u8]; 2] =
    [b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", b"urn:mpeg:hevc:2015:auxid:1"];

#[derive(Default)]
pub(super) struct Heif {
    pub(super) has_alpha: bool,
    pub(super) is_premultiplied: bool,
    pub(super) is_turned: bool,
    pub(super) icc_profile: Option<Vec<u8>>,
    /// The payload of a `clap`.
    pub(super) aperture: Option<Vec<u8>>,
    is_tiled: bool,
    /// Its boxes are whole, and hold a still and no track.
    is_whole_still: bool,
}

impl Heif {
    /// All false for a file of another kind.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let mut heif = Self::default();
        let first = Boxes::top_level(&file)?.next().and_then(Result::ok);
        let brands =
            first.filter(|first| &first.kind() == b"ftyp").map(|ftyp| payload_of(&file, &ftyp));
        if brands.is_some_and(|brands| brands.chunks(4).any(|brand| BRANDS.contains(&brand))) {
            heif.visit(&file, Boxes::top_level(&file)?);
            let mut boxes = Boxes::top_level(&file)?;
            heif.is_whole_still = boxes.all(|header| header.is_ok_and(|it| &it.kind() != b"moov"));
        } else if first.is_some_and(|first| &first.kind() == b"jP  ") {
            heif.visit(&file, Boxes::top_level(&file)?);
        }
        ensure!(
            !heif.is_tiled,
            "the image is stored in tiles, which are not supported. Export it as PNG"
        );
        Ok(heif)
    }

    /// An FFmpeg that knows no HEIC stills takes one for a video that lost its index.
    pub(super) fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        match self.is_whole_still && error.is::<Damage>() {
            true => anyhow!("this FFmpeg cannot read this HEIC or AVIF still. Export it as PNG"),
            false => error,
        }
    }

    /// Damage is left for the demuxer to report.
    fn visit(&mut self, file: &File, boxes: Boxes) {
        for header in boxes.map_while(Result::ok) {
            let payload = || payload_of(file, &header);
            let mut descend = |skip| self.visit(file, header.children(file, skip));
            match &header.kind() {
                b"moov" | b"trak" | b"tref" | b"mdia" | b"minf" | b"stbl" | b"iprp" | b"ipco"
                | b"jp2h" => descend(0),
                b"meta" | b"iref" => descend(4),
                b"stsd" => descend(8),
                b"av01" | b"hvc1" => descend(78),
                b"auxC" | b"auxi" => {
                    self.has_alpha |= ALPHA_URNS
                        .iter()
                        .any(|urn| payload().get(4..).is_some_and(|own| own.starts_with(urn)));
                }
                b"clap" if self.aperture.is_none() => self.aperture = Some(payload()),
                b"colr" if self.icc_profile.is_none() => {
                    let payload = payload();
                    self.icc_profile = match &payload[..] {
                        [b'p', b'r', b'o', b'f', profile @ ..]
                        | [b'r', b'I', b'C', b'C', profile @ ..]
                        | [2 | 3, _, _, profile @ ..] => Some(profile.to_vec()),
                        _ => None,
                    };
                }
                b"prem" => self.is_premultiplied = true,
                b"irot" => {
                    self.is_turned |= payload().first().is_some_and(|quarters| quarters & 3 != 0)
                }
                b"imir" => self.is_turned = true,
                b"iinf" => self.is_tiled |= payload().windows(6).any(|field| field == b"\0\0grid"),
                _ => {}
            }
        }
    }
}
