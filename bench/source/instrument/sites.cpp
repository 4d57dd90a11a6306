#include "source/instrument/sites.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include <clang/AST/ASTContext.h>

#include "source/frontend/syntax.h"

namespace clgauge::source {
namespace {

using llvm::dyn_cast;

constexpr std::size_t kLargestGranule = 4;

// What is checked in place of an lvalue whose address cannot be taken, or would lose its lack of alignment.
struct Whole {
  const clang::Expr* expression = nullptr;  // an lvalue, or a pointer to it
  std::size_t first = 0;                    // of the bytes in it that are used
  std::size_t bytes = 0;
};

Whole Enclosing(const Unit& unit, const clang::Expr& lvalue) {
  Whole part{lvalue.IgnoreParens(), 0, unit.BytesOf(lvalue.getType())};
  const clang::Expr* base = nullptr;
  if (const auto* lanes = dyn_cast<clang::ExtVectorElementExpr>(part.expression)) {
    llvm::SmallVector<std::uint32_t> indices;
    lanes->getEncodedElementAccess(indices);
    const auto [least, most] = std::ranges::minmax(indices);
    const std::size_t lane_bytes = unit.BytesOf(LaneType(lvalue.getType()));
    base = lanes->getBase();
    part = {nullptr, least * lane_bytes, (most - least + 1) * lane_bytes};
  } else if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(part.expression)) {
    if (!element->getBase()->getType()->isVectorType()) return part;
    return Enclosing(unit, *element->getBase());
  } else if (const auto* member = dyn_cast<clang::MemberExpr>(part.expression)) {
    const auto* field = llvm::cast<clang::FieldDecl>(member->getMemberDecl());
    const clang::ASTContext& context = unit.context();
    if (context.getDeclAlign(field) >= context.getTypeAlignInChars(field->getType())) return part;
    base = member->getBase();
    part.first = context.getFieldOffset(field) / 8;
  } else {
    return part;
  }
  const Whole outer = base->isGLValue() ? Enclosing(unit, *base) : Whole{base};
  return {outer.expression, outer.first + part.first, part.bytes};
}

// Whether an access to private memory has an address that the source does not fix within its array.
bool HasOpenAddress(const Unit& unit, const clang::Expr& access) {
  bool is_open = false;
  Walk(access, [&](const clang::Stmt& node) {
    if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&node)) {
      const std::optional<std::int64_t> index = unit.ConstantOf(*element->getIdx());
      const auto* array =
          unit.context().getAsConstantArrayType(element->getBase()->IgnoreParenImpCasts()->getType());
      is_open |= !index ||
                 (array != nullptr && static_cast<std::uint64_t>(*index) >= array->getSize().getZExtValue());
    } else if (const auto* binary = dyn_cast<clang::BinaryOperator>(&node)) {
      is_open |= binary->getType()->isPointerType();
    } else if (const clang::VarDecl* pointer = llvm::isa<clang::DeclRefExpr>(node)
                                                   ? VariableOf(llvm::cast<clang::Expr>(node))
                                                   : nullptr) {
      const auto* function = dyn_cast<clang::FunctionDecl>(pointer->getDeclContext());
      is_open |= pointer->getType()->isPointerType() && function != nullptr &&
                 IsModified(*pointer, *function->getBody());
    }
  });
  return is_open;
}

std::string NameOf(const Unit& unit, const Access& access, const clang::VarDecl* origin) {
  return origin != nullptr ? origin->getNameAsString() : unit.ExpandedText(access.pointer->getSourceRange());
}

}  // namespace

struct Sites::Check {
  const Access& access;
  Site& site;
  std::size_t number = 0;
  std::string pass;
  std::string object;

  const clang::CallExpr& Call() const { return *llvm::cast<clang::CallExpr>(access.node); }
  std::string Arguments() const { return fmt::format("clg, {}, {}, {}", number, pass, object); }
};

Sites::Sites(const Unit& unit, Editor& editor, Objects& objects, Instrumented& result)
    : unit_(&unit), editor_(&editor), objects_(&objects), result_(&result) {
  result.granule = kLargestGranule;
}

void Sites::Add(const Access& access, const clang::VarDecl* origin, const Position& at) {
  using Form = Access::Form;
  const bool is_generic = access.type.getAddressSpace() == clang::LangAS::opencl_generic;
  if (access.space == Space::kPrivate && !is_generic && access.form != Form::kVector &&
      !HasOpenAddress(*unit_, access.form == Form::kLvalue ? *access.node : *access.pointer)) {
    return;
  }
  Site site{.line = unit_->LineOf(*access.node),
            .text = unit_->ExpandedText(access.node->getSourceRange()),
            .name = NameOf(*unit_, access, origin),
            .space = access.space,
            .use = access.use,
            .bytes = access.bytes,
            .block = at.block};
  static const std::map<Form, bool (Sites::*)(const Check&)> wrap{{Form::kLvalue, &Sites::WrapLvalue},
                                                                  {Form::kPointer, &Sites::WrapPointer},
                                                                  {Form::kVector, &Sites::WrapPointer},
                                                                  {Form::kImage, &Sites::WrapImage},
                                                                  {Form::kCopy, &Sites::WrapCopy}};
  const Check check{access, site, result_->sites.size(), at.Pass(), objects_->NumberOf(origin)};
  if (is_generic || !(this->*wrap.at(access.form))(check)) {
    if (!access.type->isPointerType()) result_->left_out.push_back({"the access " + site.text, site.line});
    return;
  }
  if (access.space != Space::kLocal && access.space != Space::kPrivate) {
    const auto alignment =
        static_cast<std::size_t>(unit_->context().getTypeAlignInChars(access.type).getQuantity());
    result_->granule = std::gcd(result_->granule, std::gcd(site.bytes, alignment));
  }
  result_->sites.push_back(std::move(site));
}

std::size_t Sites::SpareBytes(Space space) const {
  return spare_bytes_.contains(space) ? spare_bytes_.at(space) : 0;
}

// Up to the last two arguments: the shift and the pointer.
std::string Sites::OpenCheck(const Check& check, clang::QualType type, std::size_t first,
                             std::size_t whole_bytes) {
  const Space space = check.access.space;
  spare_bytes_[space] = std::max(spare_bytes_[space], whole_bytes);
  return fmt::format("({}{} {}*)clg_{}({}, {}, {}, {}, ", type.isVolatileQualified() ? "volatile " : "",
                     KeywordOf(space), TypeName(type).value(), KeywordOf(space), check.Arguments(),
                     static_cast<int>(check.access.use), first, check.site.bytes);
}

bool Sites::WrapLvalue(const Check& check) {
  const Whole whole = Enclosing(*unit_, *check.access.node);
  const bool is_pointer = !whole.expression->isGLValue();
  const clang::QualType type =
      is_pointer ? whole.expression->getType()->getPointeeType() : whole.expression->getType();
  if (!TypeName(type)) return false;
  check.site.bytes = whole.bytes;
  const std::string open = OpenCheck(check, type, whole.first, unit_->BytesOf(type)) +
                           fmt::format("0, ({} uchar*)", KeywordOf(check.access.space));
  if (is_pointer) {
    editor_->Wrap(*whole.expression, '(' + open + '(', ")))");
  } else {
    // After a cast to a vector, `(*pointer)` would be read as a literal.
    editor_->Wrap(*whole.expression, " 0[" + open + "&(", "))]");
  }
  return true;
}

bool Sites::WrapPointer(const Check& check) {
  const Access& access = check.access;
  const clang::QualType type = access.pointer->getType()->getPointeeType();
  if (!TypeName(type)) return false;
  const std::string open = OpenCheck(check, type, 0, access.bytes);
  const std::string cast = fmt::format("({} uchar*)(", KeywordOf(access.space));
  if (access.form == Access::Form::kPointer) {
    editor_->Wrap(*access.pointer, open + "0, " + cast, "))");
    return true;
  }
  // `vload4(i, p)` becomes `vload4(0, check(..., 16 * i, p))`. The aligned forms keep three lanes in four.
  const std::string name = BuiltInOf(*access.node);
  const bool is_padded = name.starts_with("vloada_half3") || name.starts_with("vstorea_half3");
  const std::size_t spacing = is_padded ? access.bytes / 3 * 4 : access.bytes;
  editor_->Wrap(*check.Call().getArg(check.Call().getNumArgs() - 2),
                fmt::format("0, {}{} * (size_t)(", open, spacing), ")");
  editor_->Wrap(*access.pointer, cast, "))");
  return true;
}

bool Sites::WrapCopy(const Check& check) {
  const Access& access = check.access;
  const clang::CallExpr& call = check.Call();
  const bool is_strided =
      BuiltInOf(call) == "async_work_group_strided_copy" && access.space == Space::kGlobal;
  const auto repeated = [&](const clang::Expr& argument) {
    return unit_->ExpandedText(argument.getSourceRange());
  };
  if (access.pointer->HasSideEffects(unit_->context(), /*IncludePossibleEffects=*/false)) return false;
  editor_->Wrap(
      *call.getArg(2),
      fmt::format("clg_copy(clg, {}, {}, {}, {}, (size_t)({}), {}, {}, ", check.number, check.object,
                  static_cast<int>(access.space), static_cast<int>(access.use), repeated(*access.pointer),
                  access.bytes, is_strided ? repeated(*call.getArg(3)) : "1"),
      ")");
  return true;
}

bool Sites::WrapImage(const Check& check) {
  const clang::CallExpr& call = check.Call();
  const clang::QualType image = check.access.pointer->getType();
  if (check.access.use == Use::kWrite) {
    if (!image->isOCLImage2dWOType() || BuiltInOf(call) == "write_imageh") return false;
    editor_->InsertBefore(unit_->SpanOf(*call.getCallee()), "clg_");
    editor_->AppendArguments(call, check.Arguments());
    return true;
  }
  if (!image->isOCLImage2dROType() || VariableOf(*check.access.pointer) == nullptr) return false;
  const clang::Expr& coordinates = *call.getArg(call.getNumArgs() - 1);
  const std::string arguments = fmt::format("{}, get_image_dim({})", check.Arguments(),
                                            VariableOf(*check.access.pointer)->getNameAsString());
  if (call.getNumArgs() == 2) {
    editor_->Wrap(coordinates, fmt::format("clg_read({}, ", arguments), ")");
  } else if (LaneType(coordinates.getType())->isFloatingType()) {
    editor_->Wrap(
        coordinates,
        fmt::format("clg_sample_float({}, {}, ", arguments, objects_->IsNormalized(*call.getArg(1))), ")");
  } else {
    editor_->Wrap(coordinates, fmt::format("clg_sample_int({}, ", arguments), ")");
  }
  return true;
}

}  // namespace clgauge::source
