//! The outline of `mfv.toml`. What its clips' keys mean is for `build`, which needs FFmpeg.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use toml::de::DeValue;

use crate::settings::{Document, Policy, Table, path_of, read_text, suggestion};

pub const DEFAULT_NAME: &str = "mfv.toml";
/// The keys at the top that are not options of `convert`.
pub const OWN_KEYS: [&str; 3] = ["out_dir", "clip", "validate"];

const DEFAULT_OUT_DIR: &str = "build";
const MAX_FILE_BYTES: u64 = 32 << 20;

pub struct Manifest {
    pub path: PathBuf,
    /// What its paths start from. Empty for the working folder.
    pub folder: PathBuf,
    pub out_dir: PathBuf,
    pub policy: Policy,
    pub top: Table,
    /// Each with the line of its heading.
    pub clips: Vec<(usize, Table)>,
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
        let document = Document::parse(text)?;
        let (mut clips, mut policy) = (Vec::new(), Policy::default());
        for (key, value) in &document.root {
            let (line, key) = (document.line_of(key.span().start), &**key.get_ref());
            let not_clips =
                || format!("line {line}: start each clip with [[clip]], in double brackets");
            match (key, value.get_ref()) {
                ("clip", DeValue::Array(items)) => {
                    for item in items {
                        let table = item.get_ref().as_table().with_context(not_clips)?;
                        clips.push((document.line_of(item.span().start), document.table(table)));
                    }
                }
                ("clip", _) => bail!(not_clips()),
                ("validate", DeValue::Table(table)) => {
                    policy = document.table(table).options(&[])?
                }
                ("validate", _) => bail!("line {line}: start the policy with [validate]"),
                // A misspelt [validate] must not leave the gate open.
                (_, DeValue::Table(_)) if key != "marker" => {
                    bail!("line {line}: unknown table `{key}`{}", suggestion(key, &OWN_KEYS))
                }
                _ => {}
            }
        }
        Ok(Self { policy, ..Self::of_tables(path, document.table(&document.root), clips)? })
    }

    /// With no policy.
    pub fn of_tables(path: PathBuf, top: Table, clips: Vec<(usize, Table)>) -> Result<Self> {
        let folder = path.with_file_name("");
        let policy = Policy::default();
        let out_dir = top.get("out_dir").map_or(Ok(DEFAULT_OUT_DIR), |entry| entry.text())?;
        Ok(Self { out_dir: folder.join(path_of(out_dir)), path, folder, policy, top, clips })
    }
}
