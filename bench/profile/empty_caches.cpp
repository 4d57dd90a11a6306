#include "profile/empty_caches.h"

#include <cstdlib>
#include <set>
#include <string>

#include <fmt/format.h>

#include "support/terminal.h"

namespace clgauge::profile {
namespace {

namespace fs = std::filesystem;

fs::path AbsoluteFolderIn(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value == '/' ? value : "";
}

bool HasLargeFile(const fs::path& folder) {
  constexpr std::uintmax_t kLarge = 32 << 20;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (std::error_code no_file; entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (entry->file_size(no_file) >= kLarge && !no_file) return true;
  }
  return false;
}

bool HidesNoSource(const fs::path& cache) {
  static const std::set<std::string> of_drivers{
      "clgauge", "comgr", "mesa_shader_cache", "mesa_shader_cache_db", "neo_compiler_cache", "pocl"};
  return of_drivers.contains(cache.filename()) || HasLargeFile(cache);
}

void LinkEntries(const fs::path& from, const fs::path& to, bool (*is_wanted)(const fs::path&)) {
  fs::create_directory(to);
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(from, absent)) {
    if (is_wanted(entry)) fs::create_symlink(entry, to / entry.filename());
  }
}

}  // namespace

EmptyCaches::EmptyCaches() : real_home_(AbsoluteFolderIn("HOME")) {
  // The folders of these two can be set apart from all others.
  environment_ = {{"PYOPENCL_NO_CACHE", "1"}, {"OPENCV_OPENCL_CACHE_ENABLE", "0"}};
  if (const fs::path cache = AbsoluteFolderIn("XDG_CACHE_HOME"); !cache.empty()) {
    LinkEntries(cache, scratch_.path() / "cache", HidesNoSource);
    environment_["XDG_CACHE_HOME"] = scratch_.path() / "cache";
  }
  if (std::error_code absent; !fs::is_directory(real_home_, absent)) return;
  const fs::path home = scratch_.path() / "home";
  LinkEntries(real_home_, home, [](const fs::path& entry) { return entry.filename() != ".cache"; });
  LinkEntries(real_home_ / ".cache", home / ".cache", HidesNoSource);
  environment_["HOME"] = home;
}

EmptyCaches::~EmptyCaches() {
  std::error_code error;
  for (const fs::path& entry : fs::directory_iterator(scratch_.path() / "home", error)) {
    const fs::path real = real_home_ / entry.filename();
    if (entry.filename() == ".cache" || fs::read_symlink(entry, error) == real) continue;
    fs::rename(entry, real, error);
    constexpr auto kAll =
        fs::copy_options::recursive | fs::copy_options::overwrite_existing | fs::copy_options::copy_symlinks;
    if (error) fs::copy(entry, real, kAll, error);  // it is on another file system
    if (error)
      Warn(fmt::format("cannot move what the program wrote to {}: {}", real.string(), error.message()));
  }
}

}  // namespace clgauge::profile
