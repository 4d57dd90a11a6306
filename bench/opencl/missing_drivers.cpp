#include "opencl/missing_drivers.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include <dlfcn.h>
#include <fmt/format.h>

#include "support/text.h"

namespace clgauge::opencl {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNvidiaLibrary = "libnvidia-opencl.so.1";

// Each ICD file, and the library that it names.
std::map<fs::path, std::string> ReadIcdFiles(const fs::path& folder) {
  std::map<fs::path, std::string> libraries;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    const fs::path& file = entry.path();
    if (file.extension() == ".icd") std::getline(std::ifstream(file), libraries[file]);
  }
  return libraries;
}

// Drivers do not survive being unloaded, so the library stays.
bool Loads(const std::string& library) { return dlopen(library.c_str(), RTLD_LAZY) != nullptr; }

}  // namespace

std::vector<std::string> FindMissingDrivers() {
  const char* chosen = std::getenv("OCL_ICD_VENDORS");
  const fs::path folder = chosen != nullptr && *chosen != '\0' ? chosen : "/etc/OpenCL/vendors";
  const std::map<fs::path, std::string> libraries = ReadIcdFiles(folder);

  std::vector<std::string> causes;
  if (libraries.empty()) {
    causes.push_back(fmt::format(
        "There is no ICD file in {}, so no driver is registered. Install your GPU's OpenCL driver, or "
        "pocl-opencl-icd for the CPU.",
        folder.string()));
  }
  for (const auto& [file, library] : libraries) {
    if (Loads(library)) continue;
    causes.push_back(
        fmt::format("{} names a library that does not load: {}", file.string(), OneLine(dlerror())));
  }
  const bool nvidia_is_registered = std::ranges::any_of(
      libraries, [](const auto& icd) { return icd.second.find("nvidia") != std::string::npos; });
  if (!nvidia_is_registered && Loads(kNvidiaLibrary)) {
    causes.push_back(
        fmt::format("NVIDIA's driver is here without its ICD file, as in most containers. As root, run: "
                    "mkdir -p {0} && echo {1} > {0}/nvidia.icd",
                    ShellQuote(folder.string()), kNvidiaLibrary));
  }
  return causes;
}

}  // namespace clgauge::opencl
