#!/usr/bin/env bash
# Takes a picture of one of clgauge's pages, as for the README. Needs Chromium.
#   scripts/screenshot.sh docs/diagnosis.png potential.html
# SIZE is the window's width and height.
set -euo pipefail

if (($# != 2)); then
  echo "usage: $0 PICTURE.png PAGE.html" >&2
  exit 2
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The sandbox does not start as root or in most containers, and the page is our own.
chromium --headless --no-sandbox --disable-gpu --disable-background-networking --hide-scrollbars \
  --user-data-dir="$scratch/profile" --window-size="${SIZE:-1100,900}" --force-device-scale-factor=1.5 \
  --virtual-time-budget=3000 --screenshot="$scratch/page.png" "file://$(realpath "$2")" 2>"$scratch/log" ||
  cat "$scratch/log" >&2
mv "$scratch/page.png" "$1"
