#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <fmt/format.h>

#include "results/write.h"
#include "support/files.h"

namespace clgauge::test {

// A folder of made-up runs, a minute apart unless their contexts have dates.
class ScratchStore {
 public:
  const std::filesystem::path& path() const { return folder_.path(); }

  // Writes 000.json, 001.json and so on.
  std::filesystem::path Add(results::Document document) {
    if (!document.context.Has("date")) {
      document.context.Set("date", fmt::format("2026-01-01T{:02}:{:02}:00+00:00", runs_ / 60, runs_ % 60));
    }
    std::filesystem::path file = path() / fmt::format("{:03}.json", runs_++);
    ReplaceFile(file, results::ToJson(document));
    return file;
  }

  void Add(int runs, const std::map<std::string, double>& seconds,
           const std::map<std::string, std::string>& context = {}) {
    results::Document document;
    for (const auto& [key, value] : context) document.context.Set(key, value);
    for (const auto& [name, time] : seconds)
      document.rows.push_back({.name = name, .real_seconds = time, .time_unit = "s"});
    for (int run = 0; run < runs; ++run) Add(document);
  }

 private:
  ScratchDirectory folder_;
  int runs_ = 0;
};

}  // namespace clgauge::test
