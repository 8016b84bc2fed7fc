//! The window and its events.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use mfv_format::Size;
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize},
    event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    keyboard::ModifiersState,
    window::{Window, WindowId},
};

use crate::{
    presenter::{Presenter, Screen},
    report::Report,
    scene::{BAR_HEIGHT, Panes, Point},
    text::Typesetter,
    viewer::{Action, Viewer},
};

/// How often the feeds are asked for frames while anything moves.
const TICK: Duration = Duration::from_millis(4);
/// How soon a window that could not be drawn is tried again.
const RETRY: Duration = Duration::from_millis(50);
const SMALLEST_STAGE: [f64; 2] = [640.0, 300.0];
/// The most of the screen that a new window takes.
const SCREEN_SHARE: f64 = 0.8;
/// What a touchpad scrolls for one notch of a wheel.
const PIXELS_A_NOTCH: f32 = 40.0;

/// Says why no window can be opened. A process can call either this or [`show`], and only once.
pub fn check_display() -> Result<()> {
    connect().map(drop)
}

fn connect() -> Result<EventLoop<()>> {
    EventLoop::new().map_err(|error| {
        // winit starts with its own file and line.
        let text = error.to_string();
        let cause = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
        anyhow!("{}", cause.map_or(&*text, |(_, cause)| cause).trim_end_matches('.'))
    })
}

/// Opens a window and runs until it is closed, then closes the files. Call it on the main thread.
pub fn show(viewer: &mut Viewer) -> Result<Report> {
    let events = connect().map_err(|cause| {
        anyhow!(
            "there is no display to open a window on ({cause}). `mfv export` writes an asset's \
             frames as images, and --screenshot draws one frame"
        )
    })?;
    let mut application = Application { viewer, open: None, outcome: None };
    events.run_app(&mut application).context("the display was lost")?;
    application.outcome.context("the window never opened")?
}

struct Application<'a, 'b> {
    viewer: &'a mut Viewer<'b>,
    open: Option<Open>,
    outcome: Option<Result<Report>>,
}

struct Open {
    presenter: Box<dyn Presenter>,
    window: Arc<Window>,
    text: Typesetter,
    title: String,
    pointer: Point,
    is_panning: bool,
    modifiers: ModifiersState,
    /// Whether the last try at drawing did not reach the screen.
    is_behind: bool,
}

impl Application<'_, '_> {
    /// `work` returns whether to go on.
    fn step(
        &mut self,
        events: &ActiveEventLoop,
        work: impl FnOnce(&mut Open, &mut Viewer) -> Result<bool>,
    ) {
        let Some(open) = self.open.as_mut() else { return };
        match work(open, self.viewer) {
            Ok(true) => {}
            ended => {
                self.close(ended.map(drop));
                events.exit();
            }
        }
    }

    /// A surface must go while its display is still there.
    fn close(&mut self, ended: Result<()>) {
        if let Some(mut open) = self.open.take() {
            let report = self.viewer.finish(&mut *open.presenter);
            self.outcome = Some(ended.map(|()| report));
        }
    }
}

impl ApplicationHandler for Application<'_, '_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() && self.outcome.is_none() {
            match Open::new(events, self.viewer) {
                Ok(open) => self.open = Some(open),
                Err(error) => {
                    self.outcome = Some(Err(error));
                    events.exit();
                }
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        self.step(events, |open, viewer| {
            // The windows of back ends that failed may still have a last word.
            if id == open.window.id() { open.handle(event, viewer) } else { Ok(true) }
        });
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.step(events, |open, viewer| {
            let is_retry_due = open.is_behind
                && matches!(events.control_flow(), ControlFlow::WaitUntil(at) if at <= Instant::now());
            if viewer.tick(&mut *open.presenter)? || is_retry_due {
                open.window.request_redraw();
            }
            events.set_control_flow(match (viewer.is_at_rest(), open.is_behind) {
                (false, _) => ControlFlow::wait_duration(TICK),
                (true, true) => ControlFlow::wait_duration(RETRY),
                (true, false) => ControlFlow::Wait,
            });
            Ok(true)
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close(Ok(()));
    }
}

impl Open {
    fn new(events: &ActiveEventLoop, viewer: &Viewer) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title(viewer.title())
            .with_inner_size(first_size(events, viewer.natural_size()))
            .with_min_inner_size(LogicalSize::new(200, 120))
            .with_visible(false);
        // A window that one API has touched may be of no use to the next, so each gets its own.
        let (presenter, screen) = viewer.start_presenter(|| {
            let window =
                events.create_window(attributes.clone()).context("cannot open a window")?;
            Ok(Some(Screen { window: window.into(), display: events.owned_display_handle() }))
        })?;
        let window = screen.context("cannot open a window")?.window;
        let text = Typesetter::with_system_fonts();
        if !text.has_fonts() {
            viewer.host.warn("no font is installed, so the window shows no text");
        }
        window.set_visible(true);
        window.request_redraw();
        Ok(Self {
            presenter,
            window,
            text,
            title: String::new(),
            pointer: [-1.0; 2],
            is_panning: false,
            modifiers: ModifiersState::empty(),
            is_behind: false,
        })
    }

    fn panes(&self) -> Panes {
        let PhysicalSize { width, height } = self.window.inner_size();
        Panes::new(Size::new(width, height), self.window.scale_factor())
    }

    fn handle(&mut self, event: WindowEvent, viewer: &mut Viewer) -> Result<bool> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Ok(false),
            WindowEvent::RedrawRequested => return self.draw(viewer).map(|()| true),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                if let Some(action) = self.action(&event)
                    && !viewer.act(action, &self.panes(), self.pointer, &mut *self.presenter)
                {
                    return Ok(false);
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                let before = std::mem::replace(&mut self.pointer, position.into());
                if self.is_panning {
                    let pan = viewer.lens.pan;
                    viewer.lens.pan = [0, 1].map(|it| pan[it] + self.pointer[it] - before[it]);
                } else if viewer.transport.is_held {
                    self.scrub(viewer);
                } else {
                    return Ok(true);
                }
            }
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } => {
                let is_on_bar = self.panes().bar.contains(self.pointer);
                self.is_panning = state.is_pressed() && !is_on_bar;
                viewer.transport.is_held = state.is_pressed() && is_on_bar;
                if viewer.transport.is_held {
                    self.scrub(viewer);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_A_NOTCH,
                };
                viewer.zoom_at(2_f32.powf(notches / 4.0), &self.panes(), self.pointer);
            }
            WindowEvent::DroppedFile(path) => viewer.add(&path),
            WindowEvent::Resized(_)
            | WindowEvent::ScaleFactorChanged { .. }
            | WindowEvent::Occluded(false) => {}
            _ => return Ok(true),
        }
        self.window.request_redraw();
        Ok(true)
    }

    fn action(&self, event: &KeyEvent) -> Option<Action> {
        // Such chords are the desktop's.
        let is_chord = self.modifiers.intersects(ModifiersState::ALT | ModifiersState::SUPER);
        Action::of(&event.logical_key, self.modifiers.shift_key())
            .filter(|it| event.state.is_pressed() && !is_chord && (!event.repeat || it.repeats()))
    }

    fn scrub(&self, viewer: &mut Viewer) {
        let frames = viewer.transport.timeline.frame_count();
        viewer.transport.go_to(self.panes().frame_at(self.pointer[0], frames));
    }

    fn draw(&mut self, viewer: &mut Viewer) -> Result<()> {
        let panes = self.panes();
        if panes.size.area() == 0 {
            return Ok(());
        }
        viewer.tick(&mut *self.presenter)?;
        let scene = viewer.scene(&panes, &*self.presenter, &mut self.text);
        let began = Instant::now();
        self.is_behind = !self.presenter.present(&scene)?;
        viewer.present.record(began.elapsed());
        let title = viewer.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }
}

/// Pixel for pixel, unless that is too small for the controls or too large for the screen.
fn first_size(events: &ActiveEventLoop, pictures: Size) -> PhysicalSize<u32> {
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    let (screen, scale) = (monitor.map(|it| (it.size(), it.scale_factor().round().max(1.0))))
        .filter(|(size, _)| size.width > 1)
        .unwrap_or((PhysicalSize::new(1920, 1080), 1.0));
    let (wanted, screen) = ([pictures.width, pictures.height], [screen.width, screen.height]);
    let room = |axis: usize| SCREEN_SHARE * f64::from(screen[axis]) / f64::from(wanted[axis]);
    let shrink = room(0).min(room(1)).min(1.0);
    let side = |axis: usize| (f64::from(wanted[axis]) * shrink).max(SMALLEST_STAGE[axis] * scale);
    PhysicalSize::new(side(0), side(1) + f64::from(BAR_HEIGHT) * scale).cast()
}
