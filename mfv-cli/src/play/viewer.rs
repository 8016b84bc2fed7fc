//! The open files and all that the user has set. It knows no window and no graphics API.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use mfv_format::{FrameIndex, Marker, Size, Timeline, limits::MAX_FRAMES};
use mfv_runtime::{Budget, Runtime};

use super::{
    Options, View,
    controls::{Action, HELP},
    feed::{self, Feed, Progress},
    layout::{Area, Lens, Panes, Point, natural_grid},
    overlay::{self, Landmarks},
    presenter::Presenter,
    report::{FileReport, Report, Times},
    scene::{Background, Paint, Scene, Slot, WHITE},
    sound::MasterClock,
    transport::Transport,
};
use crate::report::{Terminal, printable};

const CHECKER_SQUARE: f32 = 8.0;
/// From this scale on, a picture that is zoomed into shows its pixels as squares.
const SHARP_FROM: f32 = 3.0;

struct Tile {
    path: PathBuf,
    slot: Slot,
    feed: Box<dyn Feed>,
    progress: Progress,
    fault: Option<String>,
}

impl Tile {
    fn name(&self) -> String {
        printable(self.path.file_name().unwrap_or(self.path.as_os_str()).display())
    }
}

pub struct Viewer<'a> {
    pub(super) options: Options,
    pub(super) terminal: &'a Terminal,
    pub(super) transport: Transport,
    pub(super) lens: Lens,
    pub(super) present: Times,
    /// Whether a file failed after it had started.
    pub has_failed: bool,
    runtime: Runtime,
    /// Never empty until the end.
    tiles: Vec<Tile>,
    slots_used: u32,
    landmarks: Landmarks,
    clock: MasterClock,
    /// The one that is shown is first.
    backgrounds: Vec<Background>,
    shows_help: bool,
    /// Why the last dropped file was not taken.
    refusal: Option<String>,
    /// Whether every file of the command line has shown a frame.
    has_started: bool,
}

impl<'a> Viewer<'a> {
    pub fn open(files: &[PathBuf], options: Options, terminal: &'a Terminal) -> Result<Self> {
        let tiles = files.iter().zip(0..).map(|(path, at)| open(path, at, &options, terminal));
        let tiles = tiles.collect::<Result<Vec<_>>>()?;
        let mut transport = Transport::new(timeline_of(&tiles)?);
        if let Some(frame) = options.frame {
            let (file, last) = (files[0].display(), transport.timeline.last_frame().0);
            ensure!(
                frame <= last,
                "{file}: there is no frame {frame}. Give --frame from 0 to {last}"
            );
            transport.is_playing = false;
            transport.go_to(FrameIndex(frame));
        }
        let usual = [[0; 3], [255; 3], [0, 177, 64]].map(Background::Color);
        let mut backgrounds = vec![options.background];
        backgrounds.extend(
            usual.into_iter().chain([Background::Checker]).filter(|&it| it != options.background),
        );
        let mut viewer = Self {
            options,
            terminal,
            transport,
            lens: Lens { fits: true, ..Lens::PLAIN },
            present: Times::default(),
            has_failed: false,
            runtime: Runtime::new(Budget::UNLIMITED)?,
            slots_used: tiles.len() as u32,
            tiles,
            landmarks: Landmarks::default(),
            clock: MasterClock::default(),
            backgrounds,
            shows_help: false,
            refusal: None,
            has_started: false,
        };
        viewer.adopt_files();
        Ok(viewer)
    }

    /// Adds a file to the grid, or says why not.
    pub(super) fn add(&mut self, path: &Path) {
        self.refusal = None;
        match open(path, self.slots_used, &self.options, self.terminal) {
            Ok(tile) => {
                self.slots_used += 1;
                self.tiles.push(tile);
                self.adopt_files();
            }
            Err(error) => {
                self.terminal.error(self.refusal.insert(printable(format_args!("{error:#}"))));
            }
        }
    }

    /// Takes the length from all files, and landmarks and sound from the first that has them.
    fn adopt_files(&mut self) {
        let timeline = timeline_of(&self.tiles).unwrap_or(self.transport.timeline);
        self.transport.set_timeline(timeline);
        let asset = self.tiles.iter().find_map(|tile| tile.feed.asset());
        self.landmarks = asset.map_or_else(Landmarks::default, |asset| {
            let rate = asset.metadata().timeline().rate();
            let place = |frame| timeline.frame_at(rate.time_of(frame));
            let markers = asset.metadata().markers().iter();
            let mut markers =
                Vec::from_iter(markers.map(|it| Marker::new(printable(&it.name), place(it.frame))));
            markers.sort_by_key(|marker| marker.frame);
            let key_frames = asset.samples().key_frames().iter().copied().map(place).collect();
            Landmarks { key_frames, markers }
        });
        let track = self.tiles.iter().find_map(|tile| tile.feed.sound());
        self.clock.set_track(track.filter(|_| !self.options.is_muted));
    }

    /// Moves time on and brings each picture up to it. Returns whether the scene has changed.
    pub(super) fn tick(&mut self, presenter: &mut dyn Presenter) -> Result<bool> {
        let before = (self.transport.frame(), self.transport.is_playing);
        let elapsed = self.clock.elapsed(&self.transport, Instant::now(), self.terminal);
        self.transport.advance(elapsed);
        let mut has_changed = before != (self.transport.frame(), self.transport.is_playing);
        let (cue, view) = (self.transport.cue(), self.options.view);
        for tile in self.tiles.iter_mut().filter(|tile| tile.fault.is_none()) {
            let stage = feed::Stage { presenter, runtime: &self.runtime, slot: tile.slot };
            let outcome = tile.feed.show(cue, view, stage);
            let progress = match outcome.with_context(|| tile.path.display().to_string()) {
                Ok(progress) => progress,
                Err(error) if !self.has_started => return Err(error),
                Err(error) => {
                    self.terminal.error(tile.fault.insert(printable(format_args!("{error:#}"))));
                    (self.has_failed, has_changed) = (true, true);
                    Progress { picture: None, is_exact: true }
                }
            };
            has_changed |= std::mem::replace(&mut tile.progress, progress) != progress;
        }
        if self.is_exact() {
            (self.transport.is_waiting, self.has_started) = (false, true);
        }
        // A source's true length may come out only as it is decoded.
        if timeline_of(&self.tiles)? != self.transport.timeline {
            self.adopt_files();
        }
        Ok(has_changed)
    }

    /// Every file that is read.
    pub(super) fn inputs(&self) -> Vec<PathBuf> {
        self.tiles
            .iter()
            .flat_map(|tile| tile.feed.files().iter().chain([&tile.path]))
            .cloned()
            .collect()
    }

    fn is_exact(&self) -> bool {
        self.tiles.iter().all(|tile| tile.progress.is_exact)
    }

    /// Whether nothing will change until the user acts.
    pub(super) fn is_at_rest(&self) -> bool {
        self.is_exact() && !self.transport.is_waiting && !self.transport.cue().is_running
    }

    /// Returns whether to go on.
    pub(super) fn act(
        &mut self,
        action: Action,
        (panes, pointer): (&Panes, Point),
        presenter: &mut dyn Presenter,
    ) -> bool {
        let (transport, lens) = (&mut self.transport, &mut self.lens);
        let had_refusal = self.refusal.take().is_some();
        match action {
            Action::PlayOrPause => transport.play_or_pause(),
            Action::Step(frames) => transport.step(frames),
            Action::FirstFrame => transport.go_to(FrameIndex(0)),
            Action::LastFrame => transport.go_to(transport.timeline.last_frame()),
            Action::Landmark { is_ahead } => {
                if let Some(frame) = self.landmarks.beside(transport.frame(), is_ahead) {
                    transport.is_playing = false;
                    transport.go_to(frame);
                }
            }
            Action::ChangeSpeed(doublings) => transport.change_speed(doublings),
            Action::Reverse => transport.is_reversed ^= true,
            Action::Loop => transport.loops ^= true,
            Action::Show(view) => {
                self.options.view = if view == self.options.view { View::Color } else { view };
                transport.is_waiting = true;
            }
            Action::NextBackground => self.backgrounds.rotate_left(1),
            Action::Fit | Action::ActualSize => {
                *lens = Lens { fits: action == Action::Fit, zoom: 1.0, pan: [0.0; 2], ..*lens };
            }
            Action::Zoom(steps) => lens.zoom_by(2_f32.powf(steps as f32 / 2.0), [0.0; 2]),
            // A mirror comes after the turn, and would reverse its sense.
            Action::Turn => {
                lens.quarter_turns = (lens.quarter_turns + if lens.is_mirrored { 3 } else { 1 }) % 4
            }
            Action::Mirror => lens.is_mirrored ^= true,
            Action::CloseFile if self.tiles.len() > 1 => {
                let at = self.cells(panes).position(|cell| cell.contains(pointer));
                presenter.release(self.tiles.remove(at.unwrap_or(self.tiles.len() - 1)).slot);
                self.adopt_files();
            }
            Action::CloseFile => {}
            Action::Statistics => self.options.shows_statistics ^= true,
            Action::Help => self.shows_help ^= true,
            Action::Dismiss if self.shows_help || had_refusal => self.shows_help = false,
            Action::Dismiss | Action::Quit => return false,
        }
        true
    }

    pub(super) fn zoom_at(&mut self, factor: f32, panes: &Panes, pointer: Point) {
        let cell = self.cells(panes).find(|cell| cell.contains(pointer));
        let [x, y] = cell.map_or(pointer, Area::centre);
        self.lens.zoom_by(factor, [pointer[0] - x, pointer[1] - y]);
    }

    fn largest_picture(&self) -> Size {
        let sizes = self.tiles.iter().map(|tile| tile.feed.size(self.options.view));
        sizes.fold(Size::new(1, 1), |most, size| {
            Size::new(most.width.max(size.width), most.height.max(size.height))
        })
    }

    /// What the pictures need to be shown unscaled.
    pub(super) fn natural_size(&self) -> Size {
        natural_grid(self.tiles.len(), self.largest_picture()).1
    }

    fn cells(&self, panes: &Panes) -> impl Iterator<Item = Area> + use<> {
        let (count, shape) = (self.tiles.len(), self.lens.turned(self.largest_picture()));
        let gap = if count > 1 { 2.0 * panes.scale } else { 0.0 };
        let cells = panes.stage.cells(count, panes.stage.best_columns(count, shape));
        cells.map(move |cell| cell.inset(gap))
    }

    /// The pictures at their own size over the background, and nothing else.
    pub(super) fn bare_scene(&self) -> Scene {
        let (columns, size) = natural_grid(self.tiles.len(), self.largest_picture());
        let mut scene = Scene::new(size, overlay::STAGE);
        scene.background(self.backgrounds[0], size.into(), [0.0; 2], CHECKER_SQUARE);
        for (tile, cell) in self.tiles.iter().zip(Area::from(size).cells(self.tiles.len(), columns))
        {
            self.draw_picture(&mut scene, tile, cell, Lens::PLAIN);
        }
        scene
    }

    pub(super) fn scene(&self, panes: &Panes, presenter: &dyn Presenter) -> Scene {
        let (mut scene, scale) = (Scene::new(panes.size, overlay::STAGE), panes.scale);
        for (tile, cell) in self.tiles.iter().zip(self.cells(panes)) {
            let place = self.lens.place(cell, tile.feed.size(self.options.view));
            let (shown, square) = (place.overlap(cell), CHECKER_SQUARE * scale);
            scene.background(self.backgrounds[0], shown, [shown.x, shown.y], square);
            self.draw_picture(&mut scene, tile, cell, self.lens);
            if let Some(fault) = tile.fault.clone() {
                overlay::draw_panel(&mut scene, &[fault], (cell, [0.5; 2]), scale, overlay::FAULT);
            } else if self.tiles.len() > 1 {
                let place = (cell, [0.5, 1.0]);
                overlay::draw_panel(&mut scene, &[tile.name()], place, scale, overlay::TEXT);
            }
        }
        let mut panel = |lines: &[String], align, color| {
            overlay::draw_panel(&mut scene, lines, (panes.stage, align), scale, color);
        };
        if self.options.shows_statistics && !self.shows_help {
            panel(&self.report(presenter).lines(), [0.0; 2], overlay::TEXT);
        }
        if self.shows_help {
            panel(&HELP.map(|(keys, job)| format!("{keys:<12}{job}")), [0.5; 2], overlay::TEXT);
        }
        panel(self.refusal.as_slice(), [0.5; 2], overlay::FAULT);
        let status = self.status(panes);
        overlay::draw_bar(&mut scene, panes, &self.transport, &self.landmarks, &status);
        scene
    }

    fn draw_picture(&self, scene: &mut Scene, tile: &Tile, cell: Area, lens: Lens) {
        if tile.progress.picture.is_some() {
            let size = tile.feed.size(self.options.view);
            let (place, scale) = (lens.place(cell, size), lens.scale(cell, size));
            let paint = Paint::Picture {
                slot: tile.slot,
                shows_alpha: self.options.view == View::Alpha,
                is_sharp: scale == 1.0 || lens.zoom > 1.0 && scale >= SHARP_FROM,
            };
            scene.quad(place.overlap(cell), paint, WHITE, |point| lens.uv(place.share(point)));
        }
    }

    /// What is not as it was at the start.
    fn settings(&self) -> impl Iterator<Item = String> {
        let (transport, lens, view) = (&self.transport, self.lens, self.options.view);
        [
            (transport.speed() != 1.0).then(|| format!("{}x", transport.speed())),
            transport.is_reversed.then(|| "reversed".into()),
            (!transport.loops).then(|| "once".into()),
            (view != View::Color).then(|| format!("{view:?}").to_lowercase()),
            (lens.quarter_turns > 0).then(|| "turned".into()),
            lens.is_mirrored.then(|| "mirrored".into()),
        ]
        .into_iter()
        .flatten()
    }

    fn status(&self, panes: &Panes) -> String {
        let (timeline, frame) = (self.transport.timeline, self.transport.frame());
        let (last, size) = (timeline.last_frame().0, self.tiles[0].feed.size(self.options.view));
        let scale = self.cells(panes).next().map_or(1.0, |cell| self.lens.scale(cell, size));
        let facts = [
            format!("frame {:>1$}/{last}", frame.0, last.to_string().len()),
            format!("{:.2} s", timeline.rate().time_of(frame).as_secs_f64()),
            format!("{:.0}%", scale * 100.0),
            if self.transport.is_playing { "playing" } else { "paused" }.into(),
        ];
        Vec::from_iter(facts.into_iter().chain(self.settings())).join("   ")
    }

    /// It names a frame only when every picture is exactly that frame.
    pub(super) fn title(&self) -> String {
        let state = match (self.transport.is_playing, self.is_at_rest()) {
            (_, true) => format!("frame {}", self.transport.frame().0),
            (true, _) => "playing".into(),
            (false, _) => "seeking".into(),
        };
        let names = Vec::from_iter(self.tiles.iter().map(Tile::name)).join(", ");
        let state = Vec::from_iter([state].into_iter().chain(self.settings())).join(", ");
        format!("{names} [{state}] - mfv play")
    }

    /// Closes every file. The presenter and its window must outlive their sessions.
    pub(super) fn finish(&mut self, presenter: &mut dyn Presenter) -> Report {
        let report = self.report(presenter);
        for Tile { slot, feed, .. } in self.tiles.drain(..) {
            drop(feed);
            // An output that sees the close spares the runtime a wait.
            presenter.refresh(slot);
        }
        if self.runtime.wait_for_retirement(Duration::from_secs(20)).is_err() {
            self.terminal.warn("a decoder did not stop");
        }
        report
    }

    fn report(&self, presenter: &dyn Presenter) -> Report {
        let of = |tile: &Tile| FileReport {
            file: tile.path.display().to_string(),
            ..tile.feed.report()
        };
        Report {
            adapter: presenter.adapter().clone(),
            clock: self.clock.name(),
            present: self.present,
            files: self.tiles.iter().map(of).collect(),
        }
    }
}

fn open(path: &Path, slot: u32, options: &Options, terminal: &Terminal) -> Result<Tile> {
    let feed = feed::open(path, options, terminal).with_context(|| path.display().to_string())?;
    let progress = Progress::default();
    Ok(Tile { path: path.to_owned(), slot: Slot(slot), feed, progress, fault: None })
}

/// The first file's rate, for as long as the longest lasts.
fn timeline_of(tiles: &[Tile]) -> Result<Timeline> {
    let rate = tiles[0].feed.timeline().rate();
    let longest = tiles.iter().map(|tile| tile.feed.timeline().duration()).max();
    let frames = rate.frames_in(longest.unwrap_or_default() + rate.time_of(FrameIndex(1)) / 2);
    Ok(Timeline::new(rate, frames.min(MAX_FRAMES.into()) as u32)?)
}
