#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <variant>
#include <vector>

#include "model/element_type.h"
#include "support/serializable.h"

// The steps that are plain values, which a family and a user's workload both use.
namespace clgauge {

struct Scalar {
  std::vector<std::byte> bytes;
  CLGAUGE_SERIALIZABLE(bytes)
};

struct LocalMemory {
  std::size_t bytes = 0;
  CLGAUGE_SERIALIZABLE(bytes)
};

// The codes are OpenCL's cl_addressing_mode and cl_filter_mode.
struct ImageSampler {
  bool normalized = false;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
  CLGAUGE_SERIALIZABLE(normalized, addressing, filter)
};

using NullBuffer = std::monostate;

// A string names a buffer.
using Argument = std::variant<std::string, Scalar, LocalMemory, ImageSampler, NullBuffer>;

template <typename T>
Scalar ScalarOf(T value) {
  Scalar scalar{std::vector<std::byte>(sizeof value)};
  std::memcpy(scalar.bytes.data(), &value, sizeof value);
  return scalar;
}
inline Scalar Int(std::size_t value) { return ScalarOf(static_cast<std::int32_t>(value)); }  // or uint
inline Scalar Float(double value) { return ScalarOf(static_cast<float>(value)); }

using Extent = std::vector<std::size_t>;  // of one to three dimensions

std::size_t Volume(const Extent& extent);

struct Launch {
  std::string kernel;
  Extent global;
  Extent local;  // empty: the driver chooses
  std::vector<Argument> arguments;
  bool timed = true;
  Extent offset;        // empty: zero
  std::string program;  // one of the `other_programs`; empty for the main one
  CLGAUGE_SERIALIZABLE(kernel, global, local, arguments, timed, offset, program)
};

// Sets every element of a buffer, on the device. The pattern has 1, 2, 4... or 128 bytes.
struct FillBuffer {
  std::string buffer;
  Scalar pattern;
  bool timed = true;
  CLGAUGE_SERIALIZABLE(buffer, pattern, timed)
};

// Copies one buffer on the device over another of the same size.
struct CopyBuffer {
  std::string from;
  std::string to;
  bool timed = true;
  CLGAUGE_SERIALIZABLE(from, to, timed)
};

// Sends a buffer's first contents to the device again.
struct Upload {
  std::string buffer;
  bool timed = true;
  CLGAUGE_SERIALIZABLE(buffer, timed)
};

// Reads a buffer back to the host, and waits for it.
struct Download {
  std::string buffer;
  bool timed = true;
  CLGAUGE_SERIALIZABLE(buffer, timed)
};

// Reads one number back from the device, and goes back `steps` steps while it compares so with `limit`.
struct RepeatWhile {
  enum class Relation { kEqual, kUnequal, kLess, kLessOrEqual, kGreater, kGreaterOrEqual };

  std::size_t steps = 0;
  std::string buffer;
  std::size_t byte_offset = 0;
  NumberType type;
  Relation relation = Relation::kUnequal;
  double limit = 0;
  std::size_t most_passes = 0;  // a loop that would need more fails
  bool timed = true;
  CLGAUGE_SERIALIZABLE(steps, buffer, byte_offset, type, relation, limit, most_passes, timed)
};

}  // namespace clgauge
