#include "ir/describe.h"

#include "base/text.h"
#include "ir/names.h"
#include "program/flow_graph.h"
#include "program/function.h"

typedef struct {
    GHashTable *string_numbers;
    GPtrArray *strings;
    GArray *numbers;
} Describing;

static guint32 string_index(const Describing *d, const char *text)
{
    size_t index = string_number(d->string_numbers, text);
    if (index == d->strings->len)
        strings_add(d->strings, text);
    return index;
}

static void put(GArray *numbers, guint32 number)
{
    g_array_append_val(numbers, number);
}

static void put_list(const Describing *d, GArray *list)
{
    put(d->numbers, list->len);
    g_array_append_vals(d->numbers, list->data, list->len);
    g_array_set_size(list, 0);
}

static void append_type(GString *text, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    g_string_append_printf(text, "%d.%u ", kind,
                           kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0);
}

/* All pointers count as one type, since C code casts them freely. */
static guint32 type_index(const Describing *d, LLVMTypeRef function_type)
{
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned count = LLVMCountParamTypes(function_type);
    g_autofree LLVMTypeRef *parameters = g_new(LLVMTypeRef, count);
    LLVMGetParamTypes(function_type, parameters);
    append_type(text, LLVMGetReturnType(function_type));
    for (unsigned i = 0; i < count; i++)
        append_type(text, parameters[i]);
    return string_index(d, text->str);
}

/* NULL when the value is no function, behind any casts and aliases. */
static LLVMValueRef as_function(LLVMValueRef value)
{
    while (LLVMIsAConstantExpr(value) || LLVMIsAGlobalAlias(value))
        value = LLVMGetOperand(value, 0);
    return LLVMIsAFunction(value);
}

static bool is_call(LLVMValueRef value)
{
    return LLVMIsACallInst(value) || LLVMIsAInvokeInst(value);
}

static bool is_address_taken(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (!is_call(LLVMGetUser(use)) || LLVMGetCalledValue(LLVMGetUser(use)) != function)
            return true;
    return false;
}

static void add_call(const Describing *d, LLVMValueRef call, GArray *calls)
{
    LLVMValueRef callee = as_function(LLVMGetCalledValue(call));
    if (!callee && !LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
        put(calls, type_index(d, LLVMGetCalledFunctionType(call)) * N_CALL_KINDS + CALL_INDIRECT);
    if (!callee || LLVMGetIntrinsicID(callee))
        return;
    put(calls, string_index(d, value_symbol(callee)) * N_CALL_KINDS + CALL_DIRECT);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (as_function(LLVMGetOperand(call, i)))
            put(calls,
                string_index(d, value_symbol(as_function(LLVMGetOperand(call, i)))) * N_CALL_KINDS +
                    CALL_BACK);
}

/* A jump that ends a block bears the line of the statement around it, and markers are no code. */
static bool stands_for_its_line(LLVMValueRef instruction)
{
    if (LLVMIsABranchInst(instruction))
        return !LLVMGetPreviousInstruction(instruction);
    const char *callee = is_call(instruction) ? value_symbol(LLVMGetCalledValue(instruction)) : "";
    return !g_str_has_prefix(callee, "llvm.dbg.") && !g_str_has_prefix(callee, "llvm.lifetime.") &&
           !LLVMIsABitCastInst(instruction);
}

static void describe_blocks(const Describing *d, LLVMValueRef function)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        g_hash_table_insert(positions, block, GUINT_TO_POINTER(g_hash_table_size(positions)));
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(guint32));
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(guint32));
    const char *file = LLVMGetDebugLocFilename(function, &(unsigned){0});
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
            put(list, GPOINTER_TO_UINT(g_hash_table_lookup(positions, LLVMGetSuccessor(end, i))));
        numbers_make_set(list);
        put_list(d, list);
        if (block == LLVMGetEntryBasicBlock(function))
            put(list, LLVMGetDebugLocLine(function));
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
             at = LLVMGetNextInstruction(at)) {
            /* LLVM keeps each name once, so its address tells the file. */
            if (LLVMGetDebugLocLine(at) && stands_for_its_line(at) &&
                LLVMGetDebugLocFilename(at, &(unsigned){0}) == file)
                put(list, LLVMGetDebugLocLine(at));
            if (is_call(at))
                add_call(d, at, calls);
        }
        numbers_make_set(list);
        put_list(d, list);
        put_list(d, calls);
    }
}

GVariant *describe_module(LLVMModuleRef module)
{
    g_autoptr(GHashTable) string_numbers = string_map_new(NULL);
    g_autoptr(GPtrArray) strings = strings_new();
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(guint32));
    Describing d = {string_numbers, strings, numbers};
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        g_autofree char *file = function_own_file(function),
                        *name = file ? value_source_name(function) : NULL;
        bool is_taken = is_address_taken(function),
             is_local = LLVMGetLinkage(function) == LLVMInternalLinkage;
        if (!file && !is_taken)
            continue;
        put(numbers, string_index(&d, value_symbol(function)));
        put(numbers, is_local * SYMBOL_LOCAL + is_taken * SYMBOL_ADDRESS_TAKEN);
        put(numbers, type_index(&d, LLVMGlobalGetValueType(function)));
        put(numbers, string_index(&d, file ? file : ""));
        put(numbers, string_index(&d, file ? name : ""));
        put(numbers, LLVMGetDebugLocLine(function));
        put(numbers, file ? LLVMCountBasicBlocks(function) : 0);
        if (file)
            describe_blocks(&d, function);
    }
    return g_variant_new(
        "(@aay@au)", g_variant_new_bytestring_array((const char **)strings->pdata, strings->len),
        g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, numbers->data, numbers->len,
                                  sizeof(guint32)));
}
