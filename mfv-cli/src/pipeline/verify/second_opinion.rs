//! The `mp4` crate's view of a file that ours has accepted. It is not safe on damaged files.

use std::{
    fs::File,
    io::{BufReader, Seek},
};

use anyhow::{Context, Result, ensure};
use mfv_format::{Asset, Size};

/// Its search for one sample is linear in the tables, so only this many are compared.
const SAMPLES_COMPARED: usize = 64;

pub(super) fn check(mut file: &File, asset: &Asset) -> Result<()> {
    file.rewind()?;
    let mut reader = mp4::Mp4Reader::read_header(BufReader::new(file), file.metadata()?.len())?;
    ensure!(reader.tracks().len() == 1, "it sees {} tracks", reader.tracks().len());
    let (&id, track) = reader.tracks().iter().next().context("it sees no track")?;
    let (metadata, samples) = (asset.metadata(), asset.samples().in_decode_order());
    let size = Size::new(track.width().into(), track.height().into());
    ensure!(size == metadata.layout().encoded_size(), "it sees a size of {size}");
    ensure!(
        track.sample_count() as usize == samples.len(),
        "it sees {} samples",
        track.sample_count()
    );
    ensure!(track.timescale() == metadata.time_base().denominator(), "it sees another clock");
    let sps = track.sequence_parameter_set()?;
    ensure!(asset.stream().sequence_parameter_sets().next() == Some(sps), "it sees another SPS");

    let step = metadata.time_base().ticks_per_frame(metadata.timeline().rate()).unwrap_or(0);
    let mut start = None;
    let spread = (0..samples.len()).step_by(samples.len().div_ceil(SAMPLES_COMPARED));
    for position in spread.chain([samples.len() - 1]) {
        let ours = &samples[position];
        let theirs = reader.read_sample(id, position as u32 + 1)?.context("it misses a sample")?;
        let mut bytes = vec![0; ours.size as usize];
        mfv_format::ReadAt::read_exact_at(file, &mut bytes, ours.offset)?;
        let time = theirs.start_time.wrapping_add_signed(theirs.rendering_offset.into());
        ensure!(
            theirs.bytes == bytes
                && theirs.is_sync == asset.samples().is_key_frame(ours.frame)
                && time.wrapping_sub(*start.get_or_insert(time)) == u64::from(ours.frame.0) * step,
            "it reads sample {position} differently"
        );
    }
    Ok(())
}
