//! Holding a finished asset to the class of decoder that it was made for.

use anyhow::{Result, bail};
use clap::ValueEnum;
use mfv_format::{Asset, FrameRate, Size};

use crate::{
    report::{Notices, name_of},
    settings::{
        convert::{Rate, Settings},
        target::{DecoderLimits, Target},
    },
};

/// With no target, one that is too much for phones only gets a warning.
pub fn check_target(asset: &Asset, settings: &Settings, notices: &mut Notices) -> Result<()> {
    let Some(target) = settings.target else {
        let (canvas, rate) = (asset.stream().size(), asset.metadata().timeline().rate());
        let warning = missed_targets(canvas, rate, |limits| limits.shortfall(asset).is_none());
        notices.warnings.extend(warning);
        return Ok(());
    };
    let Some(shortfall) = target.limits().shortfall(asset) else { return Ok(()) };
    let advice = match settings.rate {
        Rate::Crf(_) => "Raise --crf",
        Rate::BitsPerSecond(_) => "Lower --bitrate",
        Rate::Quality(_) => "Lower --quality",
        Rate::MaxBytes(_) => "Lower --max-bytes",
    };
    bail!("the bit rate is too high for the {} target: {shortfall}. {advice}", name_of(target))
}

/// For a clip with no target that is too much for phones: a warning that names each target missed.
pub fn missed_targets(
    canvas: Size,
    rate: FrameRate,
    is_met: impl Fn(DecoderLimits) -> bool,
) -> Option<String> {
    let missed = Target::value_variants().iter().filter(|target| !is_met(target.limits()));
    let names = Vec::from_iter(missed.copied().map(name_of)).join(", ");
    let whose = match (is_met(Target::Mobile.limits()), is_met(Target::Desktop.limits())) {
        (true, _) => return None,
        (false, true) => "phones",
        (false, false) => "phones and desktops",
    };
    Some(format!(
        "many {whose} cannot decode this canvas of {canvas} at {rate} frames a second: it misses \
         the targets {names}. To meet one, add --target NAME --fit"
    ))
}
