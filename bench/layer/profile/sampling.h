#pragma once

#include <span>

#include "layer/profile/profiler.h"

// Commands are timed by their events. An event can cost more than a short command, so of those only a
// random sample gets one, and each timed command stands for the untimed ones before it.
namespace clgauge::layer {

// Whether the next command of the series is to be timed.
bool ChooseToTime(Profiler& state, Series& series);

// Logs commands that have ended, and lets their events go.
void ReadAndRelease(std::span<TimedCommand> commands);

// The queue had only these commands to run in that time. If they cannot explain it, one of them was unlike
// its sample: the time is logged as unobserved, and more commands are timed.
void Explain(Profiler& state, Interval busy, Untimed commands);

}  // namespace clgauge::layer
