#pragma once

#include <cstdlib>
#include <string>

#include "profile/layer/log_format.h"

namespace clgauge::profile::layer {

// What clgauge has asked for.
struct Settings {
  static std::string Variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
  }

  std::string log_folder = Variable(kLogFolderVariable);
  Nanoseconds origin = std::atoll(Variable(kOriginVariable).c_str());
  bool traces = !Variable(kTraceVariable).empty();
  std::string capture_folder = Variable(kCaptureFolderVariable);
  std::string only = Variable(kOnlyVariable);
};

// Never destroyed, since the program may call OpenCL from its own destructors.
inline const Settings& Asked() {
  static const Settings& settings = *new Settings;
  return settings;
}

inline Nanoseconds SinceOrigin() { return Now() - Asked().origin; }

}  // namespace clgauge::profile::layer
