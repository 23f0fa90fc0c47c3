#include "stop/compare.h"

#include "base/text.h"
#include "stats/summary.h"

#include <math.h>

const char *const score_names[N_SCORES] = {"targets_covered", "target_share", "bugs",
                                           "time_to_error_s"};

static bool names_its_bugs(const Trial *trial)
{
    return trial->crashes && trial_knows_bugs(trial);
}

/* NULL when a trial only counts its bugs. */
static GHashTable *bugs_of(const GPtrArray *trials)
{
    g_autoptr(GHashTable) bugs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        if (!names_its_bugs(trial))
            return NULL;
        for (guint j = 0; j < trial->crashes->len; j++)
            if (g_array_index(trial->crashes, RecordedCrash, j).bug)
                g_hash_table_add(bugs, g_array_index(trial->crashes, RecordedCrash, j).bug);
    }
    return g_steal_pointer(&bugs);
}

/* The mean over every bug that any group found; a missed one counts as the whole length. */
static double time_to_error_s(const Trial *trial, size_t all_bugs, double length_s)
{
    if (!names_its_bugs(trial) || !all_bugs)
        return NAN;
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    double sum_s = 0;
    for (guint i = 0; i < trial->crashes->len; i++) {
        const RecordedCrash *crash = &g_array_index(trial->crashes, RecordedCrash, i);
        sum_s +=
            crash->bug && g_hash_table_add(found, crash->bug) ? MIN(crash->time_s, length_s) : 0;
    }
    return (sum_s + (double)(all_bugs - g_hash_table_size(found)) * length_s) / all_bugs;
}

/* How many targets were reached, or the share of inputs that reached one, as a mean over targets.
 */
static double target_score(const Trial *trial, const char *only, Score score)
{
    g_autoptr(GPtrArray) names =
        trial->target_hits ? string_map_keys(trial->target_hits) : strings_new();
    g_autofree char *prefix = only ? g_strconcat(only, ":", NULL) : g_strdup("");
    Summary shares = {0};
    double covered = 0;
    for (guint i = 0; i < names->len; i++) {
        if (!g_str_has_prefix(names->pdata[i], prefix))
            continue;
        size_t hits = tally_get(trial->target_hits, names->pdata[i]);
        summary_add(&shares, hits / trial->inputs);
        covered += hits > 0;
    }
    return score == SCORE_TARGETS && shares.count > 0 ? covered : summary_mean(&shares);
}

/* Returns the number of bugs of all groups together, or 0 when some are unnamed. */
static size_t count_bugs(Contender *contenders, size_t count)
{
    g_autoptr(GHashTable) finders = string_map_new(NULL);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    bool all_named = true;
    for (size_t c = 0; c < count; c++) {
        g_autoptr(GHashTable) bugs = bugs_of(contenders[c].trials);
        GPtrArray *list = bugs ? string_map_keys(bugs) : strings_new();
        g_ptr_array_add(lists, list);
        all_named &= bugs != NULL;
        contenders[c].distinct_bugs = bugs ? (double)list->len : NAN;
        for (guint i = 0; i < list->len; i++)
            tally_add(finders, list->pdata[i], 1);
    }
    for (size_t c = 0; c < count; c++) {
        const GPtrArray *list = lists->pdata[c];
        contenders[c].exclusive_bugs = all_named ? 0 : NAN;
        for (guint i = 0; i < list->len; i++)
            contenders[c].exclusive_bugs += tally_get(finders, list->pdata[i]) == 1;
    }
    return all_named ? g_hash_table_size(finders) : 0;
}

void compare_contenders(Contender *contenders, size_t count, const char *target)
{
    size_t all_bugs = count_bugs(contenders, count);
    double length_s = 0;
    for (size_t c = 0; c < count; c++)
        length_s = MAX(length_s, trials_longest_s(contenders[c].trials));
    for (Score score = 0; score < N_SCORES; score++) {
        g_autoptr(GArray) baseline = NULL;
        for (Contender *contender = contenders; contender < contenders + count; contender++) {
            g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
            Summary summary = {0};
            for (guint i = 0; i < contender->trials->len; i++) {
                const Trial *trial = contender->trials->pdata[i];
                double value = score == SCORE_BUGS ? trial_end(trial)->bugs
                               : score == SCORE_TIME_TO_ERROR
                                   ? time_to_error_s(trial, all_bugs, length_s)
                                   : target_score(trial, target, score);
                g_array_append_vals(values, &value, !isnan(value));
                summary_add(&summary, value);
            }
            contender->means[score] = summary_mean(&summary);
            contender->tests[score] = baseline && baseline->len && values->len
                                          ? rank_test((double *)values->data, values->len,
                                                      (double *)baseline->data, baseline->len)
                                          : (RankTest){NAN, NAN};
            baseline = baseline ? baseline : g_array_ref(values);
        }
    }
}
