/* Describes a module's control flow and calls, from which program/flow_graph builds the graph. */
#pragma once

#include <glib.h>
#include <llvm-c/Core.h>

/* Returns a floating GRAPH_VARIANT. */
GVariant *describe_module(LLVMModuleRef module);
