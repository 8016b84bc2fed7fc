//! What the decoders of one device share.

use std::sync::Arc;

use super::{abilities::Abilities, equipment::Idle, gpu::Gpu, stuck::Stuck};

pub(super) struct Card {
    pub(super) idle: Idle,
    pub(super) stuck: Stuck,
    pub(super) abilities: Abilities,
    pub(super) gpu: Arc<Gpu>,
}
