//! How far a container is believed. Believing it spares decoding a source twice, so a source is
//! first opened that way, and again with more care only if its frames turn out otherwise.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use anyhow::anyhow;

/// How far a container's own account of its frames is believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scrutiny {
    /// Its packets are counted. If they misled, decoding fails and raises a [`Doubt`].
    Packets,
    /// Every frame is decoded first.
    Frames,
}

/// Whether a source's frames were not what its packets promised. Clones share one answer, so it
/// outlives the source, and does not depend on what becomes of the error on its way up.
#[derive(Clone, Default)]
pub struct Doubt(Arc<AtomicBool>);

impl Doubt {
    /// Gives the error that ends this reading.
    pub fn raise(&self) -> anyhow::Error {
        self.0.store(true, Ordering::Relaxed);
        anyhow!("the frames do not match the container's account of them")
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
