//! What both renderers do with the buffers of Android's and OpenHarmony's decoders: `split.frag`
//! copies each into a slot's two planes, and the usual pass goes on from there.

use std::sync::Arc;

use crate::{
    Error, Result,
    decode::{
        Backend, Mobile, Surface,
        buffer_queue::{Importer, SharedBuffer},
    },
};

/// An API's means of import, if the host's device has them, and the decoder that goes with them.
pub(super) struct Pairing<I> {
    importer: Arc<Importer>,
    pub(super) import: Option<I>,
}

impl<I> Pairing<I> {
    /// The function tries a buffer on a worker. It is not called once this has been dropped.
    pub(super) fn new(
        made: Result<(I, impl Fn(&SharedBuffer) -> Result<()> + Send + 'static)>,
    ) -> Self {
        let (import, trial) = match made {
            Ok((import, trial)) => {
                let trial = move |buffer: &SharedBuffer| trial(buffer).map_err(reason);
                (Some(import), Ok(Box::new(trial) as _))
            }
            Err(error) => (None, Err(reason(error))),
        };
        Self { importer: Importer::new(trial), import }
    }

    pub(super) fn decoders(&self) -> Vec<Arc<dyn Backend>> {
        vec![Mobile::paired_with(&self.importer)]
    }

    pub(super) fn withdraw(&self) {
        self.importer.withdraw("the renderer is gone");
    }

    /// If `split` fails, that session faults, and later ones decode into memory.
    pub(super) fn with(
        &mut self,
        surface: &dyn Surface,
        split: impl FnOnce(&mut I, &SharedBuffer) -> Result<()>,
    ) -> Result<()> {
        let both = self.import.as_mut().zip(SharedBuffer::of(surface));
        let (import, buffer) = both.ok_or_else(|| lack("the means to read this picture"))?;
        split(import, buffer).inspect_err(|error| self.importer.withdraw(&reason(error.clone())))
    }
}

impl<I> Drop for Pairing<I> {
    fn drop(&mut self) {
        self.withdraw();
    }
}

pub(super) fn can_read(surface: &dyn Surface) -> bool {
    SharedBuffer::of(surface).is_some()
}

/// The shader's `sampling` for plane 0 or 1. It reads at the centres of luma samples: the first of
/// a block is nearest to that block's chroma, wherever that is sited.
pub(super) fn sampling(buffer: &SharedBuffer, plane: usize) -> [f32; 8] {
    let SharedBuffer { allocated, crop, .. } = *buffer;
    let [width, height, x, y] =
        [allocated.width, allocated.height, crop.x, crop.y].map(|it| it as f32);
    let (first, step) = ([(x + 0.5) / width, (y + 0.5) / height], (plane + 1) as f32);
    [first[0], first[1], step / width, step / height, plane as f32, 0.0, 0.0, 0.0]
}

pub(super) fn lack(what: &str) -> Error {
    Error::Graphics(format!("the host's device lacks {what}"))
}

fn reason(error: Error) -> String {
    match error {
        Error::Graphics(reason) => reason,
        other => other.to_string(),
    }
}
