#include "opencl/program_cache.h"

#include <cstdlib>

#include "support/files.h"
#include "support/hash.h"

namespace clgauge::opencl {
namespace {

namespace fs = std::filesystem;

// An entry is this line, then the binary. The line ties the binary to the entry's name, so that a file
// copied over another is noticed too.
std::string Header(const fs::path& entry, std::string_view binary) {
  return fmt::format("clgauge {} {} {}\n", entry.stem().string(), binary.size(), HexHash(binary));
}

}  // namespace

fs::path ProgramCache::DefaultFolder() {
  const char* cache_home = std::getenv("XDG_CACHE_HOME");
  if (cache_home != nullptr && *cache_home == '/') return fs::path(cache_home) / "clgauge";
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == '\0') throw UsageError("neither XDG_CACHE_HOME nor HOME is set");
  return fs::path(home) / ".cache" / "clgauge";
}

ProgramCache::ProgramCache(fs::path folder, const Device& device)
    : folder_(std::move(folder)),
      device_identity_(fmt::format("{}\n{}\n{}\n", device.platform, device.name, device.driver)) {}

fs::path ProgramCache::EntryFor(const Source& source) const {
  return folder_ / (HexHash(device_identity_ + source.Hash()) + ".program");
}

std::optional<cl::Program> ProgramCache::Load(const Session& session, const Source& source) const try {
  const fs::path entry = EntryFor(source);
  const std::string content = ReadFile(entry);
  const std::string_view binary = std::string_view(content).substr(content.find('\n') + 1);
  if (binary.empty() || !content.starts_with(Header(entry, binary))) return std::nullopt;
  cl::Program program(session.context(), {session.device()},
                      cl::Program::Binaries{{binary.begin(), binary.end()}});
  program.build(session.device(), source.options.c_str());
  return program;
} catch (const UsageError&) {
  return std::nullopt;
} catch (const cl::Error&) {
  return std::nullopt;
}

void ProgramCache::Store(const Source& source, const cl::Program& program) const {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw UsageError("cannot create {}: {}", folder_.string(), error.message());
  const std::vector<unsigned char> bytes = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
  const std::string binary(bytes.begin(), bytes.end());
  const fs::path entry = EntryFor(source);
  ReplaceFile(entry, Header(entry, binary) + binary);
}

Environment DriverCacheEnvironment(const fs::path& folder) {
  Environment environment;
  for (const char* variable : {"POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "MESA_SHADER_CACHE_DIR",
                               "AMD_COMGR_CACHE_DIR"}) {
    environment[variable] = folder;
  }
  return environment;
}

}  // namespace clgauge::opencl
