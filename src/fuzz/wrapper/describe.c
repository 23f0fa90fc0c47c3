#include "fuzz/wrapper/describe.h"

#include "base/text.h"
#include "fuzz/wrapper/names.h"
#include "program/flow_graph.h"
#include "program/function.h"

/* The two halves of a GRAPH_VARIANT as they grow. Strings are numbered as they first come up. */
typedef struct {
    GHashTable *string_numbers;
    GPtrArray *strings;
    GArray *numbers;
} GraphWriter;

static guint32 string_index(const GraphWriter *writer, const char *text)
{
    size_t index = string_number(writer->string_numbers, text);
    if (index == writer->strings->len)
        strings_add(writer->strings, text);
    return index;
}

static void put(GArray *numbers, guint32 number)
{
    g_array_append_val(numbers, number);
}

/* Writes the list after its length, and empties it for its next use. */
static void put_list(const GraphWriter *writer, GArray *list)
{
    put(writer->numbers, list->len);
    g_array_append_vals(writer->numbers, list->data, list->len);
    g_array_set_size(list, 0);
}

static void append_type(GString *text, LLVMTypeRef type)
{
    LLVMTypeKind kind = llvm.GetTypeKind(type);
    unsigned bits = 0;
    if (kind == LLVMIntegerTypeKind)
        bits = llvm.GetIntTypeWidth(type);

    g_string_append_printf(text, "%d.%u ", kind, bits);
}

/* All pointers count as one type, since C code casts them freely. */
static guint32 type_index(const GraphWriter *writer, LLVMTypeRef function_type)
{
    unsigned count = llvm.CountParamTypes(function_type);
    g_autofree LLVMTypeRef *parameters = g_new(LLVMTypeRef, count);
    llvm.GetParamTypes(function_type, parameters);

    g_autoptr(GString) text = g_string_new(NULL);
    append_type(text, llvm.GetReturnType(function_type));
    for (unsigned i = 0; i < count; i++)
        append_type(text, parameters[i]);
    return string_index(writer, text->str);
}

/* The function behind any casts and aliases, or NULL when the value is something else. */
static LLVMValueRef as_function(LLVMValueRef value)
{
    while (llvm.IsAConstantExpr(value) || llvm.IsAGlobalAlias(value))
        value = llvm.GetOperand(value, 0);
    return llvm.IsAFunction(value);
}

static bool is_address_taken(LLVMValueRef function)
{
    for (LLVMUseRef use = llvm.GetFirstUse(function); use; use = llvm.GetNextUse(use)) {
        LLVMValueRef user = llvm.GetUser(use);
        if (!value_is_call(user) || llvm.GetCalledValue(user) != function)
            return true;
    }
    return false;
}

static void put_call(GArray *calls, guint32 string, CallKind kind)
{
    put(calls, string * N_CALL_KINDS + kind);
}

static void add_call(const GraphWriter *writer, LLVMValueRef call, GArray *calls)
{
    LLVMValueRef called = llvm.GetCalledValue(call);
    LLVMValueRef callee = as_function(called);
    if (!callee) {
        if (!llvm.IsAInlineAsm(called))
            put_call(calls, type_index(writer, llvm.GetCalledFunctionType(call)), CALL_INDIRECT);
        return;
    }

    if (llvm.GetIntrinsicID(callee))
        return;
    put_call(calls, string_index(writer, value_symbol(callee)), CALL_DIRECT);

    for (unsigned i = 0; i < llvm.GetNumArgOperands(call); i++) {
        LLVMValueRef callback = as_function(llvm.GetOperand(call, i));
        if (callback)
            put_call(calls, string_index(writer, value_symbol(callback)), CALL_CALLBACK);
    }
}

/* Does the instruction show that its line has code in this block? */
static bool stands_for_its_line(LLVMValueRef instruction)
{
    /* A jump bears the line of the statement around it, so it counts only in a block of its own. */
    if (llvm.IsABranchInst(instruction))
        return !llvm.GetPreviousInstruction(instruction);

    /* Casts, and the markers of debug information and of lifetimes, are no code. */
    if (!value_is_call(instruction))
        return !llvm.IsABitCastInst(instruction);

    const char *callee = value_symbol(llvm.GetCalledValue(instruction));
    return !g_str_has_prefix(callee, "llvm.dbg.") && !g_str_has_prefix(callee, "llvm.lifetime.");
}

/* LLVM keeps each file's name once, so comparing the addresses is enough. */
static bool is_in_same_file(LLVMValueRef instruction, LLVMValueRef function)
{
    unsigned length;
    const char *instruction_file = llvm.GetDebugLocFilename(instruction, &length);
    const char *function_file = llvm.GetDebugLocFilename(function, &length);
    return instruction_file == function_file;
}

static void list_successors(LLVMBasicBlockRef block, GHashTable *positions, GArray *list)
{
    LLVMValueRef terminator = llvm.GetBasicBlockTerminator(block);
    for (unsigned i = 0; i < llvm.GetNumSuccessors(terminator); i++) {
        LLVMBasicBlockRef successor = llvm.GetSuccessor(terminator, i);
        put(list, GPOINTER_TO_UINT(g_hash_table_lookup(positions, successor)));
    }

    numbers_make_set(list);
}

static void list_lines(LLVMBasicBlockRef block, LLVMValueRef function, GArray *list)
{
    if (block == llvm.GetEntryBasicBlock(function))
        put(list, llvm.GetDebugLocLine(function));

    for (LLVMValueRef instruction = llvm.GetFirstInstruction(block); instruction;
         instruction = llvm.GetNextInstruction(instruction)) {
        unsigned line = llvm.GetDebugLocLine(instruction);
        if (line && stands_for_its_line(instruction) && is_in_same_file(instruction, function))
            put(list, line);
    }

    numbers_make_set(list);
}

static void list_calls(const GraphWriter *writer, LLVMBasicBlockRef block, GArray *list)
{
    for (LLVMValueRef instruction = llvm.GetFirstInstruction(block); instruction;
         instruction = llvm.GetNextInstruction(instruction))
        if (value_is_call(instruction))
            add_call(writer, instruction, list);
}

static void describe_blocks(const GraphWriter *writer, LLVMValueRef function)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block;
         block = llvm.GetNextBasicBlock(block))
        g_hash_table_insert(positions, block, GUINT_TO_POINTER(g_hash_table_size(positions)));

    g_autoptr(GArray) list = g_array_new(false, false, sizeof(guint32));
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block;
         block = llvm.GetNextBasicBlock(block)) {
        list_successors(block, positions, list);
        put_list(writer, list);

        list_lines(block, function, list);
        put_list(writer, list);

        list_calls(writer, block, list);
        put_list(writer, list);
    }
}

static guint32 symbol_flags(LLVMValueRef function)
{
    guint32 flags = 0;
    if (llvm.GetLinkage(function) == LLVMInternalLinkage)
        flags |= SYMBOL_LOCAL;
    if (is_address_taken(function))
        flags |= SYMBOL_ADDRESS_TAKEN;
    return flags;
}

/* A function that gets no probes is described only when its address is taken, since an indirect
 * call may then lead to it. It has no file, name or blocks. */
static void describe_function(const GraphWriter *writer, LLVMValueRef function)
{
    g_autofree char *file = function_own_file(function);
    guint32 flags = symbol_flags(function);
    if (!file && !(flags & SYMBOL_ADDRESS_TAKEN))
        return;

    g_autofree char *name = NULL;
    unsigned blocks = 0;
    if (file) {
        name = value_source_name(function);
        blocks = llvm.CountBasicBlocks(function);
    }

    put(writer->numbers, string_index(writer, value_symbol(function)));
    put(writer->numbers, flags);
    put(writer->numbers, type_index(writer, llvm.GlobalGetValueType(function)));
    put(writer->numbers, string_index(writer, file ? file : ""));
    put(writer->numbers, string_index(writer, file ? name : ""));
    put(writer->numbers, llvm.GetDebugLocLine(function));
    put(writer->numbers, blocks);

    if (file)
        describe_blocks(writer, function);
}

GVariant *describe_module(LLVMModuleRef module)
{
    g_autoptr(GHashTable) string_numbers = string_map_new(NULL);
    g_autoptr(GPtrArray) strings = strings_new();
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(guint32));
    GraphWriter writer = {.string_numbers = string_numbers, .strings = strings, .numbers = numbers};

    for (LLVMValueRef function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function))
        describe_function(&writer, function);

    GVariant *string_table =
        g_variant_new_bytestring_array((const char **)strings->pdata, strings->len);
    GVariant *number_list = g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, numbers->data,
                                                      numbers->len, sizeof(guint32));
    return g_variant_new("(@aay@au)", string_table, number_list);
}
