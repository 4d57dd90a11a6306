#!/usr/bin/env bash
# Installs what is missing, builds clgauge, and runs it with these arguments.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
source "$root/scripts/dependencies.sh"

install_packages "${build_packages[@]}"
(cd "$root" && configure build && build build --target clgauge)
exec "$root/build/clgauge" "$@"
