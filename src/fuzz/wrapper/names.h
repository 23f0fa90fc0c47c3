/* Finds the name and the file that a function of the IR has in the source. */
#pragma once

#include "fuzz/wrapper/llvm.h"

/* As the linker sees it; borrowed. */
const char *value_symbol(LLVMValueRef value);
/* The symbol, demangled. */
char *value_source_name(LLVMValueRef function);
/* The absolute path of the file that defines a function. NULL for one that gets no probes: the
 * compiler's own, and those of C++'s library, which would cost much and tell nothing. */
char *function_own_file(LLVMValueRef function);
