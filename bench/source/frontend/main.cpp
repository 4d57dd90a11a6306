#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "source/frontend/beside.h"
#include "source/frontend/describe.h"
#include "source/frontend/expand.h"
#include "source/frontend/parse.h"
#include "source/frontend/registry.h"
#include "source/instrument/instrument.h"
#include "source/protocol.h"
#include "support/process.h"

namespace clgauge::source {
namespace {

Reply AnswerTo(const KernelsRequest& /*request*/, const Unit& unit) {
  std::vector<KernelFacts> kernels;
  for (const clang::FunctionDecl* kernel : unit.Kernels()) kernels.push_back(Describe(unit, *kernel));
  return kernels;
}

Reply AnswerTo(const ExpandRequest& /*request*/, const Unit& unit) { return Expand(unit, Unrolling::kKept); }

Reply AnswerTo(const InstrumentRequest& request, const Unit& unit) {
  return Instrument(unit, request.kernel);
}

Reply AnswerTo(const RewriteRequest& request, const Unit& unit) { return ApplyRewrite(unit, request); }

Reply AnswerTo(const BesideRequest& request, const Unit& unit) { return Beside(unit, request); }

Reply Serve(const Request& request) try {
  Reply reply;
  Parse(request.program, request.device, [&](const Unit& unit) {
    reply = std::visit([&](const auto& question) { return AnswerTo(question, unit); }, request.question);
  });
  return reply;
} catch (const std::exception& error) {
  return Declined{error.what()};
}

}  // namespace
}  // namespace clgauge::source

int main() {
  namespace source = clgauge::source;
  while (std::optional<std::string> request = clgauge::ReceiveFromParent()) {
    clgauge::SendToParent(source::EncodeReply(source::Serve(source::DecodeRequest(std::move(*request)))));
  }
}
