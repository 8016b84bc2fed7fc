//! The device's decode queues, which its decoders share. On NVIDIA each is an engine of its own.
//!
//! A decoder keeps its queue. But with more busy decoders than queues, the two that share one would
//! run at half speed for good. So the one that was there first moves on, and all take their turn.

use std::sync::{
    Arc, Mutex, PoisonError, RwLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use ash::{prelude::VkResult, vk};

/// Shared by submissions to any device, and taken whole around `vkDeviceWaitIdle`.
static SUBMITTING: RwLock<()> = RwLock::new(());

/// How many frames in a row a decoder queues behind a later arrival's before it moves.
const PATIENCE: usize = 4;

/// No decoder submits while `work` runs.
pub(crate) fn while_paused<T>(work: impl FnOnce() -> T) -> T {
    let _paused = SUBMITTING.write().unwrap_or_else(PoisonError::into_inner);
    work()
}

pub(super) struct Queues {
    pub(super) family: u32,
    all: Vec<Arc<Queue>>,
}

struct Queue {
    handle: Mutex<vk::Queue>,
    decoders: AtomicUsize,
    frames: AtomicUsize,
    /// How many decoders have ever joined.
    arrivals: AtomicUsize,
}

impl Queues {
    /// There is at least one handle.
    pub(super) fn new(family: u32, handles: impl Iterator<Item = vk::Queue>) -> Self {
        let queue = |handle| Queue {
            handle: Mutex::new(handle),
            decoders: 0.into(),
            frames: 0.into(),
            arrivals: 0.into(),
        };
        Self { family, all: handles.map(queue).map(Arc::new).collect() }
    }

    /// A place on the queue with the fewest decoders. Among equals it is the first, since an engine
    /// that has just worked starts sooner.
    pub(super) fn join(&self) -> Place {
        let index = (0..self.all.len()).min_by_key(|&at| self.all[at].decoders.load(Relaxed));
        self.place(index.unwrap_or_default())
    }

    /// Where a decoder should move to, if anywhere: the next queue that is idle and has no more
    /// decoders than its own, or else the next that has fewer.
    pub(super) fn better_than(&self, place: &Place) -> Option<usize> {
        let is_newest = place.arrival == place.queue.arrivals.load(Relaxed);
        if place.crowded < PATIENCE || is_newest {
            return None;
        }
        let own = place.queue.decoders.load(Relaxed);
        let decoders = |at: usize| self.all[at].decoders.load(Relaxed);
        let is_idle = |at: usize| self.all[at].frames.load(Relaxed) == 0;
        let mut others = (1..self.all.len()).map(|step| (place.index + step) % self.all.len());
        let idle = others.clone().find(|&at| is_idle(at) && decoders(at) <= own);
        idle.or_else(|| others.find(|&at| decoders(at) < own))
    }

    #[cfg(feature = "vulkan")]
    pub(super) fn wait_until_idle(&self, device: &ash::Device) {
        let _submitting = SUBMITTING.read().unwrap_or_else(PoisonError::into_inner);
        for queue in &self.all {
            let handle = queue.handle.lock().unwrap_or_else(PoisonError::into_inner);
            // SAFETY: the queue is locked. It fails only on a device that will do no more.
            let _ = unsafe { device.queue_wait_idle(*handle) };
        }
    }

    pub(super) fn place(&self, index: usize) -> Place {
        let queue = self.all[index].clone();
        queue.decoders.fetch_add(1, Relaxed);
        let arrival = queue.arrivals.fetch_add(1, Relaxed) + 1;
        Place { queue, index, arrival, frames: 0, crowded: 0 }
    }
}

/// One decoder's use of one queue.
pub(super) struct Place {
    queue: Arc<Queue>,
    index: usize,
    arrival: usize,
    frames: usize,
    /// How many of its last frames went behind another decoder's.
    crowded: usize,
}

impl Place {
    /// # Safety
    ///
    /// The commands are for this queue's family, and the fence is reset.
    pub(super) unsafe fn submit(
        &mut self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        fence: vk::Fence,
    ) -> VkResult<()> {
        let commands = [commands];
        let batch = vk::SubmitInfo::default().command_buffers(&commands);
        {
            let _submitting = SUBMITTING.read().unwrap_or_else(PoisonError::into_inner);
            let handle = self.queue.handle.lock().unwrap_or_else(PoisonError::into_inner);
            // SAFETY: the queue is locked, and the rest is the caller's promise.
            unsafe { device.queue_submit(*handle, &[batch], fence)? };
        }
        self.note_submitted();
        Ok(())
    }

    fn note_submitted(&mut self) {
        let is_crowded = self.queue.frames.fetch_add(1, Relaxed) > self.frames;
        self.crowded = if is_crowded { self.crowded + 1 } else { 0 };
        self.frames += 1;
    }

    pub(super) fn note_finished(&mut self) {
        self.frames -= 1;
        self.queue.frames.fetch_sub(1, Relaxed);
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.queue.decoders.fetch_sub(1, Relaxed);
        self.queue.frames.fetch_sub(self.frames, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queues(count: usize) -> Queues {
        Queues::new(0, std::iter::repeat_n(vk::Queue::null(), count))
    }

    #[test]
    fn decoders_share_a_queue_only_when_all_are_taken() {
        let queues = queues(3);
        let mut places = Vec::from_iter((0..4).map(|_| queues.join()));
        assert_eq!(Vec::from_iter(places.iter().map(|place| place.index)), [0, 1, 2, 0]);
        places.remove(1);
        assert_eq!(queues.join().index, 1);
    }

    /// One frame each, in turn.
    fn decode(places: &mut [&mut Place], frames: usize) {
        for _ in 0..frames {
            for place in &mut *places {
                if place.frames > 0 {
                    place.note_finished();
                }
                place.note_submitted();
            }
        }
    }

    #[test]
    fn of_two_busy_decoders_on_a_queue_the_earlier_moves_to_an_idle_one() {
        let queues = queues(3);
        let [mut first, mut second, _paused, mut fourth] = [(); 4].map(|()| queues.join());
        decode(&mut [&mut first, &mut second], 50);
        assert_eq!(queues.better_than(&first), None, "its neighbour is idle");
        decode(&mut [&mut fourth, &mut first, &mut second], PATIENCE);
        let moves = [&first, &second, &fourth].map(|place| queues.better_than(place));
        assert_eq!(moves, [Some(2), None, None]);
    }

    #[test]
    fn busy_decoders_move_only_to_a_queue_that_has_fewer() {
        for (count, decoders, expected) in [(1, 2, None), (2, 4, None), (3, 5, Some(2))] {
            let queues = queues(count);
            let mut places = Vec::from_iter((0..decoders).map(|_| queues.join()));
            decode(&mut Vec::from_iter(&mut places), 50);
            assert_eq!(queues.better_than(&places[0]), expected, "{decoders} on {count}");
        }
    }
}
