#pragma once

#include <memory>

#include "description/plan.h"

namespace clgauge {

using Listener = std::function<void(std::string_view)>;

// The description's checks. Empty if it has none. Of one that the untouched input would pass it warns, and
// notes that in the rows.
Oracle DescribedOracle(const std::shared_ptr<const Plan>& plan, DeviceContext& context, const Listener& warn);

// Host memory that DescribedOracle() takes.
std::size_t OracleBytes(const Plan& plan);

// Holds every buffer that the launches may write against what they write as described, within `tolerance`
// of the buffer's typical magnitude or the number's own.
Oracle UnchangedResultOracle(const std::shared_ptr<const Plan>& plan, DeviceContext& context,
                             double tolerance);

}  // namespace clgauge
