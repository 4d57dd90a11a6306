#pragma once

#include <set>
#include <string>

#include "execute/device_context.h"
#include "model/selection.h"

namespace clgauge {

// Has the driver compile what rows will need, so that any process finds it in the driver's cache.
class Precompiler {
 public:
  explicit Precompiler(DeviceContext& context) : context_(context) {}

  // Throws what Attempt() takes.
  void Add(const PlannedRow& row);

 private:
  void Build(const Method& method);
  bool HasNewLaunch(const PlannedRow& row, const Method& method);

  DeviceContext& context_;
  std::set<std::string> launched_;
};

}  // namespace clgauge
