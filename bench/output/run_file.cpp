#include "output/run_file.h"

#include <utility>

#include "results/write.h"
#include "support/files.h"
#include "support/terminal.h"

namespace clgauge {

std::string Render(const Run& run, RunFormat format, const DocumentOptions& options) {
  if (format == RunFormat::kConsole) {
    Console console(run);
    return WithoutColour(console.Opening() + console.Rest() + console.Closing(/*with_findings=*/true));
  }
  const results::Document document = DocumentOf(run, options);
  return format == RunFormat::kJson ? results::ToJson(document) : results::ToCsv(document);
}

RunFile::RunFile(std::filesystem::path path, RunFormat format, DocumentOptions options, const Run& run)
    : path_(std::move(path)), format_(format), options_(std::move(options)), run_(run), console_(run) {
  RequireWritable(path_);
}

void RunFile::AddLatestOf(std::size_t row) {
  if (IsStream(path_)) return;
  const std::vector<results::Row> rows =
      DocumentRows(run_, row, run_.rows[row].measurements.size() - 1, options_);
  const bool could_grow = std::exchange(can_grow_, false);
  if (format_ == RunFormat::kConsole) {
    if (!could_grow) ReplaceFile(path_, WithoutColour((console_ = Console(run_)).Opening()));
    ReplaceEnd(path_, 0, WithoutColour(console_.Advance()));
  } else if (format_ == RunFormat::kJson && could_grow) {
    ReplaceEnd(path_, results::kJsonEnd.size(), results::JsonEndWith(rows));
  } else if (format_ == RunFormat::kCsv && could_grow && results::CsvColumns(rows, columns_) == columns_) {
    ReplaceEnd(path_, 0, results::CsvLines(rows, columns_));
  } else if (format_ == RunFormat::kCsv) {
    const results::Document document = DocumentOf(run_, options_);
    ReplaceFile(path_, results::ToCsv(document));
    columns_ = results::CsvColumns(document.rows);
  } else {
    WriteWhole();
  }
  can_grow_ = true;
}

void RunFile::WriteWhole() const { ReplaceFile(path_, Render(run_, format_, options_)); }

}  // namespace clgauge
