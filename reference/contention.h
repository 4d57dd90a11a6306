#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Value i goes to the total of slot i % slots.
namespace clgauge::reference::contention {

std::vector<double> Oracle(std::span<const float> values, std::size_t slots);

// Adds to `totals`, which has an element for each slot.
void Tbb(std::span<const float> values, std::span<float> totals);

}  // namespace clgauge::reference::contention
