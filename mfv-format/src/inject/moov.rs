//! Copying `moov` with some of its boxes changed.

use super::boxes::{boxed, copy};
use crate::{BoxHeader, ReadAt, Result};

/// The boxes that are taken apart, since something in them may change.
const PARENTS: [&[[u8; 4]]; 2] =
    [&[*b"moov", *b"trak", *b"mdia", *b"minf", *b"stbl"], &[*b"moov", *b"trak", *b"edts"]];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Instead,
    After,
    LastChild,
}

/// New boxes, each with the offset of the old box that it goes by.
#[derive(Clone, Default)]
pub(super) struct Changes(Vec<(Place, u64, Vec<u8>)>);

impl Changes {
    pub(super) fn put(&mut self, bytes: Vec<u8>, place: Place, old: &BoxHeader) {
        self.0.push((place, old.offset(), bytes));
    }

    pub(super) fn remove(&mut self, old: &BoxHeader) {
        self.put(Vec::new(), Place::Instead, old);
    }

    pub(super) fn apply(&self, mp4: &dyn ReadAt, header: &BoxHeader) -> Result<Vec<u8>> {
        if let Some(bytes) = self.find(Place::Instead, header) {
            return Ok(bytes.to_vec());
        }
        let mut payload = Vec::from_iter(header.extended_type().into_iter().flatten());
        let is_parent = PARENTS.iter().any(|path| path.starts_with(header.path().kinds()));
        if is_parent && (&header.kind() != b"edts" || self.has_one_in(header)) {
            for child in header.children(mp4, 0) {
                let child = child?;
                payload.extend(self.apply(mp4, &child)?);
                payload.extend(self.find(Place::After, &child).unwrap_or_default());
            }
            payload.extend(self.find(Place::LastChild, header).unwrap_or_default());
        } else {
            copy(mp4, header.payload(), &mut payload)?;
        }
        Ok(boxed(header.kind(), &payload))
    }

    fn has_one_in(&self, header: &BoxHeader) -> bool {
        self.0.iter().any(|(_, offset, _)| header.payload().contains(offset))
    }

    fn find(&self, place: Place, header: &BoxHeader) -> Option<&[u8]> {
        let found = self.0.iter().find(|it| (it.0, it.1) == (place, header.offset()));
        found.map(|(_, _, bytes)| &bytes[..])
    }
}
