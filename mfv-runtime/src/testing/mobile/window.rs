//! The windows of the fake device, and a GPU's view of their buffers.

use std::{
    collections::VecDeque,
    io::{PipeWriter, Write},
    os::fd::{IntoRawFd, RawFd},
    sync::Arc,
};

use mfv_format::{Asset, Size};

use super::{Answer, Device, Showing, call, require};
use crate::decode::{
    AccessUnit, Backend, Chroma, DecodeError, Decoder, Framing, IsWanted, Plane, Planes, Received,
    Sent, Surface, buffer_queue::SharedBuffer,
};

/// A flush of the codec leaves it as it is.
#[derive(Default)]
pub(super) struct Window {
    pub(super) most_acquired: Option<usize>,
    /// Whether a picture pushes out the one before it.
    pub(super) drops_frames: bool,
    waiting: VecDeque<(Vec<u8>, Size)>,
    /// A picture is never there at once.
    was_asked: bool,
}

pub(super) struct Image {
    /// `None` once it is back there.
    pub(super) window: Option<usize>,
    pub(super) references: u32,
    pub(super) allocated: Size,
    /// NV12.
    picture: Vec<u8>,
    /// The other end of its fence, until the picture is complete.
    unfinished: Option<PipeWriter>,
}

impl Device {
    fn acquired_from(&self, window: usize) -> usize {
        self.images.alive.values().filter(|image| image.window == Some(window)).count()
    }

    pub(super) fn buffers_in(&mut self, window: usize) -> Answer<usize> {
        Ok(self.windows.get(window)?.waiting.len() + self.acquired_from(window))
    }

    pub(super) fn show(&mut self, window: usize, picture: Vec<u8>, size: Size) -> Answer<()> {
        let window = self.windows.get(window)?;
        if window.drops_frames {
            window.waiting.clear();
        }
        if self.model.window != Showing::Never {
            window.waiting.push_back((picture, size));
        }
        Ok(())
    }

    /// An image and its fence, which is not signalled yet.
    pub(super) fn acquire(&mut self, handle: usize) -> Answer<Option<(usize, RawFd)>> {
        let acquired = self.acquired_from(handle);
        let window = self.windows.get(handle)?;
        require(
            window.most_acquired.is_none_or(|most| acquired < most),
            "too many images are held",
        )?;
        window.was_asked = !window.was_asked && !window.waiting.is_empty();
        let Some((picture, allocated)) = window.waiting.pop_front_if(|_| !window.was_asked) else {
            return Ok(None);
        };
        let (fence, writer) = std::io::pipe().unwrap();
        let (window, unfinished) = (Some(handle), Some(writer));
        let image = Image { window, references: 0, allocated, picture, unfinished };
        Ok(Some((self.images.add(image), fence.into_raw_fd())))
    }

    pub(super) fn destroy_window(&mut self, window: usize) -> Answer<()> {
        self.windows.remove(window)?;
        let is_fed = self.codecs.alive.values().any(|codec| codec.window == Some(window));
        require(!is_fed && self.acquired_from(window) == 0, "a window went before its users")
    }
}

/// Shows a test what a GPU would read from a decoder's buffers, and signals their fences late.
pub(crate) fn seen_by_gpu(backend: Arc<dyn Backend>) -> Arc<dyn Backend> {
    Arc::new(Seen(backend))
}

struct Seen<T>(T);

impl Backend for Seen<Arc<dyn Backend>> {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn is_hardware(&self) -> bool {
        self.0.is_hardware()
    }

    fn most_pictures(&self) -> u64 {
        self.0.most_pictures()
    }

    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        Ok(Box::new(Seen(self.0.open(asset)?)))
    }
}

fn finish_pictures() {
    let _ = call(|device| {
        let writers = device.images.alive.values_mut().filter_map(|image| image.unfinished.take());
        writers.for_each(|mut writer| _ = writer.write(&[1]));
        Ok(())
    });
}

impl Decoder for Seen<Box<dyn Decoder>> {
    fn framing(&self) -> Framing {
        self.0.framing()
    }

    fn send(&mut self, unit: AccessUnit) -> Result<Sent, DecodeError> {
        finish_pictures();
        self.0.send(unit)
    }

    fn receive(&mut self, is_wanted: IsWanted) -> Result<Received, DecodeError> {
        finish_pictures();
        let (buffer, label) = match self.0.receive(is_wanted)? {
            Received::Picture { surface, label } => (surface, label),
            other => return Ok(other),
        };
        let SharedBuffer { handle, allocated, crop, .. } = *SharedBuffer::of(&*buffer).unwrap();
        let read = call(|device| {
            let image = device.images.get(handle.addr())?;
            require(image.window.is_some(), "a buffer was read after it went back")?;
            require(image.unfinished.is_none(), "a buffer was read before its fence")?;
            let stride = allocated.width as usize;
            let plane = |row: u32| Plane {
                bytes: &image.picture[row as usize * stride + crop.x as usize..],
                stride,
            };
            let chroma = Chroma::Nv12(plane(allocated.height + crop.y / 2));
            let planes = Planes { luma: plane(crop.y), chroma };
            Ok(planes.to_surface(buffer.size()))
        });
        let pixels = read.map_err(|_| DecodeError::Damaged("the GPU read garbage".into()))?;
        Ok(Received::Picture { surface: Box::new(Seen([pixels, buffer])), label })
    }

    fn drain(&mut self) -> Result<(), DecodeError> {
        self.0.drain()
    }

    fn reset(&mut self) -> Result<(), DecodeError> {
        self.0.reset()
    }
}

/// The pixels, and the buffer that is held for as long as they are.
impl Surface for Seen<[Box<dyn Surface>; 2]> {
    fn size(&self) -> Size {
        self.0[1].size()
    }

    fn planes(&self) -> Result<Planes<'_>, &'static str> {
        self.0[0].planes()
    }
}
