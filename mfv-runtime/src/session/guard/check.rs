//! One decoder's run through the guard's clip, a step at a time.

use std::time::Duration;

use mfv_format::FrameIndex;

use super::{
    bench::{Bench, Reading, Ticket},
    clip::{self, BYTES, DRAWN_FRAMES, clip},
    drawing::FRAMES,
    verdicts::Verdict,
};
use crate::{
    Error,
    decode::{Backend, Picture},
    output::Device,
    session::feeder::{Failure, Fed, Feeder},
};

pub(in crate::session) enum Outcome {
    /// It goes on.
    Fed(Fed),
    /// It goes on once the output has been rendered.
    AwaitsHost,
    Verdict(Verdict),
    /// The decoder or the output does not take the clip. That says nothing about other clips.
    Refused,
    Lost,
    Failed(String),
    /// The pixels could not be fetched, so nothing is known.
    Unread(String),
    DeviceLost,
}

pub(in crate::session) struct Check {
    feeder: Feeder,
    most_pictures: u64,
    /// Whether even planes go through the output.
    always_draws: bool,
    /// The frames that have not come out, in order.
    missing: Vec<FrameIndex>,
    tickets: Vec<(FrameIndex, Ticket)>,
}

impl Check {
    pub(in crate::session) fn new(feeder: Feeder, backend: &dyn Backend) -> Self {
        Self {
            feeder,
            most_pictures: backend.most_pictures(),
            always_draws: backend.tests_the_guard(),
            missing: (0..FRAMES).map(FrameIndex).collect(),
            tickets: Vec::new(),
        }
    }

    pub(in crate::session) fn wait(&mut self, at_most: Duration) -> bool {
        self.feeder.wait(at_most)
    }

    pub(in crate::session) fn step(&mut self, device: &dyn Device, bench: &Bench) -> Outcome {
        let outcome = self.collect().and_then(|()| self.decode(device, bench));
        outcome.unwrap_or_else(|end| end)
    }

    /// Compares the pixels that have been read back.
    fn collect(&mut self) -> Result<(), Outcome> {
        for at in (0..self.tickets.len()).rev() {
            let Some(reading) = self.tickets[at].1.lock().take() else { continue };
            let (frame, _) = self.tickets.remove(at);
            match reading {
                // A system may drop an app's GPU work without a word, as iOS does in the background.
                Reading::Pixels(pixels) if pixels.iter().all(|&byte| byte == 0) => {
                    return Err(unread(Error::Graphics("nothing was drawn".into())));
                }
                Reading::Pixels(pixels) => clip::compare_pixels(frame, &pixels).map_err(wrong)?,
                Reading::NotDrawn(Error::DeviceLost) => return Err(Outcome::DeviceLost),
                Reading::NotDrawn(error) => return Err(failed(error.to_string())),
                Reading::NotRead(error) => return Err(unread(error)),
            }
        }
        Ok(())
    }

    fn decode(&mut self, device: &dyn Device, bench: &Bench) -> Result<Outcome, Outcome> {
        let goal = match self.missing.first() {
            None if self.tickets.is_empty() => return Ok(Outcome::Verdict(Verdict::Right)),
            Some(&goal) if (bench.len() as u64) < self.most_pictures.max(1) => goal,
            _ => return Ok(Outcome::AwaitsHost),
        };
        let fed = self.feeder.step(goal, clip(), &BYTES, |_| true);
        let fed = fed.map_err(|failure| match failure {
            Failure::Unsupported(_) => Outcome::Refused,
            Failure::Lost => Outcome::Lost,
            Failure::Fatal(Error::SizeMismatch { expected, found }) => {
                wrong(format!("its pictures are {found}, not {expected}"))
            }
            Failure::Failed(reason) => failed(reason),
            Failure::Fatal(error) => failed(error.to_string()),
        })?;
        let Fed::Picture(picture) = fed else { return Ok(Outcome::Fed(fed)) };
        self.missing.retain(|&frame| frame != picture.frame);
        self.inspect(picture, device, bench)?;
        Ok(Outcome::Fed(Fed::Unwanted))
    }

    fn inspect(
        &mut self,
        Picture { frame, surface }: Picture,
        device: &dyn Device,
        bench: &Bench,
    ) -> Result<(), Outcome> {
        match surface.planes() {
            Ok(planes) if !self.always_draws => {
                return clip::compare_planes(frame, planes).map_err(wrong);
            }
            Err(_) if surface.is_lent() || !device.can_read(&*surface) => {
                return Err(Outcome::Refused);
            }
            _ => {}
        }
        if DRAWN_FRAMES.contains(&frame) {
            let bridge = device.guard_bridge(clip()).map_err(unread)?;
            let ticket = bench.submit(bridge, surface, clip().metadata().plan(frame));
            self.tickets.push((frame, ticket));
        }
        Ok(())
    }
}

fn wrong(difference: String) -> Outcome {
    Outcome::Verdict(Verdict::Wrong(difference))
}

fn failed(reason: String) -> Outcome {
    Outcome::Failed(format!("it failed on the guard's clip: {reason}"))
}

fn unread(error: Error) -> Outcome {
    match error {
        Error::DeviceLost => Outcome::DeviceLost,
        other => Outcome::Unread(format!("the guard could not read its pictures back: {other}")),
    }
}
