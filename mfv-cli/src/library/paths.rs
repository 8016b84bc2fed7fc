//! Arithmetic on paths, by their text alone.

use std::path::{Component, Path, PathBuf};

/// The system takes no empty path for the working folder.
pub(super) fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// The names in a path, with `.` and `..` resolved, less whatever leads up or to a root.
pub(super) fn downward(path: &Path) -> PathBuf {
    let mut kept = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => kept.push(name),
            Component::ParentDir => _ = kept.pop(),
            _ => {}
        }
    }
    kept
}

/// The way from one folder to a file, spelt the same on every system.
pub(super) fn way_between(folder: &Path, file: &Path) -> std::io::Result<String> {
    let whole = |path| std::path::absolute(or_here(path)).map(|path| downward(&path));
    let (from, to) = (whole(folder)?, whole(file)?);
    let shared = from.iter().zip(&to).take_while(|(from, to)| from == to).count();
    let up = from.iter().skip(shared).map(|_| "..".into());
    Ok(Vec::from_iter(up.chain(to.iter().skip(shared).map(|name| name.to_string_lossy())))
        .join("/"))
}
