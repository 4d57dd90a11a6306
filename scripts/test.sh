#!/usr/bin/env bash
# Installs what is missing, builds the tests, and runs them. Other arguments go to CTest.
#   --sanitize  first: build with Clang, AddressSanitizer and UndefinedBehaviorSanitizer, in build-sanitize/
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/dependencies.sh

folder=build
packages=("${build_packages[@]}" "${test_packages[@]}")
options=(-DCLGAUGE_TESTS=ON)
if [[ -n ${CI-} ]]; then options+=(-DCLGAUGE_WARNINGS_AS_ERRORS=ON); fi
if [[ ${1-} == --sanitize ]]; then
  shift
  folder=build-sanitize
  packages+=("${sanitizer_packages[@]}")
  options+=(-DCLGAUGE_SANITIZE=ON -DCMAKE_CXX_COMPILER=clang++-16 -DCMAKE_CXX_FLAGS_RELEASE=-O1)
  # Drivers keep memory until the process ends, and the faulty one is loaded ahead of the sanitizer.
  export ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0:abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1
fi

install_packages "${packages[@]}"
configure "$folder" "${options[@]}"
build "$folder"
ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure "$@"
