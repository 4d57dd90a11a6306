#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "source/nest/expr.h"

// A kernel as a loop nest: the body of one work-item, with the launch as the loops around it.
//
//   statement = let VARIABLE [= VALUE] | PLACE = VALUE | CALL | barrier | break
//             | if CONDITION BLOCK [else BLOCK]
//             | loop [COUNTER from VALUE by NEXT] while CONDITION BLOCK
//
// Lifting makes kernels that compute alike look alike. Macros and helpers are written out; `return`,
// `continue` and `switch` become branches; a variable is declared where its value begins; and a loop that
// counts has a counter, which its body never changes. Each variable is declared once. A call with effects is
// a whole statement, or the whole value of a `let`.
namespace clgauge::source::nest {

struct Stmt;
using Block = std::vector<Stmt>;

inline constexpr int kUnrollAll = -1;

struct Stmt {
  enum class Kind { kLet, kAssign, kCall, kBarrier, kBreak, kIf, kLoop, kJump };  // only lifting has jumps

  Kind kind = Kind::kCall;
  Expr target;  // the variable, the place or the counter
  Expr value;   // also the call, a barrier's flags, or a counter's first value
  Expr condition;
  Expr next;  // the counter's value in the next pass
  Block body;
  Block otherwise;
  int unroll = 0;  // the hint of a loop; 0 for none
  std::string comment;
  Line line;

  bool Is(Kind other) const { return kind == other; }
};

using Kind = Stmt::Kind;

// One that a schedule adds for the kernel to call.
struct Function {
  std::string comment;
  std::string name;
  std::string text;  // its definition
};

struct Kernel {
  std::string name;
  std::vector<Expr> parameters;
  Extent required_local;     // of three dimensions, or empty
  bool has_doubles = false;  // it may use them without a pragma
  Block statics;             // declarations of local and constant memory, and of samplers
  Block body;
  std::vector<Function> functions;
  std::map<Expr, std::int64_t> samplers;  // the CLK_ bits of those that the source shows
  std::set<std::string> reserved;         // the names that the rest of the program has taken
};

Stmt Let(const Expr& variable, const Expr& value = {});
Stmt Assign(const Expr& place, const Expr& value);
Stmt Do(const Expr& call);
Stmt Barrier();  // for local memory
Stmt Break();
Stmt If(const Expr& condition, Block body, Block otherwise = {});
Stmt While(const Expr& condition, Block body);
Stmt For(const Expr& counter, const Expr& first, const Expr& limit, const Expr& step, Block body);
Stmt Repeat(const Expr& counter, const Expr& count, Block body, int unroll = 0);  // from 0, by 1
Stmt Commented(std::string comment, Stmt statement);

void Append(Block& block, Block more);
Expr Declare(Block& block, std::string name, const Expr& value);  // appends a `let` of a new variable

void Initialise(const Expr& place, const Expr& value, Block& out);  // assigns, to an array element by element

// --- Walks. All visit parents first, in the order of the source.

void Visit(const Expr& root, const std::function<void(const Expr&)>& visit);
void Visit(const Block& block, const std::function<void(const Stmt&)>& visit);
std::vector<Expr> PartsOf(const Stmt& statement);  // its own expressions, without those of its blocks

using ExprTest = std::function<bool(const Expr&)>;
using StmtTest = std::function<bool(const Stmt&)>;
bool AnyPart(const Expr& root, const ExprTest& holds);
bool AnyPart(const Stmt& root, const ExprTest& holds);
bool AnyPart(const Block& block, const ExprTest& holds);
std::set<Expr> FindParts(const Block& block, const ExprTest& holds);
bool AnyStatement(const Stmt& root, const StmtTest& holds);
bool AnyStatement(const Block& block, const StmtTest& holds);
bool Contains(const Stmt& root, Kind kind);
bool Contains(const Block& block, Kind kind);
bool Mentions(const Expr& root, const Expr& part);
bool Mentions(const Stmt& root, const Expr& part);
bool Mentions(const Block& block, const Expr& part);
bool BreaksOut(const Block& block);  // of the loop around it

// Puts what `replace` gives in the place of each outermost part for which that is not null.
using Replacer = std::function<Expr(const Expr&)>;
Expr Replace(const Expr& root, const Replacer& replace);
Block Replace(Block block, const Replacer& replace);

using Substitution = std::map<Expr, Expr>;
Expr Substitute(const Expr& root, const Substitution& values);
Block Substitute(Block block, const Substitution& values);

// Puts what `rewrite` gives in the place of each statement, the inner ones first.
Block Rewrite(Block block, const std::function<Block(Stmt)>& rewrite);

Block Clone(Block block);  // with new variables for those that it declares

}  // namespace clgauge::source::nest
