//! The clips under a manifest's headings, and what their outputs are called.

use std::{
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{
    glob::{Exclusion, Found, Glob, is_bare, is_glob},
    paths::{downward, or_here},
};
use crate::{
    files::{default_stem, files_of, has_extension, is_pattern},
    settings::{Table, path_of},
};

/// What was met on the way to the clips.
pub struct Catalog {
    /// The manifest's.
    folder: PathBuf,
    /// The globs that gave no clip.
    pub faults: Vec<EmptyGlob>,
    /// A source that is not there, if any.
    pub missing: Option<PathBuf>,
    /// Images that lie beside clips and are none themselves.
    pub strays: BTreeSet<PathBuf>,
    searches: Vec<GlobSearch>,
}

pub(super) struct Listing {
    pub(super) source: PathBuf,
    /// From `out_dir`: the asset, and then any sound.
    pub(super) outputs: Vec<PathBuf>,
    pub(super) line: usize,
    /// Whether it is taken for a clip only because some file could not be read.
    pub(super) is_guess: bool,
    /// A source that is missing may be a folder, whose name keeps what follows a dot.
    pub(super) name_as_folder: Option<PathBuf>,
}

pub struct EmptyGlob {
    pub source: PathBuf,
    pub cause: String,
}

/// Where one glob looked.
struct GlobSearch {
    found: Found,
    output: Destination,
}

/// A folder in which a glob may not have seen all that it once did.
pub(super) struct Unseen<'a> {
    pub(super) folder: &'a Path,
    /// The folder's place in `out_dir`.
    mirrored: PathBuf,
    output: &'a Destination,
}

impl Catalog {
    pub(super) fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            faults: Vec::new(),
            missing: None,
            strays: BTreeSet::new(),
            searches: Vec::new(),
        }
    }

    /// The clips of one heading. With `focus`, a glob finds that source and few others.
    pub(super) fn add(
        &mut self,
        line: usize,
        table: &Table,
        focus: Option<&Path>,
    ) -> Result<Vec<Listing>> {
        let entry = table
            .get("source")
            .with_context(|| format!("line {line}: the clip has no `source`"))?;
        let (line, written) = (entry.line, path_of(entry.text()?));
        let at_line = || format!("line {line}");
        let (output, audio) = (Destination::of(table, "output")?, Destination::of(table, "audio")?);
        let asset_of = |stem: &Path| {
            let mirrored = mirror(stem, &self.folder).with_context(at_line)?;
            anyhow::Ok(output.place(&mirrored, "mfv").unwrap_or(mirrored))
        };
        let clip_of = |source: PathBuf| {
            let asset = asset_of(&default_stem(&source).with_context(at_line)?)?;
            let sound = audio.place(&asset.with_extension("wav"), "wav");
            let outputs = [asset].into_iter().chain(sound).collect();
            anyhow::Ok(Listing { source, outputs, line, is_guess: false, name_as_folder: None })
        };

        let whole = self.folder.join(&written);
        // A file that exists is itself, whatever its name holds.
        let is_there = whole.exists();
        if is_there || !is_glob(entry.text()?) {
            let mut clip = clip_of(whole.clone())?;
            if !is_there && (!is_pattern(&whole) || files_of(&whole).is_err()) {
                clip.name_as_folder = Some(asset_of(&whole)?);
                self.missing.get_or_insert(whole);
            }
            return Ok(vec![clip]);
        }

        let glob = Glob::new(&written).with_context(at_line)?;
        let mut found = Found::near(focus);
        let outcome = glob.search(&self.folder, &exclusions_of(table)?, &mut found);
        let mut clips = Vec::new();
        for source in std::mem::take(&mut found.sources) {
            let is_guess = found.is_guess(&source);
            clips.push(Listing { is_guess, ..clip_of(source)? });
        }
        if let Err(error) = outcome {
            self.missing.get_or_insert_with(|| whole.clone());
            self.faults.push(EmptyGlob { source: whole, cause: format!("{error:#}") });
        }
        self.strays.append(&mut found.strays);
        self.searches.push(GlobSearch { found, output });
        Ok(clips)
    }

    /// The folders that globs listed. The sources change only if one of these does.
    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.searches.iter().flat_map(|search| &search.found.folders)
    }

    /// Those that are missing or hold no artwork, as when a drive is not mounted.
    pub(super) fn bare_folders(&self) -> impl Iterator<Item = Unseen<'_>> {
        self.unseen(|found| &found.folders).filter(|unseen| is_bare(unseen.folder))
    }

    /// Those with images that could not be read.
    pub(super) fn guessed_folders(&self) -> impl Iterator<Item = Unseen<'_>> {
        self.unseen(|found| &found.guessed)
    }

    fn unseen(
        &self,
        folders_of: fn(&Found) -> &BTreeSet<PathBuf>,
    ) -> impl Iterator<Item = Unseen<'_>> {
        self.searches.iter().flat_map(move |GlobSearch { found, output }| {
            folders_of(found).iter().filter_map(move |folder| {
                Some(Unseen { folder, mirrored: below(folder, &self.folder).ok()?, output })
            })
        })
    }
}

impl Unseen<'_> {
    /// Whether a clip in this folder could have had this output, named from `out_dir`.
    pub(super) fn may_have_made(&self, name: &Path) -> bool {
        match self.output {
            Destination::Unset | Destination::Usual => {
                name.with_extension("").starts_with(&self.mirrored)
            }
            Destination::Folder(folder) => name.parent() == Some(folder),
            Destination::File(_) => self.output.place(name, "mfv").is_some_and(|own| own == name),
        }
    }
}

fn exclusions_of(table: &Table) -> Result<Vec<Exclusion>> {
    let Some(entry) = table.get("exclude") else { return Ok(Vec::new()) };
    let exclusions = entry.texts()?.iter().map(|text| Exclusion::new(&path_of(text)));
    exclusions.collect::<Result<_>>().with_context(|| format!("line {}", entry.line))
}

/// The asset's name from `out_dir`: the stem's from the manifest's folder, with `.mfv`.
fn mirror(stem: &Path, folder: &Path) -> Result<PathBuf> {
    let mut kept = below(stem, folder)?;
    if kept.as_os_str().is_empty() {
        kept.extend(downward(&std::path::absolute(stem)?).file_name());
    }
    Ok(kept.with_added_extension("mfv"))
}

/// What is left of a path without the start that it shares with `folder`.
fn below(path: &Path, folder: &Path) -> Result<PathBuf> {
    let path = downward(&std::path::absolute(path)?);
    let folder = downward(&std::path::absolute(or_here(folder))?);
    let shared = path.iter().zip(&folder).take_while(|(own, other)| own == other).count();
    Ok(path.iter().skip(shared).collect())
}

/// What `output` or `audio` says.
enum Destination {
    Unset,
    Usual,
    File(PathBuf),
    Folder(PathBuf),
}

impl Destination {
    fn of(table: &Table, key: &str) -> Result<Self> {
        let Some(entry) = table.get(key) else { return Ok(Self::Unset) };
        let (text, path) = (entry.text()?, path_of(entry.text()?));
        // Pruning must never have business outside `out_dir`.
        ensure!(
            path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)),
            "line {}: `{key}` must stay inside out_dir, which it starts from",
            entry.line
        );
        Ok(match text {
            "false" => Self::Unset,
            "true" => Self::Usual,
            _ if text == "." || text.ends_with(['/', '\\']) => Self::Folder(downward(&path)),
            _ => Self::File(downward(&path)),
        })
    }

    fn place(&self, usual: &Path, extension: &str) -> Option<PathBuf> {
        match self {
            Self::Unset => None,
            Self::Usual => Some(usual.to_owned()),
            Self::Folder(folder) => Some(folder.join(usual.file_name()?)),
            Self::File(file) if has_extension(file, extension) => Some(file.clone()),
            Self::File(file) => Some(file.with_added_extension(extension)),
        }
    }
}
