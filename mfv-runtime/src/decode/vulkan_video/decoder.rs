//! One clip's decoder. It keeps a few frames on its queue, so that the card never waits for it.

use std::{
    collections::{HashMap, VecDeque, hash_map::Entry},
    sync::Arc,
    time::Duration,
};

use ash::{prelude::VkResult, vk};
use mfv_format::{FrameIndex, Size, Stream};

use super::{
    abilities::Delivery,
    card::Card,
    commands::Frame,
    equipment::Equipment,
    flight::Flight,
    gpu::Owned,
    images::{Layer, Output},
    picture::Picture,
    queues::Place,
    syntax::ParameterSets,
};
use crate::decode::{
    AccessUnit, DecodeError, Decoder, Framing, IsWanted, Label, Received, Sent, bitstream,
    h264::{CodedPicture, Parser},
};

/// A new seek waits behind these, so there are no more than keep the card busy.
const MOST_IN_FLIGHT: usize = 3;

/// How long a closing decoder waits for each of its frames. Only a card that hangs takes so long.
const LAST_WAIT: Duration = Duration::from_millis(250);

type Parameters = Arc<Owned<vk::VideoSessionParametersKHR>>;

pub(super) struct VulkanDecoder {
    parser: Parser,
    engine: Engine,
}

/// The half that talks to the card.
struct Engine {
    /// Oldest first.
    in_flight: VecDeque<InFlight>,
    /// By the id of their PPS, for the parser's `revision`.
    parameters: HashMap<u8, Parameters>,
    revision: u64,
    has_begun: bool,
    /// After any error, the equipment is not used again.
    is_sound: bool,
    size: Size,
    crop_origin: [u32; 2],
    place: Place,
    /// Taken by the drop.
    equipment: Option<Equipment>,
    card: Arc<Card>,
}

struct InFlight {
    flight: Flight,
    /// `None` if it was sent before a reset.
    label: Option<Label>,
    frame: FrameIndex,
    output: Option<Arc<Output>>,
    parameters: Parameters,
}

impl VulkanDecoder {
    pub(super) fn open(card: &Arc<Card>, stream: &Stream) -> Result<Self, DecodeError> {
        let Card { idle, stuck, abilities, gpu } = &**card;
        stuck.free_landed();
        abilities.check(stream).map_err(DecodeError::Unsupported)?;
        let _entered = gpu.enter().map_err(failure)?;
        let slots = stream.reference_frames().max(1) as usize + 1;
        let take = || idle.take(gpu, abilities, stream.coded_size(), slots);
        // What waits for other clips may be all that stands in the way.
        let equipment = take().or_else(|error| if idle.free() { take() } else { Err(error) });
        let equipment = equipment.map_err(|error| DecodeError::Unsupported(describe(error)))?;
        let engine = Engine {
            in_flight: VecDeque::new(),
            parameters: HashMap::new(),
            revision: 0,
            has_begun: false,
            is_sound: true,
            size: stream.size(),
            crop_origin: bitstream::crop_origin(stream),
            place: gpu.queues.join(),
            equipment: Some(equipment),
            card: card.clone(),
        };
        Ok(Self { parser: Parser::default(), engine })
    }
}

impl Decoder for VulkanDecoder {
    fn framing(&self) -> Framing {
        Framing::AnnexB
    }

    fn holds_pictures_back(&self) -> bool {
        false
    }

    fn send(&mut self, unit: AccessUnit) -> Result<Sent, DecodeError> {
        let Self { parser, engine } = self;
        if !engine.make_room() {
            return Ok(Sent::Full);
        }
        let refuse = |reason| {
            DecodeError::Unsupported(format!("the stream {reason} (frame {})", unit.frame))
        };
        let picture = parser.read(unit.bytes).map_err(refuse)?;
        if !engine.has_room_for(&picture) {
            return Err(refuse("changes its size or its number of references"));
        }
        engine.run(|engine| engine.submit(&picture, unit))?;
        Ok(Sent::Taken)
    }

    fn receive(&mut self, is_wanted: IsWanted) -> Result<Received, DecodeError> {
        let engine = &mut self.engine;
        let Some(Landed { label, frame, output, has_failed }) = engine.run(Engine::land)? else {
            return Ok(Received::Pending);
        };
        if has_failed {
            engine.is_sound = false;
            return Err(DecodeError::Failed(format!("the card could not decode frame {frame}")));
        }
        let label = Some(label);
        Ok(match output.filter(|_| is_wanted(label)) {
            Some(output) => Received::Picture {
                surface: Box::new(Picture { output, size: engine.size }),
                label,
            },
            None => Received::Unwanted { label },
        })
    }

    fn wait(&mut self, at_most: Duration) -> bool {
        let wait = |engine: &mut Engine| {
            engine.in_flight.front().map(|oldest| oldest.flight.has_landed(at_most)).transpose()
        };
        matches!(self.engine.run(wait), Ok(Some(_)))
    }

    fn drain(&mut self) -> Result<(), DecodeError> {
        Ok(())
    }

    fn reset(&mut self) -> Result<(), DecodeError> {
        // The IDR picture that follows clears the references.
        for sent in &mut self.engine.in_flight {
            sent.label = None;
        }
        Ok(())
    }
}

struct Landed {
    label: Label,
    frame: FrameIndex,
    output: Option<Arc<Output>>,
    has_failed: bool,
}

impl Engine {
    fn run<T>(&mut self, work: impl FnOnce(&mut Self) -> VkResult<T>) -> Result<T, DecodeError> {
        let gpu = self.card.gpu.clone();
        let result = gpu.enter().and_then(|_entered| work(self));
        self.is_sound &= result.is_ok();
        result.map_err(failure)
    }

    /// Returns whether a sample can be submitted now.
    fn make_room(&mut self) -> bool {
        let queues = &self.card.gpu.queues;
        if let Some(better) = queues.better_than(&self.place) {
            // The next frame is predicted from these, so they must be done first.
            if !self.in_flight.is_empty() {
                return false;
            }
            self.place = queues.place(better);
        }
        self.in_flight.len() < MOST_IN_FLIGHT
    }

    /// Parameter sets among the samples may differ from those that the clip was opened with.
    fn has_room_for(&self, picture: &CodedPicture) -> bool {
        let sps = picture.sps;
        let sides = [sps.pic_width_in_mbs_minus1, sps.pic_height_in_map_units_minus1];
        let [width, height] = sides.map(|minus_one| minus_one.saturating_add(1).saturating_mul(16));
        self.equipment.as_ref().is_some_and(|Equipment { images, session, .. }| {
            let slots = sps.max_num_ref_frames.max(1) as usize + 1;
            images.coded_size == Size::new(width, height)
                && slots <= images.slots
                && picture.current.slot < images.slots
                && session.serves(images.coded_size, slots)
        })
    }

    fn submit(&mut self, picture: &CodedPicture, unit: AccessUnit) -> VkResult<()> {
        let Card { abilities, gpu, .. } = &*self.card;
        let Equipment { flights, images, session } = self.equipment.as_mut().expect("it is open");

        if self.revision != picture.revision {
            self.revision = picture.revision;
            self.parameters.clear();
        }
        let parameters = match self.parameters.entry(picture.pps.pic_parameter_set_id.id()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let highest_level = abilities.highest_level;
                let sets = ParameterSets { sps: picture.sps, pps: picture.pps, highest_level };
                new.insert(Arc::new(session.parameters(gpu, &sets)?)).clone()
            }
        };

        let needs_output = unit.is_wanted || abilities.delivery == Delivery::Direct;
        let output = needs_output.then(|| images.spare_output()).transpose()?;
        let mut flight = flights.pop().map_or_else(|| Flight::new(gpu, abilities), Ok)?;
        let slices = flight.begin(&picture.slices)?;
        let frame = Frame {
            gpu,
            flight: &flight,
            session: *session.handle,
            parameters: **parameters,
            is_first: !self.has_begun,
            images,
            picture,
            slices: &slices,
            delivery: abilities.delivery,
            output: output.as_ref().map(|output| Layer { image: &output.image, index: 0 }),
            crop_origin: self.crop_origin,
        };
        // SAFETY: the flight has begun. It and the rest are kept below until its fence has passed,
        // and so is the equipment, even if the decoder is dropped.
        unsafe {
            frame.record();
            gpu.device.end_command_buffer(flight.commands)?;
            self.place.submit(&gpu.device, flight.commands, *flight.fence)?;
        }
        self.has_begun = true;
        let (label, frame) = (Some(unit.label), unit.frame);
        self.in_flight.push_back(InFlight { flight, label, frame, output, parameters });
        Ok(())
    }

    /// The oldest frame since the last reset, if the card has finished it.
    fn land(&mut self) -> VkResult<Option<Landed>> {
        while let Some(oldest) = self.in_flight.front()
            && oldest.flight.has_landed(Duration::ZERO)?
        {
            let has_failed = oldest.flight.has_failed()?;
            let InFlight { flight, label, frame, output, .. } =
                self.in_flight.pop_front().expect("it was at the front");
            self.place.note_finished();
            self.equipment.as_mut().expect("it is open").flights.push(flight);
            if let Some(label) = label {
                return Ok(Some(Landed { label, frame, output, has_failed }));
            }
        }
        Ok(None)
    }

    fn land_all(&mut self) -> VkResult<()> {
        while let Some(oldest) = self.in_flight.front()
            && oldest.flight.has_landed(LAST_WAIT)?
        {
            self.land()?;
        }
        Ok(())
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let _ = self.run(Self::land_all);
        self.parameters.clear();
        let Some(equipment) = self.equipment.take() else { return };
        if !self.in_flight.is_empty() {
            let parts = self.in_flight.drain(..).map(|it| (it.flight, (it.output, it.parameters)));
            let (flights, used): (_, Vec<_>) = parts.unzip();
            self.card.stuck.put(flights, Box::new((used, equipment)));
        } else if self.is_sound {
            self.card.idle.put(equipment);
        }
    }
}

fn describe(error: vk::Result) -> String {
    format!("Vulkan says {error:?}")
}

fn failure(error: vk::Result) -> DecodeError {
    match error {
        // None of these says anything about the decoder.
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
        | vk::Result::ERROR_OUT_OF_HOST_MEMORY
        | vk::Result::ERROR_TOO_MANY_OBJECTS
        | vk::Result::ERROR_DEVICE_LOST => DecodeError::Unsupported(describe(error)),
        _ => DecodeError::Failed(describe(error)),
    }
}
