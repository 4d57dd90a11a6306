#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "contract/identity.h"
#include "support/serializable.h"

namespace clgauge::layer {

// How a program was made.
struct Recipe {
  // From the least known to the best.
  enum class Origin : std::uint8_t {
    kUnknown,  // SPIR-V, a built-in kernel, or a program that the layer did not see made
    kBinary,   // that this process has not fetched from a source
    kMixed,    // its parts or its devices have options that no one build has
    kSource,
  };

  Origin origin = Origin::kUnknown;
  std::uint64_t source_hash = 0;  // of a binary, its Hash()
  std::uint64_t hash = 0;         // of all that decides the code
  std::string source;
  std::string options;
  std::string directory;                        // the current one during the build
  std::map<std::string, std::string> included;  // as they were at the build, by their absolute paths
  std::map<std::string, std::string> headers;   // given to clCompileProgram, by their names
  bool may_include_more = false;                // as `#include MACRO` does

  CLGAUGE_SERIALIZABLE(origin, source_hash, hash, source, options, directory, included, headers,
                       may_include_more)
};

// The texts are trimmed.
struct DeviceNames {
  std::string platform;
  std::string name;
  std::string board;  // AMD's name of the card
  std::string driver;

  bool operator==(const DeviceNames&) const = default;
  CLGAUGE_SERIALIZABLE(platform, name, board, driver)
};

// Nothing unless all that went into the program is known.
std::optional<contract::Identity> IdentityOf(const Recipe& recipe, const DeviceNames& device);

// As an identity has it.
std::string ModelOf(const DeviceNames& device);

}  // namespace clgauge::layer
