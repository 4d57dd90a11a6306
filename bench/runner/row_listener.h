#pragma once

#include <cstddef>
#include <functional>

#include "model/measurement.h"

namespace clgauge {

// Follows the measuring of a list of subjects. Whatever that throws belongs to the last one that began.
struct RowListener {
  std::function<void(std::size_t row)> begins;  // called again whenever work on that row resumes
  std::function<void(std::size_t row, const Measurement& measurement)> ends;
};

}  // namespace clgauge
