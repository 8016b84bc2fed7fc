//! The rules for Windows' H.264 transform that need no COM, so that they are tested on any system.
//! They are those of Microsoft's "Basic MFT Processing Model" and "H.264 Video Decoder".

use mfv_format::Size;

use super::{AccessUnit, DecodeError, Decoder, Framing, IsWanted, Label, Received, Sent, Surface};

type Result<T> = std::result::Result<T, DecodeError>;

/// A sample's time only labels it. Wine drops that and counts from 0, which never gets this far.
const FIRST_TIME: i64 = 1 << 44;
/// In units of 100 ns.
pub(crate) const FRAME_TIME: i64 = 166_667;
/// Not every card decodes smaller pictures.
const LEAST_SIDE_ON_A_CARD: u32 = 64;

/// The calls of an `IMFTransform`.
pub(crate) trait Transform {
    /// One of its few output buffers. Dropping it gives it back.
    type Sample;

    /// `Full` is `MF_E_NOTACCEPTING`.
    fn process_input(&mut self, bytes: &[u8], time: i64) -> Result<Sent>;

    fn process_output(&mut self) -> Result<Output<Self::Sample>>;

    /// Copies the picture, and waits for the copy.
    fn copy_out(&mut self, sample: Self::Sample) -> Result<Box<dyn Surface>>;

    fn drain(&mut self) -> Result<()>;

    fn flush(&mut self) -> Result<()>;
}

pub(crate) enum Output<S> {
    Sample {
        sample: S,
        time: Option<i64>,
    },
    /// It has more to say: it changed its format, or succeeded with no sample.
    Nothing,
    /// `MF_E_TRANSFORM_NEED_MORE_INPUT`
    NeedsInput,
}

/// A transform as a decoder.
pub(crate) struct Driven<T: Transform> {
    /// What came out to make room for a sample. It is dropped before the transform.
    early: Option<Output<T::Sample>>,
    transform: T,
    is_draining: bool,
}

impl<T: Transform> Driven<T> {
    pub(crate) fn new(transform: T) -> Self {
        Self { early: None, transform, is_draining: false }
    }

    fn output(&mut self) -> Result<Output<T::Sample>> {
        match self.transform.process_output()? {
            // The picture that changed the format is ready now.
            Output::Nothing => self.transform.process_output(),
            output => Ok(output),
        }
    }
}

impl<T: Transform> Decoder for Driven<T> {
    fn framing(&self) -> Framing {
        Framing::AnnexB
    }

    fn send(&mut self, unit: AccessUnit) -> Result<Sent> {
        if self.early.is_some() {
            return Ok(Sent::Full);
        }
        let time = FIRST_TIME + unit.label.0 as i64 * FRAME_TIME;
        if let Sent::Taken = self.transform.process_input(unit.bytes, time)? {
            return Ok(Sent::Taken);
        }
        // With no picture left inside, it may still take nothing until it has asked for input.
        match self.output()? {
            Output::NeedsInput => self.transform.process_input(unit.bytes, time),
            Output::Nothing => Ok(Sent::Full),
            sample => {
                self.early = Some(sample);
                Ok(Sent::Full)
            }
        }
    }

    fn receive(&mut self, is_wanted: IsWanted) -> Result<Received> {
        let output = match self.early.take() {
            Some(early) => early,
            None => self.output()?,
        };
        let (sample, label) = match output {
            Output::Sample { sample, time } => (sample, time.and_then(label)),
            Output::NeedsInput if self.is_draining => return Ok(Received::Drained),
            Output::NeedsInput | Output::Nothing => return Ok(Received::Pending),
        };
        if !is_wanted(label) {
            return Ok(Received::Unwanted { label });
        }
        Ok(Received::Picture { surface: self.transform.copy_out(sample)?, label })
    }

    fn drain(&mut self) -> Result<()> {
        self.is_draining = true;
        self.transform.drain()
    }

    fn reset(&mut self) -> Result<()> {
        (self.early, self.is_draining) = (None, false);
        self.transform.flush()
    }
}

pub(crate) fn label(time: i64) -> Option<Label> {
    let since = time.checked_sub(FIRST_TIME).filter(|since| since % FRAME_TIME == 0)?;
    (since / FRAME_TIME).try_into().ok().map(Label)
}

/// Why the transform would decode this stream on the CPU, whatever the card. It would then upload
/// the pictures, and not say so.
pub(crate) fn why_not_on_a_card<'a>(
    size: Size,
    mut sequence_parameter_sets: impl Iterator<Item = &'a [u8]>,
) -> Option<String> {
    if size.width.min(size.height) < LEAST_SIDE_ON_A_CARD {
        return Some(format!(
            "cards decode no side under {LEAST_SIDE_ON_A_CARD}, and this is {size}"
        ));
    }
    // `profile_idc` and `constraint_set1_flag` (H.264, 7.3.2.1.1).
    if sequence_parameter_sets.any(|set| matches!(set, [_, 66, flags, ..] if flags & 0x40 == 0)) {
        return Some("cards decode Baseline only if it is Constrained Baseline".into());
    }
    None
}
