mod limits;
mod report;

use std::{
    collections::{BTreeSet, HashSet},
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::Result;
use mfv_format::Asset;
use rayon::prelude::*;

use self::report::{Checked, Format};
use super::{
    Outcome, WrongUsage,
    asset_report::open_file,
    finding::{Finding, RESTORE},
};
use crate::{
    files::{has_extension, is_lfs_pointer},
    library::{
        absent_assets,
        manifest::{self, Manifest},
    },
    report::{Progress, Terminal, Unwatched},
    settings::Policy,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Assets, or folders to search for .mfv files [default: the manifest's out_dir]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also decode every frame, and the sound
    #[arg(long)]
    deep: bool,
    /// How to report
    #[arg(long, value_name = "NAME", default_value = "text", ignore_case = true)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Take the policy from this file; with no PATH, also check that its assets exist [default: mfv.toml, if it is here]
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    #[command(flatten)]
    policy: Policy,
}

/// Decodes every frame and the sound, for `--deep`.
pub type Decode = fn(&File, &Asset, &dyn Progress) -> Result<()>;

/// `decode` is `None` in a build with no decoder.
pub fn run(arguments: &Arguments, decode: Option<Decode>, terminal: &Terminal) -> Result<Outcome> {
    let no_decoder = "this build of mfv has no decoder. Leave out --deep, or use the full build";
    let decode = arguments.deep.then(|| decode.ok_or_else(|| WrongUsage::because(no_decoder)));
    let decode = decode.transpose()?;
    let Scope { paths, policy, absent } =
        scope_of(arguments, terminal).map_err(WrongUsage::because)?;
    let (mut files, mut results) = (Vec::new(), Vec::new());
    for path in &paths {
        let before = (files.len(), results.len());
        collect(path, &mut HashSet::new(), &mut files, &mut results);
        if (files.len(), results.len()) == before {
            let finding = Finding::new(
                "no-assets",
                "the folder has no .mfv files",
                "Check the path, or convert the clips first",
            );
            results.push(Checked { path: path.clone(), findings: vec![finding] });
        }
    }
    let total = limits::of_total(&files, &policy);
    let bar = terminal.progress(&paths[0]);
    bar.start("verifying", files.len() as u32);
    let is_alone = files.len() == 1;
    results.par_extend(files.into_par_iter().map(|path| {
        // One file shows its frames on the bar; many show themselves.
        let findings = check(&path, &policy, decode, if is_alone { &bar } else { &Unwatched });
        let _ = bar.advance(1);
        Checked { findings: findings.unwrap_or_else(|error| vec![error.into()]), path }
    }));
    drop(bar);
    if let Some(finding) = total {
        match results.iter_mut().find(|result| result.path == paths[0]) {
            Some(result) => result.findings.push(finding),
            None => results.push(Checked { path: paths[0].clone(), findings: vec![finding] }),
        }
    }
    for path in absent {
        let cause = "the manifest names this asset, but it is missing";
        let finding = Finding::new("missing-asset", cause, "Run `mfv build`");
        // A link to nothing has been reported already.
        if !path.is_symlink() {
            results.push(Checked { path, findings: vec![finding] });
        }
    }
    let format = if arguments.json { Format::Json } else { arguments.format };
    report::print(&results, format, terminal)?;
    Ok(Outcome::done_if(results.iter().all(Checked::is_valid)))
}

struct Scope {
    /// There is at least one.
    paths: Vec<PathBuf>,
    policy: Policy,
    /// When a whole library is checked, the assets that it lacks.
    absent: BTreeSet<PathBuf>,
}

fn scope_of(arguments: &Arguments, terminal: &Terminal) -> Result<Scope> {
    let is_toml = |path: &Path| has_extension(path, "toml");
    let (named, paths) = match (&arguments.manifest, &arguments.paths[..]) {
        (None, [only]) if is_toml(only) => (Some(only), &[][..]),
        (named, paths) => (named.as_ref(), paths),
    };
    let here = Path::new(manifest::DEFAULT_NAME);
    let Some(path) = named.map(PathBuf::as_path).or(here.exists().then_some(here)) else {
        anyhow::ensure!(!paths.is_empty(), "there is no mfv.toml here. Name assets or folders");
        return Ok(Scope {
            paths: paths.to_vec(),
            policy: arguments.policy,
            absent: BTreeSet::new(),
        });
    };
    let manifest = Manifest::read(path)?;
    let own_policy = manifest.policy()?;
    if named.is_none() && !paths.is_empty() && own_policy != Policy::default() {
        terminal.note(format_args!("using the policy in {}", path.display()));
    }
    let policy = arguments.policy.over(own_policy);
    if !paths.is_empty() {
        return Ok(Scope { paths: paths.to_vec(), policy, absent: BTreeSet::new() });
    }
    let absent = absent_assets(&manifest)?;
    for glob in absent.blind_globs {
        terminal.note(format_args!(
            "no artwork here matches {}, so only the build's receipts say which assets it has",
            glob.display()
        ));
    }
    Ok(Scope { paths: vec![manifest.out_dir], policy, absent: absent.assets })
}

/// `seen` holds the folders already searched, so that a loop of links ends.
fn collect(
    path: &Path,
    seen: &mut HashSet<PathBuf>,
    files: &mut Vec<PathBuf>,
    failures: &mut Vec<Checked>,
) {
    if !path.is_dir() {
        return files.push(path.to_owned());
    }
    if path.canonicalize().is_ok_and(|real| !seen.insert(real)) {
        return;
    }
    let entries =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.unwrap_or_else(|error| {
        failures.push(Checked {
            path: path.to_owned(),
            findings: vec![mfv_format::Error::from(error).into()],
        });
        Vec::new()
    });
    entries.sort();
    for entry in entries {
        let is_asset = has_extension(&entry, "mfv");
        // macOS leaves a `._name` beside each file on a foreign disk.
        let is_litter =
            entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
        if !is_litter && (is_asset || entry.is_dir()) {
            collect(&entry, seen, files, failures);
        }
    }
}

fn check(
    path: &Path,
    policy: &Policy,
    decode: Option<Decode>,
    progress: &dyn Progress,
) -> mfv_format::Result<Vec<Finding>> {
    let file = open_file(path)?;
    let asset = match Asset::open(&file) {
        Err(_) if is_lfs_pointer(&file) => return Ok(vec![Finding::lfs_pointer()]),
        asset => asset?,
    };
    asset.check_samples(&file)?;
    let mut findings = limits::of_asset(&asset, file.metadata()?.len(), policy);
    if let Some(Err(error)) = decode.map(|decode| decode(&file, &asset, progress)) {
        findings.push(Finding::new("undecodable", format!("{error:#}"), RESTORE));
    }
    Ok(findings)
}
