//! The thread that keeps a source's queue filled.

use std::{
    cell::Cell,
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail};
use mfv_viewer::{Decoding, Track};

use super::{
    queue::Queue,
    shared::{Facts, Shared},
    sound::SourceTrack,
    still,
};
use crate::{
    import::check_is_not_packed,
    pipeline::{
        normalize::{Clip, Frames, Look},
        source::Source,
        with_source,
    },
    report::{Notices, Unwatched},
    settings::convert::Settings,
};

/// What one source's queue may hold, counted as RGBA.
const QUEUE_BYTES: u64 = 256 << 20;
const MOST_QUEUED: u64 = 600;
/// How often a decoder that cannot keep up stops to show a frame.
const LATE_INTERVAL: Duration = Duration::from_millis(50);

pub fn spawn(
    path: PathBuf,
    settings: Settings,
    decoding: Decoding,
    shared: Arc<Shared>,
) -> Result<()> {
    let work = move || {
        let is_second_try = Cell::new(false);
        let play = |mut source: Source, notices: &mut Notices| {
            let decoder = choose_decoder(&mut source, decoding, is_second_try.replace(true))?;
            notices.warnings.extend(check_is_not_packed(&path).err().map(|it| it.to_string()));
            let mut clip = Clip::new(source, &settings.clip, notices)?;
            clip.settle_alpha(Look::Glance, &Unwatched, notices)?;
            announce(&clip, decoder, notices, &shared);
            serve(&clip, &shared)
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            with_source(&path, &settings, &mut Notices::default(), play)
        }));
        let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("the decoder panicked")));
        shared.tell(|exchange| exchange.fault = outcome.err());
    };
    std::thread::Builder::new().name("mfv-source".into()).spawn(work)?;
    Ok(())
}

/// The hardware decoder's name, or why there is none if one was looked for.
type Hardware = Result<&'static str, Option<String>>;

fn choose_decoder(source: &mut Source, decoding: Decoding, has_failed: bool) -> Result<Hardware> {
    source.allow_seeking();
    Ok(match decoding {
        Decoding::Software => Err(None),
        Decoding::Auto if has_failed => Err(Some("the first try at decoding failed".into())),
        Decoding::Auto => source.use_hardware().map_err(Some),
        Decoding::Hardware => match source.use_hardware() {
            Ok(name) => Ok(name),
            Err(reason) => bail!("no hardware decodes it: {reason}. Leave out --decoder"),
        },
    })
}

fn announce(clip: &Clip, hardware: Hardware, notices: &Notices, shared: &Shared) {
    let (size, codec) = (clip.display_size(), &clip.source.facts.codec);
    shared.tell(|exchange| {
        exchange.facts = Some(Facts {
            timeline: clip.timeline(),
            size,
            sound: SourceTrack::of(clip).map(|track| Arc::new(track) as Arc<dyn Track>),
            files: clip.source.files().into(),
        });
        exchange.notices = notices.clone();
        exchange.queue = Queue::new((QUEUE_BYTES / (4 * size.area())).min(MOST_QUEUED) as usize);
        exchange.request = None;
        let report = &mut exchange.report;
        report.decoder_is_hardware = hardware.is_ok();
        report.decoder = hardware.as_ref().map_or(codec.clone(), |api| format!("{codec} by {api}"));
        report.passed_over =
            Vec::from_iter(hardware.err().flatten().map(|reason| format!("hardware: {reason}")));
    });
}

/// Returns when the feed is closed.
fn serve(clip: &Clip, shared: &Shared) -> Result<()> {
    // The first frame of the picture that it gives next.
    let mut reader: Option<(u32, Frames)> = None;
    // The frames being decoded for going backwards, which are not given up halfway.
    let mut run: Range<u32> = 0..0;
    let mut last_shown = Instant::now();
    loop {
        let exchange = shared.wait_until(|it| {
            it.is_closed || it.request.is_some_and(|request| it.queue.wanted(request).is_some())
        });
        let Some(request) = exchange.request.filter(|_| !exchange.is_closed) else { return Ok(()) };
        let wanted = exchange.queue.wanted(request).context("no frame is wanted")?;
        let takes_planes = exchange.takes_planes;
        drop(exchange);

        let is_behind = request.is_running && !request.is_reversed && wanted.start == request.frame;
        let next = reader.as_ref().map(|(next, _)| *next);
        let is_in_run = next.is_some_and(|next| next < run.end) && run.contains(&(wanted.end - 1));
        let goes_on = next.is_some_and(|next| {
            let passed_over = wanted.start.saturating_sub(next) as usize;
            next < wanted.end
                && (next <= wanted.start || is_in_run)
                && passed_over <= clip.source.cheaper_to_decode()
        });
        if !is_in_run || !goes_on {
            run = wanted;
        }
        let began = Instant::now();
        let (next, frames) = match &mut reader {
            Some(reader) if goes_on => reader,
            other => other.insert(clip.frames_from(run.start)?),
        };
        let frame = frames.next().context("the frames end early")??;
        let span = *next..*next + frame.repeats;
        *next = span.end;

        if span.end > run.start || is_behind && last_shown.elapsed() > LATE_INTERVAL {
            let still = Arc::new(still::of(&frame, clip.display_size(), takes_planes));
            let mut exchange = shared.lock();
            exchange.report.decode.record(began.elapsed());
            let request = exchange.request.unwrap_or(request);
            exchange.late = is_behind.then(|| (span.start, still.clone()));
            exchange.queue.insert(span, still, request);
            last_shown = Instant::now();
        }
    }
}
