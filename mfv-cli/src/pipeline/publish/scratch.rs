//! Temporary files with names, and the clearing of those that a killed run left.
//!
//! A run holds a lock on each of its own. The system lifts a lock when the process ends, however
//! it ends, so what is not locked is nobody's.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use tempfile::{Builder, TempDir, TempPath};

const FILE_PREFIX: &str = ".mfv-staged-";
const FOLDER_PREFIX: &str = ".mfv-export-";
const RANDOM_LETTERS: usize = 6;
/// Stands for its folder, which not every system can lock.
const LOCK_NAME: &str = "lock";

/// Lets `make` create something under a new temporary name in `folder`.
pub(super) fn with_name<T>(
    folder: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, TempPath)> {
    let made = Builder::new().prefix(FILE_PREFIX).rand_bytes(RANDOM_LETTERS).make_in(folder, make);
    made.map(|made| made.into_parts())
}

pub(super) fn new_file(folder: &Path) -> io::Result<(File, TempPath)> {
    loop {
        let (file, path) = with_name(folder, |path| File::create_new(path))?;
        if hold(&file, &path) {
            return Ok((file, path));
        }
    }
}

/// False if another run's sweep came between the making of the file and this. Where there are no
/// locks, a sweep gets none either, and so removes nothing.
fn hold(file: &File, path: &Path) -> bool {
    let _ = file.lock();
    path.exists()
}

/// A folder for PNG files, which goes when it is dropped.
pub struct ScratchFolder {
    _lock: File,
    folder: TempDir,
}

impl ScratchFolder {
    pub fn new(parent: &Path) -> io::Result<Self> {
        sweep(parent);
        loop {
            let folder = Builder::new()
                .prefix(FOLDER_PREFIX)
                .rand_bytes(RANDOM_LETTERS)
                .tempdir_in(parent)?;
            let path = folder.path().join(LOCK_NAME);
            match open_lock(&path) {
                Ok(lock) if hold(&lock, &path) => return Ok(Self { _lock: lock, folder }),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn open_lock(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// Removes from `folder` what killed runs left there. What cannot be removed is no obstacle.
pub fn sweep(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
        if kind.is_file() && has_prefix(&name, FILE_PREFIX) {
            let _ = sweep_file(&entry.path());
        } else if kind.is_dir() && has_prefix(&name, FOLDER_PREFIX) {
            let _ = sweep_folder(&entry.path());
        }
    }
}

fn has_prefix(name: &OsStr, prefix: &str) -> bool {
    let rest = name.as_encoded_bytes().strip_prefix(prefix.as_bytes());
    rest.is_some_and(|rest| {
        rest.len() == RANDOM_LETTERS && rest.iter().all(u8::is_ascii_alphanumeric)
    })
}

fn sweep_file(path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    file.try_lock_shared()?;
    fs::remove_file(path)
}

fn sweep_folder(folder: &Path) -> io::Result<()> {
    let path = folder.join(LOCK_NAME);
    let lock = open_lock(&path)?;
    lock.try_lock()?;
    let files: Vec<PathBuf> = folder.read_dir()?.flatten().map(|entry| entry.path()).collect();
    for file in files.iter().filter(|file| file.extension() == Some("png".as_ref())) {
        fs::remove_file(file)?;
    }
    fs::remove_file(path)?;
    drop(lock);
    fs::remove_dir(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_what_is_abandoned_and_spares_what_is_in_use() {
        let parent = tempfile::tempdir().unwrap();
        let (_file, live_file) = new_file(parent.path()).unwrap();
        let live_folder = ScratchFolder::new(parent.path()).unwrap();
        let live_frame = live_folder.path().join("000000.png");
        fs::write(&live_frame, "half").unwrap();
        let dead_file = new_file(parent.path()).unwrap().1;
        let ScratchFolder { _lock: lock, folder: dead_folder } =
            ScratchFolder::new(parent.path()).unwrap();
        fs::write(dead_folder.path().join("000000.png"), "half").unwrap();
        drop(lock);
        let notes = parent.path().join(".mfv-staged-notes.txt");
        fs::write(&notes, "somebody's").unwrap();

        sweep(parent.path());
        assert!(live_file.exists() && live_frame.exists() && notes.exists());
        assert!(!dead_file.exists() && !dead_folder.path().exists());
    }
}
