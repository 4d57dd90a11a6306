#pragma once

#include <string>

#include "profile/recording.h"

namespace clgauge {

// The Trace Event format, which Perfetto opens: a track for each thread's calls and each queue's commands.
std::string TraceJson(const profile::Recording& recording);

}  // namespace clgauge
