#pragma once

#include <optional>
#include <string>

namespace clgauge::analysis {

// A change that has passed the checks, as the user is told of it.
struct Cure {
  std::string cause;  // its id
  std::string kernel;
  std::string summary;
  std::string assumes;            // its conditions in words
  std::optional<double> speedup;  // with it over without it; nothing if the time ran out
  std::string patch;  // against the user's files; empty if they stay, or if the change is inside a macro
  std::string host_change;
  bool gives_up_accuracy = false;
};

}  // namespace clgauge::analysis
