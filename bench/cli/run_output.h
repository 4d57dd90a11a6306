#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/command.h"
#include "output/console.h"
#include "results/document.h"

namespace clgauge::cli {

// Google Benchmark's flags for output, which clgauge serves itself.
struct OutputOptions {
  std::filesystem::path file;
  std::string file_format = "json";
  std::string display_format = "console";
  std::string time_unit = "us";
  results::Fields context;
  bool file_has_aggregates_only = false;
  bool displays_aggregates_only = false;
  bool counters_tabular = false;  // they always are

  // They point into this object.
  std::vector<Option> Options();
};

// Shows one device's run and keeps its file, as the rows come in.
class RunOutput {
 public:
  // Throws UsageError if the file cannot be written. Leaves it as it is until there is a row.
  explicit RunOutput(OutputOptions options);

  void Begin(const results::Document& plan);
  void Advance(const results::Document& so_far, bool shows_rows);
  void End(const results::Document& document);

  bool is_for_people() const { return options_.display_format == "console"; }

 private:
  std::string Render(results::Document document, const std::string& format, bool aggregates_only) const;
  void Show(const results::Document& document);
  void Save(const results::Document& document, bool at_end) const;

  OutputOptions options_;
  std::optional<results::Console> console_;
  bool has_failed_to_save_ = false;
};

}  // namespace clgauge::cli
