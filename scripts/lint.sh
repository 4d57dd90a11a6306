#!/usr/bin/env bash
# Checks the format of the given files, or of all, and runs the linters on them.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/dependencies.sh

install_packages "${build_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}"
configure build -DCLGAUGE_TESTS=ON

files=("$@")
((${#files[@]})) || mapfile -t files < <(git ls-files)

# on_files REGEX COMMAND...
on_files() {
  printf '%s\n' "${files[@]}" | { grep -E "$1" || true; } | xargs --no-run-if-empty -d '\n' "${@:2}"
}

on_files '\.(h|cpp|cl)$' clang-format-16 --dry-run --Werror
on_files '\.sh$|^\.ci/run$' shellcheck --external-sources
on_files '\.cpp$' -n 1 -P "$(nproc)" clang-tidy-16 -p build --quiet --extra-arg=-Wno-unknown-warning-option \
  --extra-arg=-fno-caret-diagnostics
