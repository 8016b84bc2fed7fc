use std::{sync::Arc, time::Duration};

/// Time since some fixed moment. It knows nothing of a game's time scale.
pub(crate) type Clock = Arc<dyn Fn() -> Duration + Send + Sync>;
