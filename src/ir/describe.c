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
    LLVMTypeKind kind = llvm.GetTypeKind(type);
    g_string_append_printf(text, "%d.%u ", kind,
                           kind == LLVMIntegerTypeKind ? llvm.GetIntTypeWidth(type) : 0);
}

/* All pointers count as one type, since C code casts them freely. */
static guint32 type_index(const Describing *d, LLVMTypeRef function_type)
{
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned count = llvm.CountParamTypes(function_type);
    g_autofree LLVMTypeRef *parameters = g_new(LLVMTypeRef, count);
    llvm.GetParamTypes(function_type, parameters);
    append_type(text, llvm.GetReturnType(function_type));
    for (unsigned i = 0; i < count; i++)
        append_type(text, parameters[i]);
    return string_index(d, text->str);
}

/* NULL when the value is no function, behind any casts and aliases. */
static LLVMValueRef as_function(LLVMValueRef value)
{
    while (llvm.IsAConstantExpr(value) || llvm.IsAGlobalAlias(value))
        value = llvm.GetOperand(value, 0);
    return llvm.IsAFunction(value);
}

static bool is_call(LLVMValueRef value)
{
    return llvm.IsACallInst(value) || llvm.IsAInvokeInst(value);
}

static bool is_address_taken(LLVMValueRef function)
{
    for (LLVMUseRef use = llvm.GetFirstUse(function); use; use = llvm.GetNextUse(use))
        if (!is_call(llvm.GetUser(use)) || llvm.GetCalledValue(llvm.GetUser(use)) != function)
            return true;
    return false;
}

static void add_call(const Describing *d, LLVMValueRef call, GArray *calls)
{
    LLVMValueRef callee = as_function(llvm.GetCalledValue(call));
    if (!callee && !llvm.IsAInlineAsm(llvm.GetCalledValue(call)))
        put(calls, type_index(d, llvm.GetCalledFunctionType(call)) * N_CALL_KINDS + CALL_INDIRECT);
    if (!callee || llvm.GetIntrinsicID(callee))
        return;
    put(calls, string_index(d, value_symbol(callee)) * N_CALL_KINDS + CALL_DIRECT);
    for (unsigned i = 0; i < llvm.GetNumArgOperands(call); i++)
        if (as_function(llvm.GetOperand(call, i)))
            put(calls, string_index(d, value_symbol(as_function(llvm.GetOperand(call, i)))) *
                               N_CALL_KINDS +
                           CALL_BACK);
}

/* A jump that ends a block bears the line of the statement around it, and markers are no code. */
static bool stands_for_its_line(LLVMValueRef instruction)
{
    if (llvm.IsABranchInst(instruction))
        return !llvm.GetPreviousInstruction(instruction);
    const char *callee = is_call(instruction) ? value_symbol(llvm.GetCalledValue(instruction)) : "";
    return !g_str_has_prefix(callee, "llvm.dbg.") && !g_str_has_prefix(callee, "llvm.lifetime.") &&
           !llvm.IsABitCastInst(instruction);
}

static void describe_blocks(const Describing *d, LLVMValueRef function)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block;
         block = llvm.GetNextBasicBlock(block))
        g_hash_table_insert(positions, block, GUINT_TO_POINTER(g_hash_table_size(positions)));
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(guint32));
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(guint32));
    const char *file = llvm.GetDebugLocFilename(function, &(unsigned){0});
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block;
         block = llvm.GetNextBasicBlock(block)) {
        LLVMValueRef end = llvm.GetBasicBlockTerminator(block);
        for (unsigned i = 0; i < llvm.GetNumSuccessors(end); i++)
            put(list, GPOINTER_TO_UINT(g_hash_table_lookup(positions, llvm.GetSuccessor(end, i))));
        numbers_make_set(list);
        put_list(d, list);
        if (block == llvm.GetEntryBasicBlock(function))
            put(list, llvm.GetDebugLocLine(function));
        for (LLVMValueRef at = llvm.GetFirstInstruction(block); at;
             at = llvm.GetNextInstruction(at)) {
            /* LLVM keeps each name once, so its address tells the file. */
            if (llvm.GetDebugLocLine(at) && stands_for_its_line(at) &&
                llvm.GetDebugLocFilename(at, &(unsigned){0}) == file)
                put(list, llvm.GetDebugLocLine(at));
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
    for (LLVMValueRef function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function)) {
        g_autofree char *file = function_own_file(function),
                        *name = file ? value_source_name(function) : NULL;
        bool is_taken = is_address_taken(function),
             is_local = llvm.GetLinkage(function) == LLVMInternalLinkage;
        if (!file && !is_taken)
            continue;
        put(numbers, string_index(&d, value_symbol(function)));
        put(numbers, is_local * SYMBOL_LOCAL + is_taken * SYMBOL_ADDRESS_TAKEN);
        put(numbers, type_index(&d, llvm.GlobalGetValueType(function)));
        put(numbers, string_index(&d, file ? file : ""));
        put(numbers, string_index(&d, file ? name : ""));
        put(numbers, llvm.GetDebugLocLine(function));
        put(numbers, file ? llvm.CountBasicBlocks(function) : 0);
        if (file)
            describe_blocks(&d, function);
    }
    return g_variant_new(
        "(@aay@au)", g_variant_new_bytestring_array((const char **)strings->pdata, strings->len),
        g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, numbers->data, numbers->len,
                                  sizeof(guint32)));
}
