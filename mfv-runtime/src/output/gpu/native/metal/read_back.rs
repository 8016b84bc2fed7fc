//! A target's pixels on their way to memory, through a shared buffer.

use mfv_format::Size;
use objc2::rc::autoreleasepool;
use objc2_metal::{
    MTLBlitCommandEncoder, MTLBuffer, MTLCommandBuffer, MTLCommandEncoder, MTLDevice, MTLOrigin,
    MTLResourceOptions, MTLSize,
};

use super::{
    Id, Metal, Target,
    queue::{Ending, Work},
};
use crate::{
    Error, Result,
    output::gpu::native::{Point, ReadBack},
};

pub(crate) struct Download {
    buffer: Id<dyn MTLBuffer>,
    /// The pass and the copy. The pixels mean nothing unless both have run.
    work: Vec<Work>,
}

// SAFETY: a buffer belongs to no thread, and this one is read only under the renderer's lock.
unsafe impl Send for Download {}

impl ReadBack<Metal> for Download {
    /// The driver is a part of the system, which the decoder names.
    fn describe(api: &Metal) -> String {
        autoreleasepool(|_| format!("Metal on {}", api.device.name()))
    }

    fn start(api: &mut Metal, target: &Target, size: Size) -> Result<(Self, Point)> {
        let (width, height) = (size.width as usize, size.height as usize);
        let (row_bytes, length) = (width * 4, width * 4 * height);
        let shared = MTLResourceOptions::StorageModeShared;
        let buffer = autoreleasepool(|_| api.device.newBufferWithLength_options(length, shared))
            .ok_or_else(|| Error::Graphics("there is no room for a buffer".into()))?;
        let (copy, point) = api.queue.submit(|commands| {
            let encoder = (commands.blitCommandEncoder())
                .ok_or_else(|| Error::Graphics("it gives no encoder for a copy".into()))?;
            let origin = MTLOrigin { x: 0, y: 0, z: 0 };
            let extent = MTLSize { width, height, depth: 1 };
            // SAFETY: the texture has this size, and the buffer has room for it.
            unsafe {
                encoder.copyFromTexture_sourceSlice_sourceLevel_sourceOrigin_sourceSize_toBuffer_destinationOffset_destinationBytesPerRow_destinationBytesPerImage(
                    &target.texture.0, 0, 0, origin, extent, &buffer, 0, row_bytes, length,
                );
            }
            encoder.endEncoding();
            Ok(())
        })?;
        let pass = target.passes.borrow().back().map(|submitted| submitted.work.clone());
        Ok((Self { buffer, work: pass.into_iter().chain([copy]).collect() }, point))
    }

    fn finish(self, _: &mut Metal, size: Size) -> Result<Vec<u8>> {
        for work in &self.work {
            match work.ending() {
                Some(Ending::Done) => {}
                Some(Ending::Failed(error)) => return Err(error),
                Some(Ending::Discarded) | None => {
                    return Err(Error::Graphics("the app is in the background".into()));
                }
            }
        }
        let start = self.buffer.contents().as_ptr().cast::<u8>();
        // SAFETY: the buffer is this long, and the GPU has finished with it.
        Ok(unsafe { std::slice::from_raw_parts(start, size.area() as usize * 4) }.to_vec())
    }
}
