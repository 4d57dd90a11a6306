#pragma once

#include "profile/layer/state.h"

// Commands are timed by their events. An event can cost more than a short command, so of those only a
// random sample gets one, and each timed command stands for the untimed ones before it.
namespace clgauge::profile::layer {

// Whether the next command of the series is to be timed.
bool ChooseToTime(State& state, Series& series);

enum class Search { kOldestOnly, kEveryQueue };

// Logs the timed commands that have ended, and lets their events go. Never waits.
void CollectEnded(Search search = Search::kEveryQueue);

}  // namespace clgauge::profile::layer
