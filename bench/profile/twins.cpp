#include "profile/twins.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <optional>
#include <thread>

#include <fmt/format.h>

#include "opencl/discovery.h"
#include "opencl/program_cache.h"
#include "opencl/session.h"
#include "support/channel.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/interrupt.h"
#include "support/process.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::profile {
namespace {

namespace fs = std::filesystem;
using contract::Contract;

// Raise it when CachedTwins or an Identity changes.
constexpr int kTwinsFormat = 1;

fs::path EntryOf(const Contract& contract) {
  const std::string key = Encode(contract.identity) + contract.BuildOptions() + '\0' + contract.source;
  return opencl::ProgramCache::DefaultFolder() / fmt::format("{}.twins{}", HexHash(key), kTwinsFormat);
}

// An entry starts with the hash of its name and its contents, since a driver may crash on a damaged binary.
std::string SealOf(const fs::path& entry, const std::string& contents) {
  return HexHash(entry.filename().string() + contents);
}

std::optional<CachedTwins> LoadTwins(const Contract& contract) {
  const fs::path entry = EntryOf(contract);
  try {
    const std::string sealed = ReadFile(entry);
    const std::string contents = sealed.substr(HexHash("").size());
    if (sealed.starts_with(SealOf(entry, contents))) return Decode<CachedTwins>(contents);
  } catch (const std::exception&) {  // it is built again
  }
  return std::nullopt;
}

bool IsToBeBuilt(const Contract& contract) {
  const std::optional<CachedTwins> cached = LoadTwins(contract);
  return !cached || cached->is_stale;
}

std::string BinaryFor(const Contract& contract, const cl::Device& device) {
  opencl::Session session(device);
  const cl::Program::Binaries binaries =
      session.Build({contract.source, contract.BuildOptions()}).getInfo<CL_PROGRAM_BINARIES>();
  // NVIDIA's driver compiles a binary again, unless its own cache has seen it.
  cl::Program(session.context(), {device}, binaries).build(device, contract.BuildOptions().c_str());
  return {binaries.at(0).begin(), binaries.at(0).end()};
}

void AddTwins(const Contract& contract, const opencl::Inventory& inventory, CachedTwins& cached) {
  for (const auto& [device, facts] : inventory.devices) {
    layer::TwinBinary twin{{facts.platform, facts.name, facts.board, facts.driver}};
    if (ModelOf(twin.device) != contract.identity.device ||
        std::ranges::count(cached.twins, twin.device, &layer::TwinBinary::device) > 0) {
      continue;
    }
    try {
      twin.binary = BinaryFor(contract, cl::Device(device, true));
    } catch (const std::exception& error) {
      cached.failure = error.what();
    }
    cached.twins.push_back(std::move(twin));
  }
}

// Stores its entry, also if the compiler crashes.
void BuildInChild(const Contract& contract) {
  const ScratchDirectory scratch;
  const fs::path file = scratch.path() / "contract";
  ReplaceFile(file, Encode(contract));
  // Under `profile`, this build is not the program's.
  const Completed run =
      RunCommand({.words = {OwnExecutable(), kBuildTwinsCommand, file},
                  .environment = {{layer::kLogFolderVariable, ""}, {layer::kUseFolderVariable, ""}}});
  if (IsToBeBuilt(contract))
    StoreTwins(contract, {.failure = fmt::format("the build {}: {}", run.exit.Describe(), Trim(run.err))});
}

void BuildSideBySide(const std::vector<Contract>& contracts) {
  constexpr unsigned kMostAtOnce = 4;  // each has a context on the device
  ShowProgress(fmt::format("building {}, once", Counted(contracts.size(), "tuned kernel")));
  ThrowIfInterrupted();
  std::atomic<std::size_t> next = 0;
  const auto work_off = [&] {
    ResumeAfterInterrupt();  // the caller has answered those so far
    for (std::size_t index = next++; index < contracts.size(); index = next++) BuildInChild(contracts[index]);
  };
  std::vector<std::future<void>> threads(std::clamp(std::thread::hardware_concurrency(), 1U, kMostAtOnce));
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, work_off);
  for (std::future<void>& thread : threads) thread.get();
  ClearProgress();
}

}  // namespace

void StoreTwins(const Contract& contract, const CachedTwins& cached) {
  const fs::path entry = EntryOf(contract);
  std::error_code error;
  fs::create_directories(entry.parent_path(), error);
  if (error) throw UsageError("cannot create {}: {}", entry.parent_path().string(), error.message());
  const std::string contents = Encode(cached);
  ReplaceFile(entry, SealOf(entry, contents) + contents);
}

void BuildTwinsHere(const fs::path& file) {
  const auto contract = Decode<Contract>(ReadFile(file));
  CachedTwins cached = LoadTwins(contract).value_or(CachedTwins());
  cached.is_stale = false;
  AddTwins(contract, opencl::FindDevices(), cached);
  StoreTwins(contract, cached);
}

std::vector<BuiltTwins> BuildTwins(const std::vector<Contract>& contracts) {
  std::vector<BuiltTwins> all;
  std::vector<Contract> missing;
  for (const Contract& contract : contracts) {
    const std::optional<CachedTwins> cached = LoadTwins(contract);
    all.push_back({cached.value_or(CachedTwins()), !cached || cached->is_stale});
    if (all.back().is_new) missing.push_back(contract);
  }
  if (missing.empty()) return all;
  // Before the builds, so that a cache that cannot be written does not cost them at every run.
  StoreTwins(missing.front(), LoadTwins(missing.front()).value_or(CachedTwins{.is_stale = true}));
  BuildSideBySide(missing);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].is_new) all[i].cached = LoadTwins(contracts[i]).value_or(CachedTwins());
  }
  return all;
}

}  // namespace clgauge::profile
