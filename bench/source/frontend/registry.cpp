#include "source/frontend/registry.h"

#include <map>
#include <set>
#include <utility>

#include "source/rewrites/launches.h"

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
  if (found == Registered().end()) throw Decline("there is no rewrite '{}'", request.name);
  Rewriting rewriting{unit, unit.Kernel(request.kernel), request, Editor(unit)};
  found->second(rewriting);
  static const std::set<std::string> confined{"coarsen",    "constant_arguments", "local_size",
                                              "share_sums", "sums_in_registers",  "swap_dimensions"};
  if (confined.contains(request.name)) ConfineToLaunch(rewriting);
  rewriting.result.edits = rewriting.editor.Finish();
  return std::move(rewriting.result);
}

}  // namespace clgauge::source
