#include "ir/instrument.h"

#include "base/files.h"
#include "base/text.h"
#include "ir/describe.h"
#include "ir/names.h"
#include "program/census.h"
#include "runtime/layout.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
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
    return LLVMPointerType(LLVMInt8Type(), 0);
}

static void add_attribute(LLVMValueRef function, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(LLVMGetGlobalContext(), kind, 0));
}

/* A function that calls the runtime if one is linked in, so that a library works without it. */
static LLVMValueRef add_hook(const Instrumenting *in, const char *name, LLVMValueRef *arguments,
                             unsigned count)
{
    LLVMTypeRef parameters[] = {pointer_type(), pointer_type(), pointer_type()};
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidType(), parameters, count, false);
    LLVMValueRef callee = LLVMAddFunction(in->module, name, type);
    LLVMSetLinkage(callee, LLVMExternalWeakLinkage);
    /* AFL++ leaves alone what is named like a sanitizer's. */
    LLVMValueRef hook = LLVMAddFunction(in->module, "__sanitizer_vpfuzz",
                                        LLVMFunctionType(LLVMVoidType(), NULL, 0, false));
    LLVMSetLinkage(hook, LLVMInternalLinkage);
    add_attribute(hook, "noinline");
    add_attribute(hook, "nounwind");
    LLVMBasicBlockRef test = LLVMAppendBasicBlock(hook, ""), call = LLVMAppendBasicBlock(hook, ""),
                      end = LLVMAppendBasicBlock(hook, "");
    LLVMSetCurrentDebugLocation2(in->builder, NULL);
    LLVMPositionBuilderAtEnd(in->builder, test);
    LLVMBuildCondBr(in->builder, LLVMBuildIsNotNull(in->builder, callee, ""), call, end);
    LLVMPositionBuilderAtEnd(in->builder, call);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMConstPointerCast(arguments[i], pointer_type());
    LLVMBuildCall2(in->builder, type, callee, arguments, count, "");
    LLVMBuildBr(in->builder, end);
    LLVMPositionBuilderAtEnd(in->builder, end);
    LLVMBuildRetVoid(in->builder);
    return hook;
}

static void add_constructor(LLVMModuleRef module, LLVMValueRef function)
{
    LLVMValueRef old = LLVMGetNamedGlobal(module, "llvm.global_ctors");
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (int i = 0; old && i < LLVMGetNumOperands(LLVMGetInitializer(old)); i++)
        g_ptr_array_add(entries, LLVMGetOperand(LLVMGetInitializer(old), i));
    LLVMValueRef entry =
        LLVMConstStruct((LLVMValueRef[]){LLVMConstInt(LLVMInt32Type(), CONSTRUCTOR_PRIORITY, false),
                                         function, LLVMConstNull(pointer_type())},
                        3, false);
    g_ptr_array_add(entries, entry);
    if (old)
        LLVMDeleteGlobal(old);
    LLVMValueRef list =
        LLVMConstArray(LLVMTypeOf(entry), (LLVMValueRef *)entries->pdata, entries->len);
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(list), "llvm.global_ctors");
    LLVMSetInitializer(global, list);
    LLVMSetLinkage(global, LLVMAppendingLinkage);
}

/* AddressSanitizer puts no red zones round a global in a section that is named like a C variable.
 */
static LLVMValueRef add_data(LLVMModuleRef module, const char *section, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(value), section);
    LLVMSetInitializer(global, value);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetSection(global, section);
    LLVMSetAlignment(global, 8);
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
        add_data(in->module, MODULE_SECTION, LLVMConstString(bytes->str, bytes->len, true));
    LLVMSetGlobalConstant(global, true);
    return global;
}

static void add_probe(const Instrumenting *in, LLVMValueRef flags, size_t index)
{
    LLVMValueRef at = LLVMGetFirstInstruction(in->sites->pdata[index]);
    while (LLVMIsAPHINode(at) || LLVMIsALandingPadInst(at) || LLVMIsAAllocaInst(at))
        at = LLVMGetNextInstruction(at);
    LLVMPositionBuilderBefore(in->builder, at);
    LLVMValueRef offsets[] = {LLVMConstInt(LLVMInt64Type(), 0, false),
                              LLVMConstInt(LLVMInt64Type(), RUNTIME_BYTES + index, false)};
    LLVMValueRef flag =
        LLVMBuildInBoundsGEP2(in->builder, LLVMGlobalGetValueType(flags), flags, offsets, 2, "");
    LLVMValueRef store = LLVMBuildStore(in->builder, LLVMConstInt(LLVMInt8Type(), 1, false), flag);
    LLVMSetVolatile(store, true);
    LLVMSetMetadata(store, LLVMGetMDKindID("nosanitize", 10), LLVMMDNode(NULL, 0));
}

static void choose_sites(Instrumenting *in, const BlockChoice *choice)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(in->module); function;
         function = LLVMGetNextFunction(function)) {
        g_autofree char *own = function_own_file(function),
                        *source_name = value_source_name(function);
        if (!own)
            continue;
        g_autofree char *file = g_utf8_make_valid(own, -1),
                        *name = g_utf8_make_valid(source_name, -1);
        guint32 position = 0;
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block), position++) {
            if (position > 0 && !choice->all && !census_find(choice->listed, file, name, position))
                continue;
            g_ptr_array_add(in->sites, block);
            g_variant_builder_add(&in->probes, "(^ay^ayuu)", file, name,
                                  LLVMGetDebugLocLine(function), position);
        }
    }
}

static bool ends_an_input(LLVMValueRef instruction, bool in_harness)
{
    if (!LLVMIsACallInst(instruction) && !LLVMIsAInvokeInst(instruction))
        return in_harness && LLVMIsAReturnInst(instruction);
    return text_in(value_symbol(LLVMGetCalledValue(instruction)), ENDS_AN_INPUT);
}

/* The runtime sees a normal exit by itself. */
static void mark_input_ends(const Instrumenting *in)
{
    LLVMValueRef hook = NULL;
    for (LLVMValueRef function = LLVMGetFirstFunction(in->module); function;
         function = LLVMGetNextFunction(function)) {
        bool is_harness = g_str_equal(value_symbol(function), HARNESS_FUNCTION);
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
                 at = LLVMGetNextInstruction(at)) {
                if (!ends_an_input(at, is_harness))
                    continue;
                hook = hook ? hook : add_hook(in, "__vpfuzz_input_done", NULL, 0);
                LLVMPositionBuilderBefore(in->builder, at);
                LLVMBuildCall2(in->builder, LLVMGlobalGetValueType(hook), hook, NULL, 0, "");
            }
    }
}

static void instrument(LLVMModuleRef module, const BlockChoice *choice)
{
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    Instrumenting in = {module, LLVMCreateBuilder(), sites,
                        G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(PROBES_VARIANT))};
    choose_sites(&in, choice);
    LLVMValueRef description = add_description(&in);
    LLVMValueRef flags =
        add_data(module, "vpfuzz_flags",
                 LLVMConstNull(LLVMArrayType(LLVMInt8Type(), RUNTIME_BYTES + padded(sites->len))));
    for (guint i = 0; i < sites->len; i++)
        add_probe(&in, flags, i);
    mark_input_ends(&in);
    LLVMValueRef library = LLVMGetNamedGlobal(module, "__dso_handle");
    if (!library)
        LLVMSetVisibility(library = LLVMAddGlobal(module, LLVMInt8Type(), "__dso_handle"),
                          LLVMHiddenVisibility);
    add_constructor(module, add_hook(&in, "__vpfuzz_register",
                                     (LLVMValueRef[]){flags, description, library}, 3));
    LLVMDisposeBuilder(in.builder);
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
    LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), ignore_diagnostic, NULL);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
        g_mapped_file_get_contents(file), g_mapped_file_get_length(file), path, false);
    LLVMModuleRef module;
    bool is_unreadable = LLVMParseBitcode2(buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    if (is_unreadable)
        return fail(error, "%s: LLVM " LLVM_VERSION " cannot read the compiler's bitcode", path);
    instrument(module, choice);
    LLVMMemoryBufferRef written = LLVMWriteBitcodeToMemoryBuffer(module);
    bool saved =
        file_overwrite(path, LLVMGetBufferStart(written), LLVMGetBufferSize(written), error);
    LLVMDisposeMemoryBuffer(written);
    LLVMDisposeModule(module);
    return saved;
}
