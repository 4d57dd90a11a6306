#include "analysis/experiments/patch.h"

#include "support/errors.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace clgauge::analysis {

std::string Patch(const Program& before, const Program& after, int context_lines) {
  const ScratchDirectory scratch;
  std::string patch;
  for (const auto& [name, text] : after.texts) {
    const auto old = before.texts.find(name);
    if (old != before.texts.end() && old->second == text) continue;
    ReplaceFile(scratch.path() / "before", old == before.texts.end() ? "" : old->second);
    ReplaceFile(scratch.path() / "after", text);
    // The tab ends a name that has spaces.
    const Completed diff =
        RunCommand({.words = {"diff", "--text", fmt::format("--unified={}", context_lines), "--label",
                              "a/" + name + '\t', "--label", "b/" + name + '\t', "before", "after"},
                    .directory = scratch.path(),
                    .environment = {{"LC_ALL", "C"}}});
    if (diff.exit.status > 1 || diff.exit.signal != 0)
      throw Error("diff {}: {}", diff.exit.Describe(), Trim(diff.err));
    patch += diff.out;
  }
  return patch;
}

}  // namespace clgauge::analysis
