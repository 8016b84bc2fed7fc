# Runs the tests on each system that the command is made for.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # A missing snapshot must fail, not be written.
  INSTA_UPDATE: "no"
  CARGO_INCREMENTAL: "0"

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: ./run test

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: ./run test

  windows:
    runs-on: windows-2022
    defaults:
      run:
        shell: msys2 {0}
    steps:
      # The snapshots have Unix line ends.
      - run: git config --global core.autocrlf false
        shell: pwsh
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          update: true
          install: git
          pacboy: clang:p ffmpeg:p gcc:p just:p ninja:p pkgconf:p rust:p
      - run: |
          LIBCLANG_PATH="$(cygpath -m "$MINGW_PREFIX/bin")"
          CARGO_TARGET_DIR="$(cygpath -m "$PWD/target")"
          export CARGO_TARGET_DIR LIBCLANG_PATH
          ./run test
