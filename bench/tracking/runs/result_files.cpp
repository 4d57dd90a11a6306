#include "tracking/runs/result_files.h"

#include <algorithm>

#include <oneapi/tbb/parallel_for.h>

#include "results/read.h"
#include "support/errors.h"
#include "support/interrupt.h"
#include "support/text.h"
#include "tracking/runs/anonymise.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;

LoadedFile Load(const fs::path& file, const Rules& rules, Privacy privacy) try {
  results::Document document = results::ReadDocument(file);
  if (privacy == Privacy::kAnonymised) Anonymise(document);
  return {.file = file, .measurements = Reduce(document, rules), .date = DateOf(document.context)};
} catch (const UsageError& error) {
  return {.file = file, .fault = error.what()};
}

}  // namespace

std::vector<fs::path> ResultFiles(const fs::path& path) try {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (Lowercase(entry->path().extension().string()) == ".json" && !entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
} catch (const fs::filesystem_error& error) {
  throw UsageError("cannot read {}: {}", path.string(), error.code().message());
}

std::vector<LoadedFile> LoadFiles(const std::vector<fs::path>& files, const Rules& rules, Privacy privacy) {
  std::vector<LoadedFile> loaded(files.size());
  tbb::parallel_for(std::size_t{0}, files.size(), [&](std::size_t i) {
    ThrowIfInterrupted();
    loaded[i] = Load(files[i], rules, privacy);
  });
  std::ranges::stable_sort(loaded, {}, &LoadedFile::date);
  return loaded;
}

}  // namespace clgauge::tracking
