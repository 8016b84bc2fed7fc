//! A small library for the tests of `mfv build`. Each clip shows a number, so a test can tell from
//! an output what it was made from.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Stdio},
    time::{Duration, SystemTime},
};

use crate::studio::{MFV, Studio, number_card};

pub const MANIFEST: &str = "preset = \"classic\"\n[[clip]]\nsource = \"art/*\"\n";

/// Ends the process when a test ends, however it does.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Studio {
    /// `art/NAME.png` for each name, numbered from 1, and a manifest.
    pub fn library(names: &str) -> Self {
        let studio = Self::new();
        for (name, number) in names.split_whitespace().zip(1..) {
            studio.card(&format!("art/{name}.png"), number);
        }
        studio.write("mfv.toml", MANIFEST);
        studio
    }

    pub fn card(&self, name: &str, number: u32) {
        self.save(name, &number_card(number));
    }

    pub fn numbers_in(&self, asset: &str) -> Vec<u32> {
        crate::shown::Shown::open(&self.path(asset)).numbers()
    }

    /// The clips that were not current, as `a.png built new`.
    #[track_caller]
    pub fn build(&self, options: &str) -> Vec<String> {
        let report = self.mfv(&format!("build --json {options}")).ok().json();
        let news =
            report["clips"].as_array().unwrap().iter().filter(|clip| clip["status"] != "current");
        Vec::from_iter(news.map(|clip| {
            let [source, status, reason] =
                ["source", "status", "reason"].map(|key| clip[key].as_str().unwrap());
            format!("{} {status} {reason}", Path::new(source).file_name().unwrap().display())
        }))
    }

    /// Its stderr goes to the file `log`.
    pub fn start(&self, line: &str, log: &str) -> Running {
        let mut command = self.command(MFV);
        command.args(line.split_whitespace()).stdin(Stdio::null()).stdout(Stdio::piped());
        Running(command.stderr(File::create(self.path(log)).unwrap()).spawn().unwrap())
    }

    /// Every file under a folder, hidden ones too.
    pub fn tree(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let (root, mut files) = (self.path(folder), BTreeMap::new());
        let mut folders = vec![root.clone()];
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else {
                    files.insert(
                        path.strip_prefix(&root).unwrap().to_owned(),
                        fs::read(path).unwrap(),
                    );
                }
            }
        }
        files
    }

    pub fn outputs(&self) -> Vec<String> {
        let names = self.tree("build").into_keys().map(|name| name.display().to_string());
        names.filter(|name| !name.starts_with('.')).collect()
    }

    pub fn set_time(&self, name: impl AsRef<Path>, time: SystemTime) {
        // Windows needs the right to write, and Unix refuses that for a folder.
        File::options()
            .read(true)
            .write(cfg!(windows))
            .open(self.path(name))
            .unwrap()
            .set_modified(time)
            .unwrap();
    }

    /// A symbolic link called `name`.
    #[cfg(unix)]
    pub fn link(&self, to: &str, name: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(to, self.path(name)).unwrap();
    }

    pub fn remove(&self, name: &str) {
        let path = self.path(name);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }
}

#[track_caller]
pub fn wait_until(is_so: impl Fn() -> bool) {
    let deadline = std::time::Instant::now() + Duration::from_secs(300);
    while !is_so() {
        assert!(std::time::Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(25));
    }
}
