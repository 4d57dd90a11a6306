#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "layer/format/use.h"

// The layer never compiles. Each contract's source is built once, beforehand, into the user's cache.
namespace clgauge::profile {

// The hidden subcommand that calls BuildTwinsHere().
inline constexpr const char* kBuildTwinsCommand = "build-twins";

// What the cache has for one contract.
struct CachedTwins {
  std::vector<layer::TwinBinary> twins;
  std::string failure;    // the message of a build that failed
  bool is_stale = false;  // the program has met a driver that has no twin yet
  std::set<std::uint64_t>
      unseen_drivers;                 // that it meets and clgauge does not, so that building again is no use
  std::vector<std::string> binaries;  // that the program has fetched from the contract's source
  CLGAUGE_SERIALIZABLE(twins, failure, is_stale, unseen_drivers, binaries)
};

struct BuiltTwins {
  CachedTwins cached;
  bool is_new = false;  // this call has built them
};

// One for each contract. Builds what the cache lacks, in child processes, for each driver that has the
// contract's device. Where the cache has all, this opens no driver. Throws UsageError if the cache cannot be
// written.
std::vector<BuiltTwins> BuildTwins(const std::vector<contract::Contract>& contracts);

// The child's part. The file has one contract.
void BuildTwinsHere(const std::filesystem::path& file);

// Throws UsageError.
void StoreTwins(const contract::Contract& contract, const CachedTwins& cached);

}  // namespace clgauge::profile
