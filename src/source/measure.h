/* Green Fuzzing's code metrics from the syntax tree. The authors measured LLVM IR, so the rules
 * here follow what clang would emit code for; docs/features.md gives the agreement. */
#pragma once

#include "program/function.h"
#include "source/symbols.h"

/* `tree` is that of a function definition or of a global variable. */
Function *measure_declaration(const Tree *tree, Symbols *symbols);
