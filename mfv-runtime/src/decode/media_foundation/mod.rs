//! Windows' H.264 decoder: Media Foundation's transform, fed directly.
//!
//! It works in three ways, tried in this order: on the card into the host's textures, on the card
//! into memory, and on the CPU. Pages of Microsoft's documentation are named by their titles.

// COM. Every object but the surfaces stays on the worker that made it.
#![allow(unsafe_code)]

mod adapter;
mod card;
#[cfg(any(test, feature = "unstable-selftest"))]
mod emulation;
mod memory;
mod platform;
#[cfg(media_foundation_paired)]
mod textures;
mod transform;

use mfv_format::{Asset, Size, Stream};
use windows::Win32::Foundation::E_OUTOFMEMORY;

use super::{Backend, DecodeError, Decoder, bitstream, transform_rules::why_not_on_a_card};
use crate::com::is_device_loss;
use card::{Card, OwnCard};
use memory::{Download, InMemory};
use platform::Platform;
#[cfg(any(feature = "d3d11", feature = "vulkan", feature = "wgpu"))]
pub(crate) use textures::unavailable;
#[cfg(media_foundation_paired)]
pub(crate) use textures::{OnDevice, Pair, Paired, Place};
use transform::H264;

/// Decodes on the default card, and reads the pictures back.
#[derive(Default)]
pub(crate) struct Downloading(OwnCard);

impl Backend for Downloading {
    fn name(&self) -> &'static str {
        "media-foundation-memory"
    }

    fn is_hardware(&self) -> bool {
        true
    }

    fn device(&self) -> String {
        adapter::describe(None)
    }

    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        opening(|| {
            let platform = start_on_a_card_for(asset.stream())?;
            let card = self.0.on(None)?;
            card.check_decodes(asset.stream().coded_size())?;
            H264::open(platform, asset, Some(&card), Box::new(Download::new(&card)))
        })
    }
}

/// Decodes on the CPU.
pub(crate) struct Software;

impl Backend for Software {
    fn name(&self) -> &'static str {
        "media-foundation-software"
    }

    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        opening(|| H264::open(start_for(asset.stream())?, asset, None, Box::new(InMemory)))
    }
}

/// Any error while a decoder opens may only mean that this clip is too large.
fn opening<T>(open: impl FnOnce() -> Result<T, DecodeError>) -> Result<T, DecodeError> {
    open().map_err(|error| match error {
        DecodeError::Failed(reason) => refusal(reason),
        other => other,
    })
}

fn start_on_a_card_for(stream: &Stream) -> Result<Platform, DecodeError> {
    let platform = start_for(stream)?;
    why_not_on_a_card(stream.size(), stream.sequence_parameter_sets())
        .map_or(Ok(platform), |reason| Err(refusal(reason)))
}

/// The sizes are those of "H.264 Video Decoder", under "Format Constraints".
fn start_for(stream: &Stream) -> Result<Platform, DecodeError> {
    let (least, most) = (Size::new(48, 48), Size::new(4096, 2304));
    let (size, coded) = (stream.size(), stream.coded_size());
    // H.264's levels limit the area, so a picture may also stand upright.
    let lying = Size::new(coded.width.max(coded.height), coded.width.min(coded.height));
    if !fits(least, size) || !fits(lying, most) {
        return Err(refusal(format!("it decodes {least} to {most}, not {size}")));
    }
    // Microsoft does not say that the decoder reports such a margin.
    if bitstream::crop_origin(stream) != [0; 2] {
        return Err(refusal("it cannot crop at the left or the top"));
    }
    Platform::start()
}

fn fits(inner: Size, outer: Size) -> bool {
    inner.width <= outer.width && inner.height <= outer.height
}

pub(crate) fn refusal(reason: impl Into<String>) -> DecodeError {
    DecodeError::Unsupported(reason.into())
}

pub(crate) fn failure(reason: impl Into<String>) -> DecodeError {
    DecodeError::Failed(reason.into())
}

pub(crate) trait Attempt<T> {
    /// Windows' errors do not tell damage from a fault of the decoder. The next decoder will.
    fn trying_to(self, aim: &str) -> Result<T, DecodeError>;
}

impl<T> Attempt<T> for windows::core::Result<T> {
    fn trying_to(self, aim: &str) -> Result<T, DecodeError> {
        self.map_err(|error| {
            let reason = format!("it could not {aim}: {error}");
            match error.code() {
                _ if is_device_loss(&error) => DecodeError::Lost,
                E_OUTOFMEMORY => refusal(reason),
                _ => failure(reason),
            }
        })
    }
}

/// Whether a test has asked for [`emulation`].
#[cfg(any(test, feature = "unstable-selftest"))]
fn is_emulated() -> bool {
    std::env::var_os("MFV_EMULATED_DXVA").is_some()
}

#[test]
fn it_starts_on_a_thread_with_a_window_and_stays_started() {
    use windows::Win32::System::Com::{COINIT_APARTMENTTHREADED, CoInitializeEx};

    // SAFETY: the thread is this test's. A window library does the same, for drag and drop.
    unsafe { CoInitializeEx(None, COINIT_APARTMENTTHREADED) }.unwrap();
    let platform = Platform::start().unwrap();
    drop(Software.open(crate::testing::fixtures::asset("25-p")).unwrap());
    assert!(emulation::wait_for_work_queue(&platform), "its work queues are gone");
}
