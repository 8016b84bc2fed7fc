//! Plays and seeks a clip by polling, and checks its pixels. It asks nothing of the system, so it
//! also runs as bare WebAssembly: see `scripts/platforms/wasm.sh`.

#[path = "../src/testing/numbered.rs"]
mod numbered;

use std::time::Duration;

use mfv_runtime::{
    Blending, Budget, CpuOutput, DecoderChoice, Error, FrameIndex, Input, PlayerOptions,
    PortableReader, Result, Runtime, State, Usage, format::Asset,
};

/// Each frame shows its own number, in the colour and in the alpha.
const CLIP: &[u8] = include_bytes!("../../fixtures/numbered/25-b.mfv");
/// The Adler-32 of each frame, as FFmpeg decodes it.
const CHECKSUMS: &str = include_str!("../../fixtures/numbered/25-b.adler");
const FRAME: Duration = Duration::from_millis(40);

fn main() -> Result<()> {
    play_and_seek()?;
    decode_exactly()?;
    #[cfg(feature = "sound")]
    play_sound()?;
    if cfg!(target_family = "wasm") {
        assert!(matches!(Runtime::new(Budget::default()), Err(Error::Thread(_))));
    }
    Ok(())
}

fn play_and_seek() -> Result<()> {
    let (runtime, mut driver) = Runtime::polled(Budget::default());
    let mut options = PlayerOptions::default();
    options.decoder = DecoderChoice::Portable;
    let (player, mut output) = runtime.cpu_player(Blending::Gamma, options);
    player.open(Input::shared_bytes(CLIP))?;
    player.play();
    // This reads the headers.
    driver.poll(Duration::ZERO);
    output.render();

    let mut now = Duration::ZERO;
    for frame in 0..40 {
        now = FRAME * frame;
        driver.poll(now);
        assert_eq!(number_shown(&mut output), Some(frame));
    }

    let seek = player.seek(FrameIndex(201));
    assert!(matches!(output.wait_for(seek, Duration::MAX), Err(Error::TimedOut)));
    driver.poll(now);
    assert_eq!(number_shown(&mut output), Some(201));

    player.close();
    assert_eq!(number_shown(&mut output), None);
    driver.poll(now);
    runtime.wait_for_retirement(Duration::MAX)?;
    assert_eq!((player.state(), runtime.usage()), (State::Idle, Usage::default()));
    Ok(())
}

#[cfg(feature = "sound")]
fn play_sound() -> Result<()> {
    // Each second starts with a click of 0.8 on the left, which AAC rounds off. The rest is silent.
    const CLICKS: &[u8] = include_bytes!("../../fixtures/sound/clicks.mfv");
    let format = mfv_runtime::SoundFormat::new(48_000, 2).expect("the format is a usual one");
    let (runtime, mut driver) = Runtime::polled(Budget::default());
    let (player, mut output) = runtime.cpu_player(Blending::Gamma, PlayerOptions::default());
    let mut sound = player.sound();
    player.open(Input::shared_bytes(CLICKS))?;
    player.play();
    let mut flashes = Vec::new();
    for tick in 0..60 {
        driver.poll(FRAME * tick);
        let frame = number_shown(&mut output);
        let mut samples = [0.0; 2 * 1920];
        sound.pull(&mut samples, format, Duration::ZERO);
        if samples[0] > 0.4 {
            flashes.extend(frame);
        }
    }
    assert_eq!(flashes, [0, 25, 50]);
    Ok(())
}

fn number_shown(output: &mut CpuOutput) -> Option<u32> {
    let image = output.render()?;
    Some(numbered::read_rgba(image.asset().metadata().layout(), image.pixels()))
}

fn decode_exactly() -> Result<()> {
    let asset = Asset::open(&CLIP).expect("the fixture is valid");
    let mut reader = PortableReader::new(&asset, &CLIP)?;
    let checksums: Vec<_> = CHECKSUMS.lines().collect();
    for sample in asset.samples().in_decode_order() {
        let mut sum = adler2::Adler32::new();
        reader.read(sample.frame, |row| sum.write_slice(row))?;
        assert_eq!(u32::from_str_radix(checksums[sample.frame.0 as usize], 16), Ok(sum.checksum()));
    }
    Ok(())
}
