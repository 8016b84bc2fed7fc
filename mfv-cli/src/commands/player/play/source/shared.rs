//! What passes between a source's worker and the window's thread.

use std::{
    path::PathBuf,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
};

use mfv_format::{Size, Timeline};
use mfv_viewer::{FileReport, Still, Track};

use super::queue::{Queue, Request};
use crate::report::Notices;

/// What is known once a source is open.
#[derive(Clone)]
pub struct Facts {
    pub timeline: Timeline,
    pub size: Size,
    pub sound: Option<Arc<dyn Track>>,
    pub files: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Exchange {
    pub facts: Option<Facts>,
    pub notices: Notices,
    pub request: Option<Request>,
    pub takes_planes: bool,
    pub queue: Queue<Arc<Still>>,
    /// The newest frame of a decoder that has fallen behind.
    pub late: Option<(u32, Arc<Still>)>,
    pub report: FileReport,
    pub fault: Option<anyhow::Error>,
    pub is_closed: bool,
}

#[derive(Default)]
pub struct Shared {
    exchange: Mutex<Exchange>,
    pub news: Condvar,
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Exchange> {
        self.exchange.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn tell(&self, change: impl FnOnce(&mut Exchange)) {
        change(&mut self.lock());
        self.news.notify_all();
    }

    pub fn wait_until(&self, is_so: impl Fn(&Exchange) -> bool) -> MutexGuard<'_, Exchange> {
        self.news.wait_while(self.lock(), |it| !is_so(it)).unwrap_or_else(PoisonError::into_inner)
    }
}
