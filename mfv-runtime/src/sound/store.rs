//! One clip's decoded packets. Its worker puts them in and the audio thread copies from them, and
//! neither waits for the other.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::decoder::PACKET_SAMPLES;
use crate::sync::{TryCell, Word};

/// About 1.4 seconds.
pub(super) const CAPACITY: usize = 64;
const EMPTY: u32 = u32::MAX;

pub(super) struct Store {
    /// The packet in each slot, as a hint: only the slot itself is sure.
    labels: [AtomicU32; CAPACITY],
    slots: [TryCell<Slot>; CAPACITY],
    silenced: Word,
}

#[derive(Default)]
struct Slot {
    packet: Option<u64>,
    /// One channel after the other. Empty if the packet is damaged.
    samples: Vec<f32>,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            labels: [const { AtomicU32::new(EMPTY) }; CAPACITY],
            slots: std::array::from_fn(|_| TryCell::default()),
            silenced: Word::default(),
        }
    }
}

impl Store {
    pub(super) fn has(&self, packet: u64) -> bool {
        self.find(packet).is_some()
    }

    /// Fills `out` from sample `first` of a packet on. Returns `false` if the packet is not there.
    /// Reaching a damaged one silences the clip.
    pub(super) fn copy(&self, packet: u64, first: usize, [left, right]: [&mut [f32]; 2]) -> bool {
        let copy = |slot: &Slot| {
            if slot.packet != Some(packet) {
                return false;
            }
            let Some(last_channel) = slot.samples.len().checked_sub(PACKET_SAMPLES) else {
                self.silence();
                return false;
            };
            left.copy_from_slice(&slot.samples[first..][..left.len()]);
            right.copy_from_slice(&slot.samples[last_channel + first..][..right.len()]);
            true
        };
        self.find(packet).and_then(|index| self.slots[index].try_read(copy)).unwrap_or(false)
    }

    /// Stores a packet in place of one that is not `wanted`. No samples mean that it is damaged.
    /// Returns `false` if the audio thread is reading the only such slot.
    pub(super) fn put(&self, packet: u64, samples: &[f32], wanted: &[u64]) -> bool {
        let write = |slot: &mut Slot| {
            slot.packet = Some(packet);
            slot.samples.clear();
            slot.samples.extend_from_slice(samples);
        };
        for (label, slot) in self.labels.iter().zip(&self.slots) {
            if !wanted.contains(&label.load(Relaxed).into()) && slot.try_write(write).is_some() {
                label.store(packet as u32, Relaxed);
                return true;
            }
        }
        false
    }

    /// Frees every packet. Returns `false` if the audio thread is reading one.
    pub(super) fn free(&self) -> bool {
        self.labels.iter().zip(&self.slots).all(|(label, slot)| {
            let is_free = label.load(Relaxed) == EMPTY
                || slot.try_write(|slot| *slot = Slot::default()).is_some();
            if is_free {
                label.store(EMPTY, Relaxed);
            }
            is_free
        })
    }

    /// From now on the clip plays as one with no sound.
    pub(super) fn silence(&self) {
        self.silenced.swap(1);
    }

    pub(super) fn is_silenced(&self) -> bool {
        self.silenced.get() != 0
    }

    fn find(&self, packet: u64) -> Option<usize> {
        self.labels.iter().position(|label| u64::from(label.load(Relaxed)) == packet)
    }
}
