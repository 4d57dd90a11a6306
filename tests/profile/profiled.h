#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "results/read.h"
#include "support/errors.h"
#include "support/files.h"
#include "tests/common/program.h"

namespace clgauge::test {

inline const std::string kSubject = CLGAUGE_SUBJECT;

// Puts the faulty layer between clgauge's and the driver, which is where the first in the list goes.
inline Environment FaultyDriver() {
  const std::filesystem::path layer =
      std::filesystem::canonical(ProgramPath()).replace_filename("libclgauge_layer.so");
  return {{"OPENCL_LAYERS", CLGAUGE_FAULTY_LAYER ":" + layer.string()}};
}

// One run of `clgauge profile`, with its result.
struct Profiled {
  explicit Profiled(const std::vector<std::string>& program, const std::vector<std::string>& options = {},
                    const Environment& environment = {}, const std::filesystem::path& directory = {},
                    const std::filesystem::path& clgauge = ProgramPath()) {
    const ScratchDirectory scratch;
    const std::filesystem::path file = scratch.path() / "profile.json";
    Command command{{clgauge, "profile", "-o", file}, directory, environment};
    command.words.insert(command.words.end(), options.begin(), options.end());
    command.words.emplace_back("--");
    command.words.insert(command.words.end(), program.begin(), program.end());
    run = RunCommand(command);
    if (!std::filesystem::exists(file)) throw Error("no result was written: {}", run.err);
    json = ReadFile(file);
    result = results::ReadDocument(file);
  }

  const results::Row& Row(const std::string& name) const {
    const auto row = std::ranges::find(result.rows, name + "/manual_time", &results::Row::name);
    if (row == result.rows.end()) throw Error("there is no row {}: {}", name, run.err);
    return *row;
  }
  double Counter(const std::string& row, const std::string& key) const {
    return Row(row).fields.Number(key).value();
  }
  double Launches(const std::string& kernel) const { return Counter("kernel/" + kernel, "iterations"); }

  double Part(const std::string& part) const { return Counter("run/total", part + "_seconds"); }
  bool Finds(const std::string& id) const {
    return std::ranges::count(result.findings, id, &results::Finding::id) > 0;
  }

  Completed run;
  std::string json;
  results::Document result;
};

}  // namespace clgauge::test
