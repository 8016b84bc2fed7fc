//! Which module imports which of its siblings, and the circles in that.

use std::collections::{BTreeMap, BTreeSet};

use crate::modules::{Modules, Name};

/// For each module, the siblings that it imports, each with an example.
type Graph = BTreeMap<Name, BTreeMap<Name, String>>;

/// Each circle as the imports that make it.
pub fn circles(modules: &Modules) -> Vec<Vec<String>> {
    let graph = graph_of(modules);
    let mut seen = BTreeSet::new();
    let mut circles = Vec::new();
    for start in graph.keys() {
        walk(&graph, &mut vec![start], &mut seen, &mut circles);
    }
    circles
}

fn graph_of(modules: &Modules) -> Graph {
    let mut graph = Graph::new();
    for (user, module) in modules {
        for mention in &module.mentions {
            let mut search = Search { modules, reached: Vec::new(), asked: BTreeSet::new() };
            search.resolve(user, mention);
            for used in search.reached {
                let shared = user.iter().zip(&used).take_while(|(a, b)| a == b).count();
                // A module and those inside it may use each other.
                let (Some(from), Some(to)) = (user.get(..=shared), used.get(..=shared)) else {
                    continue;
                };
                let example = format!(
                    "{} -> {}: {} mentions {}",
                    from.join("::"),
                    to.join("::"),
                    user.join("::"),
                    mention.join("::")
                );
                graph.entry(from.to_vec()).or_default().entry(to.to_vec()).or_insert(example);
            }
        }
    }
    graph
}

/// Follows one path to where its item is defined.
struct Search<'a> {
    modules: &'a Modules,
    /// The modules that the path leads through.
    reached: Vec<Name>,
    /// Each name is looked for once in a module, since globs may lead back to it.
    asked: BTreeSet<(Name, String)>,
}

impl Search<'_> {
    /// `path` is as written in `from`. Returns whether it ends at something in this crate.
    fn resolve(&mut self, from: &Name, path: &[String]) -> bool {
        let mut at = from.clone();
        for (index, part) in path.iter().enumerate() {
            let child = [&at[..], std::slice::from_ref(part)].concat();
            match part.as_str() {
                "crate" => at.clear(),
                "self" => {}
                "super" => drop(at.pop()),
                _ if self.modules.contains_key(&child) => at = child,
                _ => {
                    self.reached.push(at.clone());
                    return self.resolve_item(&at, &path[index..]);
                }
            }
        }
        self.reached.push(at);
        true
    }

    /// `path` starts with something that is no child of `owner`: its own item, or a re-export.
    fn resolve_item(&mut self, owner: &Name, path: &[String]) -> bool {
        let Some(module) = self.modules.get(owner) else { return false };
        if !self.asked.insert((owner.clone(), path[0].clone())) {
            return false;
        }
        let mut is_found = module.definitions.contains(&path[0]);
        for (alias, target) in &module.aliases {
            if *alias == path[0] {
                is_found |= self.resolve(owner, &[&target[..], &path[1..]].concat());
            }
        }
        if is_found {
            return true;
        }
        for glob in &module.globs {
            let before = self.reached.len();
            if self.resolve(owner, &[&glob[..], path].concat()) {
                is_found = true;
            } else {
                self.reached.truncate(before);
            }
        }
        is_found
    }
}

/// Goes depth first from the end of `trail`.
fn walk<'a>(
    graph: &'a Graph,
    trail: &mut Vec<&'a Name>,
    seen: &mut BTreeSet<&'a Name>,
    circles: &mut Vec<Vec<String>>,
) {
    let here = trail[trail.len() - 1];
    if !seen.insert(here) {
        return;
    }
    for next in graph.get(here).into_iter().flat_map(BTreeMap::keys) {
        let start = trail.iter().position(|name| *name == next);
        trail.push(next);
        match start {
            Some(start) => {
                let steps = trail[start..].windows(2);
                circles.push(steps.map(|step| graph[step[0]][step[1]].clone()).collect());
            }
            None => walk(graph, trail, seen, circles),
        }
        trail.pop();
    }
}
