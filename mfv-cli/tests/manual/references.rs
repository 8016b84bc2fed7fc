//! Every page's links lead somewhere, and the tasks that it names exist.

use std::fs;

use anyhow::{Result, ensure};

use crate::{page::Page, repository};

fn all_pages() -> Result<Vec<Page>> {
    let mut pages = Vec::new();
    for folder in [".", "docs", "fixtures"] {
        for entry in repository().join(folder).read_dir()? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "md") {
                pages.push(Page::read(&path)?);
            }
        }
    }
    Ok(pages)
}

pub(crate) fn check_task(task: &str) -> Result<()> {
    let justfile = fs::read_to_string(repository().join("justfile"))?;
    let is_recipe = |line: &str| line.contains(':') && line.split([' ', ':']).next() == Some(task);
    ensure!(justfile.lines().any(is_recipe), "the justfile has no task `{task}`");
    Ok(())
}

fn check_link(page: &Page, link: &str) -> Result<()> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    ensure!(target.exists(), "{link}: there is no such file");
    if !anchor.is_empty() {
        let anchors = Page::read(&target)?.anchors;
        ensure!(anchors.iter().any(|known| known == anchor), "{link}: there is no such heading");
    }
    Ok(())
}

/// Runs `check` on each item of each page, and reports all that fail.
fn assert_all(
    items: impl Fn(&Page) -> Vec<&str>,
    check: impl Fn(&Page, &str) -> Result<()>,
) -> Result<()> {
    let mut count = 0;
    let mut failures = Vec::new();
    for page in all_pages()? {
        for item in items(&page) {
            count += 1;
            if let Err(error) = check(&page, item) {
                failures.push(format!("{}: {error}", page.path.display()));
            }
        }
    }
    ensure!(count > 0, "nothing was found to check");
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn local_links(page: &Page) -> Vec<&str> {
    page.links.iter().map(String::as_str).filter(|link| !link.contains("://")).collect()
}

fn tasks(page: &Page) -> Vec<&str> {
    let lines = page.blocks.iter().flat_map(|block| block.text.lines());
    let code = page.spans.iter().map(String::as_str).chain(lines);
    let words = code.filter_map(|code| code.split_once("./run ")?.1.split_whitespace().next());
    words.filter(|&word| word != "#").collect()
}

#[test]
fn every_link_leads_somewhere() -> Result<()> {
    assert_all(local_links, check_link)
}

#[test]
fn every_task_exists() -> Result<()> {
    assert_all(tasks, |_, task| check_task(task))
}
