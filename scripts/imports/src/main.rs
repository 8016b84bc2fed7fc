//! Fails if modules that share a parent import each other in a circle, in any of the `src` folders
//! named. A module counts with all that is inside it. Test code does not count.

mod graph;
mod modules;
#[cfg(test)]
mod tests;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};

fn main() -> Result<ExitCode> {
    let folders = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    ensure!(!folders.is_empty(), "usage: mfv-imports SRC_FOLDER...");
    let mut status = ExitCode::SUCCESS;
    for folder in folders {
        let modules = modules::read(&folder)?;
        let circles = graph::circles(&modules);
        println!("{}: {} modules, {} circles", folder.display(), modules.len(), circles.len());
        for circle in circles {
            println!("  A circle:");
            for import in circle {
                println!("    {import}");
            }
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
