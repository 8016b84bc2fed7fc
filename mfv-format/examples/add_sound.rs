//! Gives an asset a sound track, from an ADTS file such as `ffmpeg -i in.wav out.aac` writes.
//!
//! `cargo run -p mfv-format --example add_sound -- CLIP.mfv SOUND.aac OUT.mfv [PRIMING]`

use std::{env, error::Error, fs};

use mfv_format::{Asset, Packet, SoundFormat, SoundSource, inject_with_sound};

/// That of FFmpeg's encoder.
const USUAL_PRIMING: u32 = 1024;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [clip, sound, out, rest @ ..] = &arguments[..] else {
        return Err("give CLIP.mfv SOUND.aac OUT.mfv [PRIMING]".into());
    };
    let priming = rest.first().map_or(Ok(USUAL_PRIMING), |text| text.parse())?;
    let clip = fs::read(clip)?;
    let adts = fs::read(sound)?;

    let mut config = [0; 2];
    let mut packets = Vec::new();
    let mut offset = 0;
    while offset < adts.len() {
        let Some(&[0xff, 0xf1, kind, b3, b4, b5, _]) = adts.get(offset..offset + 7) else {
            return Err(format!("no plain ADTS header at byte {offset}").into());
        };
        let object_type = u16::from(kind >> 6) + 1;
        let rate_index = u16::from(kind >> 2 & 15);
        let channels = u16::from((kind & 1) << 2 | b3 >> 6);
        config = (object_type << 11 | rate_index << 7 | channels << 3).to_be_bytes();
        let length = u32::from_be_bytes([0, b3, b4, b5]) >> 5 & 0x1fff;
        let size = length.checked_sub(7).ok_or("an ADTS frame is shorter than its header")?;
        packets.push(Packet::new(offset as u64 + 7, size));
        offset += length as usize;
    }

    let format = SoundFormat::from_config(&config)?;
    let metadata = Asset::open(&clip)?.metadata().clone();
    let metadata = metadata.with_sound(format.sample_rate(), format.channels(), priming)?;
    let source = SoundSource { config: &config, bytes: &adts, packets: &packets };
    let mut bytes = Vec::new();
    inject_with_sound(&clip, &source, &metadata, &mut bytes)?;
    Ok(fs::write(out, bytes)?)
}
