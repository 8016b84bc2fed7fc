//! A TOML file's text, the same however it was saved.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

/// `kind` is what the file should be, in a word.
pub fn read_text(path: &Path, kind: &str, most_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(most_bytes + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= most_bytes, "this is too large to be a {kind}");
    // A byte-order mark, as Notepad and PowerShell write, makes this read UTF-16 too.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "the text is not UTF-8. Save it as UTF-8");
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if !text.contains('\\') {
        return Ok(text);
    }
    Ok(text.split_inclusive('\n').map(with_forward_slashes).collect())
}

/// Either slash parts folders, on every system.
pub fn path_of(text: &str) -> PathBuf {
    text.replace('\\', "/").into()
}

/// To TOML, a pasted `"art\fx\new"` holds a form feed and a line break, and `"art\sparks"` is an
/// error. So in double quotes a backslash parts folders, unless it starts a Unicode escape or keeps
/// a quote inside the string. Marker names are the only strings that are neither path nor number.
fn with_forward_slashes(line: &str) -> String {
    if !line.contains('\\') || line.trim_start().starts_with("marker") {
        return line.to_owned();
    }
    let (mut out, mut open_quote, mut rest) = (String::new(), None, line);
    while let Some(letter) = rest.chars().next() {
        let after = &rest[letter.len_utf8()..];
        let (text, length) = match (open_quote, letter) {
            (None, '#') => (rest, rest.len()),
            (Some('"'), '\\') => backslash(rest, out.ends_with('"')),
            _ => {
                open_quote = match open_quote {
                    None => Some(letter).filter(|letter| matches!(letter, '"' | '\'')),
                    Some(quote) => Some(quote).filter(|&quote| quote != letter),
                };
                (&rest[..letter.len_utf8()], rest.len() - after.len())
            }
        };
        out += text;
        rest = &rest[length..];
    }
    out
}

/// What the backslash that starts `text` becomes, and how many bytes that replaces.
fn backslash(text: &str, starts_string: bool) -> (&str, usize) {
    let has_digits = |count: usize| {
        text.as_bytes().get(2..2 + count).is_some_and(|run| run.iter().all(u8::is_ascii_hexdigit))
    };
    let ends_value =
        |rest: &str| rest.trim().is_empty() || rest.trim().starts_with(['#', ',', ']', '}']);
    match text.as_bytes()[1..] {
        // A network share, whether or not its backslashes were doubled.
        [b'\\', b'\\', b'\\', ..] if starts_string => ("//", 4),
        [b'\\', ..] => (if starts_string { "//" } else { "/" }, 2),
        [b'u', ..] if has_digits(4) => (&text[..2], 2),
        [b'U', ..] if has_digits(8) => (&text[..2], 2),
        [b'"', ..] if !ends_value(&text[2..]) => (&text[..2], 2),
        _ => ("/", 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backslashes_part_folders_unless_they_clearly_escape() {
        for (written, read) in [
            (r#"a = "art\fx\new\ui\*""#, r#"a = "art/fx/new/ui/*""#),
            (r#"a = ["art\\fx", "out\"] # "c\d""#, r#"a = ["art/fx", "out/"] # "c\d""#),
            (r#"a = "\\nas\art""#, r#"a = "//nas/art""#),
            (r#"a = "\\\\nas\\art""#, r#"a = "//nas/art""#),
            (r#"a = "战\u65d7\旗 \"x\".mov""#, r#"a = "战\u65d7/旗 \"x\".mov""#),
            (r#"a = 'it\"s'"#, r#"a = 'it\"s'"#),
            (r#"marker = "a\\b=1""#, r#"marker = "a\\b=1""#),
        ] {
            assert_eq!(with_forward_slashes(written), read);
        }
    }
}
