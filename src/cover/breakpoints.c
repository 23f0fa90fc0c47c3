#include "cover/breakpoints.h"

#include "base/process_tree.h"
#include "base/text.h"
#include "cover/naming.h"
#include "cover/sites.h"

#include <unistd.h>

#define PAGE_BYTES 4096
#define LOADER_HOOK "_dl_debug_state"

typedef struct {
    Sites *sites;      /* NULL for a binary that is stripped, or a runtime's */
    guint8 *originals; /* the byte at each site */
    guint64 code_shift, loader_hook, harness;
    bool has_own_main;
} Module;

/* A module in a process. */
typedef struct {
    const Module *module;
    guint64 start, end, bias;
} Placing;

struct Breakpoints {
    CoverageMap *functions;
    GHashTable *modules; /* by inode and path */
    GArray *placings;
};

static void module_free(Module *module)
{
    sites_free(module->sites);
    g_free(module->originals);
    g_free(module);
}

Breakpoints *breakpoints_new(CoverageMap *functions)
{
    Breakpoints *b = g_new(Breakpoints, 1);
    *b = (Breakpoints){.functions = functions,
                       .modules = string_map_new((GDestroyNotify)module_free),
                       .placings = g_array_new(false, false, sizeof(Placing))};
    return b;
}

void breakpoints_free(Breakpoints *b)
{
    if (!b)
        return;
    g_hash_table_unref(b->modules);
    g_array_unref(b->placings);
    g_free(b);
}

static guint64 site_address(const Module *module, size_t index)
{
    return g_array_index(module->sites->sites, Site, index).address;
}

static bool is_site(const Module *module, size_t index, guint64 address)
{
    return index < module->sites->sites->len && site_address(module, index) == address;
}

static Module *read_module(const char *path, CoverageMap *functions)
{
    Module *module = g_new0(Module, 1);
    g_autoptr(DebugInfo) info = debug_info_open(path);
    if (!info)
        return module;

    module->code_shift = symbols_code_shift(info);
    module->loader_hook = g_strrstr(path, "/ld-") ? symbols_address(info, LOADER_HOOK) : 0;
    if (naming_module_is_foreign(path) || !symbols_are_kept(info))
        return module;

    guint64 main = symbols_address(info, "main");
    module->sites = sites_read(info, functions);
    module->originals = g_new0(guint8, module->sites->sites->len + 1);
    module->harness = symbols_address(info, HARNESS_FUNCTION);
    module->has_own_main = is_site(module, sites_find(module->sites, main), main);
    return module;
}

static const Module *module_of(Breakpoints *b, const MappedCode *code)
{
    g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %s", code->inode, code->path);
    if (!g_hash_table_contains(b->modules, key))
        g_hash_table_insert(b->modules, g_strdup(key), read_module(code->path, b->functions));
    return g_hash_table_lookup(b->modules, key);
}

/* Sets those from `first` to the end of its page, and returns the site after them. */
static size_t set_in_page(const Placing *placing, int memory, size_t first)
{
    const Module *module = placing->module;
    guint64 page = (site_address(module, first) + placing->bias) & ~(guint64)(PAGE_BYTES - 1);
    size_t end = sites_find(module->sites, page + PAGE_BYTES - placing->bias);
    guint8 bytes[PAGE_BYTES];
    if (pread(memory, bytes, sizeof bytes, (off_t)page) != sizeof bytes)
        return end;

    bool has_changed = false;
    for (size_t i = first; i < end; i++) {
        guint8 *byte = &bytes[site_address(module, i) + placing->bias - page];
        if (*byte == TRAP_BYTE || !sites_is_open(module->sites, i))
            continue;

        module->originals[sites_find(module->sites, site_address(module, i))] = *byte;
        *byte = TRAP_BYTE;
        has_changed = true;
    }

    if (has_changed && pwrite(memory, bytes, sizeof bytes, (off_t)page) != sizeof bytes)
        return module->sites->sites->len;
    return end;
}

static void set_in_placing(const Placing *placing, int memory)
{
    const Sites *sites = placing->module->sites;
    size_t end = sites_find(sites, placing->end - placing->bias);

    for (size_t i = sites_find(sites, placing->start - placing->bias); i < end;)
        i = sites_is_open(sites, i) ? set_in_page(placing, memory, i) : i + 1;
}

/* A library can be unloaded and loaded again, so only the process can tell what is set. */
static bool is_set(const Placing *placing, int memory)
{
    const Sites *sites = placing->module->sites;
    size_t end = sites_find(sites, placing->end - placing->bias);
    size_t open = sites_find(sites, placing->start - placing->bias);
    while (open < end && !sites_is_open(sites, open))
        open++;

    guint8 byte = TRAP_BYTE;
    if (open < end)
        memory_read(memory, site_address(placing->module, open) + placing->bias, &byte, 1);
    return byte == TRAP_BYTE;
}

static void add_placing(Breakpoints *b, Placing placing)
{
    for (guint i = 0; i < b->placings->len; i++) {
        const Placing *known = &g_array_index(b->placings, Placing, i);
        if (known->start == placing.start) {
            g_array_remove_index(b->placings, i);
            break;
        }
    }
    g_array_prepend_val(b->placings, placing);
}

void breakpoints_set(Breakpoints *b, GPid process)
{
    g_autoptr(GArray) mapped = process_mapped_code(process);
    int memory = memory_open(process, true);

    for (guint i = 0; i < mapped->len; i++) {
        const MappedCode *code = &g_array_index(mapped, MappedCode, i);
        const Module *module = module_of(b, code);
        Placing placing = {.module = module,
                           .start = code->start,
                           .end = code->end,
                           .bias = code->start - code->offset - module->code_shift};

        add_placing(b, placing);
        if (module->loader_hook)
            memory_write(memory, module->loader_hook + placing.bias, &(guint8){TRAP_BYTE}, 1);
        if (module->sites && !is_set(&placing, memory))
            set_in_placing(&placing, memory);
    }
    close(memory);
}

static const Placing *placing_at(const Breakpoints *b, guint64 address)
{
    for (guint i = 0; i < b->placings->len; i++) {
        const Placing *placing = &g_array_index(b->placings, Placing, i);
        if (address >= placing->start && address < placing->end)
            return placing;
    }
    return NULL;
}

bool breakpoints_take(Breakpoints *b, GPid thread, guint64 address)
{
    const Placing *placing = placing_at(b, address);
    if (!placing || !placing->module->sites)
        return false;

    const Module *module = placing->module;
    size_t first = sites_find(module->sites, address - placing->bias);
    if (!is_site(module, first, address - placing->bias))
        return false;
    for (size_t i = first; is_site(module, i, address - placing->bias); i++)
        sites_mark_reached(module->sites, i);

    int memory = memory_open(thread, true);
    memory_write(memory, address, &module->originals[first], 1);
    close(memory);
    return true;
}

void breakpoints_forget_processes(Breakpoints *b)
{
    g_array_set_size(b->placings, 0);
}

bool breakpoints_is_loader_hook(const Breakpoints *b, guint64 address)
{
    const Placing *placing = placing_at(b, address);
    return placing && placing->module->loader_hook &&
           placing->module->loader_hook + placing->bias == address;
}

guint64 breakpoints_harness(const Breakpoints *b)
{
    guint64 harness = 0;

    for (guint i = 0; i < b->placings->len; i++) {
        const Placing *placing = &g_array_index(b->placings, Placing, i);
        if (placing->module->has_own_main)
            return 0;
        if (placing->module->harness)
            harness = placing->module->harness + placing->bias;
    }
    return harness;
}
