//! Values as they are shown to people.

use std::fmt::Display;

use clap::ValueEnum;

/// File and marker names may hold line breaks and escape sequences.
pub fn printable(text: impl Display) -> String {
    let shown = |letter: char| {
        if letter.is_control() { letter.escape_debug().collect() } else { String::from(letter) }
    };
    text.to_string().chars().map(shown).collect()
}

/// In the binary units that memory is counted in.
pub fn in_units(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}

pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// A choice as the user would type it.
pub fn name_of(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
