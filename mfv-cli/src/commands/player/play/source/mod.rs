//! A source, read by the converter's own first stages on a thread of its own.

mod queue;
mod shared;
mod sound;
mod still;
mod worker;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use anyhow::{Context, Result};
use mfv_format::{Size, Timeline};
use mfv_viewer::{Cue, Decoding, Feed, FileReport, Progress, Stage, Still, Track, View};

use self::{
    queue::Request,
    shared::{Facts, Shared},
};
use crate::{report::Terminal, settings::convert::Settings};

pub struct SourceFeed {
    shared: Arc<Shared>,
    facts: Facts,
    shown: Option<(u32, Arc<Still>)>,
    uploads: u64,
}

impl SourceFeed {
    pub fn open(
        path: &Path,
        settings: &Settings,
        decoding: Decoding,
        terminal: &Terminal,
    ) -> Result<Self> {
        let shared = Arc::<Shared>::default();
        worker::spawn(path.to_owned(), settings.clone(), decoding, shared.clone())?;
        let mut exchange = shared.wait_until(|it| it.facts.is_some() || it.fault.is_some());
        terminal.notices(path, &exchange.notices);
        exchange.fault.take().map_or(Ok(()), Err)?;
        let facts = exchange.facts.clone().context("it did not open")?;
        drop(exchange);
        Ok(Self { shared, facts, shown: None, uploads: 0 })
    }
}

impl Feed for SourceFeed {
    fn timeline(&self) -> Timeline {
        self.facts.timeline
    }

    fn size(&self, _: View) -> Size {
        self.facts.size
    }

    fn show(&mut self, cue: Cue, _: View, mut stage: Stage) -> Result<Progress> {
        let mut exchange = self.shared.lock();
        exchange.fault.take().map_or(Ok(()), Err)?;
        self.facts.timeline = exchange.facts.as_ref().unwrap_or(&self.facts).timeline;
        let (frame, before) = (self.timeline().frame_at(cue.time).0, exchange.request);
        let is_reversed = match before {
            _ if cue.is_running => cue.is_reversed,
            Some(before) if before.frame == frame => before.is_reversed,
            // One step back is likely followed by more.
            _ => before.is_some_and(|before| before.frame == frame + 1),
        };
        let frames = self.timeline().frame_count();
        let request = Request { frame, frames, is_reversed, is_running: cue.is_running };
        if before != Some(request) {
            exchange.request = Some(request);
            exchange.takes_planes = stage.takes_planes();
            self.shared.news.notify_all();
        }
        let exact = exchange.queue.get(frame).map(|still| (frame, still.clone()));
        let late = exchange.late.take().filter(|_| cue.is_running);
        let is_exact = exact.is_some();
        drop(exchange);

        if let Some((frame, still)) = exact.or(late) {
            if self.shown.as_ref().is_none_or(|(_, shown)| !Arc::ptr_eq(shown, &still)) {
                let began = Instant::now();
                stage.upload(&still)?;
                self.uploads += 1;
                let report = &mut self.shared.lock().report;
                report.upload.record(began.elapsed());
                report.upload_format = Some(still.format_name());
                if let Some((shown, _)) = self.shown.as_ref().filter(|_| cue.is_running) {
                    let moved = Request { frame: *shown, ..request }.steps_to(frame);
                    report.dropped_frames += u64::from(moved.saturating_sub(1));
                }
            }
            self.shown = Some((frame, still));
        }
        Ok(Progress { picture: self.shown.is_some().then_some(self.uploads), is_exact })
    }

    fn report(&self) -> FileReport {
        let exchange = self.shared.lock();
        let queue_depth = exchange.request.map_or(0, |request| exchange.queue.depth(request));
        FileReport { queue_depth, ..exchange.report.clone() }
    }

    fn files(&self) -> &[PathBuf] {
        &self.facts.files
    }

    fn sound(&self) -> Option<Arc<dyn Track>> {
        self.facts.sound.clone()
    }
}

impl Drop for SourceFeed {
    fn drop(&mut self) {
        self.shared.tell(|exchange| exchange.is_closed = true);
    }
}
