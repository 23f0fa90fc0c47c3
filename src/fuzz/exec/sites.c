/* Debug information of any depth will do. With -gline-tables-only, clang describes only functions
 * that hold inlined code, and gives neither their files nor their full names; the symbol table and
 * the line table fill those in. */
#include "fuzz/exec/sites.h"

#include "base/text.h"
#include "fuzz/binary/addresses.h"
#include "fuzz/exec/naming.h"

#include <dwarf.h>
#include <string.h>

#define MAX_NESTING 256

typedef struct {
    char *file; /* NULL when unknown */
    unsigned line;
    bool is_exact; /* the line of its declaration; else only one of its first lines */
} SourcePlace;

typedef struct {
    Sites *sites;
    CoverageMap *functions;
    GArray *symbols;
    bool *is_handled; /* for each symbol */
    Dwarf_Addr bias;
    Dwarf_Die *unit;
    GArray *ranges; /* of that */
    bool is_foreign_unit;
    GHashTable *origins;      /* an inlined function's DIE -> its Probe, or NULL */
    GHashTable *by_bare_name; /* "file name line" -> the Probe of a C++ function */
} SiteReader;

static const Symbol *symbol_at(const SiteReader *reader, size_t index)
{
    return &g_array_index(reader->symbols, Symbol, index);
}

/* Returns the first of the symbols at that address, or NULL. */
static const Symbol *mark_symbols_handled(const SiteReader *reader, guint64 address)
{
    size_t first = addresses_find(reader->symbols, address);
    size_t end = first;

    for (; end < reader->symbols->len && symbol_at(reader, end)->address == address; end++)
        reader->is_handled[end] = true;
    return end > first ? symbol_at(reader, first) : NULL;
}

static guint32 add_instance(const SiteReader *reader, Probe *function, guint32 caller)
{
    Instance instance = {.function = function, .caller = caller};
    g_array_append_val(reader->sites->instances, instance);
    return reader->sites->instances->len - 1;
}

static void add_site(const SiteReader *reader, guint64 address, guint32 instance)
{
    Site site = {.address = address, .instance = instance};
    g_array_append_val(reader->sites->sites, site);
}

/* Takes over `file`, which may be NULL. */
static char *tidy_path(char *file)
{
    if (!file)
        return g_strdup("");
    if (!g_path_is_absolute(file))
        return file;

    char *canonical = g_canonicalize_filename(file, NULL);
    g_free(file);
    return canonical;
}

/* Takes over the place's file. NULL for a function that is not the project's. */
static Probe *add_function(const SiteReader *reader, const char *name, SourcePlace place)
{
    g_autofree char *file = tidy_path(place.file);
    if (!name || reader->is_foreign_unit || naming_is_foreign(name, file))
        return NULL;

    /* A bare name may stand for a C++ function that is already known by its full name. */
    bool is_full_name = strchr(name, '(') != NULL;
    g_autofree char *bare = naming_bare_name(name);
    g_autofree char *key = g_strdup_printf("%s %s %u", file, bare, place.is_exact ? place.line : 0);
    Probe *known = g_hash_table_lookup(reader->by_bare_name, key);
    if (known && !is_full_name)
        return known;

    Probe *function = coverage_map_add(reader->functions, file, name, place.line, 0);
    if (is_full_name)
        g_hash_table_insert(reader->by_bare_name, g_steal_pointer(&key), function);
    return function;
}

static SourcePlace place_in_line_table(const SiteReader *reader, Dwarf_Addr address)
{
    Dwarf_Line *row = dwarf_getsrc_die(reader->unit, address);
    const char *file = dwarf_linesrc(row, NULL, NULL);
    int line = 0;

    dwarf_lineno(row, &line);
    return (SourcePlace){.file = file ? debug_unit_path(reader->unit, file) : NULL, .line = line};
}

static SourcePlace place_of(const SiteReader *reader, Dwarf_Die *die, Dwarf_Addr start)
{
    char *declared = debug_die_file(die, DW_AT_decl_file);
    if (declared)
        return (SourcePlace){
            .file = declared, .line = debug_die_number(die, DW_AT_decl_line), .is_exact = true};

    SourcePlace place = place_in_line_table(reader, start);
    Dwarf_Die call;
    if (dwarf_child(die, &call) != 0)
        return place;

    /* The line table may name the file of inlined code, but the call of that code stands in this
     * function's own file. */
    char *file = debug_die_file(&call, DW_AT_call_file);
    if (!file)
        return place;

    if (dwarf_haspc(&call, start) > 0 || g_strcmp0(file, place.file) != 0)
        place.line = debug_die_number(&call, DW_AT_call_line);
    g_free(place.file);
    return (SourcePlace){.file = file, .line = place.line};
}

static bool first_address(Dwarf_Die *die, Dwarf_Addr *start)
{
    Dwarf_Addr base, end;
    return dwarf_ranges(die, 0, &base, start, &end) > 0;
}

static Probe *inlined_function(const SiteReader *reader, Dwarf_Die *call, Dwarf_Addr start)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (!dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &origin))
        return NULL;

    void *function;
    if (g_hash_table_lookup_extended(reader->origins, origin.addr, NULL, &function))
        return function;

    g_autofree char *name = debug_die_name(call);
    function = add_function(reader, name, place_of(reader, call, start));
    g_hash_table_insert(reader->origins, origin.addr, function);
    return function;
}

/* Returns the instance that is the caller of whatever is inlined into this call. */
static guint32 add_inlined(const SiteReader *reader, Dwarf_Die *call, guint32 caller)
{
    Dwarf_Addr start;
    if (!first_address(call, &start))
        return caller;

    Probe *function = inlined_function(reader, call, start);
    if (!function)
        return caller;

    /* Each address range gets a site, since the optimizer may have moved any to the front. */
    guint32 instance = add_instance(reader, function, caller);
    g_array_index(reader->sites->instances, Instance, instance).is_inlined = true;

    Dwarf_Addr base, end;
    ptrdiff_t cursor = 0;
    while ((cursor = dwarf_ranges(call, cursor, &base, &start, &end)) > 0)
        if (start < end && debug_range_at(reader->ranges, start))
            add_site(reader, start + reader->bias, instance);
    return instance;
}

static void add_calls_below(const SiteReader *reader, Dwarf_Die *parent, guint32 caller,
                            size_t depth)
{
    Dwarf_Die child;
    if (depth > MAX_NESTING || dwarf_child(parent, &child) != 0)
        return;

    do {
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
            guint32 inlined = add_inlined(reader, &child, caller);
            add_calls_below(reader, &child, inlined, depth + 1);
        } else if (dwarf_tag(&child) == DW_TAG_lexical_block) {
            add_calls_below(reader, &child, caller, depth + 1);
        }
    } while (dwarf_siblingof(&child, &child) == 0);
}

static void add_subprogram(const SiteReader *reader, Dwarf_Die *die, Dwarf_Addr start)
{
    const Symbol *symbol = mark_symbols_handled(reader, start + reader->bias);
    g_autofree char *name = NULL;
    if (symbol && g_str_has_prefix(symbol->name, "_Z"))
        name = naming_source_name(symbol->name);
    else
        name = debug_die_name(die);

    Probe *function = add_function(reader, name, place_of(reader, die, start));
    if (function)
        sites_add(reader->sites, start + reader->bias, function);
}

static void add_inlined_calls(const SiteReader *reader, Dwarf_Die *die,
                              Dwarf_Addr start G_GNUC_UNUSED)
{
    add_calls_below(reader, die, NO_CALLER, 0);
}

typedef void (*SubprogramVisitor)(const SiteReader *reader, Dwarf_Die *die, Dwarf_Addr start);

/* gold leaves a dropped function at its offset in its section, which may lie in other code. */
static void visit_subprograms(const SiteReader *reader, Dwarf_Die *parent, SubprogramVisitor visit,
                              size_t depth)
{
    Dwarf_Die child;
    if (depth > MAX_NESTING || dwarf_child(parent, &child) != 0)
        return;

    do {
        Dwarf_Addr start;
        if (dwarf_tag(&child) == DW_TAG_subprogram && first_address(&child, &start) &&
            debug_range_at(reader->ranges, start))
            visit(reader, &child, start);
        if (dwarf_tag(&child) != DW_TAG_inlined_subroutine)
            visit_subprograms(reader, &child, visit, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

static void add_symbol(const SiteReader *reader, const Symbol *symbol, SourcePlace place)
{
    g_autofree char *name = naming_source_name(symbol->name);
    Probe *function = add_function(reader, name, place);

    mark_symbols_handled(reader, symbol->address);
    if (function)
        sites_add(reader->sites, symbol->address, function);
}

static void add_symbols_in_range(const SiteReader *reader, Dwarf_Addr start, Dwarf_Addr end)
{
    size_t first = addresses_find(reader->symbols, start + reader->bias);
    size_t after = addresses_find(reader->symbols, end + reader->bias);

    for (size_t i = first; i < after; i++) {
        if (reader->is_handled[i])
            continue;

        const Symbol *symbol = symbol_at(reader, i);
        add_symbol(reader, symbol, place_in_line_table(reader, symbol->address - reader->bias));
    }
}

/* Adds the unit's functions that have no DIE. */
static void add_symbols_of_unit(const SiteReader *reader)
{
    for (guint i = 0; i < reader->ranges->len; i++) {
        AddressRange range = g_array_index(reader->ranges, AddressRange, i);
        add_symbols_in_range(reader, range.start, range.end);
    }
}

/* Adds the functions that no debug information covers. */
static void add_other_symbols(const SiteReader *reader, DebugInfo *info)
{
    /* In a static program with debug information, they are the C library's. */
    if (reader->sites->sites->len && symbols_address(info, "__libc_start_main"))
        return;

    /* A function with several names is foreign if any is: a sanitizer's memcpy has three. */
    g_autoptr(GPtrArray) patterns = naming_foreign_patterns(info);
    for (guint i = 0; i < reader->symbols->len; i++)
        if (!reader->is_handled[i] && naming_symbol_is_foreign(symbol_at(reader, i), patterns))
            mark_symbols_handled(reader, symbol_at(reader, i)->address);

    for (guint i = 0; i < reader->symbols->len; i++)
        if (!reader->is_handled[i])
            add_symbol(reader, symbol_at(reader, i), (SourcePlace){0});
}

static void enter_unit(SiteReader *reader, Dwarf_Die *unit)
{
    const char *file = dwarf_diename(unit);
    g_clear_pointer(&reader->ranges, g_array_unref);
    reader->unit = unit;
    reader->ranges = debug_unit_ranges(unit);
    reader->is_foreign_unit = file && naming_unit_is_foreign(file);
}

Sites *sites_read(DebugInfo *info, CoverageMap *functions)
{
    Sites *sites = g_new(Sites, 1);
    *sites = (Sites){.instances = g_array_new(false, false, sizeof(Instance)),
                     .sites = g_array_new(false, false, sizeof(Site))};

    g_autoptr(GArray) symbols = symbols_of_functions(info);
    g_autofree bool *is_handled = g_new0(bool, symbols->len + 1);
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_bare_name = string_map_new(NULL);
    SiteReader reader = {.sites = sites,
                         .functions = functions,
                         .symbols = symbols,
                         .is_handled = is_handled,
                         .origins = origins,
                         .by_bare_name = by_bare_name};

    /* Whole functions come first, so that inlined copies can take their full names. */
    g_autoptr(GArray) units = debug_info_units(info, &reader.bias);
    for (guint i = 0; i < units->len; i++) {
        enter_unit(&reader, &g_array_index(units, Dwarf_Die, i));
        visit_subprograms(&reader, reader.unit, add_subprogram, 0);
        add_symbols_of_unit(&reader);
    }
    for (guint i = 0; i < units->len; i++) {
        enter_unit(&reader, &g_array_index(units, Dwarf_Die, i));
        visit_subprograms(&reader, reader.unit, add_inlined_calls, 0);
    }

    g_clear_pointer(&reader.ranges, g_array_unref);
    reader.is_foreign_unit = false;
    add_other_symbols(&reader, info);

    addresses_sort(sites->sites);
    return sites;
}

void sites_free(Sites *sites)
{
    if (!sites)
        return;

    g_array_unref(sites->instances);
    g_array_unref(sites->sites);
    g_free(sites);
}

void sites_add(Sites *sites, guint64 address, Probe *probe)
{
    SiteReader reader = {.sites = sites};
    add_site(&reader, address, add_instance(&reader, probe, NO_CALLER));
}

size_t sites_find(const Sites *sites, guint64 address)
{
    return addresses_find(sites->sites, address);
}

bool sites_is_unreached(const Sites *sites, size_t index)
{
    guint32 next = g_array_index(sites->sites, Site, index).instance;

    while (next != NO_CALLER) {
        const Instance *instance = &g_array_index(sites->instances, Instance, next);
        if (!instance->function->inputs)
            return true;
        next = instance->caller;
    }
    return false;
}

void sites_mark_reached(const Sites *sites, size_t index, GPtrArray *newly_reached)
{
    guint32 next = g_array_index(sites->sites, Site, index).instance;

    while (next != NO_CALLER) {
        const Instance *instance = &g_array_index(sites->instances, Instance, next);
        if (!instance->function->inputs)
            g_ptr_array_add(newly_reached, instance->function);
        instance->function->inputs = 1;
        next = instance->caller;
    }
}
