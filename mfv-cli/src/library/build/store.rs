//! Files that only save time. They lie beside the manifest, in a folder that keeps itself out of
//! Git, and one that is missing or damaged is as good as empty.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use blake3::Hash;

use crate::pipeline::publish::Staged;

pub(super) fn folder_of(manifest: &Path) -> PathBuf {
    manifest.with_file_name(".mfv")
}

fn path_of(manifest: &Path, extension: &str) -> PathBuf {
    let name = manifest.file_name().unwrap_or_default();
    folder_of(manifest).join(name).with_added_extension(extension)
}

pub(super) fn load(manifest: &Path, extension: &str) -> Option<Vec<u8>> {
    let path = Some(path_of(manifest, extension)).filter(|path| path.is_file())?;
    let mut bytes = fs::read(path).ok()?;
    let (body, sum) = bytes.split_last_chunk()?;
    if blake3::hash(body) != Hash::from_bytes(*sum) {
        return None;
    }
    bytes.truncate(body.len());
    Some(bytes)
}

pub(super) fn save(manifest: &Path, extension: &str, body: &[u8]) -> Result<()> {
    let folder = folder_of(manifest);
    let staged = Staged::within(&folder, &path_of(manifest, extension))?;
    if let Ok(mut file) = File::create_new(folder.join(".gitignore")) {
        file.write_all(b"*\n")?;
    }
    staged.file().write_all(body)?;
    staged.file().write_all(blake3::hash(body).as_bytes())?;
    staged.publish()
}
