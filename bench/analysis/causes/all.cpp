#include "analysis/causes/all.h"

namespace clgauge::analysis {

const std::vector<Cause>& Causes() {
  static const std::vector<Cause> all{
      causes::out_of_bounds::Describe(),
      causes::linear_search::Describe(),
      causes::uncoalesced::Describe(),
      causes::atomic_contention::Describe(),
      causes::private_array::Describe(),
      causes::bank_conflicts::Describe(),
      causes::serial_section::Describe(),
      causes::barriers::Describe(),
      causes::global_accumulator::Describe(),
      causes::not_vectorised::Describe(),
      causes::too_few_work_items::Describe(),
      causes::unfused::Describe(),
      causes::reloads::Describe(),
      causes::slow_operation::Describe(),
      causes::divergence::Describe(),
      causes::double_literals::Describe(),
      causes::at_ceiling::Describe(),
      causes::work_group_size::Describe(),
      causes::relaxed_math::Describe(),
      causes::aliasing::Describe(),
      causes::loop_overhead::Describe(),
      causes::work_per_item::Describe(),
      causes::compile_time::Describe(),
      causes::transfers::Describe(),
      causes::launch_overhead::Describe(),
  };
  return all;
}

}  // namespace clgauge::analysis
