#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "layer/format/capture.h"
#include "layer/objects/chain.h"
#include "layer/objects/objects.h"

namespace clgauge::layer {

// An image, or a stretch of an allocation that one or more arguments cover.
struct Region {
  std::shared_ptr<Memory> memory;  // the image, or the allocation
  std::size_t offset = 0;          // in the allocation
  MemoryRecord shape;
};

// The memory that a kernel object's arguments cover. Arguments that overlap share a region.
struct Footprint {
  struct Place {
    std::size_t region = 0;
    std::size_t offset = 0;
    std::size_t bytes = 0;
  };

  explicit Footprint(const KernelObject& object);

  std::size_t bytes() const;

  Obstacle obstacle = Obstacle::kNone;  // if there is one, the rest is not complete
  std::vector<Region> regions;
  std::vector<std::optional<Place>> places;  // one for each argument
};

// Adds commands that make a copy of the region, which the host may read whatever the flags of the original.
OwnedMemory Duplicate(const Region& region, Chain& chain);

// Adds a command that reads such a copy into `contents`, which must stay where it is until the chain has
// ended.
void ReadInto(std::string& contents, cl_mem copy, const MemoryRecord& shape, Chain& chain);

}  // namespace clgauge::layer
