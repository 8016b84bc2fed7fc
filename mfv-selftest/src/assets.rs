//! The assets that are named on the command line.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

/// The file itself, or the `.mfv` files at any depth in a folder, by name.
pub fn find(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        ensure!(path.is_file(), "{} is neither a part, an asset nor a folder", path.display());
        return Ok(vec![path.to_owned()]);
    }
    let (mut folders, mut assets) = (vec![path.to_owned()], Vec::new());
    // Links may lead in a circle.
    let mut seen = HashSet::new();
    while let Some(folder) = folders.pop() {
        let unreadable = || format!("cannot read {}", folder.display());
        if !seen.insert(folder.canonicalize().with_context(unreadable)?) {
            continue;
        }
        for entry in folder.read_dir().with_context(unreadable)? {
            let entry = entry.with_context(unreadable)?.path();
            // macOS leaves a `._name` beside each file on a foreign disk.
            let is_litter =
                entry.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"._"));
            let is_asset = entry.extension().is_some_and(|it| it.eq_ignore_ascii_case("mfv"));
            if entry.is_dir() {
                folders.push(entry);
            } else if is_asset && !is_litter && entry.is_file() {
                assets.push(entry);
            }
        }
    }
    ensure!(!assets.is_empty(), "{} has no .mfv files", path.display());
    assets.sort();
    Ok(assets)
}
