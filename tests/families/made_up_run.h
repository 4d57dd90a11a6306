#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "families/families.h"
#include "support/text.h"

namespace clgauge::families {

struct MadeUpRow {
  std::string name;  // from the variant to the last axis: "local/items:1"
  double seconds = 0;
  double items = 1;
  std::map<std::string, double> figures;
};

// What a family says of these rows.
inline std::string FindingOf(std::string_view family, DeviceType type, const std::vector<MadeUpRow>& rows) {
  Run run{.machine = {.device = {.type = type}}};
  const Family& described = *std::ranges::find(All(), family, &Family::name);
  for (const MadeUpRow& row : rows) {
    const std::vector<std::string> parts = Split(row.name, '/');
    RowId id{.family = described.name, .variant = parts[0]};
    for (const std::string& part : std::span(parts).subspan(1)) {
      const std::vector<std::string> pair = Split(part, ':');
      id.point =
          id.point.With(pair[0], std::ranges::find(described.axes, pair[0], &Axis::name)->Parse(pair[1]));
    }
    run.rows.push_back({.id = id,
                        .measurements = {{.repetitions = {{.seconds = row.seconds}},
                                          .work = {.items = row.items},
                                          .remarks = {.figures = row.figures}}}});
  }
  const Readings readings(run, family);
  std::vector<std::string> sentences;
  for (const Sentence& sentence : std::ranges::find(All(), family, &Family::name)->finding) {
    if (std::string text = sentence(readings); !text.empty()) sentences.push_back(std::move(text));
  }
  return Join(sentences, " ");
}

}  // namespace clgauge::families
