//! A decoded frame, described so that its samples can be read without FFmpeg.

use ffmpeg_next::{Rational, ffi, format::Pixel, frame, software::scaling};
use mfv_format::Size;
use num_rational::Ratio;

use crate::media::{ColorTags, Component, Fraction, VideoFrame};

pub struct RawFrame {
    frame: frame::Video,
    /// The format as decoded, before any conversion.
    original: Pixel,
}

fn descriptor(format: Pixel) -> Option<&'static ffi::AVPixFmtDescriptor> {
    // SAFETY: FFmpeg returns null or an entry of a static table.
    unsafe { ffi::av_pix_fmt_desc_get(format.into()).as_ref() }
}

fn has_flag(format: Pixel, flags: impl Into<i64>) -> bool {
    let flags = flags.into() as u64;
    descriptor(format).is_some_and(|descriptor| descriptor.flags & flags != 0)
}

fn components_of(format: Pixel) -> &'static [ffi::AVComponentDescriptor] {
    descriptor(format).map_or(&[], |format| &format.comp[..format.nb_components.into()])
}

impl RawFrame {
    fn raw(&self) -> &ffi::AVFrame {
        // SAFETY: the frame is valid while `self` lives.
        unsafe { &*self.frame.as_ptr() }
    }

    pub fn is_rgb(&self) -> bool {
        has_flag(self.frame.format(), ffi::AV_PIX_FMT_FLAG_RGB)
    }

    pub fn bit_depth(&self) -> u32 {
        components_of(self.original).iter().map(|it| it.depth as u32).max().unwrap_or(8)
    }

    /// As [`super::VideoTrack::matrix`], for streams that carry it in their frames.
    pub fn matrix(&self) -> Option<[i32; 4]> {
        display_matrix(self.frame.side_data(frame::side_data::Type::DisplayMatrix)?.data())
    }

    pub fn icc_profile(&self) -> Option<Vec<u8>> {
        Some(self.frame.side_data(frame::side_data::Type::IccProfile)?.data().to_vec())
    }

    pub fn timestamp(&self) -> Option<i64> {
        self.frame.timestamp()
    }
}

impl VideoFrame for RawFrame {
    fn size(&self) -> Size {
        Size::new(self.frame.width(), self.frame.height())
    }

    fn components(&self) -> Vec<Component<'_>> {
        (components_of(self.frame.format()).iter())
            .map(|component| Component {
                bytes: &self.frame.data(component.plane as usize)[component.offset as usize..],
                stride: self.frame.stride(component.plane as usize),
                step: component.step as usize,
                depth: component.depth as u32,
                shift: component.shift as u32,
            })
            .collect()
    }

    fn chroma_shifts(&self) -> (u8, u8) {
        descriptor(self.frame.format()).map_or((0, 0), |it| (it.log2_chroma_w, it.log2_chroma_h))
    }

    fn chroma_is_centred(&self) -> Option<(bool, bool)> {
        use ffmpeg_next::chroma::Location::*;
        match self.frame.chroma_location() {
            Unspecified => None,
            Left | BottomLeft => Some((false, true)),
            Center | Bottom => Some((true, true)),
            TopLeft => Some((false, false)),
            Top => Some((true, false)),
        }
    }

    fn is_grey(&self) -> bool {
        components_of(self.frame.format()).len() < 3
    }

    fn has_alpha(&self) -> bool {
        components_of(self.frame.format()).len().is_multiple_of(2)
    }

    fn color_tags(&self) -> ColorTags {
        let raw = self.raw();
        let is_jpeg = self.original.descriptor().is_some_and(|it| it.name().starts_with("yuvj"));
        ColorTags {
            matrix: raw.colorspace as u8,
            transfer: raw.color_trc as u8,
            primaries: raw.color_primaries as u8,
            is_full_range: match raw.color_range {
                ffi::AVColorRange::AVCOL_RANGE_JPEG => Some(true),
                _ if is_jpeg => Some(true),
                ffi::AVColorRange::AVCOL_RANGE_MPEG => Some(false),
                _ => None,
            },
        }
    }

    fn pixel_aspect(&self) -> Option<Fraction> {
        fraction(self.frame.aspect_ratio())
    }

    fn first_field(&self) -> Option<u32> {
        self.frame.is_interlaced().then(|| u32::from(!self.frame.is_top_first()))
    }
}

pub(super) fn fraction(value: Rational) -> Option<Fraction> {
    (value.0 > 0 && value.1 > 0).then(|| Ratio::new(value.0.into(), value.1.into()))
}

/// The corner of a 3 by 3 display matrix that rotates and mirrors.
pub(super) fn display_matrix(bytes: &[u8]) -> Option<[i32; 4]> {
    let (values, _) = bytes.get(..36)?.as_chunks();
    Some([0, 1, 3, 4].map(|index| i32::from_ne_bytes(values[index])))
}

/// Repacks the rare formats that [`Component`] cannot describe. Colour is not converted.
#[derive(Default)]
pub(super) struct Converter(Option<scaling::Context>);

impl Converter {
    pub(super) fn readable(&mut self, frame: frame::Video) -> Result<RawFrame, String> {
        let original = frame.format();
        if is_readable(&frame) {
            return Ok(RawFrame { frame, original });
        }
        let is_yuv = components_of(original).len() >= 3
            && !has_flag(original, ffi::AV_PIX_FMT_FLAG_RGB)
            && !matches!(original, Pixel::XYZ12LE | Pixel::XYZ12BE);
        let is_deep = components_of(original).iter().any(|component| component.depth > 8);
        let target = match (is_yuv, is_deep, has_flag(original, ffi::AV_PIX_FMT_FLAG_ALPHA)) {
            (true, _, true) => Pixel::YUVA444P16LE,
            (true, _, false) => Pixel::YUV444P16LE,
            (false, true, true) => Pixel::RGBA64LE,
            (false, true, false) => Pixel::RGB48LE,
            (false, false, true) => Pixel::RGBA,
            (false, false, false) => Pixel::RGB24,
        };
        let (width, height) = (frame.width(), frame.height());
        let unreadable = |_| format!("the pixel format {original:?}");
        let wanted = scaling::context::Definition { format: original, width, height };
        let scaler = match self.0.take().filter(|scaler| *scaler.input() == wanted) {
            Some(scaler) => scaler,
            None => {
                let flags = scaling::Flags::BILINEAR
                    | scaling::Flags::ACCURATE_RND
                    | scaling::Flags::BITEXACT;
                scaling::Context::get(original, width, height, target, width, height, flags)
                    .map_err(unreadable)?
            }
        };
        let mut converted = frame::Video::empty();
        self.0.insert(scaler).run(&frame, &mut converted).map_err(unreadable)?;
        // SAFETY: both frames are valid.
        super::check(unsafe { ffi::av_frame_copy_props(converted.as_mut_ptr(), frame.as_ptr()) })
            .map_err(unreadable)?;
        Ok(RawFrame { frame: converted, original })
    }
}

fn is_readable(frame: &frame::Video) -> bool {
    let format = frame.format();
    let exotic = ffi::AV_PIX_FMT_FLAG_BE
        | ffi::AV_PIX_FMT_FLAG_PAL
        | ffi::AV_PIX_FMT_FLAG_BITSTREAM
        | ffi::AV_PIX_FMT_FLAG_HWACCEL
        | ffi::AV_PIX_FMT_FLAG_BAYER
        | ffi::AV_PIX_FMT_FLAG_FLOAT;
    // SAFETY: the frame is valid.
    let strides = unsafe { (*frame.as_ptr()).linesize };
    let is_plain = |component: &ffi::AVComponentDescriptor| {
        let fills_its_bytes = match component.depth {
            8 => component.shift == 0,
            9..=16 => {
                component.shift == 0 && has_flag(format, ffi::AV_PIX_FMT_FLAG_PLANAR)
                    || component.shift + component.depth == 16
            }
            _ => false,
        };
        fills_its_bytes && strides[component.plane as usize] > 0
    };
    !has_flag(format, exotic)
        && !matches!(format, Pixel::XYZ12LE | Pixel::UYYVYY411 | Pixel::None)
        && components_of(format).iter().all(is_plain)
}
