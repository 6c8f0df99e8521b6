// Short ways to write ROW(since, form, registers, result, operand, space, text).
//
// `text` finds its operands in a, b, c, n and m, and in `cell` the address of the thread's 16 bytes in `space`. It
// leaves its result in d0 to d3, and may use the predicates p and q. `since` is raised where an older toolkit has the
// architecture but not the form. No macro of a table passes on __VA_ARGS__, which MSVC would take for one argument.
#pragma once

#include "harness/compiler_identity.h"

#define ROW1(since, form, result, operand, text) ROW(since, form, 1, result, operand, global, text)
#define UNARY(since, form, type) ROW1(since, form "." #type, type, type, form "." #type " d0, a;")
#define BINARY(since, form, type) ROW1(since, form "." #type, type, type, form "." #type " d0, a, b;")
#define TERNARY(since, form, type) ROW1(since, form "." #type, type, type, form "." #type " d0, a, b, c;")
#define PREDICATE(since, form, type, text) ROW1(since, form, u32, type, text "\nselp.u32 d0, 1, 0, p;")
#define COMPARISON(since, form, type) PREDICATE(since, form "." #type, type, form "." #type " p, a, b;")
#define SELECTION(type) ROW1(0, "selp." #type, type, type, "setp.lt.u32 p, n, m;\nselp." #type " d0, a, b, p;")

// The address of a parameter of the kernel.
#define PARAMETER(index) "[" SUITE_TEXT(SUITE_KERNEL) "_param_" #index "]"
