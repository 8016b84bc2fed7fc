//! Decompression sessions.

use std::{collections::BTreeMap, ffi::c_void};

use rust_h264::decoder as h264;

use super::{
    Kind, Mishap, Outcome, Ref, Status, System, array,
    core_media::Format,
    core_video::{Image, Plane},
    create, sys, system,
};
use crate::decode::portable;

/// `kVTPixelTransferNotSupportedErr`
const CANNOT_CONVERT: Status = -12905;
/// `kVTVideoDecoderReferenceMissingErr`
const REFERENCE_MISSING: Status = -17694;

pub(super) struct Session {
    pub(super) is_dead: bool,
    pub(super) is_invalidated: bool,
    decoder: h264::Decoder,
    has_had_idr: bool,
    format: Format,
    format_object: Ref,
    pixel_format: u32,
    is_metal_compatible: bool,
    callback: sys::Callback,
}

impl Session {
    fn decode(&mut self, sample: &[u8], leaves_uncropped: bool) -> Outcome<Image> {
        let units = mfv_format::NalUnits::length_prefixed(sample, self.format.nal_length_size);
        let units = units.map(|unit| unit.is_whole.then_some(unit.bytes));
        let units: Vec<_> = units.collect::<Option<_>>().ok_or(sys::BAD_DATA)?;
        let is_idr = units.iter().any(|unit| unit[0] & 0x1f == 5);
        self.has_had_idr |= is_idr;
        if !self.has_had_idr {
            return Err(REFERENCE_MISSING);
        }
        let sets = self.format.sets.iter().map(Vec::as_slice).filter(|_| is_idr);
        let annex_b = Vec::from_iter(sets.chain(units).flat_map(|it| [&[0, 0, 0, 1], it])).concat();
        let picture = portable::decode(&mut self.decoder, &annex_b).or(Err(sys::BAD_DATA))?;

        // The real one converts to whichever range was asked for.
        let level: fn(u8) -> u8 = match (self.format.is_full_range, self.pixel_format) {
            (true, sys::NV12_LIMITED) => |it| (16 + u32::from(it) * 219 / 255) as u8,
            (false, sys::NV12_FULL) => |it| ((f32::from(it) - 16.0) * 255.0 / 219.0) as u8,
            _ => |it| it,
        };
        let (width, height) = (picture.width as usize, picture.height as usize);
        let size =
            [width, height].map(|it| it.next_multiple_of(if leaves_uncropped { 16 } else { 1 }));
        let luma = |x, y| (x < width && y < height).then(|| level(picture.y[y * width + x]));
        let chroma = |x: usize, y| {
            let plane = [&picture.u, &picture.v][x % 2];
            (x < width && y < height / 2).then(|| plane[y * (width / 2) + x / 2])
        };
        Ok(Image {
            format: self.pixel_format,
            planes: [Plane::new(size, 1, luma), Plane::new(size.map(|it| it / 2), 2, chroma)],
            is_metal_compatible: self.is_metal_compatible,
            locks: Vec::new(),
        })
    }
}

/// One call of the callback, and what the call that led to it returns.
struct Delivery {
    callback: sys::Callback,
    status: Status,
    image: Option<Ref>,
    returned: Status,
}

impl System {
    fn session(&mut self, session: Ref) -> Outcome<&mut Session> {
        self.get(session, |kind| if let Kind::Session(it) = kind { Some(&mut **it) } else { None })
    }

    fn decode(&mut self, session: Ref, sample: Ref, flags: u32) -> Outcome<Delivery> {
        let (block, format) = self.get(sample, |kind| match *kind {
            Kind::Sample { block, format } => Some((block, format)),
            _ => None,
        })?;
        let &mut Session { is_dead, is_invalidated, format_object, callback, .. } =
            self.session(session)?;
        self.require(!is_invalidated, "decoded with a session that was invalidated")?;
        self.require(format == format_object, "a sample has not its session's format")?;
        if is_dead {
            return Err(sys::INVALID_SESSION);
        }
        let (bytes, leaves_uncropped) =
            (self.get(block, Kind::block)?.clone(), self.leaves_uncropped);
        let decoded = self.session(session)?.decode(&bytes, leaves_uncropped);
        let gives_image = flags & sys::DO_NOT_OUTPUT == 0;
        // These two wait for a sample that has an image.
        let mishap = self
            .mishap
            .take_if(|it| gives_image || !matches!(it, Mishap::Dropped | Mishap::Format(_)));
        let (status, image, returned) = match (decoded, mishap) {
            (Err(status), _) | (_, Some(Mishap::ErrorInCallback(status))) => (status, None, 0),
            (_, Some(Mishap::Dropped)) => (0, None, 0),
            (Ok(image), Some(Mishap::ImageAndError(status))) => (0, Some(image), status),
            (Ok(image), Some(Mishap::Format(format))) => (0, Some(Image { format, ..image }), 0),
            (Ok(_), None) if !gives_image => (0, None, 0),
            (Ok(image), None) => (0, Some(image), 0),
        };
        self.images_given += u32::from(image.is_some());
        let image = image.map(|image| self.make(Kind::Image(image), &[]));
        Ok(Delivery { callback, status, image, returned })
    }
}

exports! {
    fn VTDecompressionSessionCreate(
        _allocator: Ref,
        format_object: Ref,
        _decoder_specification: Ref,
        image_attributes: Ref,
        callback: *const sys::Callback,
        out: *mut Ref,
    ) -> Status {
        create(out, |system| {
            let format = system.get(format_object, |kind| match kind {
                Kind::Format(format) => Some(format.clone()),
                _ => None,
            })?;
            let attributes: BTreeMap<_, _> = system.get(image_attributes, |kind| match kind {
                Kind::Dictionary(entries) => Some(entries.clone()),
                _ => None,
            })?;
            let asked = attributes.get(&sys::kCVPixelBufferPixelFormatTypeKey).ok_or(CANNOT_CONVERT)?;
            let pixel_format = system.get(*asked, |kind| match *kind {
                Kind::Number(number @ (0x3432_3076 | 0x3432_3066)) => Some(number),
                _ => None,
            })?;
            if system.is_in_background {
                return Err(sys::NOT_AVAILABLE_NOW);
            }
            if system.widest.is_some_and(|widest| format.width > widest) {
                return Err(sys::UNSUPPORTED_FORMAT);
            }
            let for_metal = attributes.get(&sys::kCVPixelBufferMetalCompatibilityKey);
            let session = Session {
                is_dead: false,
                is_invalidated: false,
                decoder: h264::Decoder::new(),
                has_had_idr: false,
                format,
                format_object,
                pixel_format,
                is_metal_compatible: for_metal == Some(&sys::kCFBooleanTrue),
                callback: array(callback, 1)[0],
            };
            Ok(system.make(Kind::Session(Box::new(session)), &[format_object]))
        })
    }

    fn VTDecompressionSessionDecodeFrame(
        session: Ref,
        sample: Ref,
        flags: u32,
        frame_context: *const c_void,
        _flags_out: *mut u32,
    ) -> Status {
        let delivery = system(|system| {
            system.may_fail()?;
            system.require(flags & !sys::DO_NOT_OUTPUT == 0, "only synchronous decoding is modelled")?;
            system.decode(session, sample, flags)
        });
        let Delivery { callback, status, image, returned } = match delivery {
            Ok(delivery) => delivery,
            Err(status) => return status,
        };
        let (lent, time) = (image.unwrap_or(Ref::NULL), sys::Time::default());
        // SAFETY: the session's maker gave the two together.
        unsafe { (callback.function)(callback.context, frame_context, status, 0, lent, time, time) };
        system(|system| image.into_iter().for_each(|image| system.release(image)));
        returned
    }

    fn VTDecompressionSessionInvalidate(session: Ref) {
        _ = system(|system| {
            let was_invalidated = std::mem::replace(&mut system.session(session)?.is_invalidated, true);
            system.require(!was_invalidated, "invalidated a session twice")
        });
    }
}
