//! The sample tables (14496-12, 8.6 and 8.7), streamed and checked against each other.

use crate::{
    Error, ErrorKind, FrameIndex, Metadata, ReadAt, Result,
    container::{BoxHeader, BoxTable, Fields, Sample, SampleIndex, Structure},
    limits::MAX_FRAMES,
};

/// `start` is the media time that the edit list shows first.
pub(super) fn read(
    source: &dyn ReadAt,
    file: &Structure,
    track: &BoxTable,
    metadata: &Metadata,
    start: i64,
) -> Result<SampleIndex> {
    let mut samples = read_sizes(source, track, metadata.timeline().frame_count())?;
    read_offsets(source, file, track, &mut samples)?;
    let positions = read_times(source, track, metadata, start, &mut samples)?;
    let key_frames = read_key_frames(source, track, &samples)?;
    Ok(SampleIndex::new(samples, positions, key_frames))
}

/// A box that holds a count and then that many entries of one size.
pub(crate) struct Table<'a> {
    pub(crate) fields: Fields<'a>,
    pub(crate) entries: u32,
    header: BoxHeader,
}

impl<'a> Table<'a> {
    pub(crate) fn open(
        source: &'a dyn ReadAt,
        header: &BoxHeader,
        entry_size: u64,
    ) -> Result<Self> {
        let (mut fields, _) = Fields::versioned(source, header)?;
        let entries = fields.u32()?;
        check_room(header, &fields, entries, entry_size * 8)?;
        Ok(Self { fields, entries, header: *header })
    }

    /// The next entry of `N` 32-bit fields.
    fn next<const N: usize>(&mut self) -> Result<Option<[u32; N]>> {
        let Some(left) = self.entries.checked_sub(1) else { return Ok(None) };
        self.entries = left;
        let mut entry = [0; N];
        for field in &mut entry {
            *field = self.fields.u32()?;
        }
        Ok(Some(entry))
    }

    fn contradiction(&self, expected: impl ToString, found: impl ToString) -> Error {
        self.header.error(ErrorKind::InconsistentTables, expected.to_string(), found.to_string())
    }
}

fn check_room(header: &BoxHeader, fields: &Fields, entries: u32, entry_bits: u64) -> Result<()> {
    if u64::from(entries) * entry_bits <= fields.remaining() * 8 {
        return Ok(());
    }
    let expected = format!("at most {} entries", fields.remaining() * 8 / entry_bits);
    Err(header.error(ErrorKind::BoxOverrun, expected, entries))
}

/// A table of (count, value) runs, read one sample at a time: `stts` and `ctts`.
struct Runs<'a> {
    table: Table<'a>,
    sample_count: usize,
    left_in_run: u32,
    value: u32,
}

impl<'a> Runs<'a> {
    fn open(source: &'a dyn ReadAt, header: &BoxHeader, sample_count: usize) -> Result<Self> {
        Ok(Self { table: Table::open(source, header, 8)?, sample_count, left_in_run: 0, value: 0 })
    }

    fn try_next(&mut self) -> Result<Option<u32>> {
        while self.left_in_run == 0 {
            let Some([count, value]) = self.table.next()? else { return Ok(None) };
            (self.left_in_run, self.value) = (count, value);
        }
        self.left_in_run -= 1;
        Ok(Some(self.value))
    }

    fn next(&mut self) -> Result<u32> {
        self.try_next()?.ok_or_else(|| self.miscount("fewer"))
    }

    fn finish(mut self) -> Result<()> {
        self.try_next()?.map_or(Ok(()), |_| Err(self.miscount("more")))
    }

    fn miscount(&self, found: &str) -> Error {
        self.table.contradiction(format!("{} samples, as in stsz", self.sample_count), found)
    }
}

fn read_sizes(source: &dyn ReadAt, track: &BoxTable, frame_count: u32) -> Result<Vec<Sample>> {
    let header = track.one_of(b"stsz", b"stz2")?;
    let (mut fields, _) = Fields::versioned(source, header)?;
    let (common_size, bits) = match (&header.kind(), fields.u32()?) {
        (b"stsz", 0) => (0, 32),
        (b"stsz", size) => (size, 0),
        (_, bits @ (8 | 16)) => (0, bits),
        // The standard also has 4-bit sizes, which leave no room for a picture.
        (_, bits) => {
            return Err(header.error(ErrorKind::MalformedBox, "8 or 16 bits a size", bits));
        }
    };
    let count = fields.u32()?;
    if count > MAX_FRAMES {
        let expected = format!("at most {MAX_FRAMES} samples");
        return Err(header.error(ErrorKind::LimitExceeded, expected, count));
    }
    check_room(header, &fields, count, bits.into())?;
    if count != frame_count {
        let expected = format!("{count}, as in stsz");
        return Err(Error::new(
            ErrorKind::FrameCountMismatch,
            "frame_count",
            expected,
            frame_count,
        ));
    }
    let mut samples = Vec::with_capacity(count as usize);
    for position in 0..count {
        let size = match bits {
            0 => common_size,
            8 => fields.array::<1>()?[0].into(),
            16 => fields.u16()?.into(),
            _ => fields.u32()?,
        };
        if size == 0 {
            let found = format!("0 bytes in sample {position}");
            return Err(header.error(
                ErrorKind::MalformedSample,
                "a picture in each sample",
                found,
            ));
        }
        samples.push(Sample { offset: 0, size, frame: FrameIndex(0) });
    }
    Ok(samples)
}

fn read_offsets(
    source: &dyn ReadAt,
    file: &Structure,
    track: &BoxTable,
    samples: &mut [Sample],
) -> Result<()> {
    let header = track.one_of(b"stco", b"co64")?;
    let wide = &header.kind() == b"co64";
    let mut chunks = Table::open(source, header, if wide { 8 } else { 4 })?;
    let mut runs = Table::open(source, track.require(b"stsc")?, 12)?;
    let all_samples = format!("chunks that hold {} samples, as in stsz", samples.len());
    let mut unplaced = samples.iter_mut().enumerate();
    let mut room: u64 = file.media.iter().map(|media| media.end - media.start).sum();
    let (mut next_run, mut per_chunk) = (runs.next()?, 0);
    for chunk in 1..=chunks.entries {
        if let Some([first_chunk, count, description]) = next_run
            && first_chunk == chunk
        {
            if description != 1 {
                return Err(runs.contradiction("sample description 1", description));
            }
            (next_run, per_chunk) = (runs.next()?, count);
        }
        if per_chunk == 0 {
            return Err(runs.contradiction(format!("samples in chunk {chunk}"), "none"));
        }
        let mut offset = chunks.fields.uint(wide)?;
        for _ in 0..per_chunk {
            let (position, sample) =
                unplaced.next().ok_or_else(|| runs.contradiction(&all_samples, "more"))?;
            let end = offset.saturating_add(sample.size.into());
            if file.media_holding(offset..end).is_none() {
                let (location, found) =
                    (format!("sample {position}"), format!("bytes {offset} to {end}"));
                let error = Error::new(ErrorKind::SampleOverrun, location, "bytes in mdat", found);
                return Err(error.at(offset));
            }
            // Samples that share bytes would let a small file ask for unbounded work.
            room = (room.checked_sub(sample.size.into())).ok_or_else(|| {
                chunks.contradiction("chunks that do not overlap", "shared bytes")
            })?;
            (sample.offset, offset) = (offset, end);
        }
    }
    if let Some([first_chunk, ..]) = next_run {
        let expected = format!("rising chunk numbers up to {}", chunks.entries);
        return Err(runs.contradiction(expected, first_chunk));
    }
    unplaced.next().map_or(Ok(()), |_| Err(runs.contradiction(all_samples, "fewer")))
}

/// Gives each sample its frame, and returns each frame's position in decode order.
fn read_times(
    source: &dyn ReadAt,
    track: &BoxTable,
    metadata: &Metadata,
    start: i64,
    samples: &mut [Sample],
) -> Result<Vec<u32>> {
    let (stts, ctts) = (track.require(b"stts")?, track.find(b"ctts"));
    let mut durations = Runs::open(source, stts, samples.len())?;
    let mut delays = ctts.map(|ctts| Runs::open(source, ctts, samples.len())).transpose()?;
    // At most 2^20 samples of 2^32 ticks, so no sum of times overflows.
    let mut times = Vec::with_capacity(samples.len());
    let (mut clock, mut shortest, mut longest, mut last) = (0, u32::MAX, 0, 0);
    for _ in 0..samples.len() {
        // Version 0 is unsigned on paper, but writers put negative delays in it too.
        let delay = delays.as_mut().map_or(Ok(0), Runs::next)?.cast_signed();
        times.push(clock + i64::from(delay));
        last = durations.next()?;
        (shortest, longest) = (shortest.min(last), longest.max(last));
        clock += i64::from(last);
    }
    durations.finish()?;
    delays.map_or(Ok(()), Runs::finish)?;

    let (rate, time_base) = (metadata.timeline().rate(), metadata.time_base());
    let step = time_base.ticks_per_frame(rate).unwrap_or(u64::MAX);
    if shortest == longest && u64::from(last) != step {
        let expected = format!("{}/{last}, as in stts", time_base.denominator());
        return Err(Error::new(ErrorKind::FrameRateMismatch, "avg_frame_rate", expected, rate));
    }
    let first = times.iter().copied().min().unwrap_or(start);
    if first != start {
        let found = format!("it at tick {}", first.saturating_sub(start));
        let header = track.find(b"elst").or(ctts).unwrap_or(stts);
        return Err(header.error(ErrorKind::UnsupportedEdit, "frame 0 at time 0", found));
    }
    let uneven = |found: String| {
        let header = if shortest == longest { ctts.unwrap_or(stts) } else { stts };
        header.error(ErrorKind::UnevenFrameTimes, format!("one frame every {step} ticks"), found)
    };
    let mut positions = vec![u32::MAX; samples.len()];
    for (position, (sample, time)) in samples.iter_mut().zip(times).enumerate() {
        let time = time.abs_diff(first);
        let slot = usize::try_from(time / step).ok().and_then(|frame| positions.get_mut(frame));
        match slot {
            Some(slot) if time.is_multiple_of(step) && *slot == u32::MAX => *slot = position as u32,
            _ => return Err(uneven(format!("sample {position} at tick {time}"))),
        }
        sample.frame = FrameIndex((time / step) as u32);
    }
    // No later frame pins the last one's end, so its own duration or the track's must.
    let total = step.checked_mul(samples.len() as u64);
    if u64::from(last) != step && total != Some(clock.unsigned_abs()) {
        return Err(uneven(format!("a last sample of {last} ticks")));
    }
    Ok(positions)
}

fn read_key_frames(
    source: &dyn ReadAt,
    track: &BoxTable,
    samples: &[Sample],
) -> Result<Vec<FrameIndex>> {
    let mut key_frames: Vec<FrameIndex> = Vec::new();
    let header = match track.find(b"stss") {
        Some(stss) => {
            let mut table = Table::open(source, stss, 4)?;
            while let Some([number]) = table.next()? {
                let lowest = key_frames.last().map_or(1, |key| key.0 + 2);
                if number < lowest || number as usize > samples.len() {
                    let expected = format!("rising sample numbers from 1 to {}", samples.len());
                    return Err(table.contradiction(expected, number));
                }
                key_frames.push(FrameIndex(number - 1));
            }
            stss
        }
        None => {
            key_frames.extend((0..samples.len() as u32).map(FrameIndex));
            track.require(b"stbl")?
        }
    };
    if key_frames.first() != Some(&FrameIndex(0)) {
        return Err(header.error(ErrorKind::OpenGop, "a key frame at sample 0", "none"));
    }
    // In a closed GOP the key frame is shown first, and after everything decoded before it.
    let mut keys = key_frames.iter().peekable();
    let mut latest = FrameIndex(0);
    for (position, sample) in (0..).map(FrameIndex).zip(samples) {
        latest = latest.max(sample.frame);
        if keys.next_if_eq(&&position).is_some() && (latest, sample.frame) != (position, position) {
            let expected = format!("no frame reordered across key sample {position}");
            return Err(header.error(ErrorKind::OpenGop, expected, "an open GOP"));
        }
    }
    Ok(key_frames)
}
