//! What each output was made from. A file for each, so that shards never write to the same one, a
//! killed build loses none, and branches merge.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::publish::{cannot_write, folder_of};

/// In `out_dir`, mirroring it. Game engines do not import a folder whose name starts with a dot.
pub(super) const FOLDER: &str = ".mfv-build";
const EXTENSION: &str = "json";

/// It holds no time and no path of a machine, so every build writes the same one.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Receipt {
    pub(super) manifest: String,
    #[serde(flatten)]
    pub(super) inputs: Inputs,
    /// The hash of the output.
    pub(super) output: String,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Inputs {
    pub(super) version: String,
    pub(super) source: String,
    pub(super) settings: String,
}

/// Why a clip must be built.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    New,
    SourceChanged,
    SettingsChanged,
    VersionChanged,
    OutputMissing,
    OutputChanged,
    LfsPointer,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::New => "it is new",
            Self::SourceChanged => "the source changed",
            Self::SettingsChanged => "the settings changed",
            Self::VersionChanged => "another version of mfv built it",
            Self::OutputMissing => "the output is missing",
            Self::OutputChanged => "the output is damaged or was changed",
            Self::LfsPointer => "the output is a Git LFS pointer",
        })
    }
}

impl Inputs {
    pub(super) fn change_since(&self, earlier: &Self) -> Option<Reason> {
        [
            (self.version != earlier.version, Reason::VersionChanged),
            (self.source != earlier.source, Reason::SourceChanged),
            (self.settings != earlier.settings, Reason::SettingsChanged),
        ]
        .into_iter()
        .find_map(|(differs, reason)| differs.then_some(reason))
    }
}

impl Receipt {
    pub(super) fn path(out_dir: &Path, output: &Path) -> PathBuf {
        out_dir.join(FOLDER).join(output).with_added_extension(EXTENSION)
    }

    /// One that cannot be read is as good as none, so writing need not be atomic.
    pub(super) fn read(out_dir: &Path, output: &Path) -> Option<Self> {
        let path = Some(Self::path(out_dir, output)).filter(|path| path.is_file())?;
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    pub(super) fn write(&self, out_dir: &Path, output: &Path) -> Result<()> {
        let (path, text) =
            (Self::path(out_dir, output), serde_json::to_string_pretty(self)? + "\n");
        // Writing into the old one would go through any link.
        let _ = fs::remove_file(&path);
        (fs::create_dir_all(folder_of(&path)).and_then(|()| fs::write(&path, text)))
            .map_err(|error| cannot_write(path.display(), error))
    }
}

/// The outputs that have a receipt, from `out_dir` and in order.
pub(super) fn outputs_in(out_dir: &Path) -> Vec<PathBuf> {
    let mut names = Vec::new();
    list(&out_dir.join(FOLDER), Path::new(""), &mut names);
    names.sort();
    names
}

fn list(root: &Path, within: &Path, names: &mut Vec<PathBuf>) {
    for entry in root.join(within).read_dir().into_iter().flatten().flatten() {
        let name = within.join(entry.file_name());
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => list(root, &name, names),
            Ok(kind) if kind.is_file() && name.extension() == Some(EXTENSION.as_ref()) => {
                names.push(name.with_extension(""))
            }
            _ => {}
        }
    }
}
