#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "source/facts.h"
#include "support/serializable.h"

// The ablations of ablations/, each with its parameters.
namespace clgauge::source {

using ChosenSites = std::map<Mention, std::size_t>;      // accesses, and how often a work-item comes to each
using BufferBytes = std::map<std::string, std::size_t>;  // by parameter; the least in any launch

struct Coalesce {
  static constexpr const char* kName = "coalesce";
  ChosenSites sites;
  BufferBytes buffer_bytes;
  bool is_in_runs =
      false;  // each work-item has a run of its own, or else neighbours are neighbours in memory
  CLGAUGE_SERIALIZABLE(sites, buffer_bytes, is_in_runs)
};

struct LoadOnce {
  static constexpr const char* kName = "load_once";
  ChosenSites sites;
  BufferBytes buffer_bytes;
  CLGAUGE_SERIALIZABLE(sites, buffer_bytes)
};

struct SeparateBanks {
  static constexpr const char* kName = "separate_banks";
  ChosenSites sites;
  CLGAUGE_SERIALIZABLE(sites)
};

struct ShrinkPrivateArray {
  static constexpr const char* kName = "shrink_private_array";
  ChosenSites sites;
  CLGAUGE_SERIALIZABLE(sites)
};

// The caller must pass a buffer with the room that the result asks for.
struct SpreadAtomics {
  static constexpr const char* kName = "spread_atomics";
  ChosenSites sites;
  bool is_by_group = false;  // or else each work-item has its own place
  std::size_t places = 1;
  std::size_t stride = 1;  // the least bytes between two places
  CLGAUGE_SERIALIZABLE(sites, is_by_group, places, stride)
};

struct SomeGroups {
  static constexpr const char* kName = "some_groups";
  std::size_t every = 1;
  CLGAUGE_SERIALIZABLE(every)
};

struct UniformBranches {
  static constexpr const char* kName = "uniform_branches";
  std::size_t lanes = 1;  // that run in step
  CLGAUGE_SERIALIZABLE(lanes)
};

struct WithoutStores {
  static constexpr const char* kName = "without_stores";
  std::string buffer;
  CLGAUGE_SERIALIZABLE(buffer)
};

struct WithoutLoads {
  static constexpr const char* kName = "without_loads";
  std::string buffer;
  CLGAUGE_SERIALIZABLE(buffer)
};

struct WithoutImageReads {
  static constexpr const char* kName = "without_image_reads";
};

struct WithoutBarriers {
  static constexpr const char* kName = "without_barriers";
};

struct WithoutTrees {
  static constexpr const char* kName = "without_trees";
};

struct ShortSections {
  static constexpr const char* kName = "short_sections";
};

struct WithoutDivisions {
  static constexpr const char* kName = "without_divisions";
};

struct WithoutFunctions {
  static constexpr const char* kName = "without_functions";
};

struct NativeFunctions {
  static constexpr const char* kName = "native_functions";
};

// Whether a built-in function takes many times as long as a multiplication.
inline bool IsCostly(std::string_view built_in) {
  constexpr auto kCostly = std::to_array<std::string_view>(
      {"acos",  "acosh", "asin",  "asinh", "atan",      "atan2", "atanh", "cbrt",  "cos",   "cosh",
       "cospi", "erf",   "erfc",  "exp",   "exp10",     "exp2",  "expm1", "fmod",  "hypot", "lgamma",
       "log",   "log10", "log1p", "log2",  "pow",       "powr",  "rsqrt", "sin",   "sinh",  "sinpi",
       "sqrt",  "tan",   "tanh",  "tanpi", "remainder", "pown",  "rootn", "tgamma"});
  return std::ranges::count(kCostly, built_in) > 0;
}

}  // namespace clgauge::source
