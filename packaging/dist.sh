#!/usr/bin/env bash
# Makes the archive for artists in target/dist: mfv, the libraries that it loads, and their licences.
# Each system's file has `bundle PROGRAM FOLDER`, which also prints a line for each package taken,
# and `pack NAME`.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

case "$(uname)" in
  Linux) system=linux suffix= ;;
  Darwin) system=macos suffix= ;;
  MINGW* | MSYS*) system=windows suffix=.exe ;;
  *) echo "There is no recipe for an archive on $(uname)" >&2 && exit 1 ;;
esac
# shellcheck source=packaging/linux.sh
source "packaging/$system.sh"

# Prints a line for each crate, and copies the licence texts that it ships.
crate_licences() {
  local name version licence text
  cargo tree --locked -p mfv-cli --edges normal --prefix none --format '{p}|{l}' |
    sed -E 's/ \([^|]*\)\|/|/; s/ \(\*\)$//; s/ v/|/' | sort -u |
    while IFS='|' read -r name version licence; do
      echo "$name $version: $licence"
      for text in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-$version"/{LICEN[CS]E,[Ll]icen[cs]e,COPYING,COPYRIGHT,NOTICE,UNLICENSE}*; do
        mkdir -p "$1/$name-$version"
        cp -R "$text" "$1/$name-$version/"
      done
    done
}

cargo build --locked --release -p mfv-cli --bin mfv
program="${CARGO_TARGET_DIR:-target}/release/mfv$suffix"
version="$("$program" --version | tr -d '\r')"
name="mfv-${version#mfv }-$system-$(uname -m)"
folder="target/dist/$name"

rm -rf "$folder"
mkdir -p "$folder/licences" "$folder/docs"
cp "$program" "$folder/"
cp packaging/README.txt CHANGELOG.md "$folder/"
cp docs/*.{md,png,svg} "$folder/docs/"
cp LICENSE-* "$folder/licences/"
cp -R fixtures/glow "$folder/example"
bundle "$folder/mfv$suffix" "$folder" >"$folder/licences/libraries.txt"
crate_licences "$folder/licences/crates" >"$folder/licences/crates.txt"
git rev-parse HEAD >"$folder/licences/commit.txt" 2>/dev/null || rm "$folder/licences/commit.txt"

# With no search path of the builder's, a library that was missed shows here on Windows.
(cd "$folder" && PATH="" "./mfv$suffix" convert --quiet example --fps 30 -o check.mfv && rm check.mfv)

cd target/dist
pack "$name"
rm -rf "$name"
ls -d "$PWD/$name".*
