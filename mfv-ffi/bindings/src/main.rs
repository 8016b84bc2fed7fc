//! Writes the C header and the C# declarations of `mfv-ffi`. Its test fails when they are stale.

use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const HEADER: &str = "include/mfv.h";
const DECLARATIONS: &str = "../integrations/unity/package/Core/Native.g.cs";
/// Fields hold these as plain integers, since a caller may put any number there.
const INPUT_ENUMS: [&str; 3] = ["MfvBlending", "MfvDecoder", "MfvPositionKind"];
/// The Unity package's own interface has these.
const PUBLIC_ENUMS: [&str; 3] = ["MfvDecoder", "MfvState", "MfvStatus"];
/// The plugin makes its own renderer.
const NOT_FOR_UNITY: [&str; 2] = ["mfv_renderer_", "mfv_vulkan_"];

fn ffi() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// In the same order on every machine.
fn sources(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(sources(&path)?);
        } else if path.extension().is_some_and(|it| it == "rs") {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

fn header() -> Result<String> {
    let mut config = cbindgen::Config {
        language: cbindgen::Language::C,
        header: Some(include_str!("preamble.h").trim_end().into()),
        include_guard: Some("MFV_H".into()),
        cpp_compat: true,
        usize_is_size_t: true,
        no_includes: true,
        sys_includes: vec!["stddef.h".into(), "stdint.h".into()],
        documentation_style: cbindgen::DocumentationStyle::C99,
        style: cbindgen::Style::Both,
        ..Default::default()
    };
    config.enumeration.rename_variants = cbindgen::RenameRule::QualifiedScreamingSnakeCase;
    config.export.include = INPUT_ENUMS.map(String::from).into();
    let builder = cbindgen::Builder::new().with_config(config).with_src(ffi().join("src/lib.rs"));
    let mut text = Vec::new();
    builder.generate()?.write(&mut text);
    Ok(String::from_utf8(text)?)
}

fn declarations() -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let path = scratch.path().join("Native.cs");
    sources(&ffi().join("src"))?
        .iter()
        .fold(csbindgen::Builder::new(), |builder, source| builder.input_extern_file(source))
        .method_filter(|name| {
            name.starts_with("mfv_") && !NOT_FOR_UNITY.iter().any(|it| name.starts_with(it))
        })
        .always_included_types(INPUT_ENUMS)
        .csharp_generate_const_filter(|name| name.starts_with("MFV_"))
        .csharp_namespace("Mfv")
        .csharp_class_name("Native")
        .csharp_dll_name("mfv_ffi")
        .csharp_dll_name_if("UNITY_IOS && !UNITY_EDITOR", "__Internal")
        .csharp_use_function_pointer(false)
        .csharp_use_nint_types(false)
        .generate_csharp_file(&path)?;
    Ok(PUBLIC_ENUMS.iter().fold(fs::read_to_string(path)?, |text, name| {
        text.replace(&format!("internal enum {name} "), &format!("public enum {name} "))
    }))
}

fn main() -> Result<()> {
    fs::write(ffi().join(HEADER), header()?)?;
    Ok(fs::write(ffi().join(DECLARATIONS), declarations()?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_files_are_current() {
        for (path, made) in [(HEADER, header()), (DECLARATIONS, declarations())] {
            let committed = fs::read_to_string(ffi().join(path)).unwrap();
            let is_current = committed.lines().eq(made.unwrap().lines());
            assert!(is_current, "{path} is stale: ./run bindings");
        }
    }

    #[test]
    fn every_function_states_its_thread_and_has_a_panic_barrier() {
        let cannot_panic = ["mfv_abi_version(", "mfv_last_error(", "mfv_status_message("];
        let mut count = 0;
        for path in sources(&ffi().join("src")).unwrap() {
            let source = fs::read_to_string(path).unwrap().replace('\r', "");
            let parts: Vec<_> = source.split("#[unsafe(no_mangle)]\n").collect();
            for (before, after) in parts.iter().zip(&parts[1..]) {
                let function = after.split_once(" fn ").unwrap().1.split("\n}\n").next().unwrap();
                let has_thread = before.lines().last().unwrap().starts_with("/// Thread: ");
                assert!(has_thread || !function.starts_with("mfv_"), "no thread rule: {function}");
                let is_safe = cannot_panic.iter().any(|name| function.starts_with(name));
                assert!(is_safe || function.contains(" guard"), "no barrier: {function}");
                count += 1;
            }
        }
        assert!(count >= header().unwrap().matches("// Thread: ").count() && count > 0);
    }
}
