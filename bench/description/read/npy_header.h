#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "model/element_type.h"

// NumPy's .npy format, versions 1.0 to 3.0:
// https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html
namespace clgauge {

inline constexpr std::size_t kMostNpyHeaderBytes = 1 << 17;

struct NpyHeader {
  std::vector<Field> numbers;  // those of an item: one, the two of a complex number, or a record's
  std::size_t item_bytes = 0;
  std::vector<std::size_t> shape;
  std::size_t data_offset = 0;

  std::size_t items() const;
};

// From the start of a file of that size. Nothing if it is no .npy file. Throws Error, with the cause, if it
// is one that is damaged, or that holds anything but little-endian numbers in C's order.
std::optional<NpyHeader> ParseNpyHeader(std::string_view start, std::size_t file_bytes);

}  // namespace clgauge
