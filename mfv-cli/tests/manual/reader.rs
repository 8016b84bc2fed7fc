//! Does what a page's blocks say, in a temporary folder. Anything that it does not understand is
//! an error, so that no block goes unchecked.

#[cfg(unix)]
use std::os::unix::fs::symlink as link_folder;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as link_folder;
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::{
    page::{Block, Page},
    references::check_task,
    repository,
};

pub(crate) struct Reader {
    _temporary: TempDir,
    /// The working folder.
    folder: PathBuf,
    /// What the last command wrote to stderr, and then to stdout.
    printed: String,
    has_uncompiled_rust: bool,
}

impl Reader {
    pub(crate) fn new() -> Result<Self> {
        let temporary = TempDir::new()?;
        let folder = temporary.path().to_owned();
        Ok(Self {
            _temporary: temporary,
            folder,
            printed: String::new(),
            has_uncompiled_rust: false,
        })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Makes a folder of the repository appear under `name`.
    pub(crate) fn link(&self, name: &str, target: &Path) -> Result<()> {
        Ok(link_folder(target, self.folder.join(name))?)
    }

    pub(crate) fn follow(&mut self, page: &Page) -> Result<()> {
        let name = page.path.display();
        for block in &page.blocks {
            self.follow_block(block).with_context(|| format!("{name}:{}", block.line))?;
        }
        ensure!(!self.has_uncompiled_rust, "{name} has Rust that is never compiled");
        Ok(())
    }

    fn follow_block(&mut self, Block { label, text, .. }: &Block) -> Result<()> {
        match Vec::from_iter(label.split([' ', '=']))[..] {
            ["sh"] => text.lines().try_for_each(|line| self.run_line(line)),
            ["text"] => self.check_printed(text),
            [language @ ("toml" | "rust"), "file", name] => {
                self.has_uncompiled_rust |= language == "rust";
                let path = self.folder.join(name);
                fs::create_dir_all(path.parent().context("the file has no folder")?)?;
                Ok(fs::write(path, text)?)
            }
            // For code that is too slow to compile here, and that another check compiles.
            ["rust", "copy-of", name] => {
                let original = fs::read_to_string(repository().join(name))?;
                ensure!(*text == original, "the block differs from {name}");
                Ok(())
            }
            _ => bail!("the test does not know what to do with a block labelled {label:?}"),
        }
    }

    fn run_line(&mut self, line: &str) -> Result<()> {
        let words = shlex::split(line).with_context(|| format!("bad quotes in `{line}`"))?;
        let words = Vec::from_iter(words.iter().map(String::as_str));
        for command in words.split(|&word| word == "&&") {
            self.printed.clear();
            self.run(command).with_context(|| format!("`{}`", command.join(" ")))?;
        }
        Ok(())
    }

    fn run(&mut self, command: &[&str]) -> Result<()> {
        match *command {
            // A window would stay open, so the same picture goes to a file.
            ["mfv", "play", ref files @ ..] => {
                self.mfv(&[&["play", "--screenshot", "window.png"], files].concat())
            }
            ["mfv", ref arguments @ ..] => self.mfv(arguments),
            ["./run"] => check_task("help"),
            ["./run", task] => check_task(task),
            ["cargo", "install", "--locked", "--path", package] => self.check_install(package),
            ["cargo", "new", name] => {
                self.cargo(&["new", name])?;
                // The workspace's versions are already downloaded, so no network is needed.
                fs::copy(
                    repository().join("Cargo.lock"),
                    self.folder.join(name).join("Cargo.lock"),
                )?;
                Ok(())
            }
            ["cargo", "add", ..] => self.cargo(&command[1..]),
            ["cargo", "run"] => {
                self.has_uncompiled_rust = false;
                self.cargo(&["run"])
            }
            ["mkdir", name] => Ok(fs::create_dir(self.folder.join(name))?),
            ["cp", "-r", ref sources @ .., destination] => self.copy_into(sources, destination),
            ["cd", name] => {
                self.folder.push(name);
                ensure!(self.folder.is_dir(), "there is no such folder");
                Ok(())
            }
            _ => bail!("the test does not know how to run this"),
        }
    }

    fn mfv(&mut self, arguments: &[&str]) -> Result<()> {
        self.execute(Command::new(env!("CARGO_BIN_EXE_mfv")).args(arguments))
    }

    fn cargo(&mut self, arguments: &[&str]) -> Result<()> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).env("CARGO_NET_OFFLINE", "true");
        // Kept between runs, and without debug information, so that it is quick.
        cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("tutorial"));
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        self.execute(&mut cargo)
    }

    fn execute(&mut self, command: &mut Command) -> Result<()> {
        let output = command.current_dir(&self.folder).env("NO_COLOR", "1").output()?;
        self.printed = String::from_utf8([output.stderr, output.stdout].concat())?
            .replace(std::path::MAIN_SEPARATOR, "/");
        ensure!(output.status.success(), "{}\n{}", output.status, self.printed);
        Ok(())
    }

    /// Installing would build `mfv` again, so this checks that it is the package that built ours.
    fn check_install(&self, package: &str) -> Result<()> {
        let ours = fs::canonicalize(env!("CARGO_MANIFEST_DIR"))?;
        let named = fs::canonicalize(self.folder.join(package)).ok();
        ensure!(named == Some(ours), "there is no package there that builds mfv");
        Ok(())
    }

    fn copy_into(&self, sources: &[&str], destination: &str) -> Result<()> {
        let destination = self.folder.join(destination);
        ensure!(destination.is_dir(), "there is no folder to copy into");
        for source in sources {
            let source = self.folder.join(source);
            let name = source.file_name().context("the folder has no name")?;
            copy_folder(&source, &destination.join(name))?;
        }
        Ok(())
    }

    /// The lines must be among those that were printed, in the same order.
    fn check_printed(&self, shown: &str) -> Result<()> {
        let mut printed = self.printed.lines().map(without_numbers);
        for line in shown.lines().filter(|&line| line != "…") {
            let wanted = without_numbers(line);
            ensure!(
                printed.any(|line| line == wanted),
                "the last command did not print {line:?}, but:\n{}",
                self.printed
            );
        }
        Ok(())
    }
}

/// Sizes and scores differ with the version of x264. Zeros stay, since "0 failed" must stay true.
fn without_numbers(line: &str) -> String {
    let is_in_number = |letter: char| letter.is_ascii_digit() || letter == '.';
    let letters = Vec::from_iter(line.chars());
    let mut masked = String::new();
    for run in letters.chunk_by(|&a, &b| is_in_number(a) == is_in_number(b)) {
        if run.iter().any(|letter| ('1'..='9').contains(letter)) {
            masked.push('#');
        } else {
            masked.extend(run);
        }
    }
    masked
}

/// Copies a folder that holds only files.
pub(crate) fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in from.read_dir().with_context(|| from.display().to_string())? {
        let entry = entry?;
        fs::copy(entry.path(), to.join(entry.file_name()))?;
    }
    Ok(())
}
