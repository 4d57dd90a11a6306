#include "source/frontend/registry.h"

#include <map>
#include <string>
#include <utility>

#include "source/lift/lift.h"

namespace clgauge::source {
namespace {

std::map<std::string, std::function<void(Rewriting&)>>& Registered() {
  static std::map<std::string, std::function<void(Rewriting&)>> rewrites;
  return rewrites;
}

}  // namespace

void Registration::Add(const char* name, std::function<void(Rewriting&)> apply) {
  Registered().emplace(name, std::move(apply));
}

Rewritten ApplyRewrite(const Unit& unit, const RewriteRequest& request) {
  const auto found = Registered().find(request.name);
  Rewriting rewriting{unit, unit.Kernel(request.kernel), request, Editor(unit)};
  if (found == Registered().end()) {
    ApplySchedule(rewriting);
  } else {
    found->second(rewriting);
  }
  rewriting.result.edits = rewriting.editor.Finish();
  return std::move(rewriting.result);
}

}  // namespace clgauge::source
