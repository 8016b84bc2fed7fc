//! File and marker names may hold line breaks and escape sequences.

use std::fmt::Display;

/// Unicode's own line and paragraph breaks, which are not control characters.
const BREAKS: [char; 2] = ['\u{2028}', '\u{2029}'];

/// The text as one line, with whatever would break it written as an escape.
pub(crate) fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for letter in text.to_string().chars() {
        if letter.is_control() || BREAKS.contains(&letter) {
            shown.extend(letter.escape_debug());
        } else {
            shown.push(letter);
        }
    }
    shown
}
