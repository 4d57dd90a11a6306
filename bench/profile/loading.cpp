#include "profile/loading.h"

#include <algorithm>
#include <cstdlib>
#include <regex>
#include <string>
#include <vector>

#include <dlfcn.h>
#include <sys/auxv.h>

#include "layer/format/basics.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/text.h"

namespace clgauge::profile {
namespace {

namespace fs = std::filesystem;
using layer::kLayersVariable;

constexpr const char* kLoaderName = "libOpenCL.so.1";

std::vector<std::string> ListIn(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr || *value == '\0' ? std::vector<std::string>() : Split(value, ':');
}

void Prepend(Environment& environment, const char* variable, const fs::path& entry) {
  std::vector<std::string> list = ListIn(variable);
  if (std::ranges::find(list, entry.string()) == list.end())
    list.insert(list.begin(), entry);  // as under `profile`
  environment[variable] = Join(list, ":");
}

fs::path FindLayer() {
  const fs::path own_folder = fs::read_symlink(OwnExecutable()).parent_path();
  const fs::path installed = (own_folder / CLGAUGE_LIB_FROM_BIN).lexically_normal();
  for (const fs::path& folder : {own_folder, installed}) {
    if (fs::path layer = folder / "libclgauge_layer.so"; fs::exists(layer)) return layer;
  }
  throw UsageError("libclgauge_layer.so is neither in {} nor in {}: install clgauge again",
                   own_folder.string(), installed.string());
}

fs::path LibraryAt(const void* address) {
  Dl_info library{};
  return dladdr(address, &library) == 0 ? "" : library.dli_fname;
}

// Empty unless the program links one. The dynamic linker knows best which, and is quicker to ask than ldd.
fs::path LinkedLoader(const fs::path& program, const Environment& environment = {}) {
  if (program.empty()) return {};
  static const std::regex line(R"(libOpenCL\.so\.1 => (.+) \(0x)");
  const fs::path linker =
      LibraryAt(reinterpret_cast<const void*>(getauxval(AT_BASE)));  // NOLINT(performance-no-int-to-ptr)
  const std::string listed =
      RunCommand({.words = {linker, "--list", fs::absolute(program)}, .environment = environment}).out;
  std::smatch match;
  return std::regex_search(listed, match, line) ? match[1].str() : "";
}

// What a program gets that opens the loader by its name.
fs::path OwnLoader() { return LibraryAt(dlsym(RTLD_DEFAULT, "clGetPlatformIDs")); }

bool Mentions(const fs::path& library, std::string_view text) {
  std::error_code absent;
  return fs::is_regular_file(library, absent) && ReadFile(library).find(text) != std::string::npos;
}

bool HasLayers(const fs::path& loader) { return Mentions(loader, kLayersVariable); }

// Another loader must find the same drivers, or the program would run on another device.
bool FindsSameDrivers(const fs::path& loader, const fs::path& other) {
  const std::string system_folder = std::string(1, '\0') + "/etc/OpenCL/vendors";
  const auto heed_alike = [&](const char* variable) {
    return std::getenv(variable) == nullptr || Mentions(loader, variable) == Mentions(other, variable);
  };
  return Mentions(loader, system_folder) && Mentions(other, system_folder) &&
         heed_alike("OCL_ICD_FILENAMES") && heed_alike("OCL_ICD_VENDORS") && heed_alike("OPENCL_VENDOR_PATH");
}

fs::path FindLoaderWithLayers(const fs::path& replaced) {
  std::vector<std::string> folders = ListIn("LD_LIBRARY_PATH");
  folders.insert(folders.end(),
                 {OwnLoader().parent_path(), "/usr/lib/" CLGAUGE_ARCHITECTURE, "/usr/lib64", "/usr/lib"});
  for (const fs::path folder : folders) {
    if (HasLayers(folder / kLoaderName) && FindsSameDrivers(replaced, folder / kLoaderName))
      return fs::absolute(folder / kLoaderName);
  }
  return {};
}

}  // namespace

Loading ArrangeLoading(const fs::path& program, const fs::path& scratch) {
  Loading loading;
  Prepend(loading.environment, kLayersVariable, FindLayer());
  loading.environment[layer::kAllLayersVariable] = loading.environment[kLayersVariable];
  const fs::path linked = LinkedLoader(program);
  const fs::path loader = linked.empty() ? OwnLoader() : linked;
  if (loader.empty() || HasLayers(loader)) return loading;

  loading.loader_without_layers = loader;
  loading.is_driver = !Mentions(loader, "OpenCL/vendors");
  loading.loader_in_front = FindLoaderWithLayers(loader);
  if (loading.loader_in_front.empty()) return loading;
  for (const char* name : {kLoaderName, "libOpenCL.so"})
    fs::create_symlink(loading.loader_in_front, scratch / name);
  Prepend(loading.environment, "LD_LIBRARY_PATH", scratch);
  // An RPATH beats that. Preloading beats both, but programs with AddressSanitizer refuse it.
  if (!linked.empty() && !HasLayers(LinkedLoader(program, loading.environment))) {
    Prepend(loading.environment, "LD_PRELOAD", scratch / kLoaderName);
  }
  // Unlike other loaders, ocl-icd would sort the platforms, and so give the program another first one.
  if (std::getenv("OCL_ICD_PLATFORM_SORT") == nullptr) loading.environment["OCL_ICD_PLATFORM_SORT"] = "none";
  return loading;
}

}  // namespace clgauge::profile
