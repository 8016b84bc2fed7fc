//! Any asset as a game would decode it, against the portable decoder.

use anyhow::{Context, Result, bail};
use mfv_runtime::{Blending, DecoderChoice, Error, FrameIndex, Input, Player};

use crate::{
    clips,
    table::{Outcome, Table},
};

/// How many frames are sought at random, after all have been shown in order.
const SEEKS: usize = 24;

/// A player whose pixels can be read back.
pub(super) trait Viewer {
    fn player(&self) -> &Player;

    fn pixels(&mut self, frame: u32) -> Result<Vec<u8>>;
}

pub(super) type Open<'a> = &'a dyn Fn(Input, DecoderChoice) -> Result<Box<dyn Viewer + 'a>>;

pub(super) const BLENDING: Blending = Blending::Gamma;

/// A row for each input, or one that says why there is no hardware decoder.
pub(super) fn run(open: Open, name: &str, inputs: Vec<(String, Input)>, table: &mut Table) {
    let trial =
        open(clips::STACKED.input(), DecoderChoice::Hardware).and_then(|mut it| it.pixels(0));
    if let Err(error) = trial {
        return table.row(name, || match error.downcast_ref() {
            Some(absent @ Error::NoDecoder(_)) => Ok(Outcome::Skipped(absent.to_string())),
            _ => Err(error),
        });
    }
    for (name, input) in inputs {
        table.row(&name, || compare(open, &input));
    }
}

/// The built-in streams that hardware decoders are known to get wrong.
pub(super) fn run_on_awkward_streams(open: Open, table: &mut Table) {
    let inputs = clips::AWKWARD.map(|clip| (clip.name.to_owned(), clip.input()));
    run(open, "awkward streams", inputs.into(), table);
}

fn compare(open: Open, input: &Input) -> Result<Outcome> {
    let mut software = open(input.clone(), DecoderChoice::Portable)?;
    software.pixels(0)?;
    let asset = software.player().asset().context("it did not open")?;
    let count = asset.metadata().timeline().frame_count();
    let mut random = fastrand::Rng::with_seed(count.into());
    let seeks = (0..SEEKS).map(|_| (random.u32(..count), true));

    let mut game = open(input.clone(), DecoderChoice::Auto)?;
    let (mut refusal, mut has_fallen, mut decoder_name) = (None, false, "");
    let (mut different, mut worst) = (Vec::new(), 0);
    for (frame, is_seek) in (0..count).map(|frame| (frame, false)).chain(seeks) {
        // A game may open the clip anywhere, so the hardware gets its chance at every GOP.
        if has_fallen && (is_seek || asset.samples().is_key_frame(FrameIndex(frame))) {
            game = open(input.clone(), DecoderChoice::Auto)?;
        }
        let (found, expected) = (game.pixels(frame)?, software.pixels(frame)?);
        if found != expected {
            let levels = found.iter().zip(&expected).map(|(a, b)| a.abs_diff(*b));
            worst = levels.fold(worst, u8::max);
            different.push(frame);
        }
        let decoder = game.player().statistics().decoder.context("no decoder is reported")?;
        (has_fallen, decoder_name) = (!decoder.is_hardware, decoder.name);
        if has_fallen && refusal.is_none() {
            refusal = Some(Vec::from_iter(decoder.passed_over.iter().map(ToString::to_string)));
        }
    }
    different.sort_unstable();
    different.dedup();
    if let Some(first) = different.first() {
        let frames = different.len();
        bail!("different: {frames} of {count} frames, from frame {first}, by up to {worst} levels");
    }
    Ok(Outcome::Passed(match refusal {
        Some(reasons) => format!("sent to software: {}", reasons.join("; ")),
        None => format!("identical: {count} frames on {decoder_name}"),
    }))
}
