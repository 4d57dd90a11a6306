#pragma once

#include <cstddef>
#include <cstdint>

#include "model/step.h"
#include "support/serializable.h"

// The changes that keep a kernel's result, each with its parameters. The file in edits/ or schedules/ that
// has one's name registers it; docs/schedules.md says what they do.
namespace clgauge::source {

// --- Edits of the text

struct ExpandMacros {
  static constexpr const char* kName = "expand_macros";
};

struct MultiplyPowers {
  static constexpr const char* kName = "multiply_powers";
};

struct FloatLiterals {
  static constexpr const char* kName = "float_literals";
};

struct RestrictPointers {
  static constexpr const char* kName = "restrict_pointers";
};

// --- Schedules of the loop nest

struct Specialise {
  static constexpr const char* kName = "constant_arguments";
  bool takes_all = false;  // all whole numbers, and not only those that bound a loop or divide
  CLGAUGE_SERIALIZABLE(takes_all)
};

struct Promote {
  static constexpr const char* kName = "sums_in_registers";
};

struct SwapDimensions {
  static constexpr const char* kName = "swap_dimensions";
  std::size_t dimension = 1;  // with dimension 0
  CLGAUGE_SERIALIZABLE(dimension)
};

struct Regroup {
  static constexpr const char* kName = "local_size";
  Extent local;  // empty: the driver chooses
  CLGAUGE_SERIALIZABLE(local)
};

struct Coarsen {
  static constexpr const char* kName = "coarsen";
  Extent tile;  // how many work-items become one, in each dimension
  CLGAUGE_SERIALIZABLE(tile)
};

// A group of `width` x `height` work-items, each with `columns` x `rows` results.
struct TileLoop {
  static constexpr const char* kName = "tile_loop";
  std::int64_t columns = 1;  // a power of two
  std::int64_t rows = 1;     // likewise
  std::int64_t width = 1;
  std::int64_t height = 1;
  std::int64_t depth = 1;  // the passes for which one copy lasts
  bool is_wide = false;    // moves vectors, and so needs aligned rows
  CLGAUGE_SERIALIZABLE(columns, rows, width, height, depth, is_wide)
};

struct Halo {
  static constexpr const char* kName = "tile_with_halo";
  std::int64_t columns = 1;  // as in TileLoop
  std::int64_t rows = 1;
  std::int64_t width = 1;
  std::int64_t height = 1;
  CLGAUGE_SERIALIZABLE(columns, rows, width, height)
};

struct Widen {
  static constexpr const char* kName = "widen";
  std::int64_t lanes = 4;
  std::int64_t rows = 1;
  CLGAUGE_SERIALIZABLE(lanes, rows)
};

struct MergeGroups {
  static constexpr const char* kName = "merge_groups";
  std::int64_t columns = 1;  // of groups, in dimension 0
  std::int64_t rows = 1;
  CLGAUGE_SERIALIZABLE(columns, rows)
};

struct ShrinkGroups {
  static constexpr const char* kName = "shrink_groups";
  std::int64_t times = 2;  // or the next number that divides the group
  CLGAUGE_SERIALIZABLE(times)
};

struct Unstride {
  static constexpr const char* kName = "unstride";
};

struct ReduceInGroup {
  static constexpr const char* kName = "reduce_in_group";
};

struct CombineAtomics {
  static constexpr const char* kName = "combine_atomics";
  std::int64_t turns = 1;  // of the original's work-items, that each new one takes
  CLGAUGE_SERIALIZABLE(turns)
};

struct ShareSums {
  static constexpr const char* kName = "share_sums";
  std::size_t sharers = 1;     // of each sum; a power of two
  std::size_t sums = 1;        // in each group
  bool are_neighbours = true;  // or else neighbours work on different sums
  CLGAUGE_SERIALIZABLE(sharers, sums, are_neighbours)
};

struct Vectors {
  static constexpr const char* kName = "vectors";
  std::int64_t lanes = 16;
  std::int64_t vectors = 1;  // side by side
  std::int64_t rows = 1;     // of vectors, along another dimension
  bool packs = false;        // copies what all rows read alike
  std::size_t rank = 0;      // of the lanes' dimension, where 0 is that with most accesses side by side
  CLGAUGE_SERIALIZABLE(lanes, vectors, rows, packs, rank)
};

struct WholeGroup {
  static constexpr const char* kName = "whole_group";
  std::int64_t lanes = 16;
  std::int64_t rows = 1;  // that go through a loop together
  CLGAUGE_SERIALIZABLE(lanes, rows)
};

struct VectorSums {
  static constexpr const char* kName = "vector_sums";
  std::int64_t lanes = 16;
  CLGAUGE_SERIALIZABLE(lanes)
};

struct BinarySearch {
  static constexpr const char* kName = "binary_search";
};

struct Reciprocals {
  static constexpr const char* kName = "divide_by_multiplying";
};

struct NarrowIndices {
  static constexpr const char* kName = "narrow_indices";
};

struct PadLocalArrays {
  static constexpr const char* kName = "pad_local_arrays";
  bool is_flat = false;  // those of one dimension, or else those with rows
  CLGAUGE_SERIALIZABLE(is_flat)
};

struct MovePrivateArrays {
  static constexpr const char* kName = "move_private_arrays";
};

struct GatherAtomics {
  static constexpr const char* kName = "gather_atomics";
};

struct Unroll {
  static constexpr const char* kName = "unroll_loops";
  int times = 8;
  CLGAUGE_SERIALIZABLE(times)
};

struct UnrollAll {
  static constexpr const char* kName = "unroll_all";
};

}  // namespace clgauge::source
