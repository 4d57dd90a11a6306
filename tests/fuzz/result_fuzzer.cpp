// A libFuzzer target: any bytes are either refused, or are a result that can be written, read again and
// compared.
#include <cstdint>
#include <cstdlib>

#include "results/read.h"
#include "results/write.h"
#include "support/errors.h"
#include "tracking/compare/comparison.h"

namespace clgauge {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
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

}  // namespace clgauge
