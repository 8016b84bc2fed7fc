//! A decoded `CVPixelBuffer`, as planes in memory or as Metal textures.

use std::{slice, sync::Arc};

use mfv_format::Size;

use super::{
    object::{Object, check},
    sys::{self, Ref},
};
use crate::decode::{Chroma, DecodeError, Plane, Planes, Surface};

/// NV12 that holds a picture at its top left. The decoder's pool does not reuse it while it is held.
pub(super) struct Image {
    buffer: Object,
    size: Size,
    /// Each plane's width and height, in texels.
    planes: [[usize; 2]; 2],
}

impl Image {
    pub(super) fn new(buffer: Object, pixel_format: u32, size: Size) -> Result<Self, DecodeError> {
        // SAFETY: the buffer is alive.
        let found = unsafe { sys::CVPixelBufferGetPixelFormatType(buffer.raw()) };
        if found != pixel_format {
            let [found, asked] =
                [found, pixel_format].map(|code| code.to_be_bytes().escape_ascii().to_string());
            return Err(DecodeError::Failed(format!("it gave {found} pixels, not {asked}")));
        }
        // SAFETY: this format has two planes.
        let planes = [0, 1].map(|plane| unsafe {
            [
                sys::CVPixelBufferGetWidthOfPlane(buffer.raw(), plane),
                sys::CVPixelBufferGetHeightOfPlane(buffer.raw(), plane),
            ]
        });
        let holds = |[width, height]: [usize; 2], shrink| {
            width * shrink >= size.width as usize && height * shrink >= size.height as usize
        };
        if !holds(planes[0], 1) || !holds(planes[1], 2) {
            return Err(DecodeError::Failed(format!("its image is smaller than {size}")));
        }
        Ok(Self { buffer, size, planes })
    }
}

/// An image that the CPU may read.
pub(super) struct Locked(Image);

impl Locked {
    pub(super) fn new(image: Image) -> Result<Self, DecodeError> {
        // Only to read: the decoder may still predict from it (VTDecompressionOutputCallback).
        // SAFETY: the buffer is alive.
        check("map an image", unsafe {
            sys::CVPixelBufferLockBaseAddress(image.buffer.raw(), sys::READ_ONLY)
        })?;
        Ok(Self(image))
    }

    fn plane(&self, index: usize) -> Plane<'_> {
        let (buffer, [width, height]) = (self.0.buffer.raw(), self.0.planes[index]);
        // SAFETY: while the buffer is locked, the address is that of `height` rows, and there is
        // at least one (CVPixelBufferGetBaseAddressOfPlane).
        unsafe {
            let start = sys::CVPixelBufferGetBaseAddressOfPlane(buffer, index);
            let stride = sys::CVPixelBufferGetBytesPerRowOfPlane(buffer, index);
            let length = (height - 1) * stride + width * (index + 1);
            // The feeder refuses a plane that is too short.
            let bytes = if start.is_null() { &[] } else { slice::from_raw_parts(start, length) };
            Plane { bytes, stride }
        }
    }
}

impl Surface for Locked {
    fn size(&self) -> Size {
        self.0.size
    }

    fn planes(&self) -> Result<Planes<'_>, &'static str> {
        Ok(Planes { luma: self.plane(0), chroma: Chroma::Nv12(self.plane(1)) })
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        // SAFETY: it was locked with the same flags, as CVPixelBufferLockFlags requires.
        unsafe { sys::CVPixelBufferUnlockBaseAddress(self.0.buffer.raw(), sys::READ_ONLY) };
    }
}

/// A `CVMetalTextureCache`. Each decoder has its own, so only its worker maps with it.
pub(super) struct TextureCache(Object);

impl TextureCache {
    pub(super) fn new(device: &Object) -> Result<Self, DecodeError> {
        // SAFETY: the device is an `MTLDevice`, and the attributes may be null.
        let cache = Object::create("make a texture cache", |out| unsafe {
            sys::CVMetalTextureCacheCreate(Ref::NULL, Ref::NULL, device.raw(), Ref::NULL, out)
        });
        cache.map(Self)
    }

    pub(super) fn map(&self, image: Image) -> Result<MetalPicture, DecodeError> {
        // It "must be made periodically", and leaves alone what is held (CVMetalTextureCacheFlush).
        // SAFETY: the cache is alive.
        unsafe { sys::CVMetalTextureCacheFlush(self.0.raw(), 0) };
        let plane = |index: usize| {
            let [width, height] = image.planes[index];
            // SAFETY: both objects are alive, and the size and the format are the plane's.
            let mapping = Object::create("map an image to Metal", |out| unsafe {
                sys::CVMetalTextureCacheCreateTextureFromImage(
                    Ref::NULL,
                    self.0.raw(),
                    image.buffer.raw(),
                    Ref::NULL,
                    sys::PLANE_FORMATS[index],
                    width,
                    height,
                    index,
                    out,
                )
            })?;
            // SAFETY: the mapping is alive. It owns the texture.
            match unsafe { sys::CVMetalTextureGetTexture(mapping.raw()) } {
                Ref::NULL => Err(DecodeError::Failed("an image has no Metal texture".into())),
                texture => Ok((mapping, texture)),
            }
        };
        let planes = [plane(0)?, plane(1)?];
        Ok(MetalPicture(Arc::new(Mapped { planes, image, _cache: self.0.clone() })))
    }
}

/// A picture as two Metal textures. Keep a clone until the GPU has read them: holding the textures
/// alone lets the decoder write over them (CVMetalTextureCacheCreateTextureFromImage).
#[derive(Clone)]
pub(crate) struct MetalPicture(Arc<Mapped>);

struct Mapped {
    /// Each `CVMetalTexture` with its `MTLTexture`.
    #[cfg_attr(not(any(video_toolbox_paired, test)), expect(dead_code))]
    planes: [(Object, Ref); 2],
    image: Image,
    _cache: Object,
}

#[cfg(any(video_toolbox_paired, test))]
impl MetalPicture {
    /// The `id<MTLTexture>` of luma (`R8Unorm`) and of chroma (`RG8Unorm`), never null. They may be
    /// larger than the picture.
    pub(crate) fn textures(&self) -> [*mut std::ffi::c_void; 2] {
        self.0.planes.each_ref().map(|(_, texture)| texture.0.cast_mut())
    }
}

impl Surface for MetalPicture {
    fn size(&self) -> Size {
        self.0.image.size
    }

    fn planes(&self) -> Result<Planes<'_>, &'static str> {
        Err("a Metal texture")
    }
}
