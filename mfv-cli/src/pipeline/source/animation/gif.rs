use std::{
    fs::File,
    io::{Chain, Read},
    path::Path,
};

use anyhow::{Context, Result};
use gif::{ColorOutput, DecodeOptions, Decoder, DisposalMethod, MemoryLimit};
use mfv_format::{Size, limits::MAX_SIDE};
use num_rational::Ratio;

use super::{
    Patches,
    canvas::{Disposal, Patch},
};
use crate::media::{Damage, Fraction, Rgba16Image};

/// Put after every file, since browsers do not miss it.
const TRAILER: &[u8] = b";";

type GifDecoder = Decoder<Chain<File, &'static [u8]>>;

pub(super) struct Gif {
    decoder: GifDecoder,
    size: Size,
}

fn decoder_of(path: &Path, will_decode: bool) -> Result<GifDecoder> {
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    options.skip_frame_decoding(!will_decode);
    options.allow_unknown_blocks(true);
    options.set_memory_limit(MemoryLimit::Bytes((4 * u64::from(MAX_SIDE).pow(2)).try_into()?));
    let file = File::open(path).context("cannot open the file")?;
    Ok(options.read_info(file.chain(TRAILER)).map_err(|cause| Damage::at(0, cause))?)
}

impl Gif {
    pub(super) fn open(path: &Path, will_decode: bool) -> Result<Self> {
        let mut ahead = decoder_of(path, false)?;
        let mut size = Size::new(ahead.width().into(), ahead.height().into());
        // As in browsers, the screen grows to hold the first frame.
        if let Ok(Some(first)) = ahead.next_frame_info() {
            size.width = size.width.max(u32::from(first.left) + u32::from(first.width));
            size.height = size.height.max(u32::from(first.top) + u32::from(first.height));
        }
        Ok(Self { decoder: decoder_of(path, will_decode)?, size })
    }
}

impl Patches for Gif {
    fn size(&self) -> Size {
        self.size
    }

    fn profile(&self) -> Option<Vec<u8>> {
        self.decoder.icc_profile().map(<[u8]>::to_vec)
    }

    fn skip(&mut self) -> Result<Option<Fraction>> {
        Ok(self.decoder.read_next_frame()?.map(|frame| Ratio::new(frame.delay.into(), 100)))
    }

    fn decode(&mut self) -> Result<Option<Patch>> {
        let Some(frame) = self.decoder.read_next_frame()? else { return Ok(None) };
        let samples = frame.buffer.iter().map(|&byte| u16::from(byte) * 257).collect();
        let pixels = Rgba16Image::from_vec(frame.width.into(), frame.height.into(), samples)
            .context("its pixels are incomplete")?;
        let disposal = match frame.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
            DisposalMethod::Background => Disposal::Clear,
            DisposalMethod::Previous => Disposal::Restore,
        };
        Ok(Some(Patch {
            x: frame.left.into(),
            y: frame.top.into(),
            pixels,
            blends: true,
            disposal,
        }))
    }
}
