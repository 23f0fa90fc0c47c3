/* What the source calls a function of the IR. */
#pragma once

#include <glib.h>
#include <llvm-c/Core.h>

const char *value_symbol(LLVMValueRef value);
/* Demangled. */
char *value_source_name(LLVMValueRef function);
/* The absolute path of a function's or instruction's source file; NULL without debug information.
 */
char *value_source_file(LLVMValueRef value);
