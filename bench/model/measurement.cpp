#include "model/measurement.h"

#include <algorithm>
#include <array>

#include "stats/sample.h"

namespace clgauge {

std::string_view ToString(Phase phase) {
  constexpr std::array kNames{"context", "build", "allocation", "upload", "kernel", "download"};
  return kNames.at(static_cast<std::size_t>(phase));
}

std::string_view ToString(Resource resource) {
  constexpr std::array kNames{"read", "write", "copy", "triad", "f32", "f64"};
  return kNames.at(static_cast<std::size_t>(resource));
}

std::string Ceiling::Name() const {
  return std::string(side == Side::kHost ? "host_" : "device_").append(ToString(resource));
}

const Repetition& Measurement::Typical() const {
  std::vector<double> seconds(repetitions.size());
  std::ranges::transform(repetitions, seconds.begin(), &Repetition::seconds);
  return repetitions.at(MedianIndex(seconds));
}

}  // namespace clgauge
