//! The facts in a sequence parameter set (H.264, 7.3.2.1).

use std::fmt;

use h264_reader::{
    nal::sps::{ChromaFormat, FrameMbsFlags, SeqParameterSet},
    rbsp::{BitReader, decode_nal},
};

use super::level::IDC_1B;
use crate::{Error, ErrorKind, Level, Profile, Result, Size, limits::MAX_SIDE};

/// In Baseline and Main, this flag turns level 1.1 into 1b.
pub(super) const CONSTRAINT_SET_3: u8 = 0x10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sps {
    pub(super) profile: Profile,
    pub(super) level: Level,
    pub(super) coded_size: Size,
    pub(super) size: Size,
    pub(super) reference_frames: u32,
    pub(super) buffered_frames: u32,
    pub(super) reorder_depth: Option<u32>,
}

impl Sps {
    /// Reads a whole NAL unit. Errors name `location`.
    pub(super) fn parse(nal: &[u8], location: &dyn fmt::Display) -> Result<Self> {
        let refuse = |expected: &str, found: &dyn fmt::Display| {
            Error::new(ErrorKind::UnsupportedStream, location, expected, found)
        };
        let damaged = || refuse("a valid SPS", &"a damaged one");
        let &[header, profile_idc, constraints, level_idc, _, ..] = nal else {
            return Err(damaged());
        };
        if header & 0x9f != 7 {
            return Err(damaged());
        }
        let profile = match profile_idc {
            66 => Profile::Baseline,
            77 => Profile::Main,
            100 => Profile::High,
            _ => {
                return Err(refuse(
                    "Baseline, Main or High",
                    &format!("profile_idc {profile_idc}"),
                ));
            }
        };
        let is_1b =
            level_idc == 11 && profile != Profile::High && constraints & CONSTRAINT_SET_3 != 0;
        let level = Level::from_idc(if is_1b { IDC_1B } else { level_idc }).ok_or_else(|| {
            Error::new(ErrorKind::FalseLevel, location, "a level that exists", level_idc)
        })?;

        let sps = parse_at_any_level(nal).ok_or_else(damaged)?;
        let chroma = &sps.chroma_info;
        if chroma.chroma_format != ChromaFormat::YUV420 {
            return Err(refuse("4:2:0", &format!("{:?}", chroma.chroma_format)));
        }
        let extra_bits = chroma.bit_depth_luma_minus8.max(chroma.bit_depth_chroma_minus8);
        if extra_bits != 0 {
            return Err(refuse("8 bits", &(8 + u32::from(extra_bits))));
        }
        if sps.frame_mbs_flags != FrameMbsFlags::Frames {
            return Err(refuse("progressive frames", &"interlace"));
        }
        let pixels = |minus_one: u32| minus_one.saturating_add(1).saturating_mul(16);
        let coded_size = Size::new(
            pixels(sps.pic_width_in_mbs_minus1),
            pixels(sps.pic_height_in_map_units_minus1),
        );
        if coded_size.width.max(coded_size.height) > MAX_SIDE {
            let expected = format!("at most {MAX_SIDE} pixels a side");
            return Err(Error::new(ErrorKind::LimitExceeded, location, expected, coded_size));
        }
        let (width, height) = sps.pixel_dimensions().map_err(|_| damaged())?;
        let vui = sps.vui_parameters.as_ref();
        if let Some((across, down)) = vui.and_then(|vui| vui.aspect_ratio_info.as_ref()?.get())
            && across != down
        {
            let found = format!("{across}:{down}");
            return Err(Error::new(ErrorKind::UnsupportedTrack, location, "square pixels", found));
        }
        let declared = vui.and_then(|vui| vui.bitstream_restrictions.as_ref());
        let declared_buffer = declared.map_or(0, |declared| declared.max_dec_frame_buffering);
        Ok(Self {
            profile,
            level,
            coded_size,
            size: Size::new(width, height),
            reference_frames: sps.max_num_ref_frames,
            buffered_frames: sps.max_num_ref_frames.max(declared_buffer),
            reorder_depth: declared.map(|declared| declared.max_num_reorder_frames),
        })
    }
}

/// The parser calls an SPS with a false level damaged. We have a better word for that.
pub(super) fn parse_at_any_level(nal: &[u8]) -> Option<SeqParameterSet> {
    let unlimited = [nal.get(..3)?, &[Level::MAX.idc()], nal.get(4..)?].concat();
    SeqParameterSet::from_bits(BitReader::new(&*decode_nal(&unlimited).ok()?)).ok()
}
