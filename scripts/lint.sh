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

# Debian 12 has no ruff, so Python's tools come from PyPI.
tools=build/python-tools/bin
if [[ " ${files[*]} " == *'.py '* && ! -x $tools/ruff ]]; then
  python3 -m venv build/python-tools
  $tools/pip install --quiet --disable-pip-version-check mypy==1.13.0 ruff==0.8.4
fi

on_files '\.py$' $tools/ruff format --check
on_files '\.py$' $tools/ruff check
on_files '\.py$' $tools/mypy --config-file scripts/peers/pyproject.toml
on_files '\.(h|cpp|cl|cu)$' clang-format-16 --dry-run --Werror
on_files '\.sh$|^\.ci/run$' shellcheck --external-sources

# Prints what is compiled for each source: the unit that includes it, or else itself.
units_of() {
  local source units
  mapfile -t units < <(grep -oP '"file": "\K.*/Unity/[^"]*' build/compile_commands.json)
  while read -r source; do grep -lF "/$source\"" /dev/null "${units[@]}" || echo "$source"; done
}

on_files '\.cpp$' printf '%s\n' | units_of | sort -u |
  xargs --no-run-if-empty -d '\n' -n 1 -P "$(nproc)" clang-tidy-16 -p build --quiet \
    --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics
