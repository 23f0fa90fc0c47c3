#include "source/merge.h"

#include "base/text.h"

typedef struct {
    Function *function;
    size_t unit_index;
} Version;

struct Merge {
    Project *project;
    GMutex lock;
    GHashTable *versions; /* file and key -> Version */
    GHashTable *kept;     /* file -> does the selection keep it? */
    GHashTable *read, *missing;
    Skipped *skipped;
};

static void version_free(Version *version)
{
    function_free(version->function);
    g_free(version);
}

Merge *merge_new(Project *project)
{
    Merge *merge = g_new0(Merge, 1);
    merge->project = project;
    g_mutex_init(&merge->lock);
    merge->versions = string_map_new((GDestroyNotify)version_free);
    merge->kept = string_map_new(NULL);
    merge->read = string_map_new(NULL);
    merge->missing = string_map_new(NULL);
    merge->skipped = skipped_new();
    return merge;
}

void merge_free(Merge *merge)
{
    if (!merge)
        return;
    g_mutex_clear(&merge->lock);
    g_hash_table_unref(merge->versions);
    g_hash_table_unref(merge->kept);
    g_hash_table_unref(merge->read);
    g_hash_table_unref(merge->missing);
    skipped_free(merge->skipped);
    g_free(merge);
}

static bool is_listed(Merge *merge, const char *file, const char *harness)
{
    void *kept;
    if (!g_hash_table_lookup_extended(merge->kept, file, NULL, &kept)) {
        kept = GINT_TO_POINTER(selection_keeps(merge->project->selection, file));
        g_hash_table_insert(merge->kept, g_strdup(file), kept);
    }
    return kept && g_strcmp0(file, harness) != 0;
}

/* A header's function can differ between units. The fullest version wins, then the first unit's. */
static void add_function(Merge *merge, Function *function, size_t unit_index)
{
    char *identity = g_strconcat(function->file, "\n", function->key, NULL);
    Version *version = g_hash_table_lookup(merge->versions, identity);
    if (!version)
        g_hash_table_insert(merge->versions, identity, version = g_new0(Version, 1));
    else
        g_free(identity);
    guint32 size = function->counts[COUNT_LOC];
    if (!version->function || size > version->function->counts[COUNT_LOC] ||
        (size == version->function->counts[COUNT_LOC] && unit_index < version->unit_index)) {
        function_free(version->function);
        *version = (Version){function, unit_index};
    } else {
        function_free(function);
    }
}

static void add_skipped(Merge *merge, GVariant *result, const char *harness)
{
    g_autoptr(GVariant) files = g_variant_get_child_value(result, RESULT_SKIPPED);
    for (size_t i = 0; i < g_variant_n_children(files); i++) {
        const char *file;
        g_autoptr(GVariant) ranges = NULL;
        g_variant_get_child(files, i, "(^&ay@au)", &file, &ranges);
        gsize count;
        const guint32 *bounds = g_variant_get_fixed_array(ranges, &count, sizeof *bounds);
        if (is_listed(merge, file, harness))
            skipped_add(merge->skipped, file, bounds, count);
    }
}

static void add_files(Merge *merge, const Unit *unit, GVariant *result)
{
    for (char **input = unit->inputs; *input; input++) {
        if (!path_below(*input, merge->project->root))
            continue;
        g_autofree char *folded = g_canonicalize_filename(*input, NULL);
        const char *file = path_below(folded, merge->project->root);
        if (file)
            g_hash_table_add(merge->read, g_strdup(file));
    }
    g_autofree const char **missing = NULL;
    g_variant_get_child(result, RESULT_MISSING, "^a&ay", &missing);
    for (const char **header = missing; *header; header++)
        tally_add(merge->missing, *header, 1);
}

void merge_add(Merge *merge, size_t unit_index, bool entry_only, GVariant *result, bool was_cached)
{
    const Unit *unit = merge->project->units->pdata[unit_index];
    const char *harness = entry_only ? unit->file : NULL;
    g_autoptr(GVariant) variants = g_variant_get_child_value(result, RESULT_FUNCTIONS);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (size_t i = 0, count = g_variant_n_children(variants); i < count; i++) {
        g_autoptr(GVariant) variant = g_variant_get_child_value(variants, i);
        Function *function = function_from_variant(variant);
        if (function)
            g_ptr_array_add(functions, function);
    }
    guint32 errors;
    g_variant_get_child(result, RESULT_ERRORS, "u", &errors);

    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&merge->lock);
    for (guint i = 0; i < functions->len; i++) {
        Function *function = functions->pdata[i];
        function->listed = !function->is_global && is_listed(merge, function->file, harness);
        add_function(merge, function, unit_index);
    }
    add_skipped(merge, result, harness);
    add_files(merge, unit, result);
    merge->project->cached_units += was_cached;
    merge->project->units_with_errors += errors > 0;
}

bool merge_has_read(const Merge *merge, const char *file)
{
    return g_hash_table_contains(merge->read, file);
}

GPtrArray *merge_functions(const Merge *merge)
{
    GPtrArray *functions = g_ptr_array_new();
    GHashTableIter iter;
    void *version;
    for (g_hash_table_iter_init(&iter, merge->versions);
         g_hash_table_iter_next(&iter, NULL, &version);)
        g_ptr_array_add(functions, ((Version *)version)->function);

    functions_sort(functions);
    return functions;
}

void merge_adopt(Merge *merge, const GPtrArray *files)
{
    g_autoptr(GHashTable) adopted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < files->len; i++) {
        g_hash_table_remove(merge->kept, files->pdata[i]);
        g_hash_table_add(adopted, files->pdata[i]);
    }

    GHashTableIter iter;
    void *version;
    for (g_hash_table_iter_init(&iter, merge->versions);
         g_hash_table_iter_next(&iter, NULL, &version);) {
        Function *function = ((Version *)version)->function;
        if (g_hash_table_contains(adopted, function->file))
            function->listed = !function->is_global;
    }
}

static size_t tally_name(GHashTable *tally, const Function *function, size_t amount)
{
    g_autofree char *identity = g_strconcat(function->file, "\n", function->name, NULL);
    return tally_add(tally, identity, amount);
}

/* Overloads in one file get their parameters, and a number if those are alike too. */
static void name_overloads(const GPtrArray *functions)
{
    g_autoptr(GHashTable) plain = string_map_new(NULL);
    g_autoptr(GHashTable) full = string_map_new(NULL);
    for (guint i = 0; i < functions->len; i++)
        tally_name(plain, functions->pdata[i], 1);
    for (guint i = 0; i < functions->len; i++) {
        Function *function = functions->pdata[i];
        if (tally_name(plain, function, 0) < 2)
            continue;
        g_autofree char *name = function->name;
        function->name = g_strconcat(name, function->parameters, NULL);
        size_t number = tally_name(full, function, 1);
        if (number > 1) {
            g_free(function->name);
            function->name = g_strdup_printf("%s%s#%zu", name, function->parameters, number);
        }
    }
}

void merge_finish(Merge *merge)
{
    Project *project = merge->project;
    GHashTableIter iter;
    void *version;
    for (g_hash_table_iter_init(&iter, merge->versions);
         g_hash_table_iter_next(&iter, NULL, &version);)
        g_ptr_array_add(project->functions, g_steal_pointer(&((Version *)version)->function));
    functions_sort(project->functions);
    name_overloads(project->functions);
    project->loss = skipped_measure(merge->skipped, project->root, project->functions);
    project->missing_headers = tally_ranking(merge->missing);
}
