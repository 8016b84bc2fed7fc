#!/usr/bin/env bash
# Shows that the simulation and the thread exploration can fail. Each safeguard below is taken out of
# a copy of the workspace, and each suite that is named must then fail, for the reason that is given.
set -euo pipefail
cd "$(dirname "$0")/../.."

export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}" CARGO_INCREMENTAL=1 RUST_BACKTRACE=0
unset MFV_SIM_SEED
copy="$CARGO_TARGET_DIR/tmp/mutant"
rm -rf "$copy" && mkdir -p "$copy"
git ls-files -z | tar --null -T - -c | tar -x -C "$copy"

# An unoptimised crate builds fastest, and no other build uses this profile, so a mutant is never
# mistaken for the real crate. `opengl` is the cheapest feature that brings the native bridge.
test=(
  cargo test --quiet --locked --manifest-path "$copy/Cargo.toml" -p mfv-runtime --lib
  --no-default-features --features opengl
  --config profile.dev.package.mfv-runtime.opt-level=0 --config profile.dev.package.mfv-runtime.debug=false
)

fail() {
  [ ! -f "$copy/log" ] || cat "$copy/log" >&2
  echo "$1" >&2
  exit 1
}

# mutate NAME FILE OLD NEW REASON SUITE...
mutate() {
  local name=$1 file="mfv-runtime/src/$2" old=$3 new=$4 reason=$5 source suite found
  rm -f "$copy/log"
  [ "$(grep -cF -- "$old" "$file")" = 1 ] || fail "$file does not have this on exactly one line: $old"
  source=$(<"$file")
  printf '%s\n' "${source/"$old"/"$new"}" >"$copy/$file"
  "${test[@]}" --no-run >"$copy/log" 2>&1 || fail "Without $name, the crate does not compile"

  echo "Without $name:"
  for suite in "${@:6}"; do
    if "${test[@]}" "tests::$suite" >"$copy/log" 2>&1; then
      fail "$suite passes without $name"
    fi
    found=$(grep -m1 -oE "$reason" "$copy/log") || fail "$suite fails, but not with: $reason"
    echo "    $suite fails: ${found%%$'\n'*}"
  done
  cp "$file" "$copy/$file"
}

mutate "the generation check" player/progress.rs \
  'frame.generation == playhead.generation' 'true' \
  'was published during a seek' \
  simulation::{swapped,in_place,native} threads::{swapped,in_place,native}::a_replaced_seek_is

mutate "the check before a write in place" host/presenter.rs \
  'in_place && !self.count_as_submitted(frame)' 'in_place && !self.count_as_submitted(frame) && false' \
  'the texture holds another frame' \
  simulation::{in_place,native} threads::{in_place,native}::a_replaced_seek_leaves

mutate "the fence wait before a write" session/textures.rs \
  'self.bridge.has_spare_texture()' 'true' \
  'a frame was written over what the GPU was reading' \
  simulation::{swapped,in_place,native}

mutate "the fence wait before a lease goes back" session/textures.rs \
  '!fence.has_passed()' 'false' \
  'a surface was freed while the GPU was reading it' \
  simulation::{swapped,in_place,native}

mutate "the fence wait in retirement" session/retirement.rs \
  'textures.is_unused()' 'true' \
  'a texture was freed while the GPU was using it' \
  simulation::{swapped,in_place} threads::{swapped,in_place}::closing_at_any_moment

mutate "the fence wait in native retirement" output/gpu/native/shared.rs \
  '*point <= completed' 'true' \
  'a (texture|slot) was freed while the GPU was using it' \
  simulation::native threads::native::closing_at_any_moment

mutate "the wait for a native host to submit its draws" output/gpu/native/shared.rs \
  'is_submitted(&it.visits)' 'true' \
  'a texture was (used after it was freed|freed while the GPU was using it)' \
  simulation::native

mutate "the fence wait before the guard frees a picture" session/guard/bench.rs \
  '.all(|it| it.has_passed())' '.all(|_| true)' \
  'a (texture|surface) was freed while the GPU was (using|reading) it' \
  simulation::{swapped,in_place}

mutate "the rise of labels at a seam" session/planner.rs \
  '(key.0, self.unused_label)' '(key.0, 0)' \
  'a label did not rise' \
  simulation::swapped
