//! The outline of `mfv.toml`. Its options are left for `build` to read, so that `validate` needs
//! neither them nor FFmpeg.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, de::IgnoredAny};

use crate::settings::{Policy, Reader, Table, Value, path_of, read_text, suggestion};

pub const DEFAULT_NAME: &str = "mfv.toml";

/// The keys at the top that may be tables.
const TABLES: [&str; 3] = ["clip", "validate", "marker"];
const DEFAULT_OUT_DIR: &str = "build";
const MAX_FILE_BYTES: u64 = 32 << 20;

pub struct Manifest {
    pub path: PathBuf,
    /// What its paths start from. Empty for the working folder.
    pub folder: PathBuf,
    pub out_dir: PathBuf,
    /// A [`Top`], and the options for every clip.
    pub top: Table,
    /// Each is a `Heading`, and that clip's own options.
    pub clips: Vec<Table>,
}

/// The keys at the top that are not options of `convert`.
#[derive(Deserialize)]
pub(super) struct Top {
    out_dir: Option<String>,
    #[serde(default)]
    validate: Policy,
    /// The clips are kept apart, but a misspelling of their key must still be pointed to it.
    #[serde(default, rename = "clip")]
    _clips: IgnoredAny,
}

impl Manifest {
    /// `path` may be the manifest's folder.
    pub fn read(path: &Path) -> Result<Self> {
        let (path, text) = Self::read_text(path)?;
        Self::parse(path, &text)
    }

    /// The manifest's own path, and its text.
    pub fn read_text(path: &Path) -> Result<(PathBuf, String)> {
        let path = if path.is_dir() { path.join(DEFAULT_NAME) } else { path.to_owned() };
        let name = path.display().to_string();
        ensure!(path.is_file(), "{name}: there is no such file. `mfv init` writes a manifest");
        let text = read_text(&path, "manifest", MAX_FILE_BYTES).context(name)?;
        Ok((path, text))
    }

    pub fn parse(path: PathBuf, text: &str) -> Result<Self> {
        let name = path.display().to_string();
        Self::parse_tables(path, text).context(name)
    }

    fn parse_tables(path: PathBuf, text: &str) -> Result<Self> {
        let mut top = Table::parse(text)?;
        let mut clips = Vec::new();
        for entry in top.entries.extract_if(.., |entry| entry.is("clip")) {
            let not_clips = || {
                format!("line {}: start each clip with [[clip]], in double brackets", entry.line)
            };
            let Value::List(items) = entry.value else { bail!(not_clips()) };
            for item in items {
                let Value::Table(table) = item else { bail!(not_clips()) };
                clips.push(table);
            }
        }
        for entry in &top.entries {
            let line = entry.line;
            let key = entry.key.as_str();
            match entry.value {
                // A misspelt [validate] must not leave the gate open.
                Value::Table(_) if !TABLES.contains(&key) => {
                    bail!("line {line}: unknown table `{key}`{}", suggestion(key, &TABLES))
                }
                Value::Table(_) => {}
                _ => ensure!(key != "validate", "line {line}: start the policy with [validate]"),
            }
        }
        Self::of_tables(path, top, clips)
    }

    pub fn of_tables(path: PathBuf, top: Table, clips: Vec<Table>) -> Result<Self> {
        let Top { out_dir, .. } = Reader::new(&top).take()?;
        let folder = path.with_file_name("");
        let out_dir = folder.join(path_of(out_dir.as_deref().unwrap_or(DEFAULT_OUT_DIR)));
        Ok(Self { path, folder, out_dir, top, clips })
    }

    pub fn policy(&self) -> Result<Policy> {
        Ok(Reader::new(&self.top).take::<Top>()?.validate)
    }
}
