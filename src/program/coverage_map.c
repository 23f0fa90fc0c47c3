#include "program/coverage_map.h"

#include "base/table.h"

#define REQUIRED_COLUMNS "file function line block inputs"
/* A count from a table is capped at this, so that it fits a guint64. */
#define MAX_INPUTS 1e18

/* In the order of REQUIRED_COLUMNS. */
enum {
    COLUMN_FILE,
    COLUMN_FUNCTION,
    COLUMN_LINE,
    COLUMN_BLOCK,
    COLUMN_INPUTS,
    N_REQUIRED_COLUMNS
};

static void probe_free(Probe *probe)
{
    g_free(probe->file);
    g_free(probe->function);
    g_free(probe);
}

static guint probe_hash(const void *data)
{
    const Probe *probe = data;
    return (g_str_hash(probe->file) * 31 + g_str_hash(probe->function)) * 31 + probe->block;
}

static gboolean probe_equal(const void *a, const void *b)
{
    const Probe *left = a;
    const Probe *right = b;

    return left->block == right->block && g_str_equal(left->function, right->function) &&
           g_str_equal(left->file, right->file);
}

CoverageMap *coverage_map_new(void)
{
    CoverageMap *coverage_map = g_new(CoverageMap, 1);
    *coverage_map = (CoverageMap){
        .probes = g_ptr_array_new_with_free_func((GDestroyNotify)probe_free),
        .known = g_hash_table_new(probe_hash, probe_equal),
    };
    return coverage_map;
}

void coverage_map_free(CoverageMap *coverage_map)
{
    if (!coverage_map)
        return;

    g_hash_table_unref(coverage_map->known);
    g_ptr_array_unref(coverage_map->probes);
    g_free(coverage_map);
}

Probe *coverage_map_find(const CoverageMap *coverage_map, const char *file, const char *function,
                         guint32 block)
{
    Probe wanted = {.file = (char *)file, .function = (char *)function, .block = block};
    return g_hash_table_lookup(coverage_map->known, &wanted);
}

Probe *coverage_map_add(CoverageMap *coverage_map, const char *file, const char *function,
                        guint32 line, guint32 block)
{
    Probe *known = coverage_map_find(coverage_map, file, function, block);
    if (known)
        return known;

    /* Names pass through JSON, which holds only UTF-8. The repaired ones may be known already. */
    Probe *probe = g_new(Probe, 1);
    *probe = (Probe){
        .file = g_utf8_make_valid(file, -1),
        .function = g_utf8_make_valid(function, -1),
        .line = line,
        .block = block,
    };
    known = g_hash_table_lookup(coverage_map->known, probe);
    if (known) {
        probe_free(probe);
        return known;
    }

    g_hash_table_add(coverage_map->known, probe);
    g_ptr_array_add(coverage_map->probes, probe);
    return probe;
}

GPtrArray *coverage_map_add_list(CoverageMap *coverage_map, const void *list, size_t size)
{
    g_autoptr(GVariant) variant = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(PROBES_VARIANT), list, size, false, NULL, NULL));
    GVariantIter iter;
    g_variant_iter_init(&iter, variant);

    GPtrArray *probes = g_ptr_array_new();
    const char *file, *function;
    guint32 line, block;
    while (g_variant_iter_next(&iter, "(^&ay^&ayuu)", &file, &function, &line, &block))
        g_ptr_array_add(probes, coverage_map_add(coverage_map, file, function, line, block));
    return probes;
}

void coverage_map_clear_counts(CoverageMap *coverage_map)
{
    coverage_map->inputs = 0;
    coverage_map->cpu_s = 0;
    coverage_map->edges = 0;

    for (guint i = 0; i < coverage_map->probes->len; i++) {
        Probe *probe = coverage_map->probes->pdata[i];
        probe->inputs = 0;
    }
}

void coverage_map_add_counts(CoverageMap *sum, const CoverageMap *added)
{
    sum->inputs += added->inputs;
    sum->cpu_s += added->cpu_s;
    sum->edges = MAX(sum->edges, added->edges);

    for (guint i = 0; i < added->probes->len; i++) {
        const Probe *probe = added->probes->pdata[i];
        Probe *total =
            coverage_map_add(sum, probe->file, probe->function, probe->line, probe->block);
        total->inputs += probe->inputs;
    }
}

GString *coverage_map_table(const CoverageMap *coverage_map)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, REQUIRED_COLUMNS " cpu_s edges");
    g_string_append_printf(out, ",,0,0,%" G_GUINT64_FORMAT ",%.2f,%.0f\n", coverage_map->inputs,
                           coverage_map->cpu_s, coverage_map->edges);

    for (guint i = 0; i < coverage_map->probes->len; i++) {
        const Probe *probe = coverage_map->probes->pdata[i];
        table_put_text(out, probe->file);
        table_put_text(out, probe->function);
        g_string_append_printf(out, "%u,%u,%" G_GUINT64_FORMAT ",,\n", probe->line, probe->block,
                               probe->inputs);
    }
    return out;
}

static bool add_row(CoverageMap *coverage_map, const TableReader *table,
                    const int columns[N_REQUIRED_COLUMNS], GError **error)
{
    double line, block, inputs, cpu_s, edges;
    if (!table_amount(table, columns[COLUMN_LINE], &line, error))
        return false;
    if (!table_amount(table, columns[COLUMN_BLOCK], &block, error))
        return false;
    if (!table_amount(table, columns[COLUMN_INPUTS], &inputs, error))
        return false;
    if (!table_number(table, table_column(table, "cpu_s"), &cpu_s, error))
        return false;
    if (!table_number(table, table_column(table, "edges"), &edges, error))
        return false;

    const char *file = table_text(table, columns[COLUMN_FILE]);
    const char *function = table_text(table, columns[COLUMN_FUNCTION]);
    guint64 count = (guint64)MIN(inputs, MAX_INPUTS);
    if (*function) {
        Probe *probe = coverage_map_add(coverage_map, file, function, MIN(line, G_MAXINT),
                                        MIN(block, G_MAXINT));
        probe->inputs += count;
    } else {
        coverage_map->inputs += count;
    }

    /* An empty cell is NaN, which passes neither test. */
    if (cpu_s > 0)
        coverage_map->cpu_s += cpu_s;
    if (edges > coverage_map->edges)
        coverage_map->edges = edges;
    return true;
}

bool coverage_map_add_table(CoverageMap *coverage_map, const char *path, GError **error)
{
    g_autoptr(TableReader) table = table_open(path, "inputs", error);
    if (!table)
        return false;

    int columns[N_REQUIRED_COLUMNS];
    if (!table_require(table, REQUIRED_COLUMNS, columns, error))
        return false;

    while (table_next(table, error))
        if (!add_row(coverage_map, table, columns, error))
            return false;
    return !table_failed(table);
}
