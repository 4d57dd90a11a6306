// A libFuzzer target: any bytes are either refused, or are a result that can be written, read again and
// compared. tests/fuzz/CMakeLists.txt says how to run it.
#include <cstdint>
#include <cstdlib>

#include "results/read.h"
#include "results/write.h"
#include "support/errors.h"
#include "tracking/comparison.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clgauge;  // NOLINT(google-build-using-namespace)
  results::Document document;
  try {
    document = results::ParseDocument({reinterpret_cast<const char*>(data), size}, "input");
  } catch (const UsageError&) {
    return 0;
  }
  const results::Document again = results::ParseDocument(results::ToJson(document), "output");
  if (again.rows.size() != document.rows.size()) std::abort();
  tracking::Compare(tracking::Reduce(document), tracking::Reduce(again), {});
  return 0;
}
