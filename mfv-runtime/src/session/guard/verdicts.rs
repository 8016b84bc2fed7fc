//! What the guard has found, who is finding out, and the text in which a host stores it.
//!
//! A line of that text has five fields with tabs between them: the runtime's version, the decoder,
//! its device, the output, and `right` or `wrong: REASON`.

use std::{collections::HashMap, fmt::Write, sync::Arc};

use super::turn::Turn;
use crate::session::path::{Path, one_line};

const VERSION: &str = concat!("mfv ", env!("CARGO_PKG_VERSION"));
/// Verdicts for other devices are kept, since a laptop may have two. Those for old drivers fall off the end.
const MOST_LINES: usize = 64;
const LONGEST_LINE: usize = 2048;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::session) enum Verdict {
    Right,
    Wrong(String),
}

pub(in crate::session) enum Advice {
    Use,
    Avoid(String),
    /// The turn is the asker's.
    Check(Arc<Turn>),
    Await(Arc<Turn>),
}

#[derive(Default)]
pub(crate) struct Verdicts {
    is_off: bool,
    /// The last used first.
    known: Vec<(Path, Verdict)>,
    turns: HashMap<Path, Arc<Turn>>,
}

impl Verdicts {
    pub(crate) fn set_on(&mut self, is_on: bool) {
        self.is_off = !is_on;
    }

    /// `deserted` is a turn that the asker will wait for no longer.
    pub(in crate::session) fn advise(
        &mut self,
        path: &Path,
        deserted: Option<&Arc<Turn>>,
    ) -> Advice {
        if self.is_off {
            return Advice::Use;
        }
        if let Some(at) = self.find(path) {
            self.known[..=at].rotate_right(1);
            return match &self.known[0].1 {
                Verdict::Right => Advice::Use,
                Verdict::Wrong(difference) => {
                    Advice::Avoid(format!("it gets the guard's clip wrong: {difference}"))
                }
            };
        }
        let is_deserted = |turn| deserted.is_some_and(|deserted| Arc::ptr_eq(deserted, turn));
        if let Some(turn) = self.turns.get(path).filter(|it| !it.is_over() && !is_deserted(it)) {
            return Advice::Await(turn.clone());
        }
        let turn = Arc::<Turn>::default();
        self.turns.insert(path.clone(), turn.clone());
        Advice::Check(turn)
    }

    /// A path that has been wrong once stays so.
    pub(in crate::session) fn record(&mut self, path: &Path, verdict: Verdict) {
        match self.find(path) {
            None => self.known.insert(0, (path.clone(), verdict)),
            Some(at) if self.known[at].1 == Verdict::Right => self.known[at].1 = verdict,
            Some(_) => {}
        }
    }

    fn find(&self, path: &Path) -> Option<usize> {
        self.known.iter().position(|(other, _)| other == path)
    }

    pub(crate) fn to_text(&self) -> String {
        // A verdict that is tied to no device might be given back on another.
        let tied = self.known.iter().filter(|(path, _)| !path.device.is_empty());
        let mut text = String::new();
        for (Path { decoder, device, output }, verdict) in tied.take(MOST_LINES) {
            let verdict = match verdict {
                Verdict::Right => "right".into(),
                Verdict::Wrong(difference) => format!("wrong: {}", one_line(difference)),
            };
            _ = writeln!(text, "{VERSION}\t{decoder}\t{device}\t{output}\t{verdict}");
        }
        text
    }

    /// What this runtime has found for itself stands.
    pub(crate) fn restore(&mut self, text: &str) {
        for (path, verdict) in text.lines().filter_map(parse) {
            if self.known.len() < MOST_LINES && self.find(&path).is_none() {
                self.known.push((path, verdict));
            }
        }
    }
}

fn parse(line: &str) -> Option<(Path, Verdict)> {
    if line.len() > LONGEST_LINE {
        return None;
    }
    let [VERSION, decoder, device, output, verdict] = Vec::from_iter(line.split('\t'))[..] else {
        return None;
    };
    let verdict = match verdict {
        "right" => Verdict::Right,
        other => Verdict::Wrong(one_line(other.strip_prefix("wrong: ")?)),
    };
    let path = Path::new(decoder, device, output);
    (!path.device.is_empty()).then_some((path, verdict))
}
