//! TOML whose keys are command-line options, read by the same parsers. Every error has a line.

use std::error::Error;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{
    Args, Command,
    error::{ContextKind, ErrorKind},
};
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};

pub struct Document<'a> {
    pub root: DeTable<'a>,
    line_ends: Vec<usize>,
}

/// The keys of one table, in the file's order.
#[derive(Default, Serialize, Deserialize)]
pub struct Table(pub Vec<Entry>);

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub line: usize,
    key: String,
    /// The key with `_` for `-`.
    pub name: String,
    /// See [`texts_of`]. `None` for a value of a shape that the key does not take.
    pub texts: Option<Vec<String>>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let lines = Self { root: DeTable::new(), line_ends };
        let root = DeTable::parse(text).map_err(|error| {
            let line = lines.line_of(error.span().map_or(0, |span| span.start));
            let written = text.lines().nth(line - 1).unwrap_or_default().trim();
            let is_bare = written
                .split_once('=')
                .is_some_and(|(_, value)| !value.trim().starts_with(['"', '[', '{']));
            // A space inside a string is no fault, so only the text up to the value counts.
            let whole = text.lines().nth(line - 1).unwrap_or_default();
            let mut start = whole.chars().take_while(|letter| !matches!(letter, '"' | '\'' | '#'));
            let has_odd_space = start.any(|letter| letter.is_whitespace() && !letter.is_ascii());
            let hint = if has_odd_space {
                ". The line has a space of another kind, such as a no-break space. Type it again"
            } else if written.starts_with("```") {
                ". Remove the lines of backticks, which belong to the page that this was copied from"
            } else if is_bare && !error.message().contains("duplicate") {
                ". Put a value that is not a plain number in straight quotes"
            } else {
                ""
            };
            anyhow!("line {line}: {} in `{}`{hint}", error.message().trim(), written.escape_debug())
        })?;
        Ok(Self { root: root.into_inner(), ..lines })
    }

    pub fn line_of(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < offset)
    }

    pub fn table(&self, table: &DeTable) -> Table {
        let mut entries = Vec::from_iter(table);
        entries.sort_by_key(|(key, _)| key.span().start);
        Table(Vec::from_iter(entries.into_iter().map(|(key, value)| {
            let (line, key) = (self.line_of(key.span().start), key.get_ref().to_string());
            let name = key.replace('-', "_");
            Entry { line, key, texts: texts_of(&name, value.get_ref()), name }
        })))
    }
}

impl Entry {
    pub fn texts(&self) -> Result<&[String]> {
        let Self { line, key, texts, .. } = self;
        (texts.as_deref()).with_context(|| {
            format!("line {line}: `{key}` takes a number, a string, or true or false")
        })
    }

    /// For a key that takes one value.
    pub fn text(&self) -> Result<&str> {
        let text = self.texts()?.first().filter(|text| !text.is_empty());
        Ok(text
            .with_context(|| format!("line {}: `{}`: the value is empty", self.line, self.key))?)
    }
}

impl Table {
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.name == name)
    }

    /// Reads every key as an option of `T`, but for `others`, which are the caller's to read.
    pub fn options<T: Args>(&self, others: &[&str]) -> Result<T> {
        let mut command =
            T::augment_args(Command::new("toml").no_binary_name(true).disable_help_flag(true));
        let options = command.get_arguments().map(|option| option.get_id().as_str());
        let known = Vec::from_iter(options.chain(others.iter().copied()).map(str::to_owned));
        let mut arguments = Vec::new();
        let mut matches = command.try_get_matches_from_mut(&arguments)?;
        for entry in self.0.iter().filter(|entry| !others.contains(&&*entry.name)) {
            let Entry { line, key, name, .. } = entry;
            ensure!(
                known.contains(name),
                "line {line}: unknown key `{key}`{}",
                suggestion(key, &known)
            );
            let flag = name.replace('_', "-");
            arguments.extend(entry.texts()?.iter().map(|value| format!("--{flag}={value}")));
            // Parsing after each key makes an error, a conflict included, belong to this line.
            matches = (command.try_get_matches_from_mut(&arguments))
                .map_err(|error| anyhow!("line {line}: `{key}`: {}", reason(&error)))?;
        }
        Ok(T::from_arg_matches(&matches)?)
    }
}

pub fn suggestion(typed: &str, known: &[impl AsRef<str>]) -> String {
    let likeness = |name: &&str| strsim::jaro_winkler(&typed.to_lowercase(), name);
    (known.iter().map(AsRef::as_ref))
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|best| likeness(best) > 0.75)
        .map_or(String::new(), |best| format!("; did you mean `{best}`?"))
}

/// A value as it would be typed, once for each time that its option would be given.
fn texts_of(key: &str, value: &DeValue) -> Option<Vec<String>> {
    let scalar = |value: &DeValue| match value {
        DeValue::String(text) => Some(text.trim().to_owned()),
        DeValue::Integer(number) => {
            Some(i64::from_str_radix(number.as_str(), number.radix()).ok()?.to_string())
        }
        DeValue::Float(number) => Some(number.as_str().to_owned()),
        DeValue::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    };
    let scalars = |items: &toml::de::DeArray| {
        items.iter().map(|item| scalar(item.get_ref())).collect::<Option<Vec<_>>>()
    };
    match (key, value) {
        ("marker" | "exclude", DeValue::Array(items)) => scalars(items),
        ("marker", DeValue::Table(frames)) => frames
            .iter()
            .map(|(name, frame)| Some(format!("{}={}", name.get_ref(), scalar(frame.get_ref())?)))
            .collect(),
        ("crop", DeValue::Array(items)) => Some(vec![scalars(items)?.join(",")]),
        ("size", DeValue::Array(items)) => Some(vec![scalars(items)?.join("x")]),
        _ => Some(vec![scalar(value)?]),
    }
}

fn reason(error: &clap::Error) -> String {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    match (error.kind(), error.source()) {
        (ErrorKind::ArgumentConflict, _) => {
            let other = context(ContextKind::InvalidArg);
            let other = other.trim_start_matches('-').split([' ', '[']).next().unwrap_or_default();
            format!("conflicts with `{}` above. Keep one", other.replace('-', "_"))
        }
        _ if context(ContextKind::InvalidValue).is_empty() => "the value is empty".into(),
        (_, Some(cause)) => format!("{cause}, not `{}`", context(ContextKind::InvalidValue)),
        _ => format!(
            "expected one of {}, not `{}`",
            context(ContextKind::ValidValue),
            context(ContextKind::InvalidValue)
        ),
    }
}
