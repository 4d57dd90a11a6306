#!/usr/bin/env bash
# Takes a picture of the report of some results, as for the README. Needs build/clgauge and Chromium.
#   scripts/screenshot.sh docs/report.png results/*.json
# FILTER chooses the rows, THEME is light or dark, and SIZE is the window's width and height.
set -euo pipefail

if (($# < 2)); then
  echo "usage: $0 PICTURE.png RESULT..." >&2
  exit 2
fi
picture=$(realpath "$1")
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$(dirname "$0")/../build/clgauge" report "$@" -o "$scratch/report.html"
# The sandbox does not start as root or in most containers, and the page is our own.
chromium --headless --no-sandbox --disable-gpu --disable-background-networking --hide-scrollbars \
  --user-data-dir="$scratch/profile" --window-size="${SIZE:-1400,1140}" --force-device-scale-factor=1.5 \
  --virtual-time-budget=3000 --screenshot="$scratch/report.png" \
  "file://$scratch/report.html?theme=${THEME:-light}&filter=${FILTER:-matmul}" 2>"$scratch/log" ||
  cat "$scratch/log" >&2
mv "$scratch/report.png" "$picture"
