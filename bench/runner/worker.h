#pragma once

#include <set>
#include <string>
#include <vector>

#include "execute/device_context.h"
#include "model/selection.h"
#include "runner/benchmarks.h"

namespace clgauge {

struct Assignment {
  std::vector<PlannedRow> rows;
  std::vector<Family> ceiling_families;  // where to find the ceilings' rows; empty to measure none
  std::set<std::string> finished;        // rows and ceilings that an earlier worker has dealt with
  Duration duration;
  double timeout_seconds = 0;
  std::vector<std::string> first_use_command;  // as for Sampler
};

// Sends the context, the rows and their families' questions.
void SendPlan(const std::vector<PlannedRow>& rows, const Device& device);

// Measures the ceilings that the rows need and do not measure themselves, then the rows, and sends each as
// it ends. Ends the process after a mishap that may have damaged it; the supervisor then starts another.
void MeasureAndSend(DeviceContext& context, const Assignment& assignment);

}  // namespace clgauge
