#!/usr/bin/env bash
# Builds only the converter, converts a sample clip, and opens the report on it.
set -euo pipefail
cd "$(dirname "$0")/.."

mfv() {
  cargo run --locked --profile quick -p mfv-cli --no-default-features --features convert "$@"
}
asset=target/demo/glow.mfv
page="$PWD/target/demo/glow.html"
mfv -- convert fixtures/glow --fps 30 -o "$asset"
mfv --quiet -- compare fixtures/glow "$asset" --html "$page"

echo
echo "The asset is $PWD/$asset"
echo "The report, which plays it beside its source, is $page"
case "$(uname)" in
  Darwin) open "$page" ;;
  MINGW* | MSYS*) start "" "$(cygpath -w "$page")" ;;
  *)
    # With no desktop, xdg-open would start a text browser, which cannot play the page.
    if [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ] && command -v xdg-open >/dev/null; then
      xdg-open "$page" >/dev/null 2>&1 &
    fi
    ;;
esac
