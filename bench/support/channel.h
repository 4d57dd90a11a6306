#pragma once

#include <concepts>
#include <filesystem>
#include <optional>
#include <sstream>
#include <string>
#include <variant>

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

// Values as bytes, for a ServingChild and its parent (support/process.h). Both come from one build, so the
// bytes need no version. This is slow to compile: keep it out of headers.
namespace cereal {

// NOLINTBEGIN(readability-identifier-naming)
// A template, so that a string is not converted to a path.
template <std::same_as<std::filesystem::path> Path>
void save(BinaryOutputArchive& archive, const Path& path) {
  archive(path.native());
}

inline void load(BinaryInputArchive& archive, std::filesystem::path& path) {
  std::string text;
  archive(text);
  path = text;
}

// In one piece, where cereal would take each byte as an enum of its own.
inline void save(BinaryOutputArchive& archive, const std::vector<std::byte>& bytes) {
  archive(bytes.size(), binary_data(bytes.data(), bytes.size()));
}

inline void load(BinaryInputArchive& archive, std::vector<std::byte>& bytes) {
  std::size_t size = 0;
  archive(size);
  bytes.resize(size);
  archive(binary_data(bytes.data(), size));
}
// NOLINTEND(readability-identifier-naming)

}  // namespace cereal

namespace clgauge {

template <typename Value>
std::string Encode(const Value& value) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive archive(bytes);
  archive(value);
  return std::move(bytes).str();
}

template <typename Value>
Value Decode(std::string encoded) {
  std::istringstream bytes(std::move(encoded));
  cereal::BinaryInputArchive archive(bytes);
  Value value;
  archive(value);
  return value;
}

}  // namespace clgauge
