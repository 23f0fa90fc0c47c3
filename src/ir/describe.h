#pragma once

#include <glib.h>
#include <llvm-c/Core.h>

/* The module's control flow and calls, as a floating GRAPH_VARIANT. */
GVariant *describe_module(LLVMModuleRef module);
