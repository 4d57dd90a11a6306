#!/usr/bin/env bash
# Checks the format of the given files, or of all, and runs clang-tidy on them. Needs a configured build/.
set -euo pipefail
cd "$(dirname "$0")/.."

files=("$@")
((${#files[@]})) || mapfile -t files < <(git ls-files '*.h' '*.cpp' '*.cl')

clang-format-16 --dry-run --Werror "${files[@]}"
printf '%s\n' "${files[@]}" | { grep '\.cpp$' || true; } |
  xargs --no-run-if-empty -n 1 -P "$(nproc)" clang-tidy-16 -p build --quiet --extra-arg=-Wno-unknown-warning-option 2> >(grep -v 'warnings generated' >&2)
