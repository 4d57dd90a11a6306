#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "stats/change_points.h"

// How each row's level moved over a history, and how it stands now against each level that it has left.
namespace clgauge::stats {

// The levels are as measured, with nothing taken out.
struct LevelChange {
  ChangePoint point;
  std::optional<std::size_t> common;  // which change in most rows this is a part of, if any
  double before = 0;
  double after = 0;
  bool persists = false;  // no later level is back at `before`
};

struct RowLevels {
  std::vector<LevelChange> changes;
  double now = 0;  // the last level, if there are changes
};

// A flight of gradual change points is one change here. Each list is in the order of the runs.
struct LevelChanges {
  std::vector<ChangePoint> common;
  std::vector<RowLevels> rows;
};

// The curves hold logarithms of times, and none is empty.
LevelChanges FindLevelChanges(const std::vector<Curve>& curves, std::size_t run_count, double least_size);

}  // namespace clgauge::stats
