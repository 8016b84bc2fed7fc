//! The one rule about what is in an output's way: a command replaces or removes only what `mfv`
//! made, known by its content, or an empty file. `--force` lifts that, but not for its own inputs.

use std::{
    collections::HashSet,
    fs::File,
    io::{ErrorKind, Write},
    path::{Path, PathBuf, is_separator},
};

use anyhow::{Context, Result, bail, ensure};

use super::{Kind, Staged, place::Identity, resolve};
use crate::files::{
    failure::cannot_write,
    names::folder_of,
    sequence::{files_of, is_frame_name, is_pattern},
};

pub struct Guard {
    inputs: HashSet<Identity>,
    forces: bool,
}

impl Guard {
    /// `inputs` are all that the command reads: files, folders of frames and patterns.
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>, forces: bool) -> Self {
        let files = inputs.into_iter().flat_map(|input| files_behind(input.as_ref()));
        Self { inputs: files.filter_map(|file| Identity::of(&file)).collect(), forces }
    }

    /// Fails unless a file of this kind may be written at `path`.
    pub fn check(&self, path: &Path, kind: Kind) -> Result<()> {
        self.check_with(path, kind, |_| false)
    }

    /// `is_proven` is for a caller with proof of its own that `mfv` made the file that is there.
    pub fn check_with(
        &self,
        path: &Path,
        kind: Kind,
        is_proven: impl FnOnce(&File) -> bool,
    ) -> Result<()> {
        let name = path.display();
        let Some(place) = self.occupied(path)? else { return Ok(()) };
        if self.forces || is_empty(&place) {
            return Ok(());
        }
        let unreadable = || format!("{name} is in the way, and cannot be read");
        let file = File::open(&place).with_context(unreadable)?;
        let found = Kind::of(&file).with_context(unreadable)?;
        if found == Some(kind) || is_proven(&file) {
            return Ok(());
        }
        let cause = match found {
            Some(other) => format!("it is {other}, not {kind}"),
            None => "mfv did not make it, or it has been changed since".to_owned(),
        };
        let link = match path.is_symlink() {
            true => format!(" (a link to {})", place.display()),
            false => String::new(),
        };
        bail!(
            "{name}{link} is in the way: {cause}. Move it, name another output, or replace it \
             with --force"
        )
    }

    /// Whether the file at `path` may be removed. `is_ours` judges its content. A link never may,
    /// since `mfv` makes none.
    pub fn may_remove(&self, path: &Path, is_ours: impl FnOnce(&File) -> bool) -> bool {
        let is_file = !path.is_symlink() && self.occupied(path).is_ok_and(|place| place.is_some());
        is_file
            && (self.forces || is_empty(path) || File::open(path).is_ok_and(|file| is_ours(&file)))
    }

    /// For an output that is made in memory.
    pub fn write(&self, path: &Path, kind: Kind, bytes: &[u8]) -> Result<()> {
        self.check(path, kind)?;
        let staged = Staged::new(path, &[])?;
        staged.file().write_all(bytes).map_err(|error| cannot_write(path.display(), error))?;
        staged.publish()
    }

    /// The file that a write to `path` would replace. It fails for what not even `--force` allows.
    fn occupied(&self, path: &Path) -> Result<Option<PathBuf>> {
        let name = path.display();
        let place = resolve(path).map_err(|error| cannot_write(&name, error))?;
        let no_file = || format!("the output {name} is a folder or device. Name a file");
        ensure!(!path.to_string_lossy().ends_with(is_separator), no_file());
        // The system's own links, such as `/dev/stdout`, lead to things that have no path.
        match path.metadata().or_else(|_| place.metadata()) {
            Ok(metadata) => ensure!(metadata.is_file(), no_file()),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                // Folders made behind a link could hide under a drive that is mounted later.
                let is_broken = |part: &&Path| part.is_symlink() && !part.exists();
                let broken = path.ancestors().find(is_broken);
                if let Some(link) =
                    broken.filter(|&link| link != path || !folder_of(&place).exists())
                {
                    bail!("{} is a link to nothing. Mend or remove it", link.display());
                }
                return Ok(None);
            }
            Err(error) => return Err(cannot_write(name, error)),
        }
        ensure!(
            Identity::of(&place).is_none_or(|identity| !self.inputs.contains(&identity)),
            "the output {name} is the source itself, or another file that this command reads. \
             Name another output"
        );
        Ok(Some(place))
    }
}

fn is_empty(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() == 0)
}

/// Frames that make no sound sequence are still somebody's source.
fn files_behind(input: &Path) -> Vec<PathBuf> {
    files_of(input).unwrap_or_else(|_| {
        let folder = if is_pattern(input) { folder_of(input) } else { input };
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries.filter(|entry| is_frame_name(&entry.file_name())).map(|it| it.path()).collect()
    })
}
