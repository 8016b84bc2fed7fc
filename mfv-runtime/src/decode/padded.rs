//! For the self-test: the portable decoder's pictures, laid out as awkwardly as a platform may.

use mfv_format::Asset;

use super::{
    AccessUnit, Backend, Chroma, DecodeError, Decoder, Framing, IsWanted, Received, Sent, Surface,
    picture::Copied, portable::Portable,
};

/// Odd, so that no row is aligned.
const PADDING: usize = 37;

pub(super) struct Padded {
    pub(super) nv12: bool,
}

impl Backend for Padded {
    fn name(&self) -> &'static str {
        "padded"
    }

    fn tests_the_guard(&self) -> bool {
        true
    }

    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        Ok(Box::new(Padder { inner: Portable.open(asset)?, nv12: self.nv12 }))
    }
}

struct Padder {
    inner: Box<dyn Decoder>,
    nv12: bool,
}

impl Padder {
    fn pad(&self, surface: &dyn Surface) -> Box<dyn Surface> {
        let (planes, size) = (surface.planes().expect("it decodes to memory"), surface.size());
        let Chroma::I420 { cb, cr } = planes.chroma else { unreachable!("it decodes to I420") };
        let (width, height) = (size.width as usize, size.height as usize);
        let plane = |width: usize, rows: usize, sample: &dyn Fn(usize, usize) -> u8| {
            let stride = width + PADDING;
            let byte = |at: usize| match (at % stride, at / stride) {
                (x, y) if x < width && y < rows => sample(x, y),
                _ => (at * 151) as u8,
            };
            ((0..stride * (rows + 8)).map(byte).collect(), stride)
        };
        let mut padded = vec![plane(width, height, &|x, y| planes.luma.row(y)[x])];
        if self.nv12 {
            padded.push(plane(width, height / 2, &|x, y| [cb, cr][x % 2].row(y)[x / 2]));
        } else {
            padded.extend([cb, cr].map(|it| plane(width / 2, height / 2, &|x, y| it.row(y)[x])));
        }
        Box::new(Copied { size, planes: padded })
    }
}

impl Decoder for Padder {
    fn framing(&self) -> Framing {
        self.inner.framing()
    }

    fn holds_pictures_back(&self) -> bool {
        self.inner.holds_pictures_back()
    }

    fn send(&mut self, unit: AccessUnit) -> Result<Sent, DecodeError> {
        self.inner.send(unit)
    }

    fn receive(&mut self, is_wanted: IsWanted) -> Result<Received, DecodeError> {
        Ok(match self.inner.receive(is_wanted)? {
            Received::Picture { surface, label } => {
                Received::Picture { surface: self.pad(&*surface), label }
            }
            other => other,
        })
    }

    fn drain(&mut self) -> Result<(), DecodeError> {
        self.inner.drain()
    }

    fn reset(&mut self) -> Result<(), DecodeError> {
        self.inner.reset()
    }
}
