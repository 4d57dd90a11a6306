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

Reply AnswerTo(const Request& request, const Unit& unit) try {
  return std::visit([&](const auto& question) { return AnswerTo(question, unit); }, request.question);
} catch (const std::exception& error) {
  return Declined{error.what()};
}

// Sends the reply, and waits for the next request.
std::optional<Request> NextAfter(const std::optional<Reply>& reply) {
  if (reply) SendToParent(EncodeReply(*reply));
  std::optional<std::string> message = ReceiveFromParent();
  return message ? std::optional(DecodeRequest(std::move(*message))) : std::nullopt;
}

// A search asks about one program many times in a row, and parsing is most of an answer's time. So this goes
// on until a request is about another, and returns that. A client has one device.
std::optional<Request> Serve(const Request& first) try {
  std::optional<Request> request = first;
  Parse(first.program, first.device, [&](const Unit& unit) {
    while (request && request->program == first.program) request = NextAfter(AnswerTo(*request, unit));
  });
  return request;
} catch (const std::exception& error) {
  return NextAfter(Declined{error.what()});
}

}  // namespace
}  // namespace clgauge::source

int main() {
  namespace source = clgauge::source;
  for (auto request = source::NextAfter(std::nullopt); request;) request = source::Serve(*request);
}
