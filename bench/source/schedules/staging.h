#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "source/nest/definitions.h"
#include "source/schedules/relaunch.h"
#include "source/schedules/scalarise.h"

// What the schedules share that cut a launch into tiles for a GPU, and copy what a tile reads.
namespace clgauge::source::nest {

inline constexpr std::int64_t kWideBytes = 16;  // the most that a GPU's work-item moves at once
inline constexpr std::int64_t kQuad = 4;        // adjacent elements, which one read of local memory brings

// The original's work-item, over a variable for its position in each dimension. The schedule declares these.
// A launch of one dimension gets two where its work-items divide their id into a row and a column.
struct Grid {
  explicit Grid(Scheduling& scheduling);

  const Expr& x() const { return positions.at(order[0]); }
  const Expr& y() const { return positions.at(order[1]); }
  const Expr& z() const { return positions.at(order[2]); }

  // How many tiles of this size cover x, y and z. Declines rows in a grid that has none.
  std::vector<contract::Expression> Tiles(std::int64_t columns, std::int64_t rows) const;

  std::array<Expr, 3> positions;
  std::array<std::size_t, 3> order{0, 1, 2};  // at first, x is the dimension in which the stores are adjacent
  std::vector<contract::Expression> sizes;    // for each dimension that it has
  Renumbered item;
};

// Launches a group of this size for each tile of the grid. Returns the work-item's number in its group, and
// the tile's first position in x and y. Declares z.
struct TilePlace {
  Expr me;
  Expr x;
  Expr y;
};
TilePlace LaunchTiles(Scheduling& scheduling, const Grid& grid, std::int64_t columns, std::int64_t rows,
                      std::int64_t group_size, Block& head);

// Nothing unless the place is a whole element of an array, or of a buffer that starts where the host put it.
std::optional<Flat> ElementOf(const Expr& place, const Definitions& definitions);

// Whether the kernel changes no byte of a buffer or an image. Adds the conditions for that.
bool TryRequireReadOnly(Scheduling& scheduling, const Expr& root);

// Whether an index names only parameters and these variables, and can be computed for any of their values.
bool IsFunctionOf(const Scheduling& scheduling, const Expr& index, const std::vector<Expr>& variables);

// An element, or a vector of several, for an index that the original may never have used. It stays within
// the buffer, and is right wherever the index is.
Expr ReadWithin(Scheduling& scheduling, const Flat& buffer, const Expr& index, std::int64_t lanes = 1);

// Whether so many elements from this index on can be moved as one vector. Adds the conditions for that.
bool TryRequireAligned(Scheduling& scheduling, const Flat& first, std::int64_t lanes);
bool TryRequireWideReads(Scheduling& scheduling, const Flat& first, std::int64_t lanes);  // by ReadWithin()
Expr AsVectors(const Expr& pointer, std::int64_t lanes);

// Makes those parameters constant that bound a short loop, if it has this many loops around it or more.
void FixShortLoops(Scheduling& scheduling, int least_depth);

// Hints the nests of loops that make at most so many passes in all.
void UnrollShortLoops(Block& block, const Definitions& definitions, std::int64_t most_passes);

// The values of a counter, where the source shows them all.
struct Counter {
  Expr variable;
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t passes = 1;
};
std::vector<Counter> KnownCountersIn(const Block& block, const Definitions& definitions);

// Declares an array in local memory that can be read in vectors. Declines if there is no room for it.
Expr AddLocalArray(Scheduling& scheduling, const std::string& name, const Type& element,
                   const std::vector<std::int64_t>& counts);

// Local memory that the host passes becomes an array of the kernel's, which overlaps no other.
void DeclareLocalParameters(Scheduling& scheduling);

// Lets a GPU's compiler read adjacent elements of a local array at once.
void AlignLocalArrays(Scheduling& scheduling);

}  // namespace clgauge::source::nest
