#include "source/instrument/instrument.h"

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "model/case.h"
#include "source/frontend/expand.h"
#include "source/frontend/files.h"
#include "source/frontend/parse.h"
#include "source/frontend/syntax.h"
#include "source/instrument/blocks.h"

namespace clgauge::source {
namespace {

constexpr std::size_t kLargestAlignment = 128;  // of OpenCL's types

// Defines the capitals of runtime.cl.
std::string Constants(const Instrumented& result, const std::vector<Space>& spaces) {
  const counters::CounterLayout layout = result.Layout();
  const auto code = [](auto value) { return static_cast<std::size_t>(value); };
  const std::map<std::string, std::size_t> constants{
      {"BLOCKS", layout.blocks},
      {"OBJECTS", spaces.size()},
      {"GRANULE", result.granule},
      {"HAS_IMAGES", std::ranges::count(spaces, Space::kImage)},
      {"ADDRESS_BITS", counters::kAddressBits},
      {"FIRST_ARRAY", counters::kFirstArray},
      {"ARRAY_SPACING", counters::kArraySpacing},
      {"CHOSEN_PLACES", counters::kChosenPlaces},
      {"CHOSEN_STEP", counters::kChosenStep},
      {"STRIPES", counters::kStripes},
      {"SLOTS", counters::kSlots},
      {"SPARE_BYTES", layout.spare_bytes},
      {"FIRST_STRIPE", layout.Stripe(0)},
      {"STRIPE_BYTES", layout.StripeBytes()},
      {"FIRST_STRAYS", layout.StraysOf(0)},
      {"STRAYS_BYTES", sizeof(counters::Strays)},
      {"FIRST_ROW", layout.Row(0)},
      {"ROW_BYTES", layout.RowBytes()},
      {"FIRST_BLOCK_IN_ROW", counters::CounterLayout::BlockInRow(0)},
      {"FIRST_SITE_IN_ROW", layout.SiteInRow(0)},
      {"GLOBAL", code(Space::kGlobal)},
      {"CONSTANT", code(Space::kConstant)},
      {"LOCAL", code(Space::kLocal)},
      {"PRIVATE", code(Space::kPrivate)},
      {"READ", code(Use::kRead)},
      {"WRITE", code(Use::kWrite)}};
  std::string text = "#define CLG_OBJECT_SPACES ";
  for (const Space space : spaces) text += fmt::format("{}, ", code(space));
  text += "0\n";
  for (const auto& [name, value] : constants) text += fmt::format("#define CLG_{} {}\n", name, value);
  return text;
}

std::string KernelOpening(const Sites& sites) {
  std::string text = " CLG_SKIP_GROUPS clg_State clg[1] = {{0}}; const uint clg_pass0 = 0;";
  for (const Space space : {Space::kLocal, Space::kPrivate}) {
    const std::size_t bytes = sites.SpareBytes(space);
    if (bytes == 0) continue;
    text += fmt::format(
        " {0} uchar clg_{0}_spare[{1}] __attribute__((aligned({2}))); clg->{0}_spare = clg_{0}_spare;",
        KeywordOf(space), bytes, std::min(std::bit_ceil(bytes), kLargestAlignment));
  }
  return text + " clg_begin(clg, clg_counters, clg_marks, clg_chosen, clg_first_item);";
}

// Makes a kernel that is called a plain function. And a function that is only `inline` has no body to call,
// once it has grown too long to be inlined.
void MakeCallable(const Unit& unit, Editor& editor, const clang::FunctionDecl& helper) {
  const bool needs_static = helper.isInlined() && helper.getStorageClass() == clang::SC_None;
  for (const clang::FunctionDecl* declaration : helper.redecls()) {
    if (needs_static) editor.InsertBefore(unit.SpanOf(declaration->getBeginLoc()), "static ");
    for (std::size_t at = unit.TokenAt(declaration->getBeginLoc());
         at < unit.TokenAt(declaration->getLocation()); ++at) {
      const Token& token = unit.tokens()[at];
      if (token.text == "kernel" || token.text == "__kernel") editor.Replace(unit.SpanOf(token.location), "");
    }
  }
}

Instrumented InstrumentExpanded(const Unit& unit, const clang::FunctionDecl& kernel) {
  Instrumented result;
  Editor editor(unit);
  Objects objects(unit, editor, kernel);
  Sites sites(unit, editor, objects, result);
  const std::vector<const clang::FunctionDecl*> reached = Reachable(kernel);
  std::map<const clang::FunctionDecl*, std::string> openings;
  for (const clang::FunctionDecl* function : reached) {
    openings[function] = InstrumentBody({unit, kernel, editor, objects, sites, result}, *function);
  }
  for (const clang::FunctionDecl* function : unit.functions()) {
    if (!function->doesThisDeclarationHaveABody()) continue;
    const clang::Stmt& body = *function->getBody();
    if (!openings.contains(function)) {
      editor.Replace(body, "{}");
      continue;
    }
    std::string opening = objects.Declarations(function) + ' ' + openings.at(function);
    std::string parameters = "clg_State* clg, uint clg_pass0";
    if (function == &kernel) {
      parameters =
          "global uchar* clg_counters, global uint* clg_marks, global const ulong2* clg_chosen, ulong "
          "clg_first_item";
      opening.insert(0, KernelOpening(sites));
      editor.InsertBefore(unit.SpanOf(body.getEndLoc()), "clg_end(clg); ");
    } else {
      MakeCallable(unit, editor, *function);
    }
    editor.AppendParameters(*function, parameters + objects.ExtraParameters(*function));
    editor.InsertAfter(unit.SpanOf(body.getBeginLoc()), opening);
  }

  result.bounded_parameters = objects.BoundedParameters();
  result.objects = objects.Names();
  result.spare_bytes = RoundUp(
      std::max({std::size_t{1}, sites.SpareBytes(Space::kGlobal), sites.SpareBytes(Space::kConstant)}),
      kLargestAlignment);
  result.program = Edited(unit.program(), editor.Finish());
  std::string& text = result.program.texts.begin()->second;
  text = fmt::format("{}{}{}static void clg_declare_constants(clg_State* clg) {{{} }}\n",
                     Constants(result, objects.Spaces()), FrontEndFiles().at("runtime.cl"), text,
                     objects.Declarations(nullptr));
  return result;
}

}  // namespace

Instrumented Instrument(const Unit& unit, const std::string& kernel) {
  Program expanded = Expand(unit, Unrolling::kDropped);
  // The counters need `static`, and OpenCL C 1.2 takes all that the earlier versions do.
  for (const std::string_view older : {"-cl-std=CL1.0", "-cl-std=CL1.1"}) {
    const std::size_t at = expanded.options.find(older);
    if (at != std::string::npos) expanded.options.replace(at, older.size(), "-cl-std=CL1.2");
  }
  Instrumented result;
  Parse(expanded, unit.device(),
        [&](const Unit& plain) { result = InstrumentExpanded(plain, plain.Kernel(kernel)); });
  return result;
}

}  // namespace clgauge::source
