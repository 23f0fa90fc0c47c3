#include "ir/instrument.h"

#include "base/files.h"
#include "base/text.h"
#include "ir/describe.h"
#include "ir/names.h"
#include "program/coverage_map.h"
#include "runtime/layout.h"

#include <string.h>

/* What the runtime keeps in front of a module's flags. */
#define RUNTIME_BYTES 24
/* After the sanitizers' constructors, and before a fuzzer's fork server. */
#define CONSTRUCTOR_PRIORITY 2
#define ENDS_AN_INPUT "__afl_persistent_loop _exit _Exit abort __assert_fail"

typedef struct {
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    GPtrArray *sites; /* the block of each probe */
    GVariantBuilder probes;
} Instrumenting;

static LLVMTypeRef pointer_type(void)
{
    return llvm.PointerType(llvm.Int8TypeInContext(llvm.context), 0);
}

static void add_attribute(LLVMValueRef function, const char *name)
{
    unsigned kind = llvm.GetEnumAttributeKindForName(name, strlen(name));
    llvm.AddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                             llvm.CreateEnumAttribute(llvm.context, kind, 0));
}

/* A function that calls the runtime if one is linked in, so that a library works without it. */
static LLVMValueRef add_hook(const Instrumenting *in, const char *name, LLVMValueRef *arguments,
                             unsigned count)
{
    LLVMTypeRef parameters[] = {pointer_type(), pointer_type(), pointer_type()};
    LLVMTypeRef type =
        llvm.FunctionType(llvm.VoidTypeInContext(llvm.context), parameters, count, false);
    LLVMValueRef callee = llvm.AddFunction(in->module, name, type);
    llvm.SetLinkage(callee, LLVMExternalWeakLinkage);
    /* AFL++ leaves alone what is named like a sanitizer's. */
    LLVMValueRef hook =
        llvm.AddFunction(in->module, "__sanitizer_vpfuzz",
                         llvm.FunctionType(llvm.VoidTypeInContext(llvm.context), NULL, 0, false));
    llvm.SetLinkage(hook, LLVMInternalLinkage);
    add_attribute(hook, "noinline");
    add_attribute(hook, "nounwind");
    LLVMBasicBlockRef test = llvm.AppendBasicBlockInContext(llvm.context, hook, ""),
                      call = llvm.AppendBasicBlockInContext(llvm.context, hook, ""),
                      end = llvm.AppendBasicBlockInContext(llvm.context, hook, "");
    llvm.SetCurrentDebugLocation2(in->builder, NULL);
    llvm.PositionBuilderAtEnd(in->builder, test);
    llvm.BuildCondBr(in->builder, llvm.BuildIsNotNull(in->builder, callee, ""), call, end);
    llvm.PositionBuilderAtEnd(in->builder, call);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = llvm.ConstPointerCast(arguments[i], pointer_type());
    llvm.BuildCall2(in->builder, type, callee, arguments, count, "");
    llvm.BuildBr(in->builder, end);
    llvm.PositionBuilderAtEnd(in->builder, end);
    llvm.BuildRetVoid(in->builder);
    return hook;
}

static void add_constructor(LLVMModuleRef module, LLVMValueRef function)
{
    LLVMValueRef old = llvm.GetNamedGlobal(module, "llvm.global_ctors");
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (int i = 0; old && i < llvm.GetNumOperands(llvm.GetInitializer(old)); i++)
        g_ptr_array_add(entries, llvm.GetOperand(llvm.GetInitializer(old), i));
    LLVMValueRef entry = llvm.ConstStructInContext(
        llvm.context,
        (LLVMValueRef[]){
            llvm.ConstInt(llvm.Int32TypeInContext(llvm.context), CONSTRUCTOR_PRIORITY, false),
            function, llvm.ConstNull(pointer_type())},
        3, false);
    g_ptr_array_add(entries, entry);
    if (old)
        llvm.DeleteGlobal(old);
    LLVMValueRef list =
        llvm.ConstArray(llvm.TypeOf(entry), (LLVMValueRef *)entries->pdata, entries->len);
    LLVMValueRef global = llvm.AddGlobal(module, llvm.TypeOf(list), "llvm.global_ctors");
    llvm.SetInitializer(global, list);
    llvm.SetLinkage(global, LLVMAppendingLinkage);
}

/* AddressSanitizer puts no red zones round a global in a section that is named like a C variable.
 */
static LLVMValueRef add_data(LLVMModuleRef module, const char *section, LLVMValueRef value)
{
    LLVMValueRef global = llvm.AddGlobal(module, llvm.TypeOf(value), section);
    llvm.SetInitializer(global, value);
    llvm.SetLinkage(global, LLVMPrivateLinkage);
    llvm.SetSection(global, section);
    llvm.SetAlignment(global, 8);
    return global;
}

static void append_padded(GString *bytes, GVariant *variant)
{
    g_string_append_len(bytes, g_variant_get_data(variant), (gssize)g_variant_get_size(variant));
    while (bytes->len % 8)
        g_string_append_c(bytes, 0);
}

static LLVMValueRef add_description(Instrumenting *in)
{
    g_autoptr(GVariant) probes = g_variant_ref_sink(g_variant_builder_end(&in->probes));
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GVariant) graph = g_variant_ref_sink(describe_module(in->module));
    append_padded(bytes, probes);
    append_padded(bytes, graph);
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)bytes->str, bytes->len);
    ModuleHeader header = {LAYOUT_MAGIC,
                           g_ascii_strtoull(digest + 16, NULL, 16),
                           in->sites->len,
                           g_variant_get_size(probes),
                           g_variant_get_size(graph),
                           0};
    g_string_prepend_len(bytes, (char *)&header, sizeof header);
    LLVMValueRef global =
        add_data(in->module, MODULE_SECTION,
                 llvm.ConstStringInContext(llvm.context, bytes->str, bytes->len, true));
    llvm.SetGlobalConstant(global, true);
    return global;
}

static void add_probe(const Instrumenting *in, LLVMValueRef flags, size_t index)
{
    LLVMValueRef at = llvm.GetFirstInstruction(in->sites->pdata[index]);
    while (llvm.IsAPHINode(at) || llvm.IsALandingPadInst(at) || llvm.IsAAllocaInst(at))
        at = llvm.GetNextInstruction(at);
    llvm.PositionBuilderBefore(in->builder, at);
    LLVMValueRef offsets[] = {
        llvm.ConstInt(llvm.Int64TypeInContext(llvm.context), 0, false),
        llvm.ConstInt(llvm.Int64TypeInContext(llvm.context), RUNTIME_BYTES + index, false)};
    LLVMValueRef flag =
        llvm.BuildInBoundsGEP2(in->builder, llvm.GlobalGetValueType(flags), flags, offsets, 2, "");
    LLVMValueRef store = llvm.BuildStore(
        in->builder, llvm.ConstInt(llvm.Int8TypeInContext(llvm.context), 1, false), flag);
    llvm.SetVolatile(store, true);
    llvm.SetMetadata(store, llvm.GetMDKindIDInContext(llvm.context, "nosanitize", 10),
                     llvm.MDNodeInContext(llvm.context, NULL, 0));
}

static void choose_sites(Instrumenting *in, const BlockChoice *choice)
{
    for (LLVMValueRef function = llvm.GetFirstFunction(in->module); function;
         function = llvm.GetNextFunction(function)) {
        g_autofree char *own = function_own_file(function),
                        *source_name = value_source_name(function);
        if (!own)
            continue;
        g_autofree char *file = g_utf8_make_valid(own, -1),
                        *name = g_utf8_make_valid(source_name, -1);
        guint32 position = 0;
        for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block;
             block = llvm.GetNextBasicBlock(block), position++) {
            if (position > 0 && !choice->all &&
                !coverage_map_find(choice->listed, file, name, position))
                continue;
            g_ptr_array_add(in->sites, block);
            g_variant_builder_add(&in->probes, "(^ay^ayuu)", file, name,
                                  llvm.GetDebugLocLine(function), position);
        }
    }
}

static bool ends_an_input(LLVMValueRef instruction, bool in_harness)
{
    if (!llvm.IsACallInst(instruction) && !llvm.IsAInvokeInst(instruction))
        return in_harness && llvm.IsAReturnInst(instruction);
    return text_in(value_symbol(llvm.GetCalledValue(instruction)), ENDS_AN_INPUT);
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

/* The runtime sees a normal exit by itself. */
static void mark_input_ends(const Instrumenting *in)
{
    LLVMValueRef hook = NULL;
    for (LLVMValueRef function = llvm.GetFirstFunction(in->module); function;
         function = llvm.GetNextFunction(function)) {
        bool is_harness = g_str_equal(value_symbol(function), HARNESS_FUNCTION);
        for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block;
             block = llvm.GetNextBasicBlock(block))
            for (LLVMValueRef at = llvm.GetFirstInstruction(block); at;
                 at = llvm.GetNextInstruction(at)) {
                if (!ends_an_input(at, is_harness))
                    continue;
                hook = hook ? hook : add_hook(in, "__vpfuzz_input_done", NULL, 0);
                drop_tail_call_before(at);
                llvm.PositionBuilderBefore(in->builder, at);
                llvm.BuildCall2(in->builder, llvm.GlobalGetValueType(hook), hook, NULL, 0, "");
            }
    }
}

/* Weak, since only the start files define it, and a link may leave those out. */
static LLVMValueRef library_handle(LLVMModuleRef module)
{
    LLVMValueRef handle = llvm.GetNamedGlobal(module, "__dso_handle");
    if (handle)
        return handle;

    handle = llvm.AddGlobal(module, llvm.Int8TypeInContext(llvm.context), "__dso_handle");
    llvm.SetLinkage(handle, LLVMExternalWeakLinkage);
    llvm.SetVisibility(handle, LLVMHiddenVisibility);
    return handle;
}

static void instrument(LLVMModuleRef module, const BlockChoice *choice)
{
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    Instrumenting in = {module, llvm.CreateBuilderInContext(llvm.context), sites,
                        G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(PROBES_VARIANT))};
    choose_sites(&in, choice);
    LLVMValueRef description = add_description(&in);
    LLVMValueRef flags =
        add_data(module, "vpfuzz_flags",
                 llvm.ConstNull(llvm.ArrayType(llvm.Int8TypeInContext(llvm.context),
                                               RUNTIME_BYTES + padded(sites->len))));
    for (guint i = 0; i < sites->len; i++)
        add_probe(&in, flags, i);
    mark_input_ends(&in);
    LLVMValueRef library = library_handle(module);
    add_constructor(module, add_hook(&in, "__vpfuzz_register",
                                     (LLVMValueRef[]){flags, description, library}, 3));
    llvm.DisposeBuilder(in.builder);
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
