/* Measures one function for the features of Green Fuzzing, Section 3.2.2: its lines of code and
 * McCabe's cyclomatic complexity (Heuristic 1), its calls (Heuristic 2), and the lines that
 * AddressSanitizer would check (Heuristic 3).
 *
 * Departure: the authors measured LLVM IR, and we measure the syntax tree. So the rules here follow
 * what clang would emit code for; docs/features.md gives the agreement. */
#pragma once

#include "predict/source/symbols.h"
#include "predict/source/tree.h"
#include "program/function.h"

/* `tree` is that of a function definition or of a global variable. */
Function *measure_declaration(const Tree *tree, Symbols *symbols);
