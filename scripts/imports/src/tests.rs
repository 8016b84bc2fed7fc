use std::fs;

use crate::{graph, modules};

fn circles(files: &[(&str, &str)]) -> Vec<Vec<String>> {
    let src = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = src.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    graph::circles(&modules::read(src.path()).unwrap())
}

/// `top` imports `low`, and `low` has this in it.
fn circles_with(root: &str, low: &str) -> Vec<Vec<String>> {
    circles(&[
        ("lib.rs", &format!("mod low; mod top; {root}")),
        ("top/mod.rs", "mod inner; pub use inner::*;"),
        ("top/inner.rs", "use crate::low::Low; pub struct Top;"),
        ("low.rs", &format!("pub struct Low; {low}")),
    ])
}

#[test]
fn one_way_imports_and_test_code_pass() {
    assert!(circles_with("", "use std::fs;").is_empty());
    assert!(circles_with("", "#[cfg(test)] mod tests { use crate::top::Top; }").is_empty());
    assert!(circles_with("pub use top::*; struct Root;", "use crate::Root;").is_empty());
}

#[test]
fn a_circle_names_its_imports() {
    let expected = [
        "low -> top: low mentions crate::top::Top",
        "top -> low: top::inner mentions crate::low::Low",
    ];
    assert_eq!(circles_with("", "use crate::top::Top;"), [expected]);
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    for (root, low) in [
        ("", "use super::{top::{self}};"),
        ("", "fn make() { use crate::top::*; }"),
        ("", "fn make() -> Vec<crate::top::Top> { vec![] }"),
        ("", "fn make() { vec![crate::top::Top]; }"),
        ("", "macro_rules! make { () => { $crate::top::Top } }"),
        ("", r#"#[cfg(feature = "rare")] use crate::top::Top;"#),
        ("pub use top::Top as Other;", "use crate::Other;"),
        ("pub use top::*;", "use crate::Top;"),
    ] {
        assert_eq!(circles_with(root, low).len(), 1, "{root} {low}");
    }
}

#[test]
fn a_circle_of_three_inside_a_folder_is_found() {
    let found = circles(&[
        ("lib.rs", "mod pipeline;"),
        ("pipeline/mod.rs", "mod a; mod b; mod c;"),
        ("pipeline/a.rs", "use super::b::B;"),
        ("pipeline/b.rs", "use super::c::C;"),
        ("pipeline/c.rs", "use crate::pipeline::a::A;"),
    ]);
    assert_eq!(Vec::from_iter(found.iter().map(Vec::len)), [3]);
}
