#include "ir/names.h"

#include "binary/debug_info.h"

#include <string.h>

const char *value_symbol(LLVMValueRef value)
{
    return llvm.GetValueName2(value, &(size_t){0});
}

char *value_source_name(LLVMValueRef function)
{
    return symbol_demangle(value_symbol(function));
}

static char *source_file(LLVMValueRef value)
{
    unsigned name_length = 0, folder_length = 0;
    const char *name = llvm.GetDebugLocFilename(value, &name_length),
               *folder = llvm.GetDebugLocDirectory(value, &folder_length);
    if (!name_length)
        return NULL;
    g_autofree char *file = g_strndup(name, name_length),
                    *below = g_strndup(folder_length ? folder : ".", MAX(folder_length, 1));
    g_autofree char *absolute = g_canonicalize_filename(below, NULL);
    return g_canonicalize_filename(file, absolute);
}

char *function_own_file(LLVMValueRef function)
{
    if (llvm.IsDeclaration(function) ||
        llvm.GetLinkage(function) == LLVMAvailableExternallyLinkage ||
        !llvm.GetDebugLocLine(function) ||
        llvm.GetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                     llvm.GetEnumAttributeKindForName("naked", 5)))
        return NULL;
    g_autofree char *file = source_file(function);
    return file && !strstr(file, "/include/c++/") ? g_steal_pointer(&file) : NULL;
}
