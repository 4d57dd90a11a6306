#pragma once

#include <functional>
#include <map>
#include <string>

#include "model/device.h"
#include "source/nest/form.h"
#include "source/rewrite.h"

namespace clgauge::source::nest {

struct Schedule {
  bool inlines_all = false;  // it must see into every helper
  std::function<Rewritten(Kernel&, const Device&, const RewriteRequest&)> apply;  // its result has no edits
};

std::map<std::string, Schedule>& Schedules();  // by name

}  // namespace clgauge::source::nest
