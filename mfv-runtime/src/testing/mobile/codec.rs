//! The decoder of the fake device: the portable one, behind queues, states and padding.

use std::{collections::BTreeMap, time::Duration};

use mfv_format::{FrameIndex, Rect, Size};

use super::{Answer, Device, Format, Layout, Model, Rates, Refusal, number, require};
use crate::{
    DecoderChoice,
    decode::{
        AccessUnit, Chroma, Decoder, Label, Received, Surface, backends, bitstream,
        buffer_queue::Content,
    },
    testing::{fixtures, world::Mishap},
};

const INPUT_BUFFERS: usize = 3;
/// How many pictures it keeps back.
const LAG: usize = 3;
/// Less than a key frame, unless the client asks for more.
const USUAL_CAPACITY: i32 = 64;
const GARBAGE: u8 = 0xa5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Created,
    Configured,
    Prepared,
    Running,
    /// The end has been queued.
    Ending,
    /// It must be started again.
    Flushed,
    Failed,
    TakenAway,
}

pub(super) struct Codec {
    pub(super) state: State,
    pub(super) window: Option<usize>,
    pub(super) callbacks: Option<super::open_harmony::Callbacks>,
    size: Size,
    /// What the stream crops at the left and the top.
    margin: [u32; 2],
    inner: Option<Box<dyn Decoder>>,
    parameter_sets: Option<Vec<u8>>,
    /// Each with whether the client has it.
    inputs: Vec<(Vec<u8>, bool)>,
    /// By timestamp.
    kept: BTreeMap<i64, Box<dyn Surface>>,
    is_end_due: bool,
    has_announced_format: bool,
    has_rates: bool,
    is_empty_buffer_due: bool,
    warm_at: Duration,
    /// Those that the client has, by index.
    pub(super) outputs: BTreeMap<usize, Output>,
    /// A decoder is never ready at once.
    pub(super) was_asked: bool,
}

pub(super) struct Output {
    pub(super) time: i64,
    pub(super) is_last: bool,
    pub(super) bytes: Vec<u8>,
}

pub(super) enum News {
    Format,
    Output(usize),
}

/// Where a picture lies in an output buffer.
pub(super) struct Geometry {
    pub(super) padded: Size,
    pub(super) crop: Rect,
}

impl Codec {
    pub(super) fn expect(&self, states: &[State]) -> Answer<()> {
        match self.state {
            State::TakenAway => Err(Refusal::TakenAway),
            state => require(states.contains(&state), "a call came in the wrong state"),
        }
    }

    pub(super) fn expect_running(&self) -> Answer<()> {
        self.expect(&[State::Running, State::Ending])
    }

    pub(super) fn geometry(&self, model: &Model) -> Geometry {
        let Size { width, height } = self.size;
        let [x, y] = self.margin.map(|side| side + model.margin);
        let padded = |end: u32, unit| (end + 1).next_multiple_of(unit);
        Geometry {
            padded: Size::new(padded(x + width, 64), padded(y + height, 16)),
            crop: Rect::new(x, y, width, height),
        }
    }

    /// Hands an input buffer to the client.
    pub(super) fn lend_input(&mut self) -> Option<usize> {
        let index = self.inputs.iter().position(|(_, is_lent)| !is_lent)?;
        // It stalls while its pictures are not collected.
        (self.state == State::Running && self.kept.len() <= LAG + 1).then(|| {
            self.inputs[index].1 = true;
            index
        })
    }

    pub(super) fn input(&mut self, index: usize) -> Answer<&mut Vec<u8>> {
        self.expect(&[State::Running])?;
        let lent = self.inputs.get_mut(index).filter(|(_, is_lent)| *is_lent);
        Ok(&mut lent.ok_or(Refusal::Misuse("the input buffer is not the client's"))?.0)
    }

    pub(super) fn output(&mut self, index: usize) -> Answer<&mut Output> {
        self.expect_running()?;
        self.outputs.get_mut(&index).ok_or(Refusal::Misuse("the output buffer is not the client's"))
    }

    /// Revokes every buffer, and forgets the parameter sets.
    pub(super) fn flush(&mut self, then: State) -> Answer<()> {
        self.expect_running()?;
        self.inputs.iter_mut().for_each(|(_, is_lent)| *is_lent = false);
        self.kept.clear();
        self.outputs.clear();
        (self.state, self.parameter_sets, self.is_end_due) = (then, None, false);
        Ok(())
    }

    /// The portable decoder opens on a clip, so this finds one with the same parameters.
    fn set_parameters(&mut self, sets: Vec<u8>) -> Answer<()> {
        let mut others = Vec::new();
        let clip =
            fixtures::ALL.iter().chain([&*fixtures::GUARD, &*super::CHANGING_PPS]).find(|clip| {
                let own = mfv_format::ParameterSets::of(clip.asset.stream());
                bitstream::to_annex_b(&[], clip.asset.stream(), Some(&own), &mut others);
                others == sets
            });
        let asset = &clip.ok_or(Refusal::Misuse("those are not parameter sets"))?.asset;
        self.inner = backends(DecoderChoice::Portable, Vec::new())[0].open(asset).ok();
        (self.margin, self.parameter_sets) = (bitstream::crop_origin(asset.stream()), Some(sets));
        Ok(())
    }

    fn decode(&mut self, sample: &[u8], time: i64) -> Answer<()> {
        let both = self.parameter_sets.as_mut().zip(self.inner.as_mut());
        let (sets, inner) =
            both.ok_or(Refusal::Misuse("a sample came before the parameter sets"))?;
        let is_key = sample.windows(4).any(|it| it[..3] == [0, 0, 1] && it[3] & 0x1f == 5);
        require(is_key || sets.is_empty(), "the first sample is no key frame")?;
        let bytes = [&std::mem::take(sets), sample].concat();
        let unit =
            AccessUnit { bytes: &bytes, label: Label(0), frame: FrameIndex(0), is_wanted: true };
        match inner.send(unit).and_then(|_| inner.receive(&|_| true)) {
            Ok(Received::Picture { surface, .. }) => {
                self.kept.insert(time, surface);
                Ok(())
            }
            _ => {
                self.state = State::Failed;
                Err(Refusal::Unsupported)
            }
        }
    }
}

impl Device {
    pub(super) fn create_codec(&mut self) -> Answer<usize> {
        Ok(self.codecs.add(Codec {
            state: State::Created,
            window: None,
            callbacks: None,
            size: Size::new(0, 0),
            margin: [0; 2],
            inner: None,
            parameter_sets: None,
            inputs: Vec::new(),
            kept: BTreeMap::new(),
            is_end_due: false,
            has_announced_format: false,
            has_rates: false,
            is_empty_buffer_due: self.model.gives_an_empty_buffer,
            warm_at: Duration::ZERO,
            outputs: BTreeMap::new(),
            was_asked: false,
        }))
    }

    /// `capacity` is the platform's key for the size of an input buffer.
    pub(super) fn configure(
        &mut self,
        codec: usize,
        format: &Format,
        capacity: &str,
        has_layout: bool,
    ) -> Answer<()> {
        let is_spare = self.codecs.alive.len() <= self.model.instances;
        let codec = self.codecs.get(codec)?;
        codec.expect(&[State::Created])?;
        codec.size = size_in(format)?;
        codec.state = State::Failed;
        if !has_layout || !self.model.takes(codec.size) {
            return Err(Refusal::Unsupported);
        }
        codec.has_rates = format.keys().any(|key| key.ends_with("rate") || key == "priority");
        if !is_spare || (codec.has_rates && self.model.rates == Rates::RefusedAtOnce) {
            return Err(Refusal::NoResources);
        }
        codec.warm_at = self.world.now() + self.model.warm_up;
        self.log.format = format.clone();
        let capacity = number(format, capacity).unwrap_or(USUAL_CAPACITY) as usize;
        codec.inputs = vec![(vec![GARBAGE; capacity], false); INPUT_BUFFERS];
        codec.state = State::Configured;
        Ok(())
    }

    pub(super) fn queue(
        &mut self,
        codec: usize,
        index: usize,
        (content, length, time): (Content, usize, i64),
    ) -> Answer<()> {
        let codec = self.codecs.get(codec)?;
        let bytes = codec.input(index)?.get(..length).map(<[u8]>::to_vec);
        let bytes = bytes.ok_or(Refusal::Misuse("the data is longer than its buffer"))?;
        codec.inputs[index].1 = false;
        match content {
            Content::ParameterSets => codec.set_parameters(bytes)?,
            Content::End => {
                (codec.state, codec.is_end_due) = (State::Ending, true);
                self.log.ends += 1;
            }
            Content::Sample
                if self.model.is_busy || (codec.has_rates && self.model.rates != Rates::Taken) =>
            {
                codec.state = State::Failed;
                return Err(Refusal::NoResources);
            }
            Content::Sample => {
                if self.world.books().mishap.take_if(|it| matches!(it, Mishap::Lost)).is_some() {
                    codec.state = State::TakenAway;
                } else {
                    codec.decode(&bytes, time)?;
                }
            }
        }
        Ok(())
    }

    /// Hands an output buffer to the client, if one is free: the window's pictures take some too.
    pub(super) fn news(&mut self, codec: usize, ends_on_picture: bool) -> Answer<Option<News>> {
        let window = self.codecs.get(codec)?.window;
        let shown = window.map_or(Ok(0), |window| self.buffers_in(window))?;
        let codec = self.codecs.get(codec)?;
        let is_warm = self.world.now() >= codec.warm_at;
        let is_due = is_warm && (codec.kept.len() > LAG || codec.is_end_due);
        if !is_due || codec.outputs.len() + shown >= self.model.output_buffers {
            return Ok(None);
        }
        if !std::mem::replace(&mut codec.has_announced_format, true) {
            return Ok(Some(News::Format));
        }
        let is_empty = std::mem::take(&mut codec.is_empty_buffer_due);
        let (time, picture) = if is_empty { None } else { codec.kept.pop_first() }.unzip();
        let is_last =
            codec.is_end_due && codec.kept.is_empty() && (picture.is_none() || ends_on_picture);
        codec.is_end_due &= !is_last;
        let layout = if window.is_some() { Layout::Nv12 } else { self.model.layout };
        let bytes =
            picture.map_or_else(Vec::new, |it| lay_out(&*it, &codec.geometry(&self.model), layout));
        let index = (0..).find(|index| !codec.outputs.contains_key(index)).unwrap();
        codec.outputs.insert(index, Output { time: time.unwrap_or(0), is_last, bytes });
        Ok(Some(News::Output(index)))
    }

    pub(super) fn release(&mut self, codec: usize, index: usize, render: bool) -> Answer<()> {
        let codec = self.codecs.get(codec)?;
        let bytes = std::mem::take(&mut codec.output(index)?.bytes);
        codec.outputs.remove(&index);
        match (render, codec.window) {
            (false, _) => Ok(()),
            (true, Some(window)) if !bytes.is_empty() => {
                let padded = codec.geometry(&self.model).padded;
                self.log.rendered += 1;
                self.show(window, bytes, padded)
            }
            _ => Err(Refusal::Misuse("there is nothing to render, or no window")),
        }
    }
}

pub(super) fn size_in(format: &Format) -> Answer<Size> {
    let size = number(format, "width").zip(number(format, "height"));
    let (width, height) = size.ok_or(Refusal::Misuse("the format has no size"))?;
    Ok(Size::new(width as u32, height as u32))
}

/// With garbage in the padding, and nothing after the last row of the picture.
fn lay_out(picture: &dyn Surface, geometry: &Geometry, layout: Layout) -> Vec<u8> {
    let Geometry { padded, crop } = *geometry;
    let [stride, rows, left, top, width, height] =
        [padded.width, padded.height, crop.x, crop.y, crop.width, crop.height]
            .map(|it| it as usize);
    let planes = picture.planes().unwrap();
    let Chroma::I420 { cb, cr } = planes.chroma else { unreachable!("it decodes to I420") };
    let area = stride * rows;
    // The start, the step down and the step across.
    let [first, second] = match layout {
        Layout::I420 => [(area, stride / 2, 1), (area + area / 4, stride / 2, 1)],
        Layout::Nv21 => [(area + 1, stride, 2), (area, stride, 2)],
        _ => [(area, stride, 2), (area + 1, stride, 2)],
    };
    let (mut bytes, mut end) = (vec![GARBAGE; area * 3 / 2], 0);
    for (plane, shrink, (start, down, across)) in
        [(planes.luma, 1, (0, stride, 1)), (cb, 2, first), (cr, 2, second)]
    {
        for y in 0..height / shrink {
            for (x, &sample) in plane.row(y)[..width / shrink].iter().enumerate() {
                let at = start + (top / shrink + y) * down + (left / shrink + x) * across;
                bytes[at] = sample;
                end = end.max(at);
            }
        }
    }
    bytes.truncate(end + 1);
    bytes
}
