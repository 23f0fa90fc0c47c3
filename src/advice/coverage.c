#include "advice/coverage.h"

#include "advice/sightings.h"
#include "base/text.h"
#include "program/function_index.h"
#include "program/paths.h"
#include "stats/summary.h"

#include <math.h>

typedef struct {
    const Facts *facts;
    const GArray *sightings;
    bool *is_reached;
    GHashTable *matched, *unmatched; /* of what was reached; the second holds a file for each */
    bool fits_any;
} Joining;

static bool read_sightings(Sightings *sightings, const char *path, GPtrArray *warnings,
                           GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return campaigns_read_reach(sightings, path, warnings, error);

    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return false;
    if (llvm_cov_recognise(input))
        return llvm_cov_read(sightings, input, error);
    if (lcov_recognise(input))
        return lcov_read(sightings, input, error);
    return campaigns_read_reach(sightings, path, warnings, error);
}

static void count(Joining *joining, const Sighting *sighting, bool is_matched)
{
    joining->fits_any |= is_matched;
    if (sighting->is_reached)
        g_hash_table_insert(is_matched ? joining->matched : joining->unmatched,
                            g_strconcat(sighting->file, "\n", sighting->function, NULL),
                            (char *)sighting->file);
}

static void join_functions(Joining *joining)
{
    g_autoptr(FunctionIndex) index = facts_index(joining->facts);

    for (guint i = 0; i < joining->sightings->len; i++) {
        const Sighting *sighting = &g_array_index(joining->sightings, Sighting, i);
        if (!sighting->function)
            continue;

        gssize row = function_index_find(index, sighting->file, sighting->function, sighting->line);
        count(joining, sighting, row >= 0);
        if (row >= 0 && sighting->is_reached)
            joining->is_reached[row] = true;
    }
}

static PathMatches *match_files_of_lines(const Joining *joining)
{
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < joining->sightings->len; i++) {
        const Sighting *sighting = &g_array_index(joining->sightings, Sighting, i);
        if (!sighting->function)
            g_hash_table_add(distinct, (char *)sighting->file);
    }

    g_autoptr(GPtrArray) paths = string_map_keys(distinct);
    g_autoptr(GPtrArray) files = facts_files(joining->facts);
    return paths_match(paths, files, "");
}

static bool has_line_between(const GArray *sorted, double first, double last)
{
    size_t next = doubles_count_below((double *)sorted->data, sorted->len, first);
    return next < sorted->len && g_array_index(sorted, double, next) <= fmax(first, last);
}

/* A function is reached when one of its lines ran. Returns whether there were lines. */
static bool join_lines(Joining *joining)
{
    g_autoptr(PathMatches) matches = match_files_of_lines(joining);
    g_autoptr(GHashTable) ran = string_map_new((GDestroyNotify)g_array_unref);
    bool has_lines = false;

    for (guint i = 0; i < joining->sightings->len; i++) {
        const Sighting *sighting = &g_array_index(joining->sightings, Sighting, i);
        if (sighting->function)
            continue;

        const char *file = g_hash_table_lookup(matches->files, sighting->file);
        count(joining, sighting, file != NULL);
        has_lines = true;
        if (!file || !sighting->is_reached)
            continue;

        if (!g_hash_table_contains(ran, file))
            g_hash_table_insert(ran, g_strdup(file), g_array_new(false, false, sizeof(double)));
        double line = sighting->line;
        g_array_append_val(g_hash_table_lookup(ran, file), line);
    }

    GHashTableIter iter;
    void *lines;
    for (g_hash_table_iter_init(&iter, ran); g_hash_table_iter_next(&iter, NULL, &lines);)
        doubles_sort((double *)((GArray *)lines)->data, ((GArray *)lines)->len);

    for (size_t row = 0; row < joining->facts->dataset->rows; row++) {
        const RowName *name = facts_name(joining->facts, row);
        lines = g_hash_table_lookup(ran, name->file);
        if (lines && !isnan(name->line) && has_line_between(lines, name->line, name->end_line))
            joining->is_reached[row] = true;
    }
    return has_lines;
}

static void warn_of_strangers(const Joining *joining, const char *path, GPtrArray *warnings)
{
    g_autoptr(GHashTable) by_file = string_map_new(NULL);
    GHashTableIter iter;
    void *file;
    for (g_hash_table_iter_init(&iter, joining->unmatched);
         g_hash_table_iter_next(&iter, NULL, &file);)
        tally_add(by_file, file, 1);

    g_autoptr(GPtrArray) files = tally_ranking(by_file);
    g_autofree char *names = strings_summary(files, 3);
    warning_add(warnings,
                "%s: most of what it reached is not in the table, above all in %s; is it of this "
                "revision, and did vpfeat leave that code out?",
                path, names);
}

bool coverage_join(const Facts *facts, const char *path, bool *is_reached, CoverageMatch *match,
                   GPtrArray *warnings, GError **error)
{
    g_autoptr(Sightings) sightings = sightings_new();
    if (!read_sightings(sightings, path, warnings, error))
        return false;

    g_autoptr(GHashTable) matched = string_map_new(NULL);
    g_autoptr(GHashTable) unmatched = string_map_new(NULL);
    Joining joining = {.facts = facts,
                       .sightings = sightings->list,
                       .is_reached = is_reached,
                       .matched = matched,
                       .unmatched = unmatched};
    join_functions(&joining);
    bool has_functions = g_hash_table_size(matched) + g_hash_table_size(unmatched) > 0;
    match->counts_files = join_lines(&joining) && !has_functions;
    match->matched = g_hash_table_size(matched);
    match->reached = match->matched + g_hash_table_size(unmatched);

    if (!joining.fits_any)
        return fail(error, "%s: names no function of the table; is it of this project?", path);
    if (!match->reached)
        warning_add(warnings, "%s: shows nothing as run; was the profile written?", path);
    if (2 * match->matched < match->reached)
        warn_of_strangers(&joining, path, warnings);
    return true;
}
