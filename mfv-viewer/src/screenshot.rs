//! One frame, drawn as the window would draw it.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::{
    presenter::{Presenter, RgbImage},
    report::Report,
    viewer::Viewer,
};

const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// Draws the current frame of every file at its own size over the background, and closes the
/// files. It needs no display and no fonts.
pub fn screenshot(viewer: &mut Viewer) -> Result<(RgbImage, Report)> {
    let (mut presenter, _) = viewer.start_presenter(|| Ok(None))?;
    let image = draw(viewer, &mut *presenter);
    let report = viewer.finish(&mut *presenter);
    Ok((image?, report))
}

fn draw(viewer: &mut Viewer, presenter: &mut dyn Presenter) -> Result<RgbImage> {
    viewer.transport.is_playing = false;
    while !viewer.is_at_rest() {
        viewer.tick(presenter)?;
        std::thread::sleep(POLL_INTERVAL);
    }
    let began = Instant::now();
    let image = presenter.capture(&viewer.bare_scene())?;
    viewer.present.record(began.elapsed());
    Ok(image)
}
