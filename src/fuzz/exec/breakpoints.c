#include "fuzz/exec/breakpoints.h"

#include "base/process_tree.h"
#include "base/text.h"
#include "fuzz/binary/addresses.h"
#include "fuzz/exec/naming.h"

#include <string.h>
#include <unistd.h>

#define PAGE_BYTES 4096
#define LOADER_HOOK "_dl_debug_state"

/* A program or library, at the addresses that it has in its file. */
typedef struct {
    Sites *sites;           /* NULL for a binary that is stripped, or a runtime's */
    guint8 *original_bytes; /* what a breakpoint replaced, at the first site of each address */
    guint64 code_shift, loader_hook, harness;
    bool has_own_main;
} Module;

/* A module's code in a process. Adding `bias` turns a file's address into the process's. */
typedef struct {
    const Module *module;
    guint64 start, end, bias;
} Mapping;

/* A breakpoint that was hit. */
typedef struct {
    const Module *module;
    size_t first_site;
    guint64 address;
} Hit;

struct Breakpoints {
    CoverageMap *functions;
    SiteAdder add_sites;
    void *data;
    GHashTable *modules; /* by inode and path */
    GArray *mappings, *hits;
    GPtrArray *reached;
};

static void module_free(Module *module)
{
    sites_free(module->sites);
    g_free(module->original_bytes);
    g_free(module);
}

Breakpoints *breakpoints_new(CoverageMap *functions, SiteAdder add_sites, void *data)
{
    Breakpoints *breakpoints = g_rc_box_new(Breakpoints);
    *breakpoints = (Breakpoints){.functions = functions,
                                 .add_sites = add_sites,
                                 .data = data,
                                 .modules = string_map_new((GDestroyNotify)module_free),
                                 .mappings = g_array_new(false, false, sizeof(Mapping)),
                                 .hits = g_array_new(false, false, sizeof(Hit)),
                                 .reached = g_ptr_array_new()};
    return breakpoints;
}

static void breakpoints_clear(void *data)
{
    Breakpoints *breakpoints = data;
    g_hash_table_unref(breakpoints->modules);
    g_array_unref(breakpoints->mappings);
    g_array_unref(breakpoints->hits);
    g_ptr_array_unref(breakpoints->reached);
}

Breakpoints *breakpoints_ref(Breakpoints *breakpoints)
{
    return g_rc_box_acquire(breakpoints);
}

void breakpoints_unref(Breakpoints *breakpoints)
{
    g_rc_box_release_full(breakpoints, breakpoints_clear);
}

const CoverageMap *breakpoints_functions(const Breakpoints *breakpoints)
{
    return breakpoints->functions;
}

static guint64 site_address(const Module *module, size_t index)
{
    return g_array_index(module->sites->sites, Site, index).address;
}

static bool is_site(const Module *module, size_t index, guint64 address)
{
    return index < module->sites->sites->len && site_address(module, index) == address;
}

static Module *read_module(const Breakpoints *breakpoints, const char *path)
{
    Module *module = g_new0(Module, 1);
    g_autoptr(DebugInfo) info = debug_info_open(path);
    if (!info)
        return module;

    module->code_shift = symbols_code_shift(info);
    bool is_loader = g_strrstr(path, "/ld-") != NULL;
    if (is_loader)
        module->loader_hook = symbols_address(info, LOADER_HOOK);
    if (naming_module_is_foreign(path) || !symbols_are_kept(info))
        return module;

    guint64 main_address = symbols_address(info, "main");
    module->sites = sites_read(info, breakpoints->functions);
    module->harness = symbols_address(info, HARNESS_FUNCTION);
    module->has_own_main = is_site(module, sites_find(module->sites, main_address), main_address);
    if (breakpoints->add_sites) {
        breakpoints->add_sites(info, module->sites, breakpoints->data);
        addresses_sort(module->sites->sites);
    }

    /* A trap that we did not set is the program's own. */
    size_t size = module->sites->sites->len + 1;
    module->original_bytes = memset(g_malloc(size), TRAP_BYTE, size);
    return module;
}

static const Module *module_of(Breakpoints *breakpoints, const MappedCode *code)
{
    g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %s", code->inode, code->path);
    if (!g_hash_table_contains(breakpoints->modules, key))
        g_hash_table_insert(breakpoints->modules, g_strdup(key),
                            read_module(breakpoints, code->path));
    return g_hash_table_lookup(breakpoints->modules, key);
}

/* Sets the breakpoints from site `first` to the end of its page, with one read and one write.
 * Returns the site to go on from, which is past the last one if the write fails. */
static size_t set_in_page(const Mapping *mapping, int memory, size_t first)
{
    const Module *module = mapping->module;
    guint64 page = (site_address(module, first) + mapping->bias) & ~(guint64)(PAGE_BYTES - 1);
    size_t end = sites_find(module->sites, page + PAGE_BYTES - mapping->bias);

    guint8 bytes[PAGE_BYTES];
    if (!memory_read(memory, page, bytes, sizeof bytes))
        return end;

    bool has_changed = false;
    for (size_t i = first; i < end; i++) {
        guint8 *byte = &bytes[site_address(module, i) + mapping->bias - page];
        if (*byte == TRAP_BYTE || !sites_is_unreached(module->sites, i))
            continue;

        size_t first_at_address = sites_find(module->sites, site_address(module, i));
        module->original_bytes[first_at_address] = *byte;
        *byte = TRAP_BYTE;
        has_changed = true;
    }

    if (has_changed && !memory_write(memory, page, bytes, sizeof bytes))
        return module->sites->sites->len;
    return end;
}

static void set_in_mapping(const Mapping *mapping, int memory)
{
    const Sites *sites = mapping->module->sites;
    size_t end = sites_find(sites, mapping->end - mapping->bias);
    size_t i = sites_find(sites, mapping->start - mapping->bias);

    while (i < end) {
        if (sites_is_unreached(sites, i))
            i = set_in_page(mapping, memory, i);
        else
            i++;
    }
}

/* A library can be unloaded and loaded again, so only the process's memory can tell whether its
 * breakpoints are set. The first unreached site stands for all. */
static bool is_set(const Mapping *mapping, int memory)
{
    const Sites *sites = mapping->module->sites;
    size_t end = sites_find(sites, mapping->end - mapping->bias);
    size_t unreached = sites_find(sites, mapping->start - mapping->bias);
    while (unreached < end && !sites_is_unreached(sites, unreached))
        unreached++;

    guint8 byte = TRAP_BYTE;
    if (unreached < end)
        memory_read(memory, site_address(mapping->module, unreached) + mapping->bias, &byte, 1);
    return byte == TRAP_BYTE;
}

/* It replaces one with the same start, and is found before older ones that it overlaps. */
static void add_mapping(Breakpoints *breakpoints, Mapping mapping)
{
    for (guint i = 0; i < breakpoints->mappings->len; i++) {
        const Mapping *known = &g_array_index(breakpoints->mappings, Mapping, i);
        if (known->start == mapping.start) {
            g_array_remove_index(breakpoints->mappings, i);
            break;
        }
    }
    g_array_prepend_val(breakpoints->mappings, mapping);
}

void breakpoints_set(Breakpoints *breakpoints, GPid process)
{
    g_autoptr(GArray) mapped = process_mapped_code(process);
    int memory = memory_open(process, true);

    for (guint i = 0; i < mapped->len; i++) {
        const MappedCode *code = &g_array_index(mapped, MappedCode, i);
        const Module *module = module_of(breakpoints, code);
        Mapping mapping = {.module = module,
                           .start = code->start,
                           .end = code->end,
                           .bias = code->start - code->offset - module->code_shift};

        add_mapping(breakpoints, mapping);
        if (module->loader_hook)
            memory_write(memory, module->loader_hook + mapping.bias, &(guint8){TRAP_BYTE}, 1);
        if (module->sites && !is_set(&mapping, memory))
            set_in_mapping(&mapping, memory);
    }
    close(memory);
}

static const Mapping *mapping_at(const Breakpoints *breakpoints, guint64 address)
{
    for (guint i = 0; i < breakpoints->mappings->len; i++) {
        const Mapping *mapping = &g_array_index(breakpoints->mappings, Mapping, i);
        if (address >= mapping->start && address < mapping->end)
            return mapping;
    }
    return NULL;
}

bool breakpoints_hit(Breakpoints *breakpoints, GPid thread, guint64 address)
{
    const Mapping *mapping = mapping_at(breakpoints, address);
    if (!mapping || !mapping->module->sites)
        return false;

    const Module *module = mapping->module;
    size_t first = sites_find(module->sites, address - mapping->bias);
    if (!is_site(module, first, address - mapping->bias))
        return false;

    for (size_t i = first; is_site(module, i, address - mapping->bias); i++)
        sites_mark_reached(module->sites, i, breakpoints->reached);
    if (module->original_bytes[first] == TRAP_BYTE)
        return false;

    Hit hit = {.module = module, .first_site = first, .address = address};
    g_array_append_val(breakpoints->hits, hit);

    int memory = memory_open(thread, true);
    memory_write(memory, address, &module->original_bytes[first], 1);
    close(memory);
    return true;
}

GPtrArray *breakpoints_take_reached(Breakpoints *breakpoints)
{
    GPtrArray *reached = breakpoints->reached;
    breakpoints->reached = g_ptr_array_new();
    return reached;
}

static bool is_wanted_again(const Hit *hit)
{
    const Module *module = hit->module;

    for (size_t i = hit->first_site; is_site(module, i, site_address(module, hit->first_site)); i++)
        if (sites_is_unreached(module->sites, i))
            return true;
    return false;
}

/* Another byte than the one that we put back shows that its library has gone. */
void breakpoints_restore(Breakpoints *breakpoints, GPid process)
{
    int memory = breakpoints->hits->len ? memory_open(process, true) : -1;

    for (guint i = 0; i < breakpoints->hits->len; i++) {
        const Hit *hit = &g_array_index(breakpoints->hits, Hit, i);
        guint8 byte;
        if (is_wanted_again(hit) && memory_read(memory, hit->address, &byte, 1) &&
            byte == hit->module->original_bytes[hit->first_site])
            memory_write(memory, hit->address, &(guint8){TRAP_BYTE}, 1);
    }

    if (memory >= 0)
        close(memory);
    g_array_set_size(breakpoints->hits, 0);
}

void breakpoints_forget_processes(Breakpoints *breakpoints)
{
    g_array_set_size(breakpoints->mappings, 0);
    g_array_set_size(breakpoints->hits, 0);
}

bool breakpoints_is_loader_hook(const Breakpoints *breakpoints, guint64 address)
{
    const Mapping *mapping = mapping_at(breakpoints, address);
    return mapping && mapping->module->loader_hook &&
           mapping->module->loader_hook + mapping->bias == address;
}

guint64 breakpoints_harness(const Breakpoints *breakpoints)
{
    guint64 harness = 0;

    for (guint i = 0; i < breakpoints->mappings->len; i++) {
        const Mapping *mapping = &g_array_index(breakpoints->mappings, Mapping, i);
        if (mapping->module->has_own_main)
            return 0;
        if (mapping->module->harness)
            harness = mapping->module->harness + mapping->bias;
    }
    return harness;
}
