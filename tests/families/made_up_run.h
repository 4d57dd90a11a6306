#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "families/families.h"
#include "results/keys.h"
#include "support/text.h"

namespace clgauge::families {

struct MadeUpRow {
  std::string name;  // from the variant to the last axis: "local/items:1"
  double seconds = 0;
  double items = 1;
  results::Fields fields;
};

// What a family says of these rows.
inline std::string FindingOf(std::string_view family, DeviceType type, const std::vector<MadeUpRow>& rows) {
  namespace key = results::row_key;
  results::Document document;
  document.context.Set(results::context_key::kDeviceType, std::string(ToString(type)));
  for (const MadeUpRow& row : rows) {
    results::Fields fields = row.fields;
    fields.Set(key::kItemsPerSecond, row.items / row.seconds);
    fields.Set(key::kRate, std::string(key::kItemsPerSecond));
    document.rows.push_back({.name = fmt::format("{}/{}{}", family, row.name, results::kRowNameSuffix),
                             .real_seconds = row.seconds,
                             .fields = fields});
  }
  const Readings readings(document, family);
  std::vector<std::string> sentences;
  for (const Sentence& sentence : std::ranges::find(All(), family, &Family::name)->finding) {
    if (std::string text = sentence(readings); !text.empty()) sentences.push_back(std::move(text));
  }
  return Join(sentences, " ");
}

}  // namespace clgauge::families
