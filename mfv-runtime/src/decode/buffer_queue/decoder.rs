//! The decoder seam on top of a codec's two queues.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use mfv_format::{Asset, FrameIndex, ParameterSets, Size};

use super::{
    Codec, Content, Event, Output, OutputFormat, Packet, Result, fail, linear::Lent, refuse,
    window::Route,
};
use crate::decode::{
    AccessUnit, DecodeError, Decoder, Framing, IsWanted, Label, Received, Sent, bitstream,
};

/// What the input queue needs next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Flush,
    ParameterSets,
    FirstSample,
    Sample,
    End,
    Nothing,
}

pub(super) struct Queued<C: Codec> {
    /// Shared with the picture that is lent.
    codec: Arc<C>,
    route: Option<Route<C::Window>>,
    size: Size,
    /// Whether the stream is cropped at the left or the top.
    has_margin: bool,
    parameter_sets: Vec<u8>,
    /// Whole, so that a timestamp names its frame exactly.
    frame_microseconds: i64,
    next: Next,
    is_drained: bool,
    format: Option<OutputFormat>,
    has_rate: bool,
    /// The backend's flag, until the first picture.
    omits_rate: Option<Arc<AtomicBool>>,
}

impl<C: Codec> Queued<C> {
    pub(super) fn new(
        codec: C,
        route: Option<Route<C::Window>>,
        asset: &Asset,
        has_rate: bool,
        omits_rate: Arc<AtomicBool>,
    ) -> Self {
        let mut parameter_sets = Vec::new();
        let in_header = ParameterSets::of(asset.stream());
        bitstream::to_annex_b(&[], asset.stream(), Some(&in_header), &mut parameter_sets);
        let frame_time = asset.metadata().timeline().rate().time_of(FrameIndex(1));
        Self {
            codec: Arc::new(codec),
            route,
            size: asset.stream().size(),
            has_margin: bitstream::crop_origin(asset.stream()) != [0; 2],
            parameter_sets,
            frame_microseconds: frame_time.as_micros().clamp(1, 1_000_000) as i64,
            next: Next::ParameterSets,
            is_drained: false,
            format: None,
            has_rate,
            omits_rate: Some(omits_rate),
        }
    }

    fn exclusive(codec: &mut Arc<C>) -> &mut C {
        Arc::get_mut(codec).expect("a lent picture is back before the next call")
    }

    fn offer(&mut self, sample: &[u8], label: Label) -> Result<Sent> {
        let codec = Self::exclusive(&mut self.codec);
        if self.next == Next::Flush {
            // A flush does not reach into the window, where an old picture would pass for a new one.
            if let Some(route) = &mut self.route
                && route.is_busy()
                && route.collect()?.is_none()
            {
                return Ok(Sent::Full);
            }
            codec.flush()?;
            (self.next, self.is_drained, self.format) = (Next::ParameterSets, false, None);
        }
        // Both want them in a marked buffer of their own, and lose them in a flush: see
        // "Codec-specific Data" on MediaCodec's page, and the notes of AVCodec's "Video Decoding".
        let sets = &self.parameter_sets[..];
        if self.next == Next::ParameterSets {
            let packet = Packet { content: Content::ParameterSets, bytes: sets, microseconds: 0 };
            let Sent::Taken = codec.queue(packet)? else { return Ok(Sent::Full) };
            self.next = Next::FirstSample;
        }
        // At a loop they stay in front of the key frame, since the clip may have replaced them.
        let bare = sample.strip_prefix(sets).filter(|_| self.next == Next::FirstSample);
        let sent = codec.queue(Packet {
            content: Content::Sample,
            bytes: bare.unwrap_or(sample),
            microseconds: label.0 as i64 * self.frame_microseconds,
        })?;
        if let Sent::Taken = sent {
            self.next = Next::Sample;
        }
        Ok(sent)
    }

    fn poll(&mut self, is_wanted: IsWanted) -> Result<Received> {
        let end = Packet { content: Content::End, bytes: &[], microseconds: 0 };
        if self.next == Next::End
            && let Sent::Taken = Self::exclusive(&mut self.codec).queue(end)?
        {
            self.next = Next::Nothing;
        }
        loop {
            if let Some(route) = self.route.as_mut().filter(|route| route.is_busy()) {
                return Ok(route.collect()?.unwrap_or(Received::Pending));
            }
            if self.is_drained {
                return Ok(Received::Drained);
            }
            match Self::exclusive(&mut self.codec).dequeue()? {
                None => return Ok(Received::Pending),
                Some(Event::FormatChanged) => self.format = None,
                Some(Event::Output(output)) => {
                    if let Some(picture) = self.take(output, is_wanted)? {
                        return Ok(picture);
                    }
                }
            }
        }
    }

    /// Lends the buffer out, sends it to the window, or gives it back.
    fn take(&mut self, output: Output, is_wanted: IsWanted) -> Result<Option<Received>> {
        self.is_drained = output.is_last;
        if !output.has_picture {
            return self.codec.release(output.index, false).map(|()| None);
        }
        self.omits_rate = None;
        let (time, step) = (output.microseconds, self.frame_microseconds);
        let Some(label) = u64::try_from(time / step).ok().filter(|_| time % step == 0) else {
            return fail("it alters timestamps");
        };
        let label = Label(label);
        if !is_wanted(Some(label)) {
            self.codec.release(output.index, false)?;
            return Ok(Some(Received::Unwanted { label: Some(label) }));
        }
        let format = match &mut self.format {
            Some(format) => format,
            unknown => unknown.insert(Self::exclusive(&mut self.codec).format()?),
        };
        let Some(crop) = format.crop.or((!self.has_margin).then(|| format.size.into())) else {
            return refuse("it does not say how its pictures are cropped");
        };
        if crop.size() != self.size || (crop.x | crop.y) % 2 != 0 {
            return fail(format!("it crops to {crop}, for pictures of {}", self.size));
        }
        let Some(route) = &mut self.route else {
            let surface = Box::new(Lent::new(self.codec.clone(), output, format, crop)?);
            return Ok(Some(Received::Picture { surface, label: Some(label) }));
        };
        self.codec.release(output.index, true)?;
        route.expect(label, crop);
        Ok(None)
    }

    /// Some drivers add up the rates that they have promised only when a stream starts. The session
    /// then makes the decoder again, and this time it asks for no rate. If that fails too, the rate
    /// was not the cause.
    fn blaming_rate<T>(&self, result: Result<T>) -> Result<T> {
        match (result, &self.omits_rate) {
            (
                Err(error @ (DecodeError::Unsupported(_) | DecodeError::Failed(_))),
                Some(omits_rate),
            ) => {
                omits_rate.store(self.has_rate, Relaxed);
                Err(if self.has_rate { DecodeError::Lost } else { error })
            }
            (result, _) => result,
        }
    }
}

impl<C: Codec> Decoder for Queued<C> {
    fn framing(&self) -> Framing {
        Framing::AnnexB
    }

    fn send(&mut self, unit: AccessUnit) -> Result<Sent> {
        let sent = self.offer(unit.bytes, unit.label);
        self.blaming_rate(sent)
    }

    fn receive(&mut self, is_wanted: IsWanted) -> Result<Received> {
        if self.next == Next::Flush {
            return Ok(Received::Pending);
        }
        let received = self.poll(is_wanted);
        self.blaming_rate(received)
    }

    fn drain(&mut self) -> Result<()> {
        // There may be no input buffer for it now.
        self.next = Next::End;
        Ok(())
    }

    fn reset(&mut self) -> Result<()> {
        if self.next != Next::ParameterSets {
            self.next = Next::Flush;
        }
        Ok(())
    }
}
