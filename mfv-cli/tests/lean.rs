//! With default features off: `cargo test -p mfv-cli --no-default-features --test lean`.
#![cfg(not(feature = "convert"))]

use std::process::Command;

const MFV: &str = env!("CARGO_BIN_EXE_mfv");

fn run(program: &str, line: &str) -> (Option<i32>, String) {
    let mut command = Command::new(program);
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures"));
    let output = command.args(line.split(' ')).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

#[test]
fn it_validates_and_inspects_and_says_what_it_cannot_do() {
    for (line, status, words) in [
        ("validate v1 --manifest v1/mfv.toml", 0, "2 files checked, 0 failed"),
        ("validate v1 --max-bytes 20k", 1, "[too-large]"),
        ("inspect v1/glow.mfv", 0, "H.264 high"),
        ("validate frozen/checksums.mfv", 0, "1 file checked, 0 failed"),
        ("validate frozen/changing-pps.mfv", 1, "[changing-parameters]"),
        ("validate v1 --deep", 2, "has no decoder"),
        ("convert glow", 2, "unrecognized subcommand"),
    ] {
        let (code, said) = run(MFV, line);
        assert!(code == Some(status) && said.contains(words), "{line}: {code:?} {said}");
    }
}

#[test]
fn it_finds_a_flipped_bit() {
    let original = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/frozen/checksums.mfv");
    let mut bytes = std::fs::read(original).unwrap();
    *bytes.last_mut().unwrap() ^= 0x10;
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/flipped.mfv");
    std::fs::write(path, bytes).unwrap();
    let output = Command::new(MFV).args(["validate", path]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.code() == Some(1) && said.contains("[checksum-mismatch]"), "{said}");
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn it_loads_no_library_but_the_c_runtime() {
    let listing = String::from_utf8(Command::new("ldd").arg(MFV).output().unwrap().stdout).unwrap();
    let runtime = [
        "linux-vdso",
        "ld-linux",
        "libc.so",
        "libm.so",
        "libgcc_s",
        "libdl",
        "libpthread",
        "librt",
    ];
    assert!(listing.contains("libc.so"), "{listing}");
    assert!(
        listing.lines().all(|line| runtime.iter().any(|name| line.contains(name))),
        "{listing}"
    );
}

#[test]
fn it_misses_an_asset_that_the_manifest_names() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("lean-library");
    let _ = std::fs::remove_dir_all(&folder);
    let write = |name: &str, bytes: &[u8]| {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), bytes).unwrap();
    };
    let validate = || Command::new(MFV).arg("validate").current_dir(&folder).output().unwrap();
    let asset = include_bytes!("../../fixtures/v1/star.mfv");
    write("mfv.toml", b"[[clip]]\nsource = 'art/**/*'\n[[clip]]\nsource = 'elsewhere/intro.mov'");
    for name in ["art/fx/a.mov", "art/fx/preview.png", "art/fx/b/0.png", "art/fx/b/1.png"] {
        write(name, b"version https://git-lfs.github.com/spec/v1");
    }
    write("build/art/fx/a.mfv", asset);

    let said = String::from_utf8(validate().stdout).unwrap();
    assert_eq!(said.matches("[missing-asset]").count(), 2, "{said}");
    write("build/art/fx/b.mfv", asset);
    assert_eq!(validate().status.code(), Some(1));
    write("build/elsewhere/intro.mfv", asset);
    assert_eq!(validate().status.code(), Some(0));
}
