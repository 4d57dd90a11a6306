#pragma once

#include <map>
#include <string>
#include <vector>

#include "description/description.h"
#include "description/evaluator.h"
#include "model/workload.h"

namespace clgauge {

struct HostArgument {
  Argument value;    // a buffer, a scalar or a null pointer
  ElementType type;  // for a buffer, that of its elements
  bool is_read_only = false;
};

// Wraps each call of the user's C++ in a function that takes an array of addresses. The wrapper makes an
// ordinary C++ call, so the compiler refuses a function whose parameters do not fit.
class HostFunctions {
 public:
  // If the function takes more than the arguments, it gets the global sizes too.
  HostCall Call(const std::string& function, const std::vector<HostArgument>& arguments, const Extent& global,
                bool timed);

  // Compiles once in a process for each source and set of calls. Throws DescriptionError, or
  // opencl::BuildFailure with the compiler's message.
  HostLibrary Compile(const HostEntry& host, const Description& description, Evaluator& evaluator) &&;

 private:
  std::map<std::string, std::string> wrappers_;  // their names, by their bodies
};

}  // namespace clgauge
