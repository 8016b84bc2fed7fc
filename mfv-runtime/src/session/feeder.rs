//! Carries out the planner's plans on one decoder.

use mfv_format::{Asset, FrameIndex, NalUnits, ParameterSets, ReadAt, Sample};

use super::{
    parameter_history::ParameterHistory,
    planner::{Plan, Planner},
};
use crate::{
    Error,
    decode::{
        AccessUnit, DecodeError, Decoder, Framing, Label, Picture, Received, Sent, bitstream,
    },
};

pub(crate) enum Fed {
    Picture(Picture),
    Sent,
    Skipped,
    Jumped,
    /// Looked for parameter sets on the way to a jump.
    Searched,
    /// The decoder is busy: ask again soon.
    Nothing,
}

#[derive(Debug)]
pub(crate) enum Failure {
    /// Another decoder may do better.
    Unsupported(String),
    Lost,
    Fatal(Error),
}

pub(crate) struct Feeder {
    decoder: Box<dyn Decoder>,
    planner: Planner,
    history: ParameterHistory,
    /// What goes before the next sample. Several platforms forget them on a reset.
    parameter_sets: Option<ParameterSets>,
    last_read: FrameIndex,
    sample: Vec<u8>,
    annex_b: Vec<u8>,
}

impl Feeder {
    pub(crate) fn new(decoder: Box<dyn Decoder>, asset: &Asset) -> Self {
        let history = ParameterHistory::new(asset);
        Self {
            decoder,
            planner: Planner::default(),
            parameter_sets: Some(history.in_header().clone()),
            history,
            last_read: FrameIndex(0),
            sample: Vec::new(),
            annex_b: Vec::new(),
        }
    }

    /// Takes one step towards `goal`. Non-reference frames before it are skipped unless wanted.
    pub(crate) fn step(
        &mut self,
        goal: FrameIndex,
        asset: &Asset,
        source: &dyn ReadAt,
        is_wanted: impl Fn(FrameIndex) -> bool,
    ) -> Result<Fed, Failure> {
        let plan = self.planner.plan(goal, asset.samples());
        if self.planner.has_frames_inside()
            && !matches!(plan, Plan::Jump(_))
            && let Some(picture) = self.receive(asset)?
        {
            return Ok(Fed::Picture(picture));
        }
        match plan {
            Plan::Send(sample) => {
                let is_needed_later = self.read(sample, asset, source)?;
                if is_needed_later || sample.frame >= goal || is_wanted(sample.frame) {
                    return self.send(sample.frame, asset);
                }
                self.planner.skipped();
                Ok(Fed::Skipped)
            }
            Plan::Jump(key) => {
                let sets = self.history.at(key, asset, source);
                let Some(sets) = sets.map_err(|error| Failure::Fatal(Error::format(error)))? else {
                    return Ok(Fed::Searched);
                };
                self.parameter_sets = Some(sets.clone());
                self.decoder.reset().map_err(|error| self.failure(error))?;
                self.planner.jumped(key);
                Ok(Fed::Jumped)
            }
            Plan::Drain => {
                self.decoder.drain().map_err(|error| self.failure(error))?;
                self.planner.began_draining();
                Ok(Fed::Sent)
            }
            Plan::Wait => Ok(Fed::Nothing),
            Plan::GiveUp => Err(Failure::Unsupported(format!("it dropped frame {goal}"))),
        }
    }

    /// Returns whether later frames may need the sample: for its picture, or its parameter sets.
    fn read(
        &mut self,
        sample: Sample,
        asset: &Asset,
        source: &dyn ReadAt,
    ) -> Result<bool, Failure> {
        self.last_read = sample.frame;
        self.sample.resize(sample.size as usize, 0);
        (source.read_exact_at(&mut self.sample, sample.offset))
            .map_err(|cause| Failure::Fatal(Error::io(cause)))?;
        if asset.check_sample_bytes(sample.frame, &self.sample).is_err() {
            let detail = "its sample does not match its checksum".into();
            return Err(self.failure(DecodeError::Damaged(detail)));
        }
        let prefix = asset.stream().nal_length_size();
        let is_reference = bitstream::is_reference(&self.sample, prefix)
            .map_err(|detail| self.failure(DecodeError::Damaged(detail.into())))?;
        let mut units = NalUnits::length_prefixed(&self.sample, prefix).whole();
        Ok(is_reference || units.any(bitstream::is_parameter_set))
    }

    fn send(&mut self, frame: FrameIndex, asset: &Asset) -> Result<Fed, Failure> {
        let bytes = match self.decoder.framing() {
            Framing::LengthPrefixed if self.changes_parameter_sets(asset) => {
                return Err(Failure::Unsupported("the stream's parameter sets change".into()));
            }
            Framing::LengthPrefixed => &self.sample,
            Framing::AnnexB => {
                let sets = self.parameter_sets.as_ref();
                bitstream::to_annex_b(&self.sample, asset.stream(), sets, &mut self.annex_b);
                &self.annex_b
            }
        };
        let unit = AccessUnit { bytes, label: Label(frame.0.into()), frame, is_wanted: true };
        match self.decoder.send(unit).map_err(|error| self.failure(error))? {
            Sent::Full => Ok(Fed::Nothing),
            Sent::Taken => {
                self.parameter_sets = None;
                self.planner.sent(frame);
                Ok(Fed::Sent)
            }
        }
    }

    /// Whether the sample needs other sets than those in the header.
    fn changes_parameter_sets(&self, asset: &Asset) -> bool {
        let in_header = self.history.in_header();
        let units = NalUnits::length_prefixed(&self.sample, asset.stream().nal_length_size());
        self.parameter_sets.as_ref().is_some_and(|sets| sets != in_header)
            || units.whole().any(|unit| in_header.is_changed_by(unit))
    }

    fn receive(&mut self, asset: &Asset) -> Result<Option<Picture>, Failure> {
        let (surface, label) =
            match self.decoder.receive(&|_| true).map_err(|error| self.failure(error))? {
                Received::Picture { surface, label } => {
                    (surface, label.map(|it| FrameIndex(it.0 as u32)))
                }
                Received::Unwanted { label } => {
                    self.planner.received(label.map(|it| FrameIndex(it.0 as u32)));
                    return Ok(None);
                }
                Received::Pending => return Ok(None),
                Received::Drained => {
                    self.planner.drained();
                    return Ok(None);
                }
            };
        let (expected, found) = (asset.metadata().layout().encoded_size(), surface.size());
        if found != expected {
            return Err(Failure::Fatal(Error::SizeMismatch { expected, found }));
        }
        if surface.planes().is_ok_and(|planes| !planes.hold(expected)) {
            return Err(Failure::Unsupported("its planes are smaller than the picture".into()));
        }
        let frame = (self.planner.received(label))
            .ok_or_else(|| Failure::Unsupported("it made a picture for no sample".into()))?;
        Ok(Some(Picture { frame, surface }))
    }

    fn failure(&self, error: DecodeError) -> Failure {
        match error {
            DecodeError::Unsupported(reason) | DecodeError::Failed(reason) => {
                Failure::Unsupported(reason)
            }
            DecodeError::Lost => Failure::Lost,
            DecodeError::Damaged(detail) => {
                Failure::Fatal(Error::DamagedSample { frame: self.last_read, detail })
            }
        }
    }
}
