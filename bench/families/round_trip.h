#pragma once

#include <cstddef>

#include "model/case.h"

// Faster ways to take a problem's inputs to the device, run a method's one launch, and bring the outputs
// back.
namespace clgauge::families {

// For a device that shares the host's memory: the host maps the buffers, and nothing is copied.
Method WithoutCopies(const Problem& problem, Method method);

// Keeps the host's data in pinned memory, and cuts the launch into parts along its last dimension, so that
// one part's upload runs beside another's kernel and download. Each index along that dimension must use the
// next `elements_per_index` elements of every buffer, and no others.
Method ThroughPinnedMemory(const Problem& problem, Method method, std::size_t elements_per_index,
                           std::size_t most_parts);

}  // namespace clgauge::families
