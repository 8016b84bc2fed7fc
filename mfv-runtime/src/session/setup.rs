use std::sync::Arc;

use crate::{PlayerOptions, Statistics, clock::Clock, decode::Backend, output::Device, sync::Lock};

/// What all of one player's sessions have in common.
pub(crate) struct Setup {
    pub(crate) options: PlayerOptions,
    pub(crate) device: Arc<dyn Device>,
    pub(crate) backends: Vec<Arc<dyn Backend>>,
    pub(crate) clock: Clock,
    /// The part that workers and the render thread count.
    pub(crate) statistics: Lock<Statistics>,
}
