//! What the viewer asks of every open file.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use mfv_format::{Asset, Size, Timeline};
use mfv_runtime::{Player, Runtime};

use crate::{
    options::View,
    presenter::{Presenter, Still},
    report::FileReport,
    scene::Slot,
    sound::Track,
    transport::Cue,
};

/// One open file. The viewer calls it on the window's thread, so no method may wait for decoding.
pub trait Feed {
    /// Its rate and length. The length may be corrected while it plays.
    fn timeline(&self) -> Timeline;

    /// The size of its picture in this view.
    fn size(&self, view: View) -> Size;

    /// Asks for the cued frame, and puts what is ready on the stage. It is called every few
    /// milliseconds until the picture is exact and time stands still. An error ends the feed.
    fn show(&mut self, cue: Cue, view: View, stage: Stage) -> Result<Progress>;

    /// Its statistics. The viewer fills in the file's name.
    fn report(&self) -> FileReport;

    /// What it reads besides the path that it was given, such as the images of a sequence.
    fn files(&self) -> &[PathBuf] {
        &[]
    }

    /// The asset whose markers and key frames the timeline should show.
    fn asset(&self) -> Option<&Asset> {
        None
    }

    /// The player of that asset, from which its sound is pulled.
    fn player(&self) -> Option<&Player> {
        None
    }

    /// The time that the asset has reached, while its sound is heard and it keeps its own time.
    fn own_time(&self) -> Option<Duration> {
        None
    }

    /// Its sound, if it is no asset.
    fn sound(&self) -> Option<Arc<dyn Track>> {
        None
    }
}

/// Where a feed puts its pictures. It is the same place with every call.
pub struct Stage<'a> {
    pub(crate) presenter: &'a mut dyn Presenter,
    pub(crate) runtime: &'a Runtime,
    pub(crate) slot: Slot,
}

impl Stage<'_> {
    /// Whether [`Self::upload`] takes [`Still::of_planes`] as well as [`Still::of_rgba`].
    pub fn takes_planes(&self) -> bool {
        self.presenter.takes_planes()
    }

    /// Makes this the feed's picture, until the next upload.
    pub fn upload(&mut self, still: &Still) -> Result<()> {
        self.presenter.upload(self.slot, still)
    }
}

/// How far a feed has come with a cue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// A number that changes whenever the feed's picture does. `None` while it has none.
    pub picture: Option<u64>,
    /// Whether that picture is the very frame that was cued.
    pub is_exact: bool,
}
