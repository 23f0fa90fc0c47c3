#include "fuzz/fleet/prune.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/corpus_check.h"
#include "fuzz/fleet/origins.h"
#include "stats/summary.h"

/* Seeds that add nothing stay in the corpus while they are this few, or this share of the rest. */
#define FEW_SPARE_INPUTS 32
#define SPARE_SHARE 0.05

Survey survey_corpus(CorpusMerge *merge, const char *folder)
{
    g_autoptr(GPtrArray) all = corpus_list(folder, SHELF_CORPUS);
    g_ptr_array_extend_and_steal(all, corpus_list(folder, SHELF_SPARE));

    g_autofree double *smallness = g_new(double, all->len + 1);
    for (guint i = 0; i < all->len; i++) {
        g_autofree char *path = g_build_filename(folder, all->pdata[i], NULL);
        smallness[i] = -(double)file_size(path);
    }

    g_autofree guint32 *order = doubles_ranking(smallness, all->len);
    Survey survey = {.stored = strings_new(), .paths = strings_new()};
    for (guint i = 0; i < all->len; i++) {
        strings_add(survey.stored, all->pdata[order[i]]);
        g_ptr_array_add(survey.paths, g_build_filename(folder, all->pdata[order[i]], NULL));
    }

    survey.gains = merge_inputs(merge, survey.paths);
    survey.edges = g_hash_table_size(merge->edges);
    survey.is_whole = !all->len || survey.gains[all->len - 1].kind != GAIN_UNTRIED ||
                      smallness[order[all->len - 1]] == 0;
    return survey;
}

void survey_clear(Survey *survey)
{
    g_clear_pointer(&survey->stored, g_ptr_array_unref);
    g_clear_pointer(&survey->paths, g_ptr_array_unref);
    g_free(survey->gains);
}

static GPtrArray *paths_with_gain(const Survey *survey, GainKind kind)
{
    GPtrArray *paths = g_ptr_array_new();

    for (guint i = 0; i < survey->paths->len; i++)
        if (survey->gains[i].kind == kind)
            g_ptr_array_add(paths, survey->paths->pdata[i]);
    return paths;
}

static bool has_all_edges(const CorpusMerge *merge, const CorpusMerge *other)
{
    GHashTableIter edges;
    void *edge;

    g_hash_table_iter_init(&edges, other->edges);
    while (g_hash_table_iter_next(&edges, &edge, NULL))
        if (!g_hash_table_contains(merge->edges, edge))
            return false;
    return true;
}

/* In a target that keeps state, an input's edges depend on those before it. So the useful ones run
 * again by themselves, and any other stays that then has an edge to add. */
static void keep_what_state_hid(const Checker *checker, const CorpusMerge *first, Survey *survey)
{
    g_autoptr(CorpusMerge) merge =
        corpus_merge_new(first->fuzzer, checker->launch->scratch->path, first->limit_s);
    merge->max_len = first->max_len;
    merge->deadline = first->deadline;

    g_autoptr(GPtrArray) useful = paths_with_gain(survey, GAIN_SOME);
    g_autoptr(GPtrArray) useless = paths_with_gain(survey, GAIN_NONE);
    if (!survey->edges || !useless->len)
        return;

    g_free(merge_inputs(merge, useful));
    if (has_all_edges(merge, first))
        return;

    g_autofree Gain *later = merge_inputs(merge, useless);
    const Gain *gain = later;
    for (guint i = 0; i < survey->paths->len; i++) {
        if (survey->gains[i].kind != GAIN_NONE)
            continue;
        if (gain->edges || gain->kind < GAIN_NONE)
            survey->gains[i].kind = GAIN_SOME;
        gain++;
    }
}

/* Each step removes or moves one file that others make needless, so a kill loses nothing. */
bool prune_corpus(const Checker *checker, const CorpusMerge *merge, Survey *survey,
                  bool keeps_older, GError **error)
{
    const char *folder = checker->folder;
    g_autoptr(Origins) origins = origins_load(folder, error);
    if (!origins)
        return false;

    keep_what_state_hid(checker, merge, survey);
    size_t useful = 0;
    for (guint i = 0; i < survey->stored->len; i++) {
        if (survey->gains[i].kind != GAIN_SOME)
            continue;

        useful++;
        if (!corpus_move(folder, survey->stored->pdata[i], SHELF_CORPUS, error))
            return false;
    }

    g_autoptr(GHashTable) older =
        keeps_older ? corpus_check_planned_names(folder) : string_map_new(NULL);
    g_autoptr(GPtrArray) spare = g_ptr_array_new();
    for (guint i = 0; useful && i < survey->stored->len; i++) {
        const char *name = corpus_stored_name(survey->stored->pdata[i]);
        if (survey->gains[i].kind != GAIN_NONE || g_hash_table_contains(older, name))
            continue;

        if (!corpus_is_own_name(name) || g_hash_table_contains(origins->permanent, name))
            g_ptr_array_add(spare, survey->stored->pdata[i]);
        else if (!file_remove(survey->paths->pdata[i], error))
            return false;
    }

    bool are_many = spare->len > MAX(FEW_SPARE_INPUTS, SPARE_SHARE * (double)useful);
    for (guint i = 0; are_many && i < spare->len; i++)
        if (!corpus_move(folder, spare->pdata[i], SHELF_SPARE, error))
            return false;
    return true;
}
