//! Reading a crate's source into its modules, and the paths that each mentions.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{
    Item, UseTree,
    visit::{self, Visit},
};

/// The parts of a path. A module's own counts from the crate's root.
pub type Name = Vec<String>;
pub type Modules = BTreeMap<Name, Module>;

/// Every feature and platform at once.
#[derive(Default)]
pub struct Module {
    /// As they are written.
    pub mentions: Vec<Name>,
    /// What each `use` brings in, under its name here.
    pub aliases: Vec<(String, Name)>,
    pub globs: Vec<Name>,
    pub definitions: Vec<String>,
}

pub fn read(src: &Path) -> Result<Modules> {
    let mut modules = Modules::new();
    add(&mut modules, Vec::new(), &parse(&src.join("lib.rs"))?, src)?;
    Ok(modules)
}

fn parse(file: &Path) -> Result<Vec<Item>> {
    let name = || file.display().to_string();
    let text = fs::read_to_string(file).with_context(name)?;
    Ok(syn::parse_file(&text).with_context(name)?.items)
}

/// `folder` is where the module's children are.
fn add(modules: &mut Modules, name: Name, items: &[Item], folder: &Path) -> Result<()> {
    for item in items {
        if is_for_tests(item) {
            continue;
        }
        let module = modules.entry(name.clone()).or_default();
        let Item::Mod(child) = item else {
            module.definitions.extend(defined_name(item));
            module.visit_item(item);
            continue;
        };
        let child_name = [&name[..], &[child.ident.to_string()]].concat();
        let child_folder = folder.join(child.ident.to_string());
        match &child.content {
            Some((_, items)) => add(modules, child_name, items, &child_folder)?,
            None => {
                let file = child_folder.with_extension("rs");
                let file = if file.exists() { file } else { child_folder.join("mod.rs") };
                add(modules, child_name, &parse(&file)?, &child_folder)?;
            }
        }
    }
    Ok(())
}

fn is_for_tests(item: &Item) -> bool {
    let attributes = match item {
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => return false,
    };
    attributes.iter().any(|attribute| {
        let text = attribute.meta.to_token_stream().to_string().replace(' ', "");
        text == "cfg(test)" || text.starts_with("cfg(all(test,")
    })
}

fn defined_name(item: &Item) -> Option<String> {
    let ident = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(ident.to_string())
}

impl Module {
    fn add_use(&mut self, mut path: Name, tree: &UseTree) {
        let (last, alias) = match tree {
            UseTree::Path(part) => {
                path.push(part.ident.to_string());
                return self.add_use(path, &part.tree);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(path.clone(), tree);
                }
                return;
            }
            UseTree::Glob(_) => {
                self.globs.push(path.clone());
                return self.mentions.push(path);
            }
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(name) => (&name.ident, Some(name.rename.to_string())),
        };
        if last != "self" {
            path.push(last.to_string());
        }
        if let Some(alias) = alias.or(path.last().cloned()) {
            self.aliases.push((alias, path.clone()));
        }
        self.mentions.push(path);
    }

    /// A macro's or an attribute's arguments are not parsed, so this looks for `a::b` in them.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let mut path = Name::new();
        let mut colons = 0;
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(word) if colons == 2 => path.push(word.to_string()),
                TokenTree::Ident(word) => {
                    self.add_path(std::mem::replace(&mut path, vec![word.to_string()]));
                }
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                _ => {}
            }
            colons = 0;
        }
        self.add_path(path);
    }

    /// One word alone is a local name, or was counted at its `use`.
    fn add_path(&mut self, path: Name) {
        if path.len() > 1 {
            self.mentions.push(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if item.leading_colon.is_none() {
            self.add_use(Name::new(), &item.tree);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            self.add_path(path.segments.iter().map(|part| part.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_tokens(call.tokens.clone());
        visit::visit_macro(self, call);
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        self.add_tokens(list.tokens.clone());
    }

    /// `pub(in path)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}
