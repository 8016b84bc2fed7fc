//! Order counts and references, against what FFmpeg's decoder says that it holds for each picture.

mod ffmpeg;
mod writer;

use std::{fs, path::Path, process::Command};

use self::{
    ffmpeg::Seen,
    writer::{OrderType, Writer},
};
use super::*;

/// Each sample ends before the next slice that starts a picture, or the parameter sets before that.
fn samples(stream: &[u8]) -> Vec<Vec<u8>> {
    let mut samples = vec![Vec::new()];
    let mut has_slice = false;
    for unit in NalUnits::annex_b(stream).whole() {
        let is_slice = matches!(unit[0] & 0x1f, 1 | 5);
        if has_slice && (!is_slice || unit[1] & 0x80 != 0) {
            samples.push(Vec::new());
            has_slice = false;
        }
        has_slice |= is_slice;
        samples.last_mut().unwrap().extend([&[0, 0, 0, 1], unit].concat());
    }
    samples
}

/// `None` for a picture that is left out, as a seek leaves out those that are not references.
fn follow(stream: &[u8], skips_spare: bool) -> Result<Vec<Option<Seen>>, Refusal> {
    let mut parser = Parser::default();
    let mut all = Vec::new();
    // What the card would have in each slot.
    let mut slots = HashMap::new();
    for sample in samples(stream) {
        let is_spare = NalUnits::annex_b(&sample).whole().any(|unit| unit[0] == 1);
        if skips_spare && is_spare {
            all.push(None);
            continue;
        }
        let picture = parser.read(&sample)?;
        let mut seen = Seen { order: picture.current.order_counts, ..Seen::default() };
        for reference in &picture.references {
            assert_ne!(reference.slot, picture.current.slot);
            let order = reference.order_counts[0].min(reference.order_counts[1]);
            assert!([slots[&reference.slot], 0].contains(&order), "its slot was overwritten");
            let list =
                if reference.is_long_term { &mut seen.long_term } else { &mut seen.short_term };
            list.push((reference.number, order));
            list.sort_unstable();
        }
        assert!(picture.current.slot <= picture.sps.max_num_ref_frames.max(1) as usize);
        slots.insert(picture.current.slot, seen.order[0].min(seen.order[1]));
        all.push(Some(seen));
    }
    Ok(all)
}

/// Returns how many pictures there were.
fn assert_as_ffmpeg(name: &str, stream: &[u8], counts_order: bool) -> usize {
    let expected = ffmpeg::decode(stream);
    for skips_spare in [false, true] {
        let found = follow(stream, skips_spare).unwrap_or_else(|why| panic!("{name} {why}"));
        assert_eq!(found.len(), expected.len(), "{name}");
        for (at, (found, expected)) in found.into_iter().zip(expected.iter().cloned()).enumerate() {
            let Some(found) = found else { continue };
            let compared = |seen: Seen| if counts_order { seen } else { seen.without_order() };
            assert_eq!(compared(found), compared(expected), "{name}, picture {at}");
        }
    }
    expected.len()
}

fn x264(settings: &str) -> Vec<u8> {
    let source = "testsrc2=64x48:30:5,fade=in:0:20,fade=out:110:40";
    let made = Command::new("ffmpeg")
        .args([
            "-v", "error", "-f", "lavfi", "-i", source, "-pix_fmt", "yuv420p", "-c:v", "libx264",
        ])
        .args(["-x264-params", &format!("threads=1:keyint=90:{settings}"), "-f", "h264", "-"])
        .output()
        .expect("the tests need the ffmpeg command");
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    made.stdout
}

#[test]
fn x264s_streams_are_followed_as_ffmpeg_follows_them() {
    let structures = [
        "bframes=0",
        "bframes=1:b-adapt=0",
        "bframes=3:b-pyramid=none",
        "bframes=3:b-adapt=0:b-pyramid=strict",
        "bframes=3:b-adapt=0:b-pyramid=normal",
        "bframes=16:b-adapt=0:b-pyramid=normal",
    ];
    let mut settings = Vec::new();
    for structure in structures {
        for references in [1, 3, 16] {
            settings.push(format!("{structure}:ref={references}:weightp=2"));
        }
    }
    let others = [
        "slices=3:bframes=2",
        "slice-max-mbs=1:cabac=0",
        "cqm=jvt:sps-id=7:direct=temporal",
        "bluray-compat=1:aud=1:bframes=3",
        "keyint=1",
        "keyint=7:bframes=5:b-adapt=0",
        "intra-refresh=1",
        "open-gop=1:keyint=20:bframes=3",
    ];
    settings.extend(others.map(String::from));
    for settings in settings {
        assert_eq!(assert_as_ffmpeg(&settings, &x264(&settings), true), 150);
    }
}

/// x264 uses no long-term reference, no restart and no order of type 1, so these are written here.
#[test]
fn random_markings_are_followed_as_ffmpeg_follows_them() {
    let mut long_term = 0;
    for seed in 0..18 {
        let order = [OrderType::LowBits, OrderType::Cycle, OrderType::FrameNumber][seed % 3];
        // FFmpeg goes on counting through a restart, which serves as well for its own use.
        let restarts = seed % 2 == 1;
        let stream = Writer::new(seed as u64, order, 1 + seed as u32 % 16).random(120, restarts);
        assert_eq!(assert_as_ffmpeg(&format!("seed {seed}"), &stream, !restarts), 120);
        let seen = follow(&stream, false).unwrap().into_iter().flatten();
        long_term += seen.filter(|seen| !seen.long_term.is_empty()).count();
    }
    assert!(long_term > 500, "only {long_term} pictures had a long-term reference");
}

#[test]
fn a_restart_counts_from_zero_again() {
    for order in [OrderType::LowBits, OrderType::Cycle, OrderType::FrameNumber] {
        let after = |restarted: bool| {
            let mut writer = Writer::new(1, order, 2);
            writer.idr(false);
            if restarted {
                (0..21).for_each(|_| writer.predicted(Some(&[])));
                writer.restart();
            }
            (0..3).for_each(|_| writer.predicted(Some(&[])));
            let seen = follow(&writer.stream, false).unwrap();
            seen[seen.len() - 3..].to_vec()
        };
        assert_eq!(after(true), after(false), "{order:?}");
    }
}

#[test]
fn what_a_card_cannot_be_told_is_refused() {
    let mut writer = Writer::new(1, OrderType::LowBits, 2);
    writer.idr(false);
    (0..3).for_each(|_| writer.predicted(Some(&[])));
    let whole = samples(&writer.stream);
    let refusal = |samples: &[&[u8]]| follow(&samples.concat(), false).unwrap_err();
    assert_eq!(refusal(&[&whole[0], &whole[2]]), "has a gap in its frame numbers");

    let sets = Vec::from_iter(NalUnits::annex_b(&whole[0]).whole().take(2));
    let sets = [&[0, 0, 1], sets[0], &[0, 0, 1], sets[1]].concat();
    assert_eq!(refusal(&[&sets, &whole[1]]), "does not start with an IDR picture");

    // An operation that frees nothing, with both places taken.
    writer.predicted(Some(&[4, 0]));
    assert_eq!(refusal(&[&writer.stream]), "keeps more references than it declares");

    let sliced = samples(&x264("slices=3")).remove(0);
    let mut units = Vec::from_iter(NalUnits::annex_b(&sliced).whole());
    let last = units.len() - 1;
    units.swap(last, last - 1);
    let swapped = Vec::from_iter(units.iter().flat_map(|unit| [&[0, 0, 1], *unit].concat()));
    assert_eq!(Parser::default().read(&swapped).err(), Some("has slices out of order"));
    assert_eq!(refusal(&[&x264("interlaced=1")]), "is not progressive 8-bit 4:2:0");
}

#[test]
fn impossible_slices_never_reach_a_card() {
    let mut writer = Writer::new(1, OrderType::FrameNumber, 2);
    writer.idr(false);
    let refusal = |header: &[u32], marking: &[u8]| {
        let stream = [&writer.stream[..], &writer::bare_slice(header, marking)].concat();
        let mut parser = Parser::default();
        let mut samples = samples(&stream).into_iter();
        samples.find_map(|sample| parser.read(&sample).err())
    };
    // The picture has 48 macroblocks. Slice type 7 is I, and 5 is P.
    assert_eq!(refusal(&[47, 7, 0], &[0, 0]), None);
    assert_eq!(refusal(&[48, 7, 0], &[0, 0]), Some("has a slice outside its picture"));
    assert_eq!(refusal(&[0, 5, 0], &[0, 0, 0, 0]), Some("predicts a picture from nothing"));
}

#[test]
fn no_damaged_header_panics_or_names_a_slot_twice() {
    let mut random = fastrand::Rng::with_seed(1);
    for seed in 0..600 {
        let order = [OrderType::LowBits, OrderType::Cycle, OrderType::FrameNumber][seed % 3];
        let mut parser = Parser::default();
        for mut sample in samples(&Writer::new(seed as u64, order, 4).random(12, true)) {
            if random.u8(..4) == 0 {
                sample[random.usize(5..24)] ^= 1 << random.u8(..8);
            }
            let Ok(picture) = parser.read(&sample) else { break };
            let mut slots = Vec::from_iter(picture.references.iter().map(|it| it.slot));
            slots.push(picture.current.slot);
            slots.sort_unstable();
            assert!(slots.array_windows().all(|[a, b]| a != b), "{slots:?}");
        }
    }
}

#[test]
fn parameter_sets_that_only_repeat_are_no_revision() {
    let revisions = |stream: &[u8]| {
        let mut parser = Parser::default();
        let mut all =
            Vec::from_iter(samples(stream).iter().map(|it| parser.read(it).unwrap().revision));
        all.dedup();
        all.len()
    };
    let plain = x264("keyint=10");
    assert_eq!(revisions(&plain), 1);
    assert_eq!(revisions(&[plain, x264("keyint=10:cqm=jvt")].concat()), 2);
}

#[test]
#[ignore = "it needs the real clips in MFV_CLIPS"]
fn real_clips_of_other_encoders_are_followed_as_ffmpeg_follows_them() {
    let clips = std::env::var_os("MFV_CLIPS").expect("MFV_CLIPS names the folder of real clips");
    for (name, pictures) in [("MR1_BT_A", 62), ("all_pcm", 2)] {
        let stream = fs::read(Path::new(&clips).join(format!("h264/{name}.264"))).unwrap();
        assert_eq!(assert_as_ffmpeg(name, &stream, true), pictures);
    }
}

/// `fixtures/streams/make.sh` wraps these, so that the self-test tries them on a card.
#[test]
fn the_self_tests_streams_have_long_term_references() {
    for (name, order) in [("long-term", OrderType::LowBits), ("order-cycle", OrderType::Cycle)] {
        let stream = Writer::new(7, order, 5).random(40, true);
        let mut seen = follow(&stream, false).unwrap().into_iter().flatten();
        assert!(seen.any(|seen| seen.long_term.len() > 1 && !seen.short_term.is_empty()));
        if let Some(folder) = std::env::var_os("MFV_WRITE_STREAMS") {
            fs::write(Path::new(&folder).join(name).with_extension("264"), stream).unwrap();
        }
    }
}
