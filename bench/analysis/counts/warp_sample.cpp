#include "counts/warp_sample.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "model/case.h"

namespace clgauge::analysis {
namespace {

namespace counters = source::counters;

using Triple = std::array<std::size_t, 3>;

Triple TripleOf(const Extent& extent) {
  Triple triple{1, 1, 1};
  std::ranges::copy(extent, triple.begin());
  return triple;
}

std::size_t Count(const Triple& size) { return size[0] * size[1] * size[2]; }
std::size_t Flatten(const Triple& at, const Triple& size) {
  return at[0] + size[0] * (at[1] + size[1] * at[2]);
}
Triple Unflatten(std::size_t index, const Triple& size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

// Numbers the warps and the work-items of one launch.
class Grid {
 public:
  // Where the driver chooses the groups, warps are taken to lie along the first dimension.
  Grid(const Launch& launch, std::uint64_t first_item, std::size_t lanes)
      : lanes_(lanes),
        global_(TripleOf(launch.global)),
        local_(TripleOf(launch.local.empty() ? Extent{global_[0]} : launch.local)),
        warps_per_group_(DivideUp(Count(local_), lanes_)),
        first_item_(first_item) {
    for (std::size_t d = 0; d < 3; ++d) groups_[d] = DivideUp(global_[d], local_[d]);
  }

  std::size_t Warps() const { return Count(groups_) * warps_per_group_; }
  std::uint64_t NumberOf(const Triple& id) const { return first_item_ + Flatten(id, global_); }

  std::vector<Triple> ItemsOf(std::size_t warp) const {
    const Triple group = Unflatten(warp / warps_per_group_, groups_);
    const std::size_t first = warp % warps_per_group_ * lanes_;
    std::vector<Triple> items;
    for (std::size_t lane = first; lane < std::min(first + lanes_, Count(local_)); ++lane) {
      Triple id = Unflatten(lane, local_);
      for (std::size_t d = 0; d < 3; ++d) id[d] += group[d] * local_[d];
      if (Holds(id)) items.push_back(id);
    }
    return items;
  }

  std::size_t WarpOf(const Triple& id) const {
    Triple group{};
    Triple within{};
    for (std::size_t d = 0; d < 3; ++d)
      std::tie(group[d], within[d]) = std::pair(id[d] / local_[d], id[d] % local_[d]);
    return Flatten(group, groups_) * warps_per_group_ + Flatten(within, local_) / lanes_;
  }

  std::optional<Triple> Next(Triple id, std::size_t dimension) const {
    ++id[dimension];
    return Holds(id) ? std::optional(id) : std::nullopt;
  }

 private:
  bool Holds(const Triple& id) const {
    return id[0] < global_[0] && id[1] < global_[1] && id[2] < global_[2];
  }

  std::size_t lanes_;
  Triple global_;
  Triple local_;
  Triple groups_{};
  std::size_t warps_per_group_;
  std::uint64_t first_item_;
};

class Chooser {
 public:
  explicit Chooser(std::size_t most_warps) : most_warps_(most_warps) {
    sample_.table.resize(counters::kChosenPlaces);
  }

  // With the warps of its first item's neighbours, which share its salt so that their passes can be compared.
  void AddCluster(const Grid& grid, std::size_t warp) {
    const std::vector<Triple> items = grid.ItemsOf(warp);
    if (items.empty()) return;
    const auto salt = static_cast<std::uint32_t>(RandomBits(0, sample_.warps.size()));
    Add(grid, items, salt);
    for (std::size_t d = 0; d < 3; ++d) {
      if (const auto next = grid.Next(items.front(), d)) Add(grid, grid.ItemsOf(grid.WarpOf(*next)), salt);
    }
  }

  WarpSample Finish() && {
    for (const auto& numbers : next_numbers_) {
      auto& neighbours = sample_.neighbours.emplace_back();
      for (std::size_t d = 0; d < 3; ++d) {
        if (rows_.contains(numbers[d])) neighbours[d] = rows_.at(numbers[d]);
      }
    }
    return std::move(sample_);
  }

 private:
  void Add(const Grid& grid, const std::vector<Triple>& items, std::uint32_t salt) {
    if (sample_.warps.size() == most_warps_ || rows_.contains(grid.NumberOf(items.front()))) return;
    sample_.warps.push_back({rows_.size(), items.size()});
    for (const Triple& id : items) {
      const counters::Chosen chosen{grid.NumberOf(id), static_cast<std::uint32_t>(rows_.size()), salt};
      rows_[chosen.item] = chosen.row;
      std::size_t place = chosen.item % counters::kChosenPlaces;
      while (sample_.table[place].item != 0)
        place = (place + counters::kChosenStep) % counters::kChosenPlaces;
      sample_.table[place] = chosen;
      auto& next = next_numbers_.emplace_back();
      for (std::size_t d = 0; d < 3; ++d) next[d] = grid.Next(id, d) ? grid.NumberOf(*grid.Next(id, d)) : 0;
    }
  }

  std::size_t most_warps_;
  WarpSample sample_;
  std::map<std::uint64_t, std::size_t> rows_;  // by the items' numbers
  std::vector<std::array<std::uint64_t, 3>> next_numbers_;
};

}  // namespace

WarpSample SampleWarps(const std::vector<Launch>& launches, std::size_t wanted, std::size_t lanes) {
  std::vector<Grid> grids;
  std::uint64_t first_item = 1;
  std::size_t warps = 0;
  std::size_t dimensions = 1;
  for (const Launch& launch : launches) {
    warps += grids.emplace_back(launch, first_item, lanes).Warps();
    first_item += Volume(launch.global);
    dimensions = std::max(dimensions, launch.global.size());
  }
  const std::size_t clusters = warps <= wanted ? warps : DivideUp(wanted, dimensions);
  Chooser chooser(counters::kChosenPlaces / 2 / lanes);
  auto grid = grids.begin();
  std::size_t passed = 0;  // the warps of the grids before that one
  for (std::size_t cluster = 0; cluster < clusters; ++cluster) {
    const std::size_t first = cluster * warps / clusters;
    const std::size_t warp = first + RandomBits(1, cluster) % ((cluster + 1) * warps / clusters - first);
    while (warp - passed >= grid->Warps()) passed += (grid++)->Warps();
    chooser.AddCluster(*grid, warp - passed);
  }
  return std::move(chooser).Finish();
}

}  // namespace clgauge::analysis
