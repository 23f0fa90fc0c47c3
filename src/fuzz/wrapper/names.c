#include "fuzz/wrapper/names.h"

#include "fuzz/binary/debug_info.h"

#include <string.h>

const char *value_symbol(LLVMValueRef value)
{
    size_t length;
    return llvm.GetValueName2(value, &length);
}

char *value_source_name(LLVMValueRef function)
{
    return symbol_demangle(value_symbol(function));
}

static char *source_folder(LLVMValueRef value)
{
    unsigned length = 0;
    const char *text = llvm.GetDebugLocDirectory(value, &length);
    if (!length)
        return g_canonicalize_filename(".", NULL);

    g_autofree char *folder = g_strndup(text, length);
    return g_canonicalize_filename(folder, NULL);
}

static char *source_file(LLVMValueRef value)
{
    unsigned length = 0;
    const char *text = llvm.GetDebugLocFilename(value, &length);
    if (!length)
        return NULL;

    g_autofree char *file = g_strndup(text, length);
    g_autofree char *folder = source_folder(value);
    return g_canonicalize_filename(file, folder);
}

static bool is_defined_here(LLVMValueRef function)
{
    return !llvm.IsDeclaration(function) &&
           llvm.GetLinkage(function) != LLVMAvailableExternallyLinkage;
}

/* A naked function may hold nothing but assembly. */
static bool is_naked(LLVMValueRef function)
{
    unsigned kind = llvm.GetEnumAttributeKindForName("naked", strlen("naked"));
    return llvm.GetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind) != NULL;
}

char *function_own_file(LLVMValueRef function)
{
    if (!is_defined_here(function) || !llvm.GetDebugLocLine(function) || is_naked(function))
        return NULL;

    g_autofree char *file = source_file(function);
    if (!file || strstr(file, "/include/c++/"))
        return NULL;
    return g_steal_pointer(&file);
}
