#!/usr/bin/env bash
# Compiles split.frag for Vulkan, and checks it for OpenGL ES. It needs glslang-tools.
set -euo pipefail
cd "$(dirname "$0")/../../mfv-runtime/src/output/gpu/shaders"

with_version() { echo "#version $1" && cat split.frag; }
with_version "300 es" | glslangValidator --stdin -S frag
# With -g it holds its source, by which a test knows that it is current.
with_version 450 | glslangValidator --stdin -S frag -V -g -o generated/split.spv
