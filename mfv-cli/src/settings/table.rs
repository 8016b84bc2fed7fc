//! TOML as a tree in which every key has its line, and every value the text that was typed.
//!
//! The text matters: as numbers, `2.500` could not be told from `2.5`, and the first is refused
//! where it might mean 2500.

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};

/// A build's index stores tables, so that `--only` need not parse a large manifest.
#[derive(Serialize, Deserialize)]
pub struct Table {
    /// Of its heading.
    pub line: usize,
    /// In the file's order.
    pub entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub line: usize,
    pub key: String,
    pub value: Value,
}

#[derive(Serialize, Deserialize)]
pub enum Value {
    /// A string, a number, or true or false, as it would be typed on the command line.
    Text(String),
    List(Vec<Value>),
    Table(Table),
    /// A date, or an integer past 64 bits. No key takes one.
    Other,
}

impl Table {
    pub fn parse(text: &str) -> Result<Self> {
        let lines = Lines(text.match_indices('\n').map(|(offset, _)| offset).collect());
        let root = DeTable::parse(text).map_err(|error| {
            let line = lines.at(error.span().map_or(0, |span| span.start));
            let written = text.lines().nth(line - 1).unwrap_or_default();
            let hint = hint_for(written, error.message());
            let shown = written.trim().escape_debug();
            anyhow!("line {line}: {} in `{shown}`{hint}", error.message().trim())
        })?;
        Ok(lines.table(root.get_ref(), 0))
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.is(name))
    }

    /// The line of a key, or else of the heading.
    pub fn line_of(&self, name: &str) -> usize {
        self.get(name).map_or(self.line, |entry| entry.line)
    }
}

impl Entry {
    /// A key may have `-` for the name's `_`, as the option does.
    pub fn is(&self, name: &str) -> bool {
        self.key.bytes().map(|byte| if byte == b'-' { b'_' } else { byte }).eq(name.bytes())
    }
}

/// Where each line of a text ends.
struct Lines(Vec<usize>);

impl Lines {
    fn at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&end| end < offset)
    }

    fn table(&self, table: &DeTable, offset: usize) -> Table {
        let mut pairs = Vec::from_iter(table);
        pairs.sort_by_key(|(key, _)| key.span().start);
        let entries = pairs.into_iter().map(|(key, value)| Entry {
            line: self.at(key.span().start),
            key: key.get_ref().to_string(),
            value: self.value(value.get_ref(), value.span().start),
        });
        Table { line: self.at(offset), entries: entries.collect() }
    }

    fn value(&self, value: &DeValue, offset: usize) -> Value {
        match value {
            DeValue::String(text) => Value::Text(text.trim().to_owned()),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .map_or(Value::Other, |number| Value::Text(number.to_string())),
            DeValue::Float(number) => Value::Text(number.as_str().to_owned()),
            DeValue::Boolean(flag) => Value::Text(flag.to_string()),
            DeValue::Datetime(_) => Value::Other,
            DeValue::Array(items) => Value::List(
                items.iter().map(|item| self.value(item.get_ref(), item.span().start)).collect(),
            ),
            DeValue::Table(table) => Value::Table(self.table(table, offset)),
        }
    }
}

/// The likely slip in a line that is not TOML.
fn hint_for(line: &str, message: &str) -> &'static str {
    let is_bare =
        line.split_once('=').is_some_and(|(_, value)| !value.trim().starts_with(['"', '[', '{']));
    // A space inside a string is no fault, so only the text up to the value counts.
    let mut start = line.chars().take_while(|letter| !matches!(letter, '"' | '\'' | '#'));
    if line.contains('\0') {
        ". The text is not UTF-8. Save it as UTF-8"
    } else if start.any(|letter| letter.is_whitespace() && !letter.is_ascii()) {
        ". The line has a space of another kind, such as a no-break space. Type it again"
    } else if line.trim().starts_with("```") {
        ". Remove the lines of backticks, which belong to the page that this was copied from"
    } else if is_bare && !message.contains("duplicate") {
        ". Put a value that is not a plain number in straight quotes"
    } else {
        ""
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_the_digits_that_were_typed() {
        let table = Table::parse("max_bytes = 2.500").unwrap();
        assert!(matches!(&table.entries[0].value, Value::Text(text) if text == "2.500"));
    }

    #[test]
    fn utf_16_with_no_byte_order_mark_is_told_the_way_out() {
        let error = Table::parse("f\0p\0s\0=\x005\0\n\0").err().unwrap().to_string();
        assert!(error.ends_with("Save it as UTF-8"), "{error}");
    }
}
