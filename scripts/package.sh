#!/usr/bin/env bash
# Installs what is missing, and builds build/clgauge_VERSION_ARCHITECTURE.deb for this release of the system.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/dependencies.sh

install_packages "${build_packages[@]}" dpkg-dev file
configure build
build build --target clgauge
(cd build && cpack)
