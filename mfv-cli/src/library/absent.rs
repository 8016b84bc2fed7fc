//! The assets that a manifest names and that are not there.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::{Context, Result};

use super::{
    catalog::Catalog,
    manifest::Manifest,
    paths::way_between,
    receipt::{self, Receipt},
};
use crate::{files::has_extension, settings::Reader};

pub struct Absent {
    pub assets: BTreeSet<PathBuf>,
    /// The globs whose artwork is not here, so that only receipts tell what they made.
    pub blind_globs: Vec<PathBuf>,
}

/// It needs no artwork: a named source gives its asset's name, and receipts stand in for a glob.
pub fn absent_assets(manifest: &Manifest) -> Result<Absent> {
    let out_dir = &manifest.out_dir;
    let is_there = |name: &PathBuf| out_dir.join(name).is_file();
    let mut catalog = Catalog::new(&manifest.folder);
    let mut named = Vec::new();
    for table in &manifest.clips {
        let name = || manifest.path.display().to_string();
        let heading = Reader::new(table).take().with_context(name)?;
        for clip in catalog.add(heading, table, None).with_context(name)?.into_values() {
            if !clip.is_guess && !clip.name_as_folder.as_ref().is_some_and(is_there) {
                named.push(clip.outputs[0].clone());
            }
        }
    }
    named.retain(|name| !is_there(name));

    let owner = way_between(out_dir, &manifest.path)?;
    let mut built = receipt::outputs_in(out_dir);
    built.retain(|name| {
        has_extension(name, "mfv")
            && !is_there(name)
            && Receipt::read(out_dir, name).is_some_and(|receipt| receipt.manifest == owner)
    });
    if !built.is_empty() {
        let unseen = Vec::from_iter(catalog.bare_folders().chain(catalog.guessed_folders()));
        built.retain(|name| unseen.iter().any(|folder| folder.may_have_made(name)));
    }
    Ok(Absent {
        assets: named.iter().chain(&built).map(|name| out_dir.join(name)).collect(),
        blind_globs: catalog.faults.into_iter().map(|fault| fault.source).collect(),
    })
}
