#pragma once

#include <map>
#include <optional>
#include <string>

#include "description/description.h"
#include "description/evaluator.h"
#include "description/inspector.h"

namespace clgauge {

// Reads an entry's files, as ReadProgram() does. Throws DescriptionError if one is missing.
Program ProgramOf(const ProgramEntry& entry, const Description& description, Evaluator& evaluator,
                  DeviceContext* context);

// A launch's kernel, and the program that it is in.
struct FoundKernel {
  const Signature& signature;
  const Inspector& inspector;
};

// The programs that a variant's launches may name, each built at its first use. Members throw
// DescriptionError and opencl::BuildFailure.
class Programs {
 public:
  Programs(const Description& description, const ProgramEntry& main, Evaluator& evaluator,
           DeviceContext& context)
      : description_(description), main_(main), evaluator_(evaluator), context_(context) {}

  // One of [programs], or without a name the variant's own.
  const Inspector& Named(const std::optional<Setting>& name);

  FoundKernel KernelOf(const LaunchEntry& launch);

 private:
  const Description& description_;
  const ProgramEntry& main_;
  Evaluator& evaluator_;
  DeviceContext& context_;
  std::map<std::string, Inspector> built_;
};

}  // namespace clgauge
