#include "fuzz/campaign/counts.h"

#include "base/files.h"

#define SUFFIX ".counts"

struct Counts {
    char *path;
    CoverageMap *earlier; /* of this slot's earlier runs */
    CoverageMap *others, *total;
    GString *others_state; /* the names and times of their files, as they were read */
};

Counts *counts_open(const char *instance, GError **error)
{
    Counts *counts = g_new(Counts, 1);
    *counts = (Counts){.path = g_strconcat(instance, SUFFIX, NULL),
                       .earlier = coverage_map_new(),
                       .others = coverage_map_new(),
                       .total = coverage_map_new(),
                       .others_state = g_string_new(NULL)};

    bool has_file = file_size(counts->path) != 0;
    if (has_file && !coverage_map_add_table(counts->earlier, counts->path, error)) {
        counts_free(counts);
        return NULL;
    }
    return counts;
}

void counts_free(Counts *counts)
{
    if (!counts)
        return;

    coverage_map_free(counts->earlier);
    coverage_map_free(counts->others);
    coverage_map_free(counts->total);
    g_string_free(counts->others_state, true);
    g_free(counts->path);
    g_free(counts);
}

bool counts_publish(const Counts *counts, const CoverageMap *run, GError **error)
{
    g_autoptr(CoverageMap) sum = coverage_map_new();
    coverage_map_add_counts(sum, counts->earlier);
    coverage_map_add_counts(sum, run);

    g_autoptr(GString) table = coverage_map_table(sum);
    return file_write(counts->path, table, error);
}

/* Reads the other slots' files again, if any of them has changed. */
static bool read_others(Counts *counts, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(counts->path);
    g_autoptr(GPtrArray) paths = folder_glob(folder, "*" SUFFIX);
    g_autoptr(GString) state = g_string_new(NULL);

    for (int i = (int)paths->len - 1; i >= 0; i--) {
        const char *path = paths->pdata[i];
        bool is_own = g_str_equal(path_name(path), path_name(counts->path));
        if (is_own || !file_size(path))
            g_ptr_array_remove_index(paths, i);
        else
            g_string_append_printf(state, "%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n", path,
                                   file_written_ns(path), file_size(path));
    }
    if (g_string_equal(state, counts->others_state))
        return true;

    g_string_assign(counts->others_state, state->str);
    coverage_map_clear_counts(counts->others);
    for (guint i = 0; i < paths->len; i++)
        if (!coverage_map_add_table(counts->others, paths->pdata[i], error))
            return false;
    return true;
}

const CoverageMap *counts_total(Counts *counts, const CoverageMap *run, GError **error)
{
    if (!read_others(counts, error))
        return NULL;

    coverage_map_clear_counts(counts->total);
    coverage_map_add_counts(counts->total, counts->others);
    coverage_map_add_counts(counts->total, counts->earlier);
    coverage_map_add_counts(counts->total, run);
    return counts->total;
}

static guint64 shortfall(guint64 wanted, guint64 had)
{
    return wanted > had ? wanted - had : 0;
}

bool counts_restore(Counts *counts, const CoverageMap *run, const CoverageMap *recorded,
                    GError **error)
{
    const CoverageMap *total = counts_total(counts, run, error);
    if (!total)
        return false;

    CoverageMap *earlier = counts->earlier;
    earlier->inputs += shortfall(recorded->inputs, total->inputs);
    earlier->cpu_s += MAX(recorded->cpu_s - total->cpu_s, 0);
    earlier->edges = MAX(earlier->edges, recorded->edges);

    for (guint i = 0; i < recorded->probes->len; i++) {
        const Probe *wanted = recorded->probes->pdata[i];
        const Probe *had = coverage_map_find(total, wanted->file, wanted->function, 0);
        guint64 missing = shortfall(wanted->inputs, had ? had->inputs : 0);
        if (!missing)
            continue;

        Probe *probe = coverage_map_add(earlier, wanted->file, wanted->function, wanted->line, 0);
        probe->inputs += missing;
    }
    return true;
}
