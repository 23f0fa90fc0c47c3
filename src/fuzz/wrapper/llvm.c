#include "fuzz/wrapper/llvm.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

#include <dlfcn.h>
#include <string.h>

#define OLDEST_CLANG 14
#define VERSION_LIMIT_S 60

Llvm llvm;

/* The rest of the line after `label`; empty when there is no such label. */
static char *text_after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    if (!at)
        return g_strdup("");

    at += strlen(label);
    return g_strndup(at, strcspn(at, "\n"));
}

/* The library beside the compiler comes first, since a system can have another of that version. */
static GPtrArray *list_libraries(unsigned version, const char *compiler_folder)
{
    g_autofree char *pattern = g_strdup_printf("{libLLVM-%u.so*,libLLVM.so.%u*}", version, version);
    g_autofree char *beside = g_strdup_printf("%s/../lib", compiler_folder);
    GPtrArray *paths = strings_new();

    if (*compiler_folder)
        g_ptr_array_extend_and_steal(paths, folder_glob(beside, pattern));
    strings_add_printf(paths, "libLLVM-%u.so.1", version);
    strings_add_printf(paths, "libLLVM-%u.so", version);
    strings_add_printf(paths, "libLLVM.so.%u.1", version);
    g_ptr_array_extend_and_steal(paths, folder_glob(LLVM_PREFIX "/lib", pattern));
    return paths;
}

static bool bind_functions(void *library, const char *path, GError **error)
{
#define LLVM_BINDING(name) {"LLVM" #name, (void **)&llvm.name},
    const struct {
        const char *name;
        void **slot;
    } bindings[] = {LLVM_FUNCTIONS(LLVM_BINDING)};

    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++) {
        *bindings[i].slot = dlsym(library, bindings[i].name);
        if (!*bindings[i].slot)
            return fail(error, "%s: has no %s; vpfuzz cc wraps clang 14 to 22", path,
                        bindings[i].name);
    }

    llvm.context = llvm.ContextCreate();
    return true;
}

bool llvm_load_for(const char *compiler, GError **error)
{
    g_autoptr(GString) about =
        process_run((const char *[]){compiler, "--version", NULL}, NULL, VERSION_LIMIT_S, error);
    if (!about)
        return false;

    g_autofree char *number = text_after(about->str, "clang version ");
    unsigned version = (unsigned)g_ascii_strtoull(number, NULL, 10);
    if (version < OLDEST_CLANG)
        return fail(error,
                    "%s is not clang 14 or later (%.*s); use such a clang, or build without vpfuzz "
                    "cc, which only counts and directing need",
                    compiler, (int)strcspn(about->str, "\n"), about->str);

    g_autofree char *folder = text_after(about->str, "InstalledDir: ");
    g_autoptr(GPtrArray) paths = list_libraries(version, folder);
    for (guint i = 0; i < paths->len; i++) {
        void *library = dlopen(paths->pdata[i], RTLD_LAZY);
        if (library)
            return bind_functions(library, paths->pdata[i], error);
    }

    return fail(error,
                "%s is clang %u, and its libLLVM is not to be found; install the package libllvm%u",
                compiler, version, version);
}
