//! A whole library: `./run bench-library`. `MFV` names a binary to measure other than Cargo's.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use wait4::Wait4;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures");
const ROUNDS: usize = 3;
const BATCH: usize = 16;
/// One step alone is too short to time.
const STEPS: usize = 20;
/// Past the age at which a build trusts a file's times.
const SETTLE: Duration = Duration::from_millis(2100);

/// Processor time is all cores' together. Unlike the clock's, it hardly grows on a busy machine.
#[derive(Clone, Copy)]
struct Seconds {
    clock: f64,
    processor: f64,
}

impl std::fmt::Display for Seconds {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.3} s ({:.3} s)", self.clock, self.processor)
    }
}

struct Library {
    folder: tempfile::TempDir,
    mfv: PathBuf,
}

impl Library {
    /// `count` copies of a small clip with alpha, a hundred to a folder.
    fn new(count: usize) -> Result<Self> {
        let mfv = std::env::var_os("MFV").unwrap_or(env!("CARGO_BIN_EXE_mfv").into());
        let library = Self { folder: tempfile::tempdir()?, mfv: std::path::absolute(mfv)? };
        library.time(r#"ffmpeg -v error -i "$FIXTURES/star/star_%02d.png" -c:v png clip.mov"#)?;
        for index in 0..count {
            let folder = library.path(format!("art/{}", index / 100));
            fs::create_dir_all(&folder)?;
            fs::copy(library.path("clip.mov"), folder.join(format!("{index}.mov")))?;
        }
        fs::write(library.path("mfv.toml"), "[[clip]]\nsource = \"art/**/*.mov\"\n")?;
        Ok(library)
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The seconds that a shell line takes.
    fn time(&self, line: &str) -> Result<Seconds> {
        let mut command = Command::new("sh");
        command.args(["-c", line]).env("MFV", &self.mfv).env("FIXTURES", FIXTURES);
        let start = Instant::now();
        let used = command.current_dir(self.folder.path()).stdin(Stdio::null()).spawn()?.wait4()?;
        ensure!(used.status.success(), "{line} failed");
        let processor = (used.rusage.utime + used.rusage.stime).as_secs_f64();
        Ok(Seconds { clock: start.elapsed().as_secs_f64(), processor })
    }

    /// The median seconds of each line. They take turns, each after `reset`.
    fn medians<const N: usize>(&self, reset: &str, lines: [&str; N]) -> Result<[Seconds; N]> {
        let mut times = lines.map(|_| Vec::new());
        for _ in 0..ROUNDS {
            for (line, times) in lines.iter().zip(&mut times) {
                self.time(reset)?;
                times.push(self.time(line)?);
            }
        }
        Ok(times.map(|mut times| {
            let mut median = |of: fn(&Seconds) -> f64| {
                times.sort_by(|a, b| of(a).total_cmp(&of(b)));
                of(&times[ROUNDS / 2])
            };
            Seconds { clock: median(|time| time.clock), processor: median(|time| time.processor) }
        }))
    }
}

/// A step with nothing to do, run as Ninja would: for one glob, and for a heading for each clip.
fn ninja_steps(library: &Library, count: usize) -> Result<[Seconds; 2]> {
    let heading = |index| format!("[[clip]]\nsource = \"art/{}/{index}.mov\"\n", index / 100);
    let glob = fs::read_to_string(library.path("mfv.toml"))?;
    let step = |manifest: String| {
        fs::write(library.path("mfv.toml"), manifest)?;
        library.time(r#""$MFV" build -q --ninja build.ninja"#)?;
        library.time(r#"ninja -t commands "$PWD/build/art/5/500.mfv" > step.sh"#)?;
        let [steps] = library.medians("true", [&[". ./step.sh"; STEPS].join(" && ")])?;
        let each = |seconds: f64| seconds / STEPS as f64;
        anyhow::Ok(Seconds { clock: each(steps.clock), processor: each(steps.processor) })
    };
    Ok([step(glob)?, step((0..count).map(heading).collect())?])
}

fn main() -> Result<()> {
    let cores = std::thread::available_parallelism()?;
    println!("{cores} cores; medians of {ROUNDS}, by the clock (and in processor time)\n");
    println!(
        "| Clips | No-change build | The same, hashing every file | `validate` | Ninja step, one glob | Ninja step, a heading a clip |\n|---|---|---|---|---|---|"
    );
    let mut builds = Vec::new();
    for count in [1000, 10_000] {
        let library = Library::new(count)?;
        // The copies are equal, so the cache makes all but the first.
        library.time(r#""$MFV" build -q --cache cache"#)?;
        std::thread::sleep(SETTLE);
        let build = format!(r#""$MFV" build | grep -qx '0 built, {count} up to date'"#);
        let [cold] = library.medians("rm -rf .mfv", [&build])?;
        let validate = format!(r#""$MFV" validate | grep -qx '{count} files checked, 0 failed'"#);
        let [warm, validate] = library.medians("true", [&build, &validate])?;
        let [glob, headings] = ninja_steps(&library, count)?;
        println!("| {count} | {warm} | {cold} | {validate} | {glob} | {headings} |");
        builds.push(warm.clock);
    }
    println!("\nTen times the clips take {:.1} times as long.", builds[1] / builds[0]);

    let library = Library::new(BATCH)?;
    let xargs = format!(r#"ls art/0/*.mov | xargs -P {cores} -n 1 "$MFV" convert -q -o xargs/"#);
    let [build, xargs] =
        library.medians("rm -rf build xargs .mfv", [r#""$MFV" build -q"#, &xargs])?;
    library.time(r#""$MFV" build -q && diff -r build/art/0 xargs"#)?;
    println!(
        "{BATCH} small clips: build {build}, xargs -P {cores} {xargs}, ratio {:.2}; the bytes are equal.",
        build.clock / xargs.clock
    );
    Ok(())
}
