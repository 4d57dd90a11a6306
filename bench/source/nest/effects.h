#pragma once

#include <functional>
#include <set>
#include <vector>

#include "source/nest/form.h"

// What code reads and changes.
namespace clgauge::source::nest {

// A variable, an element, or a field or lane of one of these.
bool IsPlace(const Expr& expression);

// The private variable of which a place is a part. Null for memory, and for what a pointer leads to.
Expr OwnerOf(const Expr& place);
bool IsMemory(const Expr& expression);  // a place without an owner

// What is evaluated to find a place: its pointer and its indices.
std::vector<Expr> AddressPartsOf(const Expr& place);

// Each whole place whose value is taken: `a[i].x` and `i`, but not `a[i]`.
void VisitReads(const Expr& root, const std::function<void(const Expr&)>& visit);
void VisitReads(const Stmt& statement, const std::function<void(const Expr&)>& visit);  // not in its blocks

struct Access {
  Expr place;  // for a call, the first element that its pointer leads to, or its image
  bool writes = false;
  Expr call;  // such as vload4 or atomic_add; null for a plain read or write
};

std::vector<Access> AccessesOf(const Expr& root);
std::vector<Access> OwnAccessesOf(const Stmt& statement);  // not those of its blocks
std::vector<Access> AccessesOf(const Block& block);

// Of the last statement with such an access, among those that most loops are around.
Line InnermostLine(const Block& block, const std::function<bool(const Access&)>& holds);

bool ReadsMemory(const Expr& root);
bool ChangesMemory(const Stmt& root);  // or has any other effect beyond its private variables
bool ChangesMemory(const Block& block);

std::set<Expr> DeclaredIn(const Block& block);   // with the counters
std::set<Expr> AssignedIn(const Block& block);   // private variables, whole or in part
std::set<Expr> AddressedIn(const Block& block);  // private variables whose address is taken
bool MentionsAny(const Expr& root, const std::set<Expr>& parts);

// Whether it can be evaluated for a work-item that would not have: it reads no array or memory, and divides
// no integer by what may be 0.
bool IsHarmless(const Expr& root);

}  // namespace clgauge::source::nest
