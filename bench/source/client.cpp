#include "source/client.h"

#include <optional>
#include <utility>

#include "source/protocol.h"
#include "support/errors.h"

namespace clgauge::source {
namespace {

namespace fs = std::filesystem;

constexpr double kTimeoutSeconds = 60;

}  // namespace

fs::path FindFrontEnd(const fs::path& program) {
  const fs::path own_folder = fs::weakly_canonical(program).parent_path();
  for (const fs::path& folder : {own_folder, own_folder / CLGAUGE_LIBEXEC_FROM_BIN}) {
    if (fs::exists(folder / "clgauge-source")) return folder / "clgauge-source";
  }
  throw UsageError(
      "this command reads the kernel's source with clgauge-source, which is not in {}.\nIt is built with "
      "clgauge where the libraries of Clang 16 to 20 are installed; scripts/run.sh installs them.",
      own_folder.string());
}

FrontEnd::FrontEnd(Device device, fs::path executable)
    : device_(std::move(device)), executable_(std::move(executable)) {}

FrontEnd::~FrontEnd() = default;

template <typename Value, typename Question>
Answer<Value> FrontEnd::Ask(const Program& program, const Question& question) {
  if (!child_) child_ = std::make_unique<ServingChild>(Command{.words = {executable_}});
  // A child that is left in the middle of a request, as by Ctrl-C, is not asked again.
  std::unique_ptr<ServingChild> child = std::move(child_);
  child->Send(EncodeRequest({device_, program, question}));
  std::optional<std::string> bytes = child->Receive(kTimeoutSeconds);
  if (!bytes) return Declined{"clgauge-source " + child->exit().Describe()};
  child_ = std::move(child);
  Reply reply = DecodeReply(std::move(*bytes));
  if (const auto* declined = std::get_if<Declined>(&reply)) return *declined;
  return std::get<Value>(std::move(reply));
}

Answer<std::vector<KernelFacts>> FrontEnd::Kernels(const Program& program) {
  return Ask<std::vector<KernelFacts>>(program, KernelsRequest{});
}

Answer<Program> FrontEnd::Expand(const Program& program) { return Ask<Program>(program, ExpandRequest{}); }

Answer<Instrumented> FrontEnd::Instrument(const Program& program, const std::string& kernel) {
  return Ask<Instrumented>(program, InstrumentRequest{kernel});
}

Answer<Rewritten> FrontEnd::Rewrite(const Program& program, const RewriteRequest& request) {
  return Ask<Rewritten>(program, request);
}

Answer<std::string> FrontEnd::Beside(const Program& edited, const std::string& kernel,
                                     const std::string& name, const std::string& host) {
  return Ask<std::string>(edited, BesideRequest{kernel, name, host});
}

}  // namespace clgauge::source
