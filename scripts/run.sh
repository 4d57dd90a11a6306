#!/usr/bin/env bash
# Installs what is missing, builds clgauge, and runs it with these arguments.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
source "$root/scripts/dependencies.sh"

install_packages "${build_packages[@]}"
(cd "$root" && configure build && build build --target clgauge)
# An ICD file proves no device: Mesa installs one on every desktop. PoCL makes the CPU one.
if [[ -z ${OCL_ICD_VENDORS-} ]] && ! "$root/build/clgauge" devices &>/dev/null; then install_packages pocl-opencl-icd; fi
exec "$root/build/clgauge" "$@"
