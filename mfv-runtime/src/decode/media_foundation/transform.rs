//! The calls into the transform. For its formats, see "Handling Stream Changes".

use std::mem::ManuallyDrop;

use mfv_format::{Asset, Size};
use windows::{
    Win32::{
        Media::MediaFoundation::*,
        System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance},
    },
    core::{Interface, Result as ComResult},
};

use super::{Attempt, Card, Platform, failure, fits, refusal};
use crate::decode::{
    DecodeError, Decoder, Sent, Surface,
    transform_rules::{Driven, FRAME_TIME, Output, Transform},
};

/// Where a picture lies in an output buffer.
#[derive(Clone, Copy)]
pub(super) struct Geometry {
    pub(super) picture: Size,
    /// Rows of luma, the padding included.
    pub(super) rows: usize,
    pub(super) stride: usize,
}

/// Copies pictures out of the transform's buffers, of which it has few.
pub(super) trait Sink {
    fn take(
        &mut self,
        buffer: &IMFMediaBuffer,
        geometry: Geometry,
    ) -> Result<Box<dyn Surface>, DecodeError>;
}

/// The fields are dropped in this order.
pub(super) struct H264 {
    transform: IMFTransform,
    sink: Box<dyn Sink>,
    /// `None` if the transform brings its own.
    output: Option<IMFMediaBuffer>,
    card: Option<(Card, IMFDXGIDeviceManager)>,
    geometry: Geometry,
    platform: Platform,
}

impl H264 {
    pub(super) fn open(
        platform: Platform,
        asset: &Asset,
        card: Option<&Card>,
        sink: Box<dyn Sink>,
    ) -> Result<Box<dyn Decoder>, DecodeError> {
        let stream = asset.stream();
        // SAFETY: COM is started.
        let transform =
            unsafe { CoCreateInstance(&CLSID_MSH264DecoderMFT, None, CLSCTX_INPROC_SERVER) };
        let mut opened = Self {
            transform: transform.trying_to("find Windows' H.264 decoder")?,
            sink,
            output: None,
            card: None,
            geometry: Geometry { picture: stream.size(), rows: 0, stride: 0 },
            platform,
        };
        if let Some(card) = card {
            opened.use_card(card)?;
        }
        opened.set_input(stream.size()).trying_to("take this stream")?;
        opened.choose_output()?;
        opened.tell(&[MFT_MESSAGE_NOTIFY_BEGIN_STREAMING, MFT_MESSAGE_NOTIFY_START_OF_STREAM])?;
        Ok(Box::new(Driven::new(opened)))
    }

    /// Before any type is set: see "Supporting Direct3D 11 Video Decoding in Media Foundation".
    fn use_card(&mut self, card: &Card) -> Result<(), DecodeError> {
        // SAFETY: the message's parameter is a device manager, which is kept.
        unsafe {
            let attributes = self.transform.GetAttributes();
            if attributes.and_then(|it| it.GetUINT32(&MF_SA_D3D11_AWARE)).unwrap_or(0) == 0 {
                return Err(refusal("it does not know Direct3D 11"));
            }
            let manager = self.platform.manager(card).trying_to("manage the device")?;
            (self.transform.ProcessMessage(MFT_MESSAGE_SET_D3D_MANAGER, manager.as_raw() as usize))
                .trying_to("use the card")?;
            self.card = Some((card.clone(), manager));
        }
        Ok(())
    }

    fn set_input(&self, size: Size) -> ComResult<()> {
        let input = self.platform.media_type()?;
        // SAFETY: each attribute has its documented type.
        unsafe {
            // Otherwise it keeps pictures back to decode several at once, which slows every seek.
            self.transform.GetAttributes()?.SetUINT32(&CODECAPI_AVLowLatencyMode, 1)?;
            input.SetGUID(&MF_MT_MAJOR_TYPE, &MFMediaType_Video)?;
            input.SetGUID(&MF_MT_SUBTYPE, &MFVideoFormat_H264)?;
            let packed = u64::from(size.width) << 32 | u64::from(size.height);
            input.SetUINT64(&MF_MT_FRAME_SIZE, packed)?;
            let as_the_stream_says = MFVideoInterlace_MixedInterlaceOrProgressive.0 as u32;
            input.SetUINT32(&MF_MT_INTERLACE_MODE, as_the_stream_says)?;
            self.transform.SetInputType(0, &input, 0)
        }
    }

    /// At the start, and again when the transform has read the stream's true size.
    fn choose_output(&mut self) -> Result<(), DecodeError> {
        // SAFETY: each attribute has its documented type, and any bytes are an `MFVideoArea`.
        unsafe {
            let output = (0..)
                .map_while(|index| self.transform.GetOutputAvailableType(0, index).ok())
                .find(|it| it.GetGUID(&MF_MT_SUBTYPE) == Ok(MFVideoFormat_NV12))
                .ok_or_else(|| refusal("it offers no NV12"))?;
            self.transform.SetOutputType(0, &output, 0).trying_to("decode to NV12")?;

            let packed = output.GetUINT64(&MF_MT_FRAME_SIZE).trying_to("tell its frames' size")?;
            let frame = Size::new((packed >> 32) as u32, packed as u32);
            let stride = output.GetUINT32(&MF_MT_DEFAULT_STRIDE).unwrap_or(frame.width);
            let mut area = [0; size_of::<MFVideoArea>()];
            if output.GetBlob(&MF_MT_MINIMUM_DISPLAY_APERTURE, &mut area, None).is_ok() {
                let shown = std::mem::transmute::<[u8; 16], MFVideoArea>(area).Area;
                self.geometry.picture = Size::new(shown.cx as u32, shown.cy as u32);
            }
            // A negative stride would mean a picture from the bottom up.
            if !fits(self.geometry.picture, frame) || (stride as i32) < frame.width as i32 {
                return Err(refusal(format!("its frames of {frame} do not hold the picture")));
            }
            (self.geometry.rows, self.geometry.stride) = (frame.height as usize, stride as usize);

            let needs = self.transform.GetOutputStreamInfo(0).trying_to("describe its output")?;
            let brings_its_own = needs.dwFlags & MFT_OUTPUT_STREAM_PROVIDES_SAMPLES.0 as u32 != 0;
            let buffer =
                (!brings_its_own).then(|| self.platform.buffer(needs.cbSize, needs.cbAlignment));
            self.output = buffer.transpose().trying_to("get memory for a picture")?;
        }
        Ok(())
    }

    fn tell(&self, messages: &[MFT_MESSAGE_TYPE]) -> Result<(), DecodeError> {
        // SAFETY: these take a stream's number, or nothing.
        let tell = |&message| unsafe { self.transform.ProcessMessage(message, 0) };
        self.checked(messages.iter().try_for_each(tell).trying_to("start or stop"))
    }

    /// Once its device is removed, the transform may fail with any code.
    fn checked<T>(&self, result: Result<T, DecodeError>) -> Result<T, DecodeError> {
        result.map_err(|error| match &self.card {
            Some((card, _)) if card.is_removed() => DecodeError::Lost,
            _ => error,
        })
    }

    fn push(&self, bytes: &[u8], time: i64) -> ComResult<()> {
        // The transform may keep it, so each sample gets its own.
        let buffer = self.platform.buffer(bytes.len() as u32, 0)?;
        let mut start = std::ptr::null_mut();
        // SAFETY: the buffer has room for the bytes.
        unsafe {
            buffer.Lock(&mut start, None, None)?;
            start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            buffer.Unlock()?;
            buffer.SetCurrentLength(bytes.len() as u32)?;
            let sample = self.platform.sample(&buffer)?;
            sample.SetSampleTime(time)?;
            sample.SetSampleDuration(FRAME_TIME)?;
            self.transform.ProcessInput(0, &sample, 0)
        }
    }

    fn pull(&self) -> ComResult<Option<IMFSample>> {
        // SAFETY: both objects in the structure are ours to release, whatever the result.
        unsafe {
            let emptied = |buffer: &IMFMediaBuffer| {
                buffer.SetCurrentLength(0).and_then(|()| self.platform.sample(buffer))
            };
            let sample = ManuallyDrop::new(self.output.as_ref().map(emptied).transpose()?);
            let mut outputs = [MFT_OUTPUT_DATA_BUFFER { pSample: sample, ..Default::default() }];
            let result = self.transform.ProcessOutput(0, &mut outputs, &mut 0);
            let [MFT_OUTPUT_DATA_BUFFER { pSample: sample, pEvents: events, dwStatus, .. }] =
                outputs;
            drop(ManuallyDrop::into_inner(events));
            let none = MFT_OUTPUT_DATA_BUFFER_NO_SAMPLE.0 as u32;
            let sample = ManuallyDrop::into_inner(sample).filter(|_| dwStatus & none != none);
            result.map(|()| sample)
        }
    }
}

impl Transform for H264 {
    type Sample = IMFSample;

    fn process_input(&mut self, bytes: &[u8], time: i64) -> Result<Sent, DecodeError> {
        match self.push(bytes, time) {
            Err(error) if error.code() == MF_E_NOTACCEPTING => Ok(Sent::Full),
            pushed => self.checked(pushed.trying_to("take a sample")).map(|()| Sent::Taken),
        }
    }

    fn process_output(&mut self) -> Result<Output<IMFSample>, DecodeError> {
        #[cfg(any(test, feature = "unstable-selftest"))]
        if self.card.is_some() && super::is_emulated() {
            super::emulation::wait_for_work_queue(&self.platform);
        }
        let output = match self.pull() {
            Ok(Some(sample)) => unless_corrupt(sample),
            Ok(None) => Ok(Output::Nothing),
            Err(error) if error.code() == MF_E_TRANSFORM_NEED_MORE_INPUT => Ok(Output::NeedsInput),
            Err(error) if error.code() == MF_E_TRANSFORM_STREAM_CHANGE => {
                self.choose_output().map(|()| Output::Nothing)
            }
            Err(error) => Err(error).trying_to("decode"),
        };
        self.checked(output)
    }

    fn copy_out(&mut self, sample: IMFSample) -> Result<Box<dyn Surface>, DecodeError> {
        // SAFETY: it only reads the sample.
        let buffer = unsafe { sample.GetBufferByIndex(0) }.trying_to("hand a picture over");
        let copy = buffer.and_then(|buffer| self.sink.take(&buffer, self.geometry));
        self.checked(copy)
    }

    fn drain(&mut self) -> Result<(), DecodeError> {
        self.tell(&[MFT_MESSAGE_NOTIFY_END_OF_STREAM, MFT_MESSAGE_COMMAND_DRAIN])
    }

    fn flush(&mut self) -> Result<(), DecodeError> {
        self.tell(&[MFT_MESSAGE_COMMAND_FLUSH, MFT_MESSAGE_NOTIFY_START_OF_STREAM])
    }
}

/// Also for a picture that is not wanted, since later ones are predicted from it.
fn unless_corrupt(sample: IMFSample) -> Result<Output<IMFSample>, DecodeError> {
    // SAFETY: they only read the sample.
    let (corruption, time) =
        unsafe { (sample.GetUINT32(&MFSampleExtension_FrameCorruption), sample.GetSampleTime()) };
    if corruption.unwrap_or(0) != 0 {
        return Err(failure("it found errors in a picture"));
    }
    Ok(Output::Sample { sample, time: time.ok() })
}
