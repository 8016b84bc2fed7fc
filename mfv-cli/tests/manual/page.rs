//! The parts of a Markdown page that can go stale.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
pub(crate) struct Page {
    pub(crate) path: PathBuf,
    pub(crate) blocks: Vec<Block>,
    /// Code within sentences and tables.
    pub(crate) spans: Vec<String>,
    /// Where links and pictures point.
    pub(crate) links: Vec<String>,
    /// What may follow `#` in a link to this page.
    pub(crate) anchors: Vec<String>,
}

pub(crate) struct Block {
    /// What follows the opening fence, such as `toml file=mfv.toml`.
    pub(crate) label: String,
    pub(crate) text: String,
    pub(crate) line: usize,
}

impl Page {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let markdown = fs::read_to_string(path).with_context(|| path.display().to_string())?;
        Ok(Self::parse(path.to_owned(), &markdown))
    }

    pub(crate) fn parse(path: PathBuf, markdown: &str) -> Self {
        let mut page = Self { path, ..Self::default() };
        // All the text since the last heading or block began.
        let mut text = String::new();
        let mut label = String::new();
        for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    label = match kind {
                        CodeBlockKind::Fenced(label) => label.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::End(TagEnd::CodeBlock) => {
                    let line = markdown[..range.start].lines().count() + 1;
                    page.blocks.push(Block { label: label.clone(), text: text.clone(), line });
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Text(part) => text.push_str(&part),
                Event::Code(code) => {
                    text.push_str(&code);
                    page.spans.push(code.into_string());
                }
                _ => {}
            }
        }
        page
    }
}

/// GitHub's name for a heading.
fn anchor(heading: &str) -> String {
    let is_kept = |letter: char| letter.is_alphanumeric() || " -_".contains(letter);
    heading.to_lowercase().replace(|letter| !is_kept(letter), "").replace(' ', "-")
}
