#pragma once

#include <cstdlib>
#include <string>

#include "layer/format/basics.h"

namespace clgauge::layer {

// What clgauge has asked for.
struct Settings {
  static std::string Variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
  }

  std::string log_folder = Variable(kLogFolderVariable);
  Nanoseconds origin = std::atoll(Variable(kOriginVariable).c_str());
  bool traces = !Variable(kTraceVariable).empty();
  bool compares_transfers = !Variable(kCompareVariable).empty();
  bool may_be_stopped = !Variable(kStopVariable).empty();
  std::string capture_folder = Variable(kCaptureFolderVariable);
  std::string only = Variable(kOnlyVariable);
  std::string use_folder = Variable(kUseFolderVariable);

  bool needs_sources() const { return !capture_folder.empty() || !use_folder.empty(); }
};

// Never destroyed, since the program may call OpenCL from its own destructors.
inline const Settings& Asked() {
  static const Settings& settings = *new Settings;
  return settings;
}

inline Nanoseconds SinceOrigin() { return Now() - Asked().origin; }

}  // namespace clgauge::layer
