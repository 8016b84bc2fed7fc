//! What FFmpeg's decoder holds as it starts each picture, from its debugging log.

use std::{fs, process::Command};

/// Order counts are from the last IDR picture's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Seen {
    pub(super) order: [i32; 2],
    /// Each one's `frame_num` and order count, sorted.
    pub(super) short_term: Vec<(u16, i32)>,
    /// Each one's index and order count, sorted.
    pub(super) long_term: Vec<(u16, i32)>,
}

impl Seen {
    pub(super) fn without_order(mut self) -> Self {
        self.order = [0; 2];
        for (_, order) in self.short_term.iter_mut().chain(&mut self.long_term) {
            *order = 0;
        }
        self
    }
}

pub(super) fn decode(stream: &[u8]) -> Vec<Seen> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, stream).unwrap();
    let output = Command::new("ffmpeg")
        .args(["-nostats", "-v", "repeat+debug", "-threads", "1", "-debug", "mmco+pict"])
        .args(["-f", "h264", "-i"])
        .arg(file.path())
        .args(["-f", "null", "-"])
        .output()
        .expect("the tests need the ffmpeg command");
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    // Before this line, it has decoded the start of the stream to find out what it is.
    let (_, log) = log.split_once("Stream mapping").unwrap();

    let mut all = Vec::new();
    let mut lists = Seen::default();
    let mut is_long_term = false;
    let mut origin = 0;
    for line in log.lines().filter_map(|line| Some(line.split_once("] ")?.1)) {
        let words = Vec::from_iter(line.split(' '));
        let value = |name| words.iter().find_map(|word| word.strip_prefix(name)).unwrap();
        match words[..] {
            ["short", "term", "list:"] => {
                lists = Seen::default();
                is_long_term = false;
            }
            ["long", "term", "list:"] => is_long_term = true,
            [index, number, ..] if number.starts_with("fn:") => {
                let order = value("poc:").parse::<i32>().unwrap() - origin;
                match is_long_term {
                    true => lists.long_term.push((index.parse().unwrap(), order)),
                    false => lists.short_term.push((value("fn:").parse().unwrap(), order)),
                }
            }
            [first, ..] if first.starts_with("slice:") && words.contains(&"mb:0") => {
                let (top, bottom) = value("poc:").split_once('/').unwrap();
                let order = [top, bottom].map(|count| count.parse::<i32>().unwrap());
                if words.contains(&"IDR") {
                    origin = order[0].min(order[1]);
                }
                lists.short_term.sort_unstable();
                all.push(Seen { order: order.map(|count| count - origin), ..lists.clone() });
            }
            _ => {}
        }
    }
    all
}
