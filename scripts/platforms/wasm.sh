#!/usr/bin/env bash
# Runs clippy on the runtime for WebAssembly, and then its example `polled` under Node.
# The standard library's clock and threads compile for this target, and fail only when they are used.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo_for_wasm() {
  scripts/platforms/cargo-for.sh wasm32-unknown-unknown "$1" --locked -p mfv-runtime --features mfv-runtime/sound "${@:2}"
}

cargo_for_wasm clippy -p mfv-format --lib --example polled -- -D warnings
# Cargo's messages say where the module is.
cargo_for_wasm build --example polled --message-format json-render-diagnostics | node --input-type=module --eval '
  import assert from "node:assert";
  import { readFileSync } from "node:fs";
  import { text } from "node:stream/consumers";

  const messages = (await text(process.stdin)).trim().split("\n").map((line) => JSON.parse(line));
  const path = messages.find((message) => message.executable).executable;
  // It is given no imports, so it has no way to a clock or a thread. A panic is a trap.
  const { instance } = await WebAssembly.instantiate(readFileSync(path), {});
  assert.equal(instance.exports.main(0, 0), 0);
  console.log("As WebAssembly, the runtime plays and seeks with the right pixels and sound");
'
