//! What a manifest means: each clip's source, settings and outputs.

use std::{
    collections::{BTreeSet, HashMap, hash_map::Entry},
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};

use super::digest::digest_of;
use crate::{
    library::{
        catalog::{Catalog, EmptyGlob, Listing},
        heading::Heading,
        manifest::{Manifest, Top},
        paths::{downward, way_between},
    },
    pipeline::publish::{caseless, resolve as resolve_path},
    settings::{
        Reader, Table,
        convert::{Options, Settings, preset_files, preset_from},
    },
};

/// The keys of a [`Heading`], which are easily put above it by mistake.
const CLIP_KEYS: [&str; 4] = ["source", "exclude", "output", "audio"];

pub struct Plan {
    pub manifest: Manifest,
    /// In the order of their assets' names.
    pub tasks: Vec<Task>,
    pub catalog: Catalog,
    /// The way from `out_dir` to the manifest. It tells apart manifests that share that folder.
    pub(super) owner: String,
    pub(super) presets: BTreeSet<PathBuf>,
    /// Of the manifest. `None` in a plan of only some clips.
    pub(super) text_hash: Option<blake3::Hash>,
}

pub struct Task {
    pub source: PathBuf,
    /// From `out_dir`: the asset, and then any WAV file.
    pub outputs: Vec<PathBuf>,
    pub(super) hashed: Arc<HashedSettings>,
    /// Its place among the manifest's headings.
    pub(super) heading: usize,
    line: usize,
}

impl Task {
    pub(super) fn sound_file(&self) -> Option<&PathBuf> {
        self.hashed.settings.sound_file()
    }
}

pub(super) struct HashedSettings {
    pub(super) settings: Settings,
    /// Equal for equal settings, however they were spelt and whichever preset held them.
    pub(super) digest: blake3::Hash,
}

impl Plan {
    pub fn read(path: &Path) -> Result<Self> {
        let (path, text) = Manifest::read_text(path)?;
        let name = path.display().to_string();
        let plan = Self::around(Manifest::parse(path, &text)?, &[]).context(name)?;
        Ok(Self { text_hash: Some(hash_of_text(&text)), ..plan })
    }

    /// With `sources`, one for each heading, a glob looks only near its heading's.
    pub(super) fn around(manifest: Manifest, sources: &[PathBuf]) -> Result<Self> {
        let mut catalog = Catalog::new(&manifest.folder);
        let mut presets = BTreeSet::new();
        let mut tasks = Vec::new();
        if let Some(stray) = CLIP_KEYS.iter().find_map(|key| manifest.top.get(key)) {
            bail!("line {}: `{}` belongs under a [[clip]] heading", stray.line, stray.key);
        }
        let top = Reader::new(&manifest.top);
        top.take::<Top>()?;
        let defaults = options_of(top, &manifest.folder)?;
        presets.extend(presets_of(&defaults, &manifest.top)?);
        // Thousands of clips share a few sets of options, and each set has presets to read.
        let mut resolved: HashMap<Options, Arc<HashedSettings>> = HashMap::new();
        for (index, table) in manifest.clips.iter().enumerate() {
            if let Some(stray) = table.get("out_dir") {
                bail!("line {}: `out_dir` belongs above the first [[clip]]", stray.line);
            }
            let reader = Reader::new(table);
            let heading: Heading = reader.take()?;
            let hashed = match resolved.entry(options_of(reader, &manifest.folder)?) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    presets.extend(presets_of(new.key(), table)?);
                    let hashed = resolve(new.key().clone(), &defaults)
                        .with_context(|| format!("line {}", table.line))?;
                    new.insert(Arc::new(hashed))
                }
            };
            let focus = sources.get(index).map(PathBuf::as_path);
            for (source, Listing { outputs, .. }) in catalog.add(heading, table, focus)? {
                let line = table.line_of("source");
                tasks.push(Task { source, outputs, hashed: hashed.clone(), heading: index, line });
            }
        }
        ensure!(!manifest.clips.is_empty(), "there are no clips. Add a [[clip]] with a `source`");
        let owner = way_between(&manifest.out_dir, &manifest.path)?;
        let mut plan = Self { manifest, tasks, catalog, owner, presets, text_hash: None };
        plan.check_outputs_differ()?;
        plan.check_no_sound_is_an_output()?;
        plan.tasks.sort_by(|a, b| a.outputs[0].cmp(&b.outputs[0]));
        Ok(plan)
    }

    fn check_outputs_differ(&self) -> Result<()> {
        let mut taken = HashMap::new();
        for task in &self.tasks {
            for output in &task.outputs {
                let Some((earlier, name)) = taken.insert(caseless(output), (task, output)) else {
                    continue;
                };
                let case = if name == output {
                    ""
                } else {
                    " (on Windows and macOS, which ignore letter case)"
                };
                bail!(
                    "{} (line {}) and {} (line {}) would both be written to {}{case}. Rename one, \
                     `exclude` it, or give it an `output`",
                    earlier.source.display(),
                    earlier.line,
                    task.source.display(),
                    task.line,
                    self.path_of(output).display(),
                );
            }
        }
        Ok(())
    }

    /// A saved sound is a file that `mfv` made, so nothing else would keep a build from replacing it.
    fn check_no_sound_is_an_output(&self) -> Result<()> {
        let mut sounds = HashMap::new();
        for sound in BTreeSet::from_iter(self.tasks.iter().filter_map(Task::sound_file)) {
            sounds.extend(resolve_path(sound).map(|place| (caseless(&place), sound)));
        }
        for task in self.tasks.iter().filter(|_| !sounds.is_empty()) {
            for place in task.outputs.iter().flat_map(|output| resolve_path(&self.path_of(output)))
            {
                if let Some(sound) = sounds.get(&caseless(&place)) {
                    bail!(
                        "the sound {} is also an output of {} (line {}). Move it out of out_dir, or \
                         name that source as the `sound`",
                        sound.display(),
                        task.source.display(),
                        task.line,
                    );
                }
            }
        }
        Ok(())
    }

    pub fn asset_of(&self, task: &Task) -> PathBuf {
        self.path_of(&task.outputs[0])
    }

    pub fn path_of(&self, output: &Path) -> PathBuf {
        self.manifest.out_dir.join(output)
    }

    /// All that a build reads: sources, sounds, presets and the manifest.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let sources = self.tasks.iter().map(|task| &task.source);
        let sounds = self.tasks.iter().filter_map(Task::sound_file);
        sources.chain(sounds).chain(&self.presets).chain([&self.manifest.path])
    }

    /// The tasks and faults of one shard. If there are `names`, only those that have one: an
    /// asset's from `out_dir`, or a source's from the manifest.
    pub fn select(
        &self,
        shard: Option<Shard>,
        names: &[PathBuf],
    ) -> Result<(Vec<&Task>, Vec<&EmptyGlob>)> {
        let folder = &self.manifest.folder;
        let is_source =
            |source: &Path, name: &PathBuf| downward(source) == downward(&folder.join(name));
        let is_task = |task: &Task, name: &PathBuf| {
            task.outputs[0] == downward(name) || is_source(&task.source, name)
        };
        for name in names {
            ensure!(
                self.tasks.iter().any(|task| is_task(task, name))
                    || self.catalog.faults.iter().any(|fault| is_source(&fault.source, name)),
                "{} has no clip {}. Name a source from the manifest's folder, or an asset from out_dir",
                self.manifest.path.display(),
                name.display()
            );
        }
        let is_named = |is: &dyn Fn(&PathBuf) -> bool| names.is_empty() || names.iter().any(is);
        let Shard { number, count } = shard.unwrap_or(Shard { number: 1, count: 1 });
        let tasks = self.tasks.iter().skip(number - 1).step_by(count);
        Ok((
            tasks.filter(|task| is_named(&|name| is_task(task, name))).collect(),
            self.catalog
                .faults
                .iter()
                .filter(|fault| is_named(&|name| is_source(&fault.source, name)))
                .collect(),
        ))
    }
}

pub(super) fn hash_of_text(text: &str) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes()).update(text.as_bytes()).finalize()
}

/// The rest of a table, with its paths starting from `folder`.
fn options_of(reader: Reader, folder: &Path) -> Result<Options> {
    let mut options = Options::read(reader)?;
    options.preset = options.preset.map(|name| preset_from(folder, &name));
    options.sound = options.sound.map(|sound| sound.said_in(folder));
    Ok(options)
}

fn presets_of(options: &Options, table: &Table) -> Result<Vec<PathBuf>> {
    preset_files(options).with_context(|| format!("line {}", table.line_of("preset")))
}

fn resolve(mut own: Options, defaults: &Options) -> Result<HashedSettings> {
    own.preset = own.preset.or_else(|| defaults.preset.clone());
    let settings = Settings::resolve(&own.over(defaults.clone()))?;
    Ok(HashedSettings { digest: digest_of(&settings), settings })
}

/// Every `count`th clip, from the `number`th.
#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| text.trim().parse().ok();
        (text.split_once('/'))
            .and_then(|(number, count)| Some(Self { number: side(number)?, count: side(count)? }))
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or("expected K/N with K from 1 to N, such as 2/8")
    }
}
