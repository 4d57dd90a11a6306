#pragma once

#include <cstddef>
#include <string>

#include "support/serializable.h"

namespace clgauge {

// Where something stands in a description.
struct Place {
  std::string file;
  std::size_t line = 1;
  std::string key;  // as "buffers.in.count"; empty for the file as a whole
  CLGAUGE_SERIALIZABLE(file, line, key)
};

// An expression, a name or a path. A number is held as its text, and a boolean as 0 or 1.
struct Setting {
  std::string text;
  Place place;
  CLGAUGE_SERIALIZABLE(text, place)
};

}  // namespace clgauge
