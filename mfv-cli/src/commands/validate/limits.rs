//! Where valid assets go past a policy.

use std::{collections::HashSet, path::PathBuf};

use mfv_format::Asset;

use crate::{
    commands::{asset_report::SURFACES, finding::Finding},
    report::{counted, name_of},
    settings::{
        Policy,
        numbers::{Bytes, Gop, Moment},
    },
};

pub(super) fn of_asset(asset: &Asset, bytes: u64, policy: &Policy) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(target) = policy.target
        && let Some(shortfall) = target.limits().shortfall(asset)
    {
        let name = name_of(target);
        let (cause, fix) = (
            format!("too much for the {name} target: {shortfall}"),
            format!("Convert it with --target {name} --fit"),
        );
        findings.push(Finding::new("target-not-met", cause, fix));
    }
    if let Some(Bytes(most)) = policy.max_bytes
        && bytes > most
    {
        let cause = format!("the file has {bytes} bytes, past the limit of {most}");
        let fix = "Convert it with a higher --crf or a smaller --size";
        findings.push(Finding::new("too-large", cause, fix));
    }
    let (gop, rate) = (asset.samples().longest_gop(), asset.metadata().timeline().rate());
    // Seconds round as they do in `convert`, so that `--gop 1s` meets a limit of 1s at 29.97.
    let most_frames = policy.max_gop.map(|Gop(most)| match most {
        Moment::Frame(frames) => frames.into(),
        Moment::Seconds(time) => (time * i128::from(rate.numerator())
            / i128::from(rate.denominator()))
        .round()
        .to_integer()
        .max(1),
    });
    if let Some(most) = most_frames.filter(|&most| i128::from(gop) > most) {
        let cause = format!("the longest GOP has {gop} frames, past the limit of {most}");
        findings.push(Finding::new("gop-too-long", cause, format!("Convert it with --gop {most}")));
    }
    let memory = asset.memory(SURFACES).total();
    if let Some(Bytes(most)) = policy.max_memory
        && memory > most
    {
        let cause =
            format!("playing it takes {memory} bytes of GPU memory, past the limit of {most}");
        let fix = "Convert it with a smaller --size, --rgb-scale or --alpha-scale";
        findings.push(Finding::new("too-much-memory", cause, fix));
    }
    findings
}

/// A file that is named twice counts once.
pub(super) fn of_total(files: &[PathBuf], policy: &Policy) -> Option<Finding> {
    let Bytes(most) = policy.max_total_bytes?;
    let real: HashSet<_> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
    let total: u64 = real.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum();
    (total > most).then(|| {
        let assets = counted(real.len(), "asset");
        let cause = format!("the total of {assets} is {total} bytes, past the limit of {most}");
        Finding::new(
            "total-too-large",
            cause,
            "Remove assets, or convert the largest with --max-bytes",
        )
    })
}
