//! What the user hears: progress, notes and warnings, and the terminal that shows them.

mod notices;
mod progress;
mod terminal;
mod words;

pub use notices::Notices;
pub use progress::{Interrupted, Progress, Unwatched};
pub use terminal::{Board, INTERRUPTED_STATUS, Terminal, check_interrupt};
pub use words::{counted, in_units, name_of, printable};
