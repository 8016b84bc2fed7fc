//! Numbers as people type them. What is ambiguous is refused, never guessed.

use num_rational::Ratio;

use super::value::{Parsed, read_by};

/// A place or a length on a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    Frame(u32),
    Seconds(Ratio<i128>),
}

/// The distance between key frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gop(pub Moment);
read_by!(Gop, parse_gop);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bytes(pub u64);
read_by!(Bytes, parse_bytes);

/// Lower case, without spaces, and with the full-width forms of East Asian keyboards made plain.
pub fn tidy(text: &str) -> String {
    let plain = |letter: char| match letter {
        '！'..='～' => char::from_u32(letter as u32 - 0xfee0).unwrap_or(letter),
        _ => letter,
    };
    text.chars()
        .filter(|letter| !letter.is_whitespace())
        .map(plain)
        .collect::<String>()
        .to_lowercase()
}

/// `1.5` or `1,5`, exactly.
pub fn decimal(text: &str) -> Option<Ratio<i128>> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let digits = [whole, fraction].concat();
    let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit())
        && whole.len() <= 12
        && fraction.len() <= 18;
    let value =
        Ratio::new(digits.parse().ok().filter(|_| is_plain)?, 10_i128.pow(fraction.len() as u32));
    // Nanoseconds are fine enough, and keep later products far from overflowing.
    Some((value * 1_000_000_000).round() / 1_000_000_000)
}

pub fn whole(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn parse_gop(text: &str) -> Parsed<Gop> {
    let text = tidy(text);
    let gop = match text.strip_suffix('s') {
        Some(seconds) => decimal(seconds).filter(|time| *time.numer() > 0).map(Moment::Seconds),
        None => whole(text.trim_end_matches('f')).filter(|&frames| frames > 0).map(Moment::Frame),
    };
    gop.map(Gop).ok_or("expected frames (30) or seconds (2s), above 0".into())
}

/// A number with a prefix such as `k`, `M` or `Mi`.
pub fn quantity(text: &str, examples: &str) -> Parsed<u64> {
    let (number, prefix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    if let Some((whole, fraction)) = number.split_once(['.', ','])
        && fraction.len() == 3
        && !matches!(whole, "" | "0")
        && (number.contains(',') || prefix.is_empty())
    {
        return Err(format!(
            "{number} could be {whole}{fraction} or a fraction; leave out the separator"
        ));
    }
    let factor = match prefix {
        "" => Some(1),
        "k" => Some(1000),
        "m" => Some(1_000_000),
        "g" => Some(1_000_000_000),
        "ki" => Some(1 << 10),
        "mi" => Some(1 << 20),
        "gi" => Some(1 << 30),
        _ => None,
    };
    (decimal(&number.replace('_', "")).zip(factor))
        .and_then(|(number, factor)| u64::try_from((number * factor).to_integer()).ok())
        .filter(|&value| value > 0)
        .ok_or(format!("expected a number above 0, such as {examples}"))
}

fn parse_bytes(text: &str) -> Parsed<Bytes> {
    let text = tidy(text);
    quantity(text.trim_end_matches("bytes").trim_end_matches('b'), "500k, 2M or 1.5MiB").map(Bytes)
}
