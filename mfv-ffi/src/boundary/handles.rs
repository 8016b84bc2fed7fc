//! Objects by number. A handle is a slot and that slot's generation, and is never given out twice.
//!
//! It has 32 bits because that is all that Unity's render events carry.

use std::{
    any::{Any, type_name},
    sync::{Arc, Mutex},
};

use super::lock;
use crate::status::{Failure, MfvStatus, Result};

type Object = Arc<dyn Any + Send + Sync>;

static TABLE: Mutex<Table> = Mutex::new(Table::new());

pub(crate) fn insert<T: Any + Send + Sync>(object: Arc<T>) -> Result<u32> {
    // A refused object is dropped after the lock.
    let handle = lock(&TABLE).insert(object.clone());
    handle.ok_or_else(|| Failure::new(MfvStatus::TooManyHandles, "all 65,536 handles are in use"))
}

pub(crate) fn get<T: Any + Send + Sync>(handle: u32) -> Result<Arc<T>> {
    lock(&TABLE).get(handle)
}

pub(crate) fn remove<T: Any + Send + Sync>(handle: u32) -> Result<Arc<T>> {
    remove_if(handle, |_| Ok(()))
}

/// During `check` nobody can get the object, and the table and `check` each have a reference to it.
pub(crate) fn remove_if<T: Any + Send + Sync>(
    handle: u32,
    check: impl FnOnce(&Arc<T>) -> Result<()>,
) -> Result<Arc<T>> {
    let mut table = lock(&TABLE);
    let object = table.get(handle)?;
    check(&object)?;
    table.vacate(handle as u16);
    Ok(object)
}

pub(crate) fn unknown<T>(handle: u32) -> Failure {
    let kind = type_name::<T>().rsplit(':').next().unwrap_or_default().to_lowercase();
    Failure::new(MfvStatus::InvalidHandle, format!("no {kind} has the handle {handle:#x}"))
}

struct Table {
    slots: Vec<Slot>,
    vacant: Vec<u16>,
}

struct Slot {
    /// From 1, so that no handle is 0.
    generation: u16,
    object: Option<Object>,
}

impl Table {
    const fn new() -> Self {
        Self { slots: Vec::new(), vacant: Vec::new() }
    }

    fn insert(&mut self, object: Object) -> Option<u32> {
        let index = self.vacant.pop().or_else(|| {
            let index = u16::try_from(self.slots.len()).ok()?;
            self.slots.push(Slot { generation: 0, object: None });
            Some(index)
        })?;
        let slot = &mut self.slots[usize::from(index)];
        *slot = Slot { generation: slot.generation + 1, object: Some(object) };
        Some(u32::from(slot.generation) << 16 | u32::from(index))
    }

    fn get<T: Any + Send + Sync>(&self, handle: u32) -> Result<Arc<T>> {
        let slot = self.slots.get(usize::from(handle as u16));
        let slot = slot.filter(|slot| u32::from(slot.generation) == handle >> 16);
        let object = slot.and_then(|slot| slot.object.clone()?.downcast().ok());
        object.ok_or_else(|| unknown::<T>(handle))
    }

    fn vacate(&mut self, index: u16) {
        let slot = &mut self.slots[usize::from(index)];
        slot.object = None;
        if slot.generation < u16::MAX {
            self.vacant.push(index);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_slot_that_has_used_all_its_generations_is_left_empty() {
        let (mut table, mut seen) = (Table::new(), HashSet::from([0]));
        for _ in 0..70_000 {
            let handle = table.insert(Arc::new(())).unwrap();
            assert!(seen.insert(handle));
            table.vacate(handle as u16);
        }
        assert_eq!(table.slots.len(), 2);
    }

    #[test]
    fn a_full_table_refuses_until_there_is_room() {
        let mut table = Table::new();
        let handles: Vec<_> = std::iter::from_fn(|| table.insert(Arc::new(1u8))).collect();
        assert_eq!(handles.len(), 65_536);
        table.vacate(handles[9] as u16);
        let next = table.insert(Arc::new(2u8)).unwrap();
        assert_eq!(*table.get::<u8>(next).unwrap(), 2);
        assert!(table.get::<u8>(handles[9]).is_err() && table.get::<i8>(next).is_err());
    }
}
