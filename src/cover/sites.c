/* Debug information of any depth will do. With -gline-tables-only, clang describes only functions
 * that hold inlined code, and gives neither their files nor their full names; the symbol table and
 * the line table fill those in. */
#include "cover/sites.h"

#include "base/text.h"
#include "cover/naming.h"

#include <dwarf.h>
#include <string.h>

#define MAX_NESTING 256

typedef struct {
    char *file; /* NULL when unknown */
    unsigned line;
    bool is_exact; /* else the line is one of its first */
} Place;

typedef struct {
    Sites *sites;
    CoverageMap *functions;
    GArray *symbols;
    bool *is_settled; /* for each symbol */
    Dwarf_Addr bias;
    Dwarf_Die *unit;
    bool is_foreign_unit;
    GHashTable *origins;      /* an inlined function's DIE -> its Probe, or NULL */
    GHashTable *by_bare_name; /* "file name line" -> the Probe of a C++ function */
} Reading;

/* Sites and symbols both start with their address. */
static size_t first_from(const GArray *sorted, guint64 address)
{
    size_t low = 0, high = sorted->len, size = g_array_get_element_size((GArray *)sorted);

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (*(const guint64 *)(sorted->data + middle * size) < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const Symbol *symbol_at(const Reading *r, size_t index)
{
    return &g_array_index(r->symbols, Symbol, index);
}

/* Returns the first of the symbols at that address, or NULL. */
static const Symbol *settle_symbols(const Reading *r, guint64 address)
{
    size_t first = first_from(r->symbols, address), end = first;

    for (; end < r->symbols->len && symbol_at(r, end)->address == address; end++)
        r->is_settled[end] = true;
    return end > first ? symbol_at(r, first) : NULL;
}

static guint32 add_copy(const Reading *r, Probe *function, guint32 caller)
{
    Copy copy = {.function = function, .caller = caller};
    g_array_append_val(r->sites->copies, copy);
    return r->sites->copies->len - 1;
}

static void add_site(const Reading *r, guint64 address, guint32 copy)
{
    Site site = {.address = address, .copy = copy};
    g_array_append_val(r->sites->sites, site);
}

/* Takes over the place's file. NULL for a function that is not the project's. */
static Probe *add_function(const Reading *r, const char *name, Place place)
{
    g_autofree char *written = place.file ? place.file : g_strdup("");
    g_autofree char *file =
        g_path_is_absolute(written) ? g_canonicalize_filename(written, NULL) : g_strdup(written);
    if (!name || r->is_foreign_unit || naming_is_foreign(name, file))
        return NULL;

    g_autofree char *bare = naming_bare_name(name);
    g_autofree char *key = g_strdup_printf("%s %s %u", file, bare, place.is_exact ? place.line : 0);
    Probe *full = g_hash_table_lookup(r->by_bare_name, key);
    if (full && !strchr(name, '('))
        return full;

    Probe *function = coverage_map_add(r->functions, file, name, place.line, 0);
    if (strchr(name, '('))
        g_hash_table_insert(r->by_bare_name, g_steal_pointer(&key), function);
    return function;
}

static Place place_in_line_table(const Reading *r, Dwarf_Addr address)
{
    Dwarf_Line *row = dwarf_getsrc_die(r->unit, address);
    const char *file = dwarf_linesrc(row, NULL, NULL);
    int line = 0;

    dwarf_lineno(row, &line);
    return (Place){.file = file ? debug_unit_path(r->unit, file) : NULL, .line = line};
}

/* A call that was inlined into a function stands in that function's file. */
static Place place_of(const Reading *r, Dwarf_Die *die, Dwarf_Addr start)
{
    char *declared = debug_die_file(die, DW_AT_decl_file);
    if (declared)
        return (Place){
            .file = declared, .line = debug_die_number(die, DW_AT_decl_line), .is_exact = true};

    Place place = place_in_line_table(r, start);
    Dwarf_Die call;
    char *file = dwarf_child(die, &call) == 0 ? debug_die_file(&call, DW_AT_call_file) : NULL;
    if (!file)
        return place;

    if (dwarf_haspc(&call, start) > 0 || g_strcmp0(file, place.file) != 0)
        place.line = debug_die_number(&call, DW_AT_call_line);
    g_free(place.file);
    return (Place){.file = file, .line = place.line};
}

static bool first_address(Dwarf_Die *die, Dwarf_Addr *start)
{
    Dwarf_Addr base, end;
    return dwarf_ranges(die, 0, &base, start, &end) > 0;
}

static Probe *inlined_function(const Reading *r, Dwarf_Die *call, Dwarf_Addr start)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    void *function = NULL;
    if (!dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &origin) ||
        g_hash_table_lookup_extended(r->origins, origin.addr, NULL, &function))
        return function;

    g_autofree char *name = debug_die_name(call);
    function = add_function(r, name, place_of(r, call, start));
    g_hash_table_insert(r->origins, origin.addr, function);
    return function;
}

/* The optimizer may have moved any of its pieces to the front. */
static guint32 add_inlined(const Reading *r, Dwarf_Die *call, guint32 caller)
{
    Dwarf_Addr base, start, end;
    Probe *function = first_address(call, &start) ? inlined_function(r, call, start) : NULL;
    if (!function)
        return caller;

    guint32 copy = add_copy(r, function, caller);
    for (ptrdiff_t at = 0; (at = dwarf_ranges(call, at, &base, &start, &end)) > 0;)
        if (start < end)
            add_site(r, start + r->bias, copy);
    return copy;
}

static void add_calls_below(const Reading *r, Dwarf_Die *parent, guint32 caller, size_t depth)
{
    Dwarf_Die child;
    if (depth > MAX_NESTING || dwarf_child(parent, &child) != 0)
        return;

    do {
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine)
            add_calls_below(r, &child, add_inlined(r, &child, caller), depth + 1);
        else if (dwarf_tag(&child) == DW_TAG_lexical_block)
            add_calls_below(r, &child, caller, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

/* The linker leaves the address 0, or one near -1, for code that it dropped. */
static bool is_kept(Dwarf_Addr address)
{
    return address > 1 && address < G_MAXINT64;
}

static void add_subprogram(const Reading *r, Dwarf_Die *die, Dwarf_Addr start)
{
    const Symbol *symbol = settle_symbols(r, start + r->bias);
    g_autofree char *name = symbol && g_str_has_prefix(symbol->name, "_Z")
                                ? naming_source_name(symbol->name)
                                : debug_die_name(die);

    Probe *function = add_function(r, name, place_of(r, die, start));
    if (function)
        add_site(r, start + r->bias, add_copy(r, function, NO_CALLER));
}

static void add_inlined_calls(const Reading *r, Dwarf_Die *die, Dwarf_Addr start G_GNUC_UNUSED)
{
    add_calls_below(r, die, NO_CALLER, 0);
}

typedef void (*SubprogramVisitor)(const Reading *r, Dwarf_Die *die, Dwarf_Addr start);

static void visit_subprograms(const Reading *r, Dwarf_Die *parent, SubprogramVisitor visit,
                              size_t depth)
{
    Dwarf_Die child;
    if (depth > MAX_NESTING || dwarf_child(parent, &child) != 0)
        return;

    do {
        Dwarf_Addr start;
        if (dwarf_tag(&child) == DW_TAG_subprogram && first_address(&child, &start) &&
            is_kept(start))
            visit(r, &child, start);
        if (dwarf_tag(&child) != DW_TAG_inlined_subroutine)
            visit_subprograms(r, &child, visit, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

static void add_symbol(const Reading *r, const Symbol *symbol, Place place)
{
    g_autofree char *name = naming_source_name(symbol->name);
    Probe *function = add_function(r, name, place);

    settle_symbols(r, symbol->address);
    if (function)
        add_site(r, symbol->address, add_copy(r, function, NO_CALLER));
}

static void add_symbols_of_unit(const Reading *r)
{
    Dwarf_Addr base, start, end;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(r->unit, at, &base, &start, &end)) > 0;)
        for (size_t i = first_from(r->symbols, start + r->bias);
             is_kept(start) && i < r->symbols->len && symbol_at(r, i)->address < end + r->bias; i++)
            if (!r->is_settled[i])
                add_symbol(r, symbol_at(r, i),
                           place_in_line_table(r, symbol_at(r, i)->address - r->bias));
}

/* A function with several names is foreign if any of them is: a sanitizer's memcpy has three. */
static void add_other_symbols(const Reading *r, DebugInfo *info)
{
    /* In a static program they are the C library's. */
    if (r->sites->sites->len && symbols_address(info, "__libc_start_main"))
        return;

    g_autoptr(GPtrArray) patterns = naming_foreign_patterns(info);
    for (guint i = 0; i < r->symbols->len; i++)
        if (!r->is_settled[i] && naming_symbol_is_foreign(symbol_at(r, i), patterns))
            settle_symbols(r, symbol_at(r, i)->address);

    for (guint i = 0; i < r->symbols->len; i++)
        if (!r->is_settled[i])
            add_symbol(r, symbol_at(r, i), (Place){0});
}

static void enter_unit(Reading *r, Dwarf_Die *unit)
{
    const char *file = dwarf_diename(unit);
    r->unit = unit;
    r->is_foreign_unit = file && naming_unit_is_foreign(file);
}

static int lower_first(const void *a, const void *b)
{
    guint64 left = ((const Site *)a)->address, right = ((const Site *)b)->address;
    return (left > right) - (left < right);
}

Sites *sites_read(DebugInfo *info, CoverageMap *functions)
{
    Sites *sites = g_new(Sites, 1);
    *sites = (Sites){.copies = g_array_new(false, false, sizeof(Copy)),
                     .sites = g_array_new(false, false, sizeof(Site))};

    g_autoptr(GArray) symbols = symbols_of_functions(info);
    g_autofree bool *is_settled = g_new0(bool, symbols->len + 1);
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_bare_name = string_map_new(NULL);
    Reading r = {.sites = sites,
                 .functions = functions,
                 .symbols = symbols,
                 .is_settled = is_settled,
                 .origins = origins,
                 .by_bare_name = by_bare_name};

    /* Whole functions come first, so that inlined copies can take their full names. */
    g_autoptr(GArray) units = debug_info_units(info, &r.bias);
    for (guint i = 0; i < units->len; i++) {
        enter_unit(&r, &g_array_index(units, Dwarf_Die, i));
        visit_subprograms(&r, r.unit, add_subprogram, 0);
        add_symbols_of_unit(&r);
    }
    for (guint i = 0; i < units->len; i++) {
        enter_unit(&r, &g_array_index(units, Dwarf_Die, i));
        visit_subprograms(&r, r.unit, add_inlined_calls, 0);
    }
    r.is_foreign_unit = false;
    add_other_symbols(&r, info);

    g_array_sort(sites->sites, lower_first);
    return sites;
}

void sites_free(Sites *sites)
{
    if (!sites)
        return;
    g_array_unref(sites->copies);
    g_array_unref(sites->sites);
    g_free(sites);
}

size_t sites_find(const Sites *sites, guint64 address)
{
    return first_from(sites->sites, address);
}

static const Copy *copy_at(const Sites *sites, guint32 index)
{
    return index == NO_CALLER ? NULL : &g_array_index(sites->copies, Copy, index);
}

static const Copy *copy_of_site(const Sites *sites, size_t index)
{
    return copy_at(sites, g_array_index(sites->sites, Site, index).copy);
}

bool sites_is_open(const Sites *sites, size_t index)
{
    for (const Copy *copy = copy_of_site(sites, index); copy; copy = copy_at(sites, copy->caller))
        if (!copy->function->inputs)
            return true;
    return false;
}

void sites_mark_reached(const Sites *sites, size_t index)
{
    for (const Copy *copy = copy_of_site(sites, index); copy; copy = copy_at(sites, copy->caller))
        copy->function->inputs = 1;
}
