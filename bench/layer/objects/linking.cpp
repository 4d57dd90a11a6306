#include "layer/objects/linking.h"

#include <algorithm>
#include <sstream>
#include <string>

#include "layer/hash.h"

namespace clgauge::layer {
namespace {

struct PartOptions {
  std::string defines;    // its -D options, as directives
  std::string undefines;  // which undo those
  std::string others;
};

PartOptions WithMacrosApart(const std::string& options) {
  PartOptions part;
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    // Drivers differ in what they make of quotes, so such options must be the same in all parts.
    if (!word.starts_with("-D") || options.find_first_of("\"'\\") != std::string::npos) {
      part.others += (part.others.empty() ? "" : " ") + word;
      continue;
    }
    std::string macro = word.substr(2);
    if (macro.empty()) words >> macro;
    if (macro.find('=') == std::string::npos) macro += "=1";
    part.undefines += "#undef " + macro.substr(0, macro.find_first_of("=(")) + '\n';
    part.defines += "#define " + macro.replace(macro.find('='), 1, " ") + '\n';
  }
  return part;
}

// Returns whether each name still stands for one text.
bool Merge(const std::map<std::string, std::string>& from, std::map<std::string, std::string>& into) {
  return std::ranges::all_of(
      from, [&](const auto& file) { return into.insert(file).first->second == file.second; });
}

}  // namespace

Recipe Linked(std::span<const Recipe> parts, std::string_view link_options) {
  const Recipe& first = parts.front();
  const bool options_differ =
      std::ranges::any_of(parts, [&](const Recipe& part) { return part.options != first.options; });
  Recipe linked{.origin = Recipe::Origin::kSource,
                .hash = HashOf(link_options),
                .options = options_differ ? WithMacrosApart(first.options).others : first.options,
                .directory = first.directory};
  for (const Recipe& part : parts) {
    const PartOptions own =
        options_differ ? WithMacrosApart(part.options) : PartOptions{.others = part.options};
    linked.source_hash = &part == &first ? part.source_hash : Mix(part.source_hash, linked.source_hash);
    linked.hash = Mix(part.hash, linked.hash);
    linked.source += own.defines + part.source + '\n' + own.undefines;
    linked.may_include_more |= part.may_include_more;
    const bool fits = own.others == linked.options && part.directory == linked.directory &&
                      Merge(part.included, linked.included) && Merge(part.headers, linked.headers);
    if (!fits) linked.origin = std::min(linked.origin, Recipe::Origin::kMixed);
    if (part.origin != Recipe::Origin::kSource)
      linked.origin = std::min(
          linked.origin, part.origin == Recipe::Origin::kMixed ? part.origin : Recipe::Origin::kUnknown);
  }
  // A library's options are no compiler's.
  if (link_options.find("-create-library") == std::string_view::npos && !link_options.empty())
    linked.options.append(" ").append(link_options);
  return linked;
}

}  // namespace clgauge::layer
