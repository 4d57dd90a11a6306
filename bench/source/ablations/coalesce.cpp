// Sends the chosen accesses to consecutive addresses of their own buffers, so that each fetches only what it
// uses and the buffer is still swept from end to end.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "source/ablations/parts.h"
#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

constexpr std::string_view kCursor = R"(
typedef struct { __global char* base; uint at; uint step; uint count; } clgauge_cursor;
__global char* clgauge_next(__global char* unused, clgauge_cursor* cursor, uint bytes) {
  __global char* address = cursor->base + (size_t)cursor->at * bytes;
  cursor->at += cursor->step;
  if (cursor->at >= cursor->count) cursor->at -= cursor->count;
  return address;
}
)";

// Accesses that share a cursor, and so follow one another through a buffer as a struct's fields would in a
// struct of arrays.
struct Stream {
  std::string buffer;
  bool is_write = false;
  std::size_t bytes = 0;

  auto operator<=>(const Stream&) const = default;
};

std::map<Stream, std::vector<Access>> StreamsOf(const Rewriting& rewriting, const Coalesce& chosen) {
  std::map<Stream, std::vector<Access>> streams;
  for (const auto& [access, function, origins] : ChosenAccesses(rewriting, chosen.sites)) {
    const clang::VarDecl* buffer = origins.size() == 1 ? *origins.begin() : nullptr;
    if (buffer == nullptr || access.space != Space::kGlobal || access.use == Use::kAtomic) continue;
    if (!chosen.buffer_bytes.contains(buffer->getNameAsString())) continue;
    RequireCountedLoops(rewriting.unit, *access.node);
    streams[{buffer->getNameAsString(), access.use == Use::kWrite, FootprintOf(rewriting.unit, access)}]
        .push_back(access);
  }
  return streams;
}

std::string CursorOf(const Unit& unit, const Coalesce& chosen, const Stream& stream,
                     const std::vector<Access>& accesses) {
  const std::size_t count = chosen.buffer_bytes.at(stream.buffer) / stream.bytes;
  if (count == 0) throw Decline("{} is too small", stream.buffer);
  std::size_t run = 0;
  for (const Access& access : accesses) run += chosen.sites.at(SiteOf(unit, access));
  // The test is the same for all work-items, and spares most kernels the division.
  return fmt::format(
      "{{(__global char*){0}, clgauge_items() * {1}ul <= {2} ? clgauge_id() * {1}u : (uint)(clgauge_id() * "
      "{1}ul % {2}), {3} % {2}u, {2}u}},",
      stream.buffer, chosen.is_in_runs ? run : 1, count, chosen.is_in_runs ? "1" : "clgauge_items()");
}

// A kernel cannot take a private pointer, so only its helpers get the parameter.
void PassCursors(Rewriting& rewriting) {
  std::vector<const clang::FunctionDecl*> helpers = Reachable(rewriting.kernel);
  std::erase(helpers, &rewriting.kernel);
  if (std::ranges::any_of(helpers, [](const auto* helper) { return IsKernel(*helper); })) {
    throw Decline("it calls another kernel");
  }
  for (const clang::FunctionDecl* function : rewriting.unit.functions()) {
    if (!function->doesThisDeclarationHaveABody()) continue;
    const bool is_helper = std::ranges::count(helpers, function) > 0;
    if (is_helper) rewriting.editor.AppendParameters(*function, "clgauge_cursor* clgauge_cursors");
    for (const clang::CallExpr* call : FindAll<clang::CallExpr>(*function->getBody())) {
      if (std::ranges::count(helpers, HelperOf(*call)) == 0) continue;
      rewriting.editor.AppendArguments(*call,
                                       is_helper || function == &rewriting.kernel ? "clgauge_cursors" : "0");
    }
  }
}

void SendToCursors(Rewriting& rewriting, const Coalesce& chosen) {
  std::string cursors;
  std::size_t index = 0;
  for (const auto& [stream, accesses] : StreamsOf(rewriting, chosen)) {
    cursors += CursorOf(rewriting.unit, chosen, stream, accesses);
    for (const Access& access : accesses) {
      Redirect(rewriting, access, "clgauge_next",
               fmt::format("clgauge_cursors + {}, {}", index, stream.bytes));
    }
    ++index;
  }
  if (cursors.empty()) throw Decline("the source does not show which buffers these accesses go to");
  Define(rewriting, kCursor);
  RunFirst(rewriting, fmt::format("clgauge_cursor clgauge_cursors[] = {{{}}};", cursors));
  PassCursors(rewriting);
}

const Registration kCoalesce(SendToCursors);

}  // namespace
}  // namespace clgauge::source
