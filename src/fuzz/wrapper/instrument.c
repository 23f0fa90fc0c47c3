#include "fuzz/wrapper/instrument.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/runtime/layout.h"
#include "fuzz/wrapper/describe.h"
#include "fuzz/wrapper/names.h"
#include "program/coverage_map.h"

#include <string.h>

/* The fields that stand before the flags in the Module of runtime/runtime.c. */
#define RUNTIME_BYTES 24
/* After the sanitizers' constructors, and before a fuzzer's fork server. */
#define CONSTRUCTOR_PRIORITY 2
/* As in runtime/layout.h. */
#define ALIGNMENT_BYTES 8
/* A module's hash is the second half of an MD5 digest. */
#define HASH_DIGITS 16
/* Calls after which the program does not go on with the same input. */
#define ENDS_AN_INPUT "__afl_persistent_loop _exit _Exit abort __assert_fail"

typedef struct {
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    GPtrArray *sites;             /* the block of each probe */
    GVariantBuilder probes;       /* their names, as a PROBES_VARIANT */
    LLVMValueRef input_done_hook; /* NULL until it is needed */
} Instrumenter;

static LLVMTypeRef byte_type(void)
{
    return llvm.Int8TypeInContext(llvm.context);
}

static LLVMTypeRef pointer_type(void)
{
    return llvm.PointerType(byte_type(), 0);
}

/* A function that takes up to three pointers and returns nothing. */
static LLVMTypeRef procedure_type(unsigned pointers)
{
    LLVMTypeRef parameters[] = {pointer_type(), pointer_type(), pointer_type()};
    return llvm.FunctionType(llvm.VoidTypeInContext(llvm.context), parameters, pointers, false);
}

static void add_attribute(LLVMValueRef function, const char *name)
{
    unsigned kind = llvm.GetEnumAttributeKindForName(name, strlen(name));
    llvm.AddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                             llvm.CreateEnumAttribute(llvm.context, kind, 0));
}

/* Adds a function that calls the runtime's function `name` if a runtime is linked in, so that a
 * library works without one. */
static LLVMValueRef add_hook(const Instrumenter *instrumenter, const char *name,
                             LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef type = procedure_type(count);
    LLVMValueRef callee = llvm.AddFunction(instrumenter->module, name, type);
    llvm.SetLinkage(callee, LLVMExternalWeakLinkage);

    /* AFL++ leaves alone what is named like a sanitizer's. */
    LLVMValueRef hook =
        llvm.AddFunction(instrumenter->module, "__sanitizer_vpfuzz", procedure_type(0));
    llvm.SetLinkage(hook, LLVMInternalLinkage);
    add_attribute(hook, "noinline");
    add_attribute(hook, "nounwind");

    LLVMBasicBlockRef test = llvm.AppendBasicBlockInContext(llvm.context, hook, "");
    LLVMBasicBlockRef call = llvm.AppendBasicBlockInContext(llvm.context, hook, "");
    LLVMBasicBlockRef end = llvm.AppendBasicBlockInContext(llvm.context, hook, "");
    LLVMBuilderRef builder = instrumenter->builder;
    llvm.SetCurrentDebugLocation2(builder, NULL);

    llvm.PositionBuilderAtEnd(builder, test);
    LLVMValueRef is_linked = llvm.BuildIsNotNull(builder, callee, "");
    llvm.BuildCondBr(builder, is_linked, call, end);

    llvm.PositionBuilderAtEnd(builder, call);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = llvm.ConstPointerCast(arguments[i], pointer_type());
    llvm.BuildCall2(builder, type, callee, arguments, count, "");
    llvm.BuildBr(builder, end);

    llvm.PositionBuilderAtEnd(builder, end);
    llvm.BuildRetVoid(builder);
    return hook;
}

static LLVMValueRef constructor_entry(LLVMValueRef function)
{
    LLVMValueRef priority =
        llvm.ConstInt(llvm.Int32TypeInContext(llvm.context), CONSTRUCTOR_PRIORITY, false);
    LLVMValueRef fields[] = {priority, function, llvm.ConstNull(pointer_type())};
    return llvm.ConstStructInContext(llvm.context, fields, G_N_ELEMENTS(fields), false);
}

/* An array's length is part of its type, so a longer list of constructors replaces the old. */
static void add_constructor(LLVMModuleRef module, LLVMValueRef function)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    LLVMValueRef old = llvm.GetNamedGlobal(module, "llvm.global_ctors");
    if (old) {
        LLVMValueRef old_list = llvm.GetInitializer(old);
        for (int i = 0; i < llvm.GetNumOperands(old_list); i++)
            g_ptr_array_add(entries, llvm.GetOperand(old_list, i));
        llvm.DeleteGlobal(old);
    }

    LLVMValueRef entry = constructor_entry(function);
    g_ptr_array_add(entries, entry);

    LLVMValueRef list =
        llvm.ConstArray(llvm.TypeOf(entry), (LLVMValueRef *)entries->pdata, entries->len);
    LLVMValueRef global = llvm.AddGlobal(module, llvm.TypeOf(list), "llvm.global_ctors");
    llvm.SetInitializer(global, list);
    llvm.SetLinkage(global, LLVMAppendingLinkage);
}

/* The section must be named like a C variable: AddressSanitizer then puts no red zones round the
 * global. */
static LLVMValueRef add_data(LLVMModuleRef module, const char *section, LLVMValueRef value)
{
    LLVMValueRef global = llvm.AddGlobal(module, llvm.TypeOf(value), section);
    llvm.SetInitializer(global, value);
    llvm.SetLinkage(global, LLVMPrivateLinkage);
    llvm.SetSection(global, section);
    llvm.SetAlignment(global, ALIGNMENT_BYTES);
    return global;
}

static void append_padded(GString *bytes, GVariant *variant)
{
    g_string_append_len(bytes, g_variant_get_data(variant), (gssize)g_variant_get_size(variant));
    while (bytes->len % ALIGNMENT_BYTES)
        g_string_append_c(bytes, 0);
}

static guint64 module_hash(const GString *bytes)
{
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)bytes->str, bytes->len);
    return g_ascii_strtoull(digest + HASH_DIGITS, NULL, 16);
}

/* Adds the module's part of MODULE_SECTION: a ModuleHeader, the list of probes, and the graph. */
static LLVMValueRef add_description(Instrumenter *instrumenter)
{
    g_autoptr(GVariant) probes = g_variant_ref_sink(g_variant_builder_end(&instrumenter->probes));
    g_autoptr(GVariant) graph = g_variant_ref_sink(describe_module(instrumenter->module));
    g_autoptr(GString) bytes = g_string_new(NULL);
    append_padded(bytes, probes);
    append_padded(bytes, graph);

    ModuleHeader header = {.magic = LAYOUT_MAGIC,
                           .hash = module_hash(bytes),
                           .probes = instrumenter->sites->len,
                           .list_bytes = g_variant_get_size(probes),
                           .graph_bytes = g_variant_get_size(graph)};
    g_string_prepend_len(bytes, (char *)&header, sizeof header);

    LLVMValueRef value = llvm.ConstStringInContext(llvm.context, bytes->str, bytes->len, true);
    LLVMValueRef global = add_data(instrumenter->module, MODULE_SECTION, value);
    llvm.SetGlobalConstant(global, true);
    return global;
}

/* Adds the zeroed Module that the runtime keeps for this file, with a flag for each probe. */
static LLVMValueRef add_flags(const Instrumenter *instrumenter)
{
    LLVMTypeRef type =
        llvm.ArrayType(byte_type(), RUNTIME_BYTES + padded(instrumenter->sites->len));
    return add_data(instrumenter->module, "vpfuzz_flags", llvm.ConstNull(type));
}

/* The first instruction after those that belong at the top of a block. */
static LLVMValueRef insertion_point(LLVMBasicBlockRef block)
{
    LLVMValueRef instruction = llvm.GetFirstInstruction(block);
    while (llvm.IsAPHINode(instruction) || llvm.IsALandingPadInst(instruction) ||
           llvm.IsAAllocaInst(instruction))
        instruction = llvm.GetNextInstruction(instruction);
    return instruction;
}

/* A probe is one volatile store of 1 to its flag, with no branch that the fuzzer would see. */
static void add_probe(const Instrumenter *instrumenter, LLVMValueRef flags, size_t index)
{
    LLVMBuilderRef builder = instrumenter->builder;
    llvm.PositionBuilderBefore(builder, insertion_point(instrumenter->sites->pdata[index]));

    LLVMTypeRef offset_type = llvm.Int64TypeInContext(llvm.context);
    LLVMValueRef offsets[] = {llvm.ConstInt(offset_type, 0, false),
                              llvm.ConstInt(offset_type, RUNTIME_BYTES + index, false)};
    LLVMValueRef flag = llvm.BuildInBoundsGEP2(builder, llvm.GlobalGetValueType(flags), flags,
                                               offsets, G_N_ELEMENTS(offsets), "");

    LLVMValueRef store = llvm.BuildStore(builder, llvm.ConstInt(byte_type(), 1, false), flag);
    llvm.SetVolatile(store, true);

    unsigned nosanitize =
        llvm.GetMDKindIDInContext(llvm.context, "nosanitize", strlen("nosanitize"));
    llvm.SetMetadata(store, nosanitize, llvm.MDNodeInContext(llvm.context, NULL, 0));
}

static void choose_sites(Instrumenter *instrumenter, LLVMValueRef function,
                         const BlockChoice *choice)
{
    g_autofree char *own_file = function_own_file(function);
    if (!own_file)
        return;

    g_autofree char *source_name = value_source_name(function);
    g_autofree char *file = g_utf8_make_valid(own_file, -1);
    g_autofree char *name = g_utf8_make_valid(source_name, -1);

    guint32 position = 0;
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block;
         block = llvm.GetNextBasicBlock(block)) {
        bool is_entry = position == 0;
        if (is_entry || choice->all || coverage_map_find(choice->listed, file, name, position)) {
            g_ptr_array_add(instrumenter->sites, block);
            g_variant_builder_add(&instrumenter->probes, "(^ay^ayuu)", file, name,
                                  llvm.GetDebugLocLine(function), position);
        }
        position++;
    }
}

static bool ends_an_input(LLVMValueRef instruction, bool in_harness)
{
    if (!value_is_call(instruction))
        return in_harness && llvm.IsAReturnInst(instruction);
    return text_is_one_of(value_symbol(llvm.GetCalledValue(instruction)), ENDS_AN_INPUT);
}

/* Nothing may stand between a musttail call and its return. */
static void drop_tail_call_before(LLVMValueRef instruction)
{
    LLVMValueRef before = llvm.GetPreviousInstruction(instruction);
    if (before && llvm.IsABitCastInst(before))
        before = llvm.GetPreviousInstruction(before);
    if (before && llvm.IsACallInst(before))
        llvm.SetTailCall(before, false);
}

static void call_input_done_before(Instrumenter *instrumenter, LLVMValueRef instruction)
{
    if (!instrumenter->input_done_hook)
        instrumenter->input_done_hook = add_hook(instrumenter, "__vpfuzz_input_done", NULL, 0);

    LLVMValueRef hook = instrumenter->input_done_hook;
    drop_tail_call_before(instruction);
    llvm.PositionBuilderBefore(instrumenter->builder, instruction);
    llvm.BuildCall2(instrumenter->builder, llvm.GlobalGetValueType(hook), hook, NULL, 0, "");
}

/* Tells the runtime wherever an input ends, except at a normal exit, which it sees by itself. */
static void mark_input_ends(Instrumenter *instrumenter, LLVMValueRef function)
{
    bool is_harness = g_str_equal(value_symbol(function), HARNESS_FUNCTION);

    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block;
         block = llvm.GetNextBasicBlock(block)) {
        for (LLVMValueRef instruction = llvm.GetFirstInstruction(block); instruction;
             instruction = llvm.GetNextInstruction(instruction))
            if (ends_an_input(instruction, is_harness))
                call_input_done_before(instrumenter, instruction);
    }
}

/* The handle by which __cxa_atexit knows the module's library. It is weak, since only the start
 * files define it, and a link may leave those out. */
static LLVMValueRef library_handle(LLVMModuleRef module)
{
    LLVMValueRef handle = llvm.GetNamedGlobal(module, "__dso_handle");
    if (handle)
        return handle;

    handle = llvm.AddGlobal(module, byte_type(), "__dso_handle");
    llvm.SetLinkage(handle, LLVMExternalWeakLinkage);
    llvm.SetVisibility(handle, LLVMHiddenVisibility);
    return handle;
}

static void register_at_start(const Instrumenter *instrumenter, LLVMValueRef flags,
                              LLVMValueRef description)
{
    LLVMValueRef arguments[] = {flags, description, library_handle(instrumenter->module)};
    LLVMValueRef hook =
        add_hook(instrumenter, "__vpfuzz_register", arguments, G_N_ELEMENTS(arguments));
    add_constructor(instrumenter->module, hook);
}

static void instrument(LLVMModuleRef module, const BlockChoice *choice)
{
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    Instrumenter instrumenter = {.module = module,
                                 .builder = llvm.CreateBuilderInContext(llvm.context),
                                 .sites = sites,
                                 .probes = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(PROBES_VARIANT))};

    for (LLVMValueRef function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function))
        choose_sites(&instrumenter, function, choice);

    /* The description comes before any change, so that its graph is the program's own. */
    LLVMValueRef description = add_description(&instrumenter);
    LLVMValueRef flags = add_flags(&instrumenter);
    for (guint i = 0; i < sites->len; i++)
        add_probe(&instrumenter, flags, i);

    for (LLVMValueRef function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function))
        mark_input_ends(&instrumenter, function);

    register_at_start(&instrumenter, flags, description);
    llvm.DisposeBuilder(instrumenter.builder);
}

/* Without a handler, unreadable bitcode would end the process. */
static void ignore_diagnostic(LLVMDiagnosticInfoRef info G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

bool instrument_file(const char *path, const BlockChoice *choice, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return false;

    llvm.ContextSetDiagnosticHandler(llvm.context, ignore_diagnostic, NULL);
    LLVMMemoryBufferRef buffer = llvm.CreateMemoryBufferWithMemoryRange(
        g_mapped_file_get_contents(file), g_mapped_file_get_length(file), path, false);
    LLVMModuleRef module;
    bool is_unreadable = llvm.ParseBitcodeInContext2(llvm.context, buffer, &module);
    llvm.DisposeMemoryBuffer(buffer);
    if (is_unreadable)
        return fail(error,
                    "%s: the compiler's bitcode cannot be read; is it a build of clang that "
                    "differs from the libLLVM of its version?",
                    path);

    instrument(module, choice);

    LLVMMemoryBufferRef written = llvm.WriteBitcodeToMemoryBuffer(module);
    bool saved =
        file_overwrite(path, llvm.GetBufferStart(written), llvm.GetBufferSize(written), error);
    llvm.DisposeMemoryBuffer(written);
    llvm.DisposeModule(module);
    return saved;
}
