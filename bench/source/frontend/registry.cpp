#include "source/frontend/registry.h"

#include <map>
#include <utility>

#include "source/lift/lift.h"

namespace clgauge::source {
namespace {

std::map<std::string, void (*)(Rewriting&)>& Registered() {
  static std::map<std::string, void (*)(Rewriting&)> rewrites;
  return rewrites;
}

}  // namespace

const std::string& Rewriting::Text(const std::string& name) const {
  const auto found = request.parameters.find(name);
  if (found == request.parameters.end()) throw Decline("{} needs the parameter '{}'", request.name, name);
  return found->second;
}

std::size_t Rewriting::Number(const std::string& name) const { return std::stoull(Text(name)); }

Registration::Registration(const std::string& name, void (*rewrite)(Rewriting&)) {
  Registered().emplace(name, rewrite);
}

Rewritten ApplyRewrite(const Unit& unit, const RewriteRequest& request) {
  const auto found = Registered().find(request.name);
  Rewriting rewriting{unit, unit.Kernel(request.kernel), request, Editor(unit)};
  (found == Registered().end() ? ApplySchedule : found->second)(rewriting);
  rewriting.result.edits = rewriting.editor.Finish();
  return std::move(rewriting.result);
}

}  // namespace clgauge::source
