#pragma once

#include "analysis/causes/cause.h"

// Each is defined in the file of its id.
namespace clgauge::analysis::causes {

// clang-format off
namespace aliasing { Cause Describe(); }
namespace at_ceiling { Cause Describe(); }
namespace atomic_contention { Cause Describe(); }
namespace bank_conflicts { Cause Describe(); }
namespace barriers { Cause Describe(); }
namespace compile_time { Cause Describe(); }
namespace divergence { Cause Describe(); }
namespace double_literals { Cause Describe(); }
namespace global_accumulator { Cause Describe(); }
namespace launch_overhead { Cause Describe(); }
namespace linear_search { Cause Describe(); }
namespace loop_overhead { Cause Describe(); }
namespace not_vectorised { Cause Describe(); }
namespace out_of_bounds { Cause Describe(); }
namespace private_array { Cause Describe(); }
namespace relaxed_math { Cause Describe(); }
namespace reloads { Cause Describe(); }
namespace serial_section { Cause Describe(); }
namespace slow_operation { Cause Describe(); }
namespace too_few_work_items { Cause Describe(); }
namespace transfers { Cause Describe(); }
namespace uncoalesced { Cause Describe(); }
namespace unfused { Cause Describe(); }
namespace work_group_size { Cause Describe(); }
namespace work_per_item { Cause Describe(); }
// clang-format on

}  // namespace clgauge::analysis::causes
