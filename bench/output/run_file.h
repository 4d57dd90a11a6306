#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "output/console.h"
#include "output/run_document.h"

namespace clgauge {

// Google Benchmark's formats.
enum class RunFormat { kConsole, kJson, kCsv };

std::string Render(const Run& run, RunFormat format, const DocumentOptions& options);

// The file of --benchmark_out. It is whole after each row, so that a kill loses none; and a row is added to
// its end, so that a long sweep does not write the earlier ones again and again. Members throw UsageError.
class RunFile {
 public:
  // Finds out whether it can be written, but leaves it as it is.
  RunFile(std::filesystem::path path, RunFormat format, DocumentOptions options, const Run& run);

  void AddLatestOf(std::size_t row);

  // In the planned order, with the final context.
  void WriteWhole() const;

 private:
  std::filesystem::path path_;
  RunFormat format_;
  DocumentOptions options_;
  const Run& run_;
  Console console_;
  bool can_grow_ = false;             // it holds all rows so far
  std::vector<std::string> columns_;  // of a CSV file
};

}  // namespace clgauge
