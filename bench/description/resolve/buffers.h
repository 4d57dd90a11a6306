#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "description/resolve/programs.h"
#include "description/resolve/unroll.h"
#include "model/workload.h"

// A buffer's type and role come from how the steps use it. Each function throws DescriptionError.
namespace clgauge {

struct BufferUse {
  std::string type;                      // what the first kernel that takes it points to; empty if none does
  const Inspector* inspector = nullptr;  // of that kernel's program
  std::set<std::string> fields;          // of a struct, which a step or a check names
  bool may_be_written = false;
  bool is_checked = false;
};

using BufferUses = std::map<std::string, BufferUse>;

// Adds how these entries use buffers, and returns the names as they stand at the end.
BufferNames AddUses(const std::vector<RunEntry>& runs, const Description& description, Evaluator& evaluator,
                    Programs& programs, BufferUses& uses);

// The buffer as the steps have it. A part needs its parent among the `earlier` ones.
WorkloadBuffer ResolveBuffer(const BufferEntry& entry, const BufferUse& use, const Description& description,
                             const std::vector<WorkloadBuffer>& earlier, Evaluator& evaluator,
                             Programs& programs);

}  // namespace clgauge
