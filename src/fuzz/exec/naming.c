#include "fuzz/exec/naming.h"

#include "base/files.h"
#include "base/text.h"
#include "crash/runtimes.h"
#include "fuzz/binary/elf_file.h"
#include "program/coverage_map.h"
#include "program/function_index.h"

#include <string.h>

static const char *const clone_suffixes[] = {
    ".part.",     ".cold",       ".isra.",       ".constprop.", ".llvm.",
    ".lto_priv.", ".localalias", ".specialized", ".__uniq.",    NULL};

static const char *const made_by_compilers[] = {"*san.module_?tor*",
                                                "sancov.module_?tor*",
                                                "_GLOBAL__*",
                                                "_sub_?_*",
                                                "__cxx_global_*",
                                                "__static_initialization_and_destruction*",
                                                "__llvm_*",
                                                "OUTLINED_FUNCTION*",
                                                "*virtual thunk to *",
                                                NULL};

/* A stack never shows these, so crash/runtimes does not know them. */
static const char *const runtime_symbols[] = {
    "__*", "_init", "_fini", "_dl_*", "atexit", "at_quick_exit", "pthread_atfork", "*std::*", NULL};

static const char *const runtime_objects[] = {"*san_*.o",
                                              "sanitizer_*.o",
                                              "interception_*",
                                              "sancov_*",
                                              "Fuzzer*.o",
                                              "fuzzer.o",
                                              "crtstuff.c",
                                              "afl-compiler-rt*",
                                              "afl-llvm-rt*",
                                              "aflpp_driver*",
                                              "afl_driver*",
                                              "InstrProfiling*",
                                              NULL};

static const char *const driver_names[] = {"main", "LLVMFuzzerMutate", NULL};

static const char *const sanitizer_names[] = {"real_*",      "unpoison_*",    "ubsan_*",
                                              "CheckUnwind", "OnStackUnwind", NULL};

static const char *const msan_names[] = {"M[Ss]an*", "IsInInterceptorScope", "interceptor_ctx",
                                         "print_shadow_value", NULL};

static const char *const tsan_names[] = {
    "Annotate*",  "WTFAnnotate*", "*Valgrind*", "atfork_*", "ThreadSanitizerQuery",
    "sighandler", "func_*",       "*setjmp",    NULL};

static const char *const profiler_names[] = {"lprof*", NULL};

static const char *const honggfuzz_names[] = {"util_*",
                                              "files_*",
                                              "log[A-Z_]*",
                                              "instrument[A-Z8]*",
                                              "hfuzz*",
                                              "HF_*",
                                              "fetch[A-Z]*",
                                              "performance[A-Z]*",
                                              "linux[A-Z]*",
                                              "ns[A-Z]*",
                                              "init",
                                              "_memcmp",
                                              "initializeInstrument",
                                              "LLVMFuzzerInitialize",
                                              "addrStatic_cb",
                                              "fastArray64Search",
                                              NULL};

/* Names that a project could use too. They are a runtime's only where its `marker` is defined. */
static const struct {
    const char *marker;
    const char *const *names;
} linked_runtimes[] = {
    {HARNESS_FUNCTION, driver_names},
    {"__sanitizer_set_report_path", sanitizer_names},
    {"__msan_init", msan_names},
    {"__tsan_init", tsan_names},
    {"__llvm_profile_runtime", profiler_names},
    {"hfuzzInstrumentInit", honggfuzz_names},
};

char *naming_source_name(const char *symbol)
{
    g_autofree char *whole = g_strdup(symbol);

    for (const char *const *suffix = clone_suffixes; *suffix; suffix++) {
        char *start = strstr(whole, *suffix);
        if (start)
            *start = '\0';
    }
    return symbol_demangle(whole);
}

bool naming_is_foreign(const char *name, const char *file)
{
    if (text_matches_any(name, made_by_compilers))
        return true;

    /* The C library's headers define some of its functions, such as atoi. For a file among them,
     * the function's name alone decides. */
    g_autofree char *folder = g_path_get_dirname(file);
    if (g_str_equal(folder, "/usr/include"))
        file = "";

    g_autofree char *plain = function_plain_name(name);
    Frame frame = {.function = plain, .file = (char *)file, .module = ""};
    return frame_is_runtime(&frame);
}

bool naming_unit_is_foreign(const char *file)
{
    return text_matches_any(path_name(file), runtime_objects) || naming_is_foreign("", file);
}

GPtrArray *naming_foreign_patterns(DebugInfo *info)
{
    GPtrArray *patterns = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(linked_runtimes); i++) {
        if (!symbols_address(info, linked_runtimes[i].marker))
            continue;
        for (const char *const *name = linked_runtimes[i].names; *name; name++)
            g_ptr_array_add(patterns, (char *)*name);
    }

    g_ptr_array_add(patterns, NULL);
    return patterns;
}

bool naming_symbol_is_foreign(const Symbol *symbol, const GPtrArray *patterns)
{
    if (text_matches_any(symbol->object, runtime_objects))
        return true;

    g_autofree char *name = naming_source_name(symbol->name);
    g_autofree char *plain = function_plain_name(name);
    return text_matches_any(plain, runtime_symbols) ||
           text_matches_any(plain, (const char **)patterns->pdata) || naming_is_foreign(name, "");
}

/* A project that was installed among the system's libraries still has its own symbols. */
bool naming_module_is_foreign(const char *path)
{
    bool is_of_system = g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/lib");
    if (is_of_system && !elf_file_has_section(path, ".symtab"))
        return true;

    Frame frame = {.function = "", .file = "", .module = (char *)path};
    return frame_is_runtime(&frame);
}

char *naming_bare_name(const char *name)
{
    g_autofree char *plain = function_plain_name(name);
    const char *scope_end = g_strrstr(plain, "::");
    return g_strdup(scope_end ? scope_end + strlen("::") : plain);
}
