//! Whether an image file is an animation, from as little of it as tells.

use std::{
    fs::File,
    io::{BufReader, Read, Seek},
    path::Path,
};

/// `None` for a file that does not say: one that is damaged, half copied or a Git LFS pointer.
pub(super) fn is_animated(path: &Path) -> Option<bool> {
    // Opening a pipe would wait for ever.
    let mut file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let mut start = Vec::new();
    (&file).take(64).read_to_end(&mut start).ok()?;
    file.rewind().ok()?;
    let has = |at: usize, text: &[u8]| start.get(at..at + text.len()) == Some(text);
    if has(0, b"GIF8") {
        let mut options = gif::DecodeOptions::new();
        options.skip_frame_decoding(true);
        let mut decoder = options.read_info(BufReader::new(file)).ok()?;
        decoder.read_next_frame().ok()??;
        Some(decoder.read_next_frame().ok()?.is_some())
    } else if has(0, b"\x89PNG") {
        let reader = png::Decoder::new(BufReader::new(file)).read_info().ok()?;
        Some(reader.info().animation_control.is_some_and(|control| control.num_frames > 1))
    } else if has(0, b"RIFF") && has(8, b"WEBP") {
        const ANIMATION_FLAG: u8 = 2;
        Some(has(12, b"VP8X") && start.get(20)? & ANIMATION_FLAG != 0)
    } else if has(4, b"ftyp") {
        Some(start.chunks(4).any(|brand| brand == b"avis" || brand == b"msf1"))
    } else {
        None
    }
}
