//! Makes the clips in `fixtures/numbered` and the guard's clip, with the `ffmpeg` command:
//! `cargo run -p mfv-runtime --example numbered_clips -- fixtures/numbered mfv-runtime/src/session/guard`

#[path = "../src/session/guard/drawing.rs"]
mod drawing;
#[path = "../src/testing/numbered.rs"]
mod numbered;

use std::{
    error::Error,
    fs::{self, File},
    path::Path,
    process::Command,
};

use mfv_format::{
    AlphaMode, Color, ColorMatrix, ColorRange, FrameIndex, FrameRate, Layout, Marker, Metadata,
    Rect, Size, TimeBase, Timeline,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const NO_B_FRAMES: &str = "bframes=0";
const B_FRAMES: &str = "bframes=3:b-adapt=0:b-pyramid=normal";

fn main() -> Result<()> {
    let folders = Vec::from_iter(std::env::args_os().skip(1));
    let [numbered, guard] = &folders[..] else {
        return Err("give the folders for the numbered clips and for the guard's clip".into());
    };
    make_numbered_clips(Path::new(numbered))?;
    make_guard_clip(Path::new(guard))
}

/// It is coded as 176x240, so it is cropped at the right and at the bottom. With `weightp=2`, x264
/// lists a reference twice in a fade, with two weights.
fn make_guard_clip(folder: &Path) -> Result<()> {
    let layout = Layout::new(Size::new(168, 232), Size::new(168, 144), Rect::new(0, 0, 168, 144))?
        .with_mask(Rect::new(0, 160, 84, 72), AlphaMode::Straight)?;
    let metadata = metadata(layout, Color::BT709_LIMITED, (30, 1), drawing::FRAMES)?;
    let x264 = "qp=14:ipratio=1:pbratio=1:weightp=2:ref=3:bframes=1:b-adapt=0:psy=0:subme=9:\
                colorprim=bt709:transfer=bt709:colormatrix=bt709";
    encode(&folder.join("clip.mfv"), &metadata, x264, drawing::draw)
}

fn make_numbered_clips(folder: &Path) -> Result<()> {
    let make =
        |path: &Path, metadata: &Metadata, x264| encode(path, metadata, x264, numbered::draw);
    // 92 rows are coded as 96, so these have a crop.
    let stacked = Layout::new(Size::new(96, 92), Size::new(96, 56), Rect::new(0, 0, 96, 56))?
        .with_mask(Rect::new(0, 64, 48, 28), AlphaMode::Straight)?;
    for (label, rate) in [("25", (25, 1)), ("29.97", (30000, 1001)), ("59.94", (60000, 1001))] {
        for (kind, x264) in [("p", NO_B_FRAMES), ("b", B_FRAMES)] {
            for (suffix, frames) in [("", 250), ("-1", 1), ("-2", 2)] {
                let metadata = metadata(stacked, Color::BT709_LIMITED, rate, frames)?;
                make(&folder.join(format!("{label}-{kind}{suffix}.mfv")), &metadata, x264)?;
            }
        }
    }

    let side_mask = Layout::new(Size::new(144, 96), Size::new(81, 107), Rect::new(0, 0, 64, 96))?
        .with_mask(Rect::new(80, 0, 64, 96), AlphaMode::Premultiplied)?
        .with_content_rect(Rect::new(9, 5, 64, 96))?;
    let color = Color { matrix: ColorMatrix::Bt601, range: ColorRange::Full };
    make(&folder.join("side-mask.mfv"), &metadata(side_mask, color, (25, 1), 20)?, B_FRAMES)?;

    // Stored smaller than it is shown, and cropped on all four sides.
    let opaque = Layout::new(Size::new(100, 96), Size::new(133, 121), Rect::new(0, 0, 100, 96))?;
    let opaque = metadata(opaque, Color::BT709_LIMITED, (25, 1), 12)?;
    make(&folder.join("opaque.mfv"), &opaque, "bframes=0:crop-rect=6,4,2,2")
}

fn metadata(layout: Layout, color: Color, rate: (u32, u32), frames: u32) -> Result<Metadata> {
    let timeline = Timeline::new(FrameRate::new(rate.0, rate.1)?, frames)?;
    let markers = [("loop", 30), ("hit", 37), ("outro", 50)].into_iter();
    let markers = markers.filter(|&(_, frame)| frame < frames);
    let markers = markers.map(|(name, frame)| Marker::new(name, FrameIndex(frame))).collect();
    Ok(Metadata::new(layout, timeline, TimeBase::new(1, 60000)?, color)?.with_markers(markers)?)
}

/// Writes the clip, and beside it the Adler-32 of each frame as FFmpeg decodes it.
fn encode(
    path: &Path,
    metadata: &Metadata,
    x264: &str,
    draw: fn(&Layout, u32) -> Vec<u8>,
) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (raw, mp4) = (scratch.path().join("in.yuv"), scratch.path().join("out.mp4"));
    let (layout, timeline) = (metadata.layout(), metadata.timeline());
    let frames = (0..timeline.frame_count()).flat_map(|frame| draw(layout, frame));
    fs::write(&raw, frames.collect::<Vec<_>>())?;

    let (size, rate) = (layout.encoded_size(), timeline.rate());
    let pad = if x264.contains("crop-rect") { "pad=iw+8:ih+6:6:4" } else { "null" };
    let input = format!("-f rawvideo -pix_fmt yuv420p -s {size} -r {rate}");
    let output = format!(
        "-vf {pad} -c:v libx264 -threads 1 -crf 30 -x264-params {x264}:keyint=30:min-keyint=1:scenecut=0 \
         -force_key_frames expr:eq(n,50) -forced-idr 1 -bsf:v filter_units=remove_types=6 \
         -video_track_timescale 60000 -fflags +bitexact"
    );
    ffmpeg(&input, &raw, &output, &mp4)?;
    let mut mp4 = fs::read(mp4)?;
    set_track_size(&mut mp4, size);
    mfv_format::inject(&mp4, metadata, &mut File::create(path)?)?;

    ffmpeg("-flags unaligned", path, "-f rawvideo", &raw)?;
    let decoded = fs::read(raw)?;
    let sums = decoded.chunks(size.area() as usize * 3 / 2).map(adler2::adler32_slice);
    let lines: String = sums.map(|sum| format!("{sum:08x}\n")).collect();
    Ok(fs::write(path.with_extension("adler"), lines)?)
}

/// FFmpeg's muxer does not know of a crop made by x264.
fn set_track_size(mp4: &mut [u8], size: Size) {
    let [width, height] = [size.width, size.height].map(|side| (side as u16).to_be_bytes());
    for (kind, width_at, height_at) in [(b"tkhd", 80, 84), (b"avc1", 28, 30)] {
        let at = mp4.windows(4).rposition(|bytes| bytes == kind).expect("an MP4 has this box");
        mp4[at + width_at..][..2].copy_from_slice(&width);
        mp4[at + height_at..][..2].copy_from_slice(&height);
    }
}

fn ffmpeg(before: &str, input: &Path, after: &str, output: &Path) -> Result<()> {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-y"]).args(before.split_whitespace()).arg("-i").arg(input);
    let status = command.args(after.split_whitespace()).arg(output).status()?;
    if status.success() { Ok(()) } else { Err(format!("ffmpeg ended with {status}").into()) }
}
