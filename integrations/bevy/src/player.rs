use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use mfv_runtime::{
    Error, Event, FrameIndex, Generation, Loop, Player, PlayerOptions, Position, State, Statistics,
    format::Metadata,
};

use crate::{
    MfvClip,
    images::{Alpha, Images},
    render::Gpu,
};

/// Plays a clip into the sprite, UI node or material on its entity: see [the crate](crate).
///
/// No method waits, and all may be called before the clip has loaded. It may be despawned, removed
/// or replaced at any moment; to play another clip, insert another player.
#[derive(Component, Debug)]
pub struct MfvPlayer {
    clip: Handle<MfvClip>,
    options: PlayerOptions,
    pub(crate) images: Arc<Images>,
    wishes: Wishes,
    status: Status,
    /// Where a clip that is opened again goes on from.
    last_target: Option<FrameIndex>,
}

/// What the game has asked for. It outlives the runtime's player, which is made once the clip has
/// loaded, and again for a reloaded clip or a new graphics device.
#[derive(Debug)]
struct Wishes {
    drive: Drive,
    /// Kept until it has ended.
    seek: Option<Position>,
    speed: f64,
    looping: Loop,
    volume: f32,
    is_muted: bool,
}

#[derive(Debug, PartialEq)]
enum Drive {
    Clock,
    Paused,
    Following(Position),
}

#[derive(Debug)]
enum Status {
    Loading,
    Failed(Error),
    Open(Opened),
}

#[derive(Debug)]
struct Opened {
    /// The render world drops the output when this has gone.
    player: Arc<Player>,
    clip: MfvClip,
    wished_seek: Option<Generation>,
    /// The seek back to the old frame, which the game did not ask for and is not told of.
    own_seek: Option<Generation>,
    /// Kept until it is time to see whether it is stuck in the budget's queue.
    opened_at: Option<Instant>,
}

impl MfvPlayer {
    /// A player that plays `clip` once, as soon as it has loaded.
    pub fn new(clip: Handle<MfvClip>) -> Self {
        let mut options = PlayerOptions::default();
        // A despawned player holds its share of the budget for a few more frames.
        options.queue_when_over_budget = true;
        let wishes = Wishes {
            drive: Drive::Clock,
            seek: None,
            speed: 1.0,
            looping: Loop::Off,
            volume: 1.0,
            is_muted: false,
        };
        let (images, status) = (Arc::default(), Status::Loading);
        Self { clip, options, images, wishes, status, last_target: None }
    }

    /// Starts paused on the first frame.
    #[must_use]
    pub fn paused(mut self) -> Self {
        self.pause();
        self
    }

    /// See [`Self::set_loop`].
    #[must_use]
    pub fn with_loop(mut self, looping: Loop) -> Self {
        self.set_loop(looping);
        self
    }

    /// See [`Self::set_volume`].
    #[must_use]
    pub fn with_volume(mut self, volume: f32) -> Self {
        self.set_volume(volume);
        self
    }

    /// Starts with its sound muted.
    #[must_use]
    pub fn muted(mut self) -> Self {
        self.set_muted(true);
        self
    }

    /// Changes the runtime's options, such as the decoder. They start as its defaults, except that
    /// a clip waits for room in the budget.
    #[must_use]
    pub fn with_options(mut self, change: impl FnOnce(&mut PlayerOptions)) -> Self {
        change(&mut self.options);
        self
    }

    /// Puts the frames in `image` with straight alpha, like any other Bevy image: for use on other
    /// entities. Take the handle from `Assets::<Image>::reserve_handle`. An image that it already
    /// names is replaced, all but its sampler.
    #[must_use]
    pub fn with_image(mut self, image: Handle<Image>) -> Self {
        Arc::make_mut(&mut self.images).set(Alpha::Straight, image);
        self
    }

    /// Like [`Self::with_image`], but premultiplied in linear light, which keeps additive light.
    /// Blend it with `One, OneMinusSrcAlpha`, as `AlphaMode::Premultiplied` does.
    #[must_use]
    pub fn with_premultiplied_image(mut self, image: Handle<Image>) -> Self {
        Arc::make_mut(&mut self.images).set(Alpha::Premultiplied, image);
        self
    }

    /// Plays by the wall clock, whatever `Time<Virtual>` does. An ended clip starts over.
    pub fn play(&mut self) {
        self.wishes.drive = Drive::Clock;
        if let Some(player) = self.player() {
            player.play();
        }
    }

    /// Holds the clock.
    pub fn pause(&mut self) {
        self.wishes.drive = Drive::Paused;
        if let Some(player) = self.player() {
            player.pause();
        }
    }

    /// Goes to a frame, time or marker, and plays on from there if playing. The old frame stays
    /// until exactly the new one is ready; then comes `SeekDone`, or else `SeekFailed`. Of the
    /// seeks made while the clip is loading, only the last counts, and it waits for the clip.
    pub fn seek(&mut self, position: impl Into<Position>) {
        let position = position.into();
        if let Drive::Following(_) = self.wishes.drive {
            self.pause();
        }
        if let Status::Open(opened) = &mut self.status {
            opened.wished_seek = Some(opened.player.seek(position.clone()));
        }
        self.wishes.seek = Some(position);
    }

    /// Shows the place that a timeline, a slider or the game's own clock has reached. Call it every
    /// frame; [`Self::play`], [`Self::pause`] and [`Self::seek`] end it. See [`Player::follow`].
    pub fn follow(&mut self, position: impl Into<Position>) {
        let position = position.into();
        if let Some(player) = self.player() {
            player.follow(position.clone());
        }
        self.wishes.drive = Drive::Following(position);
    }

    /// Sets the clock's speed: 1 is normal, and below 0 is reverse.
    pub fn set_speed(&mut self, speed: f64) {
        self.wishes.speed = speed;
        if let Some(player) = self.player() {
            player.set_speed(speed);
        }
    }

    /// Sets what repeats.
    pub fn set_loop(&mut self, looping: Loop) {
        if let Some(player) = self.player() {
            player.set_loop(looping.clone());
        }
        self.wishes.looping = looping;
    }

    /// Sets the factor for the sound's samples, from 0 to 16. `GlobalVolume` applies on top of it.
    pub fn set_volume(&mut self, volume: f32) {
        self.wishes.volume = volume;
        if let Some(player) = self.player() {
            player.set_volume(volume);
        }
    }

    /// Silences the sound, or brings it back at its volume.
    pub fn set_muted(&mut self, is_muted: bool) {
        self.wishes.is_muted = is_muted;
        if let Some(player) = self.player() {
            player.set_muted(is_muted);
        }
    }

    /// What it plays.
    pub fn clip(&self) -> &Handle<MfvClip> {
        &self.clip
    }

    /// The clip's size, timeline and markers, once it has loaded.
    pub fn metadata(&self) -> Option<&Metadata> {
        self.open_clip().map(MfvClip::metadata)
    }

    /// [`State::Opening`] while the clip is loading.
    pub fn state(&self) -> State {
        match &self.status {
            Status::Loading => State::Opening,
            Status::Failed(_) => State::Faulted,
            Status::Open(opened) => opened.player.state(),
        }
    }

    /// Why the state is [`State::Faulted`].
    pub fn error(&self) -> Option<Error> {
        match &self.status {
            Status::Failed(error) => Some(error.clone()),
            _ => self.player()?.error(),
        }
    }

    /// The frame that the renderer took last, or `None` while the picture is clear.
    pub fn frame(&self) -> Option<FrameIndex> {
        self.player()?.frame()
    }

    /// The time that the clip has reached, once it is open. See [`Player::position`].
    pub fn position(&self) -> Option<Duration> {
        self.player()?.position()
    }

    /// The clip's length, once it has loaded.
    pub fn duration(&self) -> Option<Duration> {
        Some(self.metadata()?.timeline().duration())
    }

    /// Times, counts, memory and the decoder in use.
    pub fn statistics(&self) -> Statistics {
        self.player().map(Player::statistics).unwrap_or_default()
    }
}

/// What the plugin's systems call.
impl MfvPlayer {
    pub(crate) fn player(&self) -> Option<&Player> {
        let Status::Open(opened) = &self.status else { return None };
        Some(&opened.player)
    }

    #[cfg(feature = "sound")]
    pub(crate) fn shared_player(&self) -> Option<&Arc<Player>> {
        let Status::Open(opened) = &self.status else { return None };
        Some(&opened.player)
    }

    pub(crate) fn open_clip(&self) -> Option<&MfvClip> {
        let Status::Open(opened) = &self.status else { return None };
        Some(&opened.clip)
    }

    pub(crate) fn is_loading(&self) -> bool {
        matches!(self.status, Status::Loading)
    }

    /// Starts a player of the runtime's in place of the last one, and tells it all that was wished.
    pub(crate) fn open(&mut self, clip: &MfvClip, gpu: &Gpu) {
        // The runtime pauses by itself at the end, and a seek from there leaves it so.
        if self.wishes.drive == Drive::Clock && self.state() == State::Paused {
            self.wishes.drive = Drive::Paused;
        }
        let player = gpu.player(self.options.clone(), &self.images);
        let Wishes { drive, seek, speed, looping, volume, is_muted } = &self.wishes;
        player.set_volume(*volume);
        player.set_muted(*is_muted);
        player.set_speed(*speed);
        player.set_loop(looping.clone());
        let is_refused = player.open(clip.input()).is_err();

        let wished_seek = seek.clone().map(|position| player.seek(position));
        let resumes = wished_seek.is_none() && !matches!(drive, Drive::Following(_));
        let last_frame = clip.metadata().timeline().last_frame();
        let own_seek =
            self.last_target.filter(|_| resumes).map(|frame| player.seek(frame.min(last_frame)));
        match drive {
            // The refusal is among the events. Playing would try again, and raise it twice.
            _ if is_refused => {}
            Drive::Clock => player.play(),
            Drive::Paused => {}
            Drive::Following(position) => player.follow(position.clone()),
        }
        self.status = Status::Open(Opened {
            player,
            clip: clip.clone(),
            wished_seek,
            own_seek,
            opened_at: Some(Instant::now()),
        });
    }

    /// For when there can be no player of the runtime's.
    pub(crate) fn fail(&mut self, error: Error, mut raise: impl FnMut(Event)) {
        if matches!(self.status, Status::Failed(_)) {
            return;
        }
        self.status = Status::Failed(error.clone());
        raise(Event::Fault(error));
    }

    pub(crate) fn poll(&mut self, mut raise: impl FnMut(Event)) {
        let Status::Open(opened) = &mut self.status else { return };
        while let Some(event) = opened.player.poll_event() {
            if let Event::SeekDone { generation, .. } | Event::SeekFailed { generation, .. } = event
            {
                if opened.own_seek == Some(generation) {
                    continue;
                }
                self.wishes.seek.take_if(|_| opened.wished_seek == Some(generation));
            }
            raise(event);
        }
        self.last_target = opened.player.target().or(self.last_target);

        if opened.opened_at.take_if(|at| at.elapsed().as_secs() >= 5).is_some()
            && opened.player.state() == State::Opening
        {
            warn!("{:?} is waiting for room in the budget: see MfvPlugin::new", self.clip);
        }
    }
}
