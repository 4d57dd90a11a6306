#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "model/device.h"
#include "model/program.h"
#include "source/facts.h"
#include "source/probes.h"
#include "source/rewrite.h"
#include "support/process.h"

namespace clgauge::source {

// Why there is no answer: Clang cannot parse the source, or a rewrite does not apply.
struct Declined {
  std::string reason;
  CLGAUGE_SERIALIZABLE(reason)
};

template <typename Value>
using Answer = std::variant<Value, Declined>;

// Beside that program, or where it is installed for it. Throws UsageError, with what to install, if it is
// missing.
std::filesystem::path FindFrontEnd(const std::filesystem::path& program = OwnExecutable());

// Reads OpenCL C as the device's compiler would, with Clang in a process of its own. A crash or a hang costs
// only that request. A program's files must be among its `texts`.
class FrontEnd {
 public:
  explicit FrontEnd(Device device, std::filesystem::path executable = FindFrontEnd());
  ~FrontEnd();

  // In the order of the source.
  Answer<std::vector<KernelFacts>> Kernels(const Program& program);

  // The same program as one text, without the user's macros and with the same lines. Ablations edit this.
  Answer<Program> Expand(const Program& program);

  Answer<Instrumented> Instrument(const Program& program, const std::string& kernel);

  Answer<Rewritten> Rewrite(const Program& program, const RewriteRequest& request);

  // What to append to `host`, the whole text of the original, for it to have the edited kernel too, under
  // this name. Helpers that were edited get copies. Declines a kernel that cannot run from another program.
  Answer<std::string> Beside(const Program& edited, const std::string& kernel, const std::string& name,
                             const std::string& host);

 private:
  template <typename Value, typename Question>
  Answer<Value> Ask(const Program& program, const Question& question);

  Device device_;
  std::filesystem::path executable_;
  std::unique_ptr<ServingChild> child_;
};

}  // namespace clgauge::source
