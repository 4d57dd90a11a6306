#pragma once

#include <optional>
#include <vector>

#include "description/resolve/programs.h"
#include "description/resolve/unroll.h"
#include "model/workload.h"

namespace clgauge {

// What the entries of a variant or a reference are resolved against.
struct ResolveContext {
  const Description& description;
  Evaluator& evaluator;
  Programs& programs;
  const std::vector<WorkloadBuffer>& buffers;
  BufferNames names;  // at the start
};

// Unrolls the loops and binds the arguments. With a `host`, it compiles that, and calls its functions in
// place of the kernels. Throws as Resolve() does.
Procedure ResolveProcedure(const std::vector<RunEntry>& runs, const std::optional<HostEntry>& host,
                           const ResolveContext& context);

}  // namespace clgauge
