# shellcheck shell=bash
# The packages that clgauge needs, by their names in Debian and Ubuntu. The other scripts source this.
# shellcheck disable=SC2034

build_packages=(
  g++ cmake ninja-build pkg-config git
  libbenchmark-dev ocl-icd-opencl-dev opencl-clhpp-headers libtbb-dev libhwy-dev
  libboost-dev libcli11-dev libfmt-dev rapidjson-dev libxxhash-dev libcereal-dev
  libtomlplusplus-dev libmuparser-dev libjs-chart.js
  libclblast-dev libopenblas-dev # optional: matmul's peers
)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev pocl-opencl-icd)
sanitizer_packages=(clang-16 libclang-rt-16-dev)
lint_packages=(clang-format-16 clang-tidy-16 shellcheck python3-venv)

# Optional: init, diagnose and tune need Clang 16 to 20, and Debian 12's default is 14.
if grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
  build_packages+=(libclang-16-dev libclang-cpp16-dev llvm-16-dev)
else
  build_packages+=(libclang-dev libclang-cpp-dev llvm-dev)
fi
# Debian 13 has no Oclgrind.
grep -qsx VERSION_CODENAME=trixie /etc/os-release || test_packages+=(oclgrind)
# Ubuntu has Chromium only as a snap, so there the page's browser test runs only if one is installed.
if grep -qsx ID=debian /etc/os-release; then test_packages+=(chromium); fi

# Stops before anything is installed if this release's packages cannot build clgauge.
require_recent_system() {
  local ID='' VERSION_ID='' PRETTY_NAME='' oldest
  # shellcheck source=/dev/null
  source "${OS_RELEASE:-/etc/os-release}"
  case $ID in
    debian) oldest=12 ;;
    ubuntu) oldest=24.04 ;;
    *) return 0 ;;
  esac
  # Debian's testing and unstable have no number.
  if [[ -z $VERSION_ID ]] || dpkg --compare-versions "$VERSION_ID" ge "$oldest"; then return 0; fi
  echo "$PRETTY_NAME is too old: clgauge needs Debian 12, Ubuntu 24.04 or later. Nothing was installed." >&2
  exit 2
}

# Installs those of the packages that are missing, saying so first. Without apt, lists them and goes on.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If the build fails, install your system's equivalents of: $*" >&2
    return
  fi
  require_recent_system
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with apt: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER [CMAKE OPTION...], from the project's root. An existing folder keeps its generator.
configure() {
  local generator=()
  if [[ ! -e $1/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  cmake -S . -B "$1" "${generator[@]}" "${@:2}" --log-level=WARNING >&2
}

# build FOLDER [CMAKE OPTION...]
build() {
  cmake --build "$1" --parallel "$(nproc)" "${@:2}" >&2
}
