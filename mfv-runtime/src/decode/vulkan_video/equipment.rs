//! The parts of a decoder that are slow to make, which are kept from one clip to the next.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::prelude::VkResult;
use mfv_format::Size;

use super::{abilities::Abilities, flight::Flight, gpu::Gpu, images::Images, session::Session};

/// What waits is outside the budget, so there is little of it.
const MOST_IDLE: usize = 4;
const MOST_IDLE_BYTES: u64 = 128 << 20;

pub(super) struct Equipment {
    /// Those that the card does not have.
    pub(super) flights: Vec<Flight>,
    pub(super) images: Images,
    pub(super) session: Session,
}

/// The equipment of closed clips, oldest first.
#[derive(Default)]
pub(super) struct Idle(Mutex<Vec<Equipment>>);

impl Idle {
    /// Equipment for pictures of this size, with as little as possible made anew.
    pub(super) fn take(
        &self,
        gpu: &Arc<Gpu>,
        abilities: &Abilities,
        coded_size: Size,
        slots: usize,
    ) -> VkResult<Equipment> {
        let suits = |images: &Images| images.coded_size == coded_size && images.slots >= slots;
        let found = {
            let mut idle = self.lock();
            let serving = (0..idle.len()).filter(|&at| idle[at].session.serves(coded_size, slots));
            let best = serving.max_by_key(|&at| suits(&idle[at].images));
            best.map(|at| idle.remove(at))
        };
        let (flights, session) = match found {
            Some(equipment) if suits(&equipment.images) => return Ok(equipment),
            Some(Equipment { flights, session, .. }) => (flights, session),
            None => (Vec::new(), Session::new(gpu, abilities, coded_size, slots)?),
        };
        Ok(Equipment { flights, images: Images::new(gpu, abilities, coded_size, slots)?, session })
    }

    /// The card is done with it.
    pub(super) fn put(&self, mut equipment: Equipment) {
        equipment.images.shrink();
        let mut idle = self.lock();
        idle.push(equipment);
        let bytes = |idle: &[Equipment]| idle.iter().map(|it| it.images.bytes()).sum::<u64>();
        let mut surplus = Vec::new();
        while idle.len() > MOST_IDLE || bytes(&idle) > MOST_IDLE_BYTES {
            surplus.push(idle.remove(0));
        }
        // Freeing takes a while, and another clip may be opening.
        drop(idle);
    }

    /// Returns whether there was anything to free.
    pub(super) fn free(&self) -> bool {
        let all = std::mem::take(&mut *self.lock());
        !all.is_empty()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Equipment>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
