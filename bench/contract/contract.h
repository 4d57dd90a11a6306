#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "contract/identity.h"
#include "contract/terms.h"
#include "model/element_type.h"
#include "support/serializable.h"

// A tuned kernel stands beside the original. Its contract says when it may run, and how to launch it. The
// host decides at each launch, since a kernel cannot see a buffer's size or change its own range.
namespace clgauge::contract {

// Of the original kernel.
struct Parameter {
  enum class Kind { kValue, kBuffer, kLocalMemory, kImage, kSampler };

  std::string name;
  Kind kind = Kind::kValue;
  std::size_t element_bytes = 0;  // of a value, or of what a pointer points to; 0 if that is not known
  std::vector<Field> fields;      // every number in such an element
  bool is_written = false;

  bool is_scalar() const {
    return kind == Kind::kValue && fields.size() == 1 && fields[0].lanes == 1 &&
           fields[0].number.bytes == element_bytes;
  }
  bool operator==(const Parameter&) const = default;
  CLGAUGE_SERIALIZABLE(name, kind, element_bytes, fields, is_written)
};

struct Tier {
  std::string kernel;  // it takes the original's arguments, and then those that its rule adds
  Terms terms;

  bool operator==(const Tier&) const = default;
  CLGAUGE_SERIALIZABLE(kernel, terms)
};

struct Contract {
  std::string kernel;
  Identity identity;                  // any other program gets the original
  std::vector<std::string> binaries;  // HexHash() of each that is known to be a build of that identity
  // The original has run in groups of so many work-items. NVIDIA's driver admits to 256 at most.
  std::size_t proven_group = 0;
  std::vector<Parameter> parameters;
  std::vector<Tier> tiers;    // the most special first
  std::string source;         // it stands alone, with the original and all tiers
  std::string added_options;  // to those of the identity, to build it

  std::string BuildOptions() const;
  bool operator==(const Contract&) const = default;
  CLGAUGE_SERIALIZABLE(kernel, identity, binaries, proven_group, parameters, tiers, source, added_options)
};

// With this macro defined, a contract's source has only the original, and so builds with any options.
inline constexpr const char* kOriginalOnly = "CLGAUGE_ORIGINAL_ONLY";

struct Choice {
  std::size_t tier = 0;
  Dispatch dispatch;
};

// The first tier whose terms apply. Nothing means the original.
std::optional<Choice> Choose(const Contract& contract, const Call& call);

}  // namespace clgauge::contract
