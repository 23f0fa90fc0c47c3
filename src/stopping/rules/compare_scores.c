#include "stopping/rules/compare_scores.h"

#include "base/text.h"
#include "stats/summary.h"

#include <math.h>

/* What the scores of all groups have in common. */
typedef struct {
    const char *target;
    size_t all_bugs; /* that any group found; 0 when some are unnamed */
    double length_s; /* of the longest trial */
} Scoring;

static bool names_its_bugs(const Trial *trial)
{
    return trial->crashes && trial_knows_bugs(trial);
}

/* The set of the trials' bugs. NULL when a trial only counts its bugs. */
static GHashTable *named_bugs(const GPtrArray *trials)
{
    g_autoptr(GHashTable) bugs = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        if (!names_its_bugs(trial))
            return NULL;

        for (guint j = 0; j < trial->crashes->len; j++) {
            const RecordedCrash *crash = &g_array_index(trial->crashes, RecordedCrash, j);
            if (crash->bug)
                g_hash_table_add(bugs, crash->bug);
        }
    }
    return g_steal_pointer(&bugs);
}

/* `finders` tallies how many groups found each bug. */
static size_t count_exclusive(const GPtrArray *bugs, GHashTable *finders)
{
    size_t exclusive = 0;
    for (guint i = 0; i < bugs->len; i++)
        if (tally_get(finders, bugs->pdata[i]) == 1)
            exclusive++;
    return exclusive;
}

/* Sets each group's distinct and exclusive bugs. Returns the number of bugs of all groups together,
 * or 0 when some are unnamed. */
static size_t count_bugs(TrialGroup *groups, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        groups[i].distinct_bugs = NAN;
        groups[i].exclusive_bugs = NAN;
    }

    g_autoptr(GHashTable) finders = string_map_new(NULL);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GHashTable) bugs = named_bugs(groups[i].trials);
        if (!bugs)
            continue;

        GPtrArray *list = string_map_keys(bugs);
        g_ptr_array_add(lists, list);
        groups[i].distinct_bugs = list->len;
        for (guint j = 0; j < list->len; j++)
            tally_add(finders, list->pdata[j], 1);
    }

    bool all_are_named = lists->len == count;
    if (!all_are_named)
        return 0;

    for (size_t i = 0; i < count; i++)
        groups[i].exclusive_bugs = count_exclusive(lists->pdata[i], finders);
    return g_hash_table_size(finders);
}

/* SASTFuzz, section 5.2.3: a bug that the trial missed counts as the whole length. The paper takes
 * a mean for each bug over the trials; we take one for each trial over the bugs of all groups. */
static double time_to_error_s(const Trial *trial, const Scoring *scoring)
{
    if (!names_its_bugs(trial) || !scoring->all_bugs)
        return NAN;

    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    double sum_s = 0;
    for (guint i = 0; i < trial->crashes->len; i++) {
        const RecordedCrash *crash = &g_array_index(trial->crashes, RecordedCrash, i);
        if (!crash->bug)
            continue;

        bool is_new = g_hash_table_add(found, crash->bug);
        if (is_new)
            sum_s += MIN(crash->time_s, scoring->length_s);
    }

    double missed = (double)(scoring->all_bugs - g_hash_table_size(found));
    return (sum_s + missed * scoring->length_s) / scoring->all_bugs;
}

/* For SCORE_TARGETS and SCORE_TARGET_SHARE. NaN when the trial records no target that counts. */
static double target_score(const Trial *trial, const char *target, Score score)
{
    if (!trial->target_hits)
        return NAN;

    g_autoptr(GPtrArray) names = string_map_keys(trial->target_hits);
    g_autofree char *prefix = target ? g_strconcat(target, ":", NULL) : g_strdup("");
    Summary shares = {0};
    double covered = 0;
    for (guint i = 0; i < names->len; i++) {
        if (!g_str_has_prefix(names->pdata[i], prefix))
            continue;

        size_t hits = tally_get(trial->target_hits, names->pdata[i]);
        summary_add(&shares, hits / trial->inputs);
        if (hits > 0)
            covered++;
    }

    if (score == SCORE_TARGETS && shares.count > 0)
        return covered;
    return summary_mean(&shares);
}

static double trial_score(const Trial *trial, Score score, const Scoring *scoring)
{
    if (score == SCORE_BUGS)
        return trial_end(trial)->bugs;
    if (score == SCORE_TIME_TO_ERROR)
        return time_to_error_s(trial, scoring);
    return target_score(trial, scoring->target, score);
}

/* The scores of those trials that have one. */
static GArray *known_scores(const TrialGroup *group, Score score, const Scoring *scoring)
{
    GArray *values = g_array_new(false, false, sizeof(double));

    for (guint i = 0; i < group->trials->len; i++) {
        double value = trial_score(group->trials->pdata[i], score, scoring);
        if (!isnan(value))
            g_array_append_val(values, value);
    }
    return values;
}

static double mean_of(const GArray *values)
{
    Summary summary = {0};
    for (guint i = 0; i < values->len; i++)
        summary_add(&summary, g_array_index(values, double, i));
    return summary_mean(&summary);
}

static void score_groups(TrialGroup *groups, size_t count, Score score, const Scoring *scoring)
{
    const RankTest untested = {.a12 = NAN, .p = NAN};
    g_autoptr(GArray) baseline = known_scores(&groups[0], score, scoring);
    groups[0].means[score] = mean_of(baseline);
    groups[0].tests[score] = untested;

    for (size_t i = 1; i < count; i++) {
        g_autoptr(GArray) values = known_scores(&groups[i], score, scoring);
        groups[i].means[score] = mean_of(values);

        if (values->len && baseline->len)
            groups[i].tests[score] = rank_test((double *)values->data, values->len,
                                               (double *)baseline->data, baseline->len);
        else
            groups[i].tests[score] = untested;
    }
}

void compare_scores(TrialGroup *groups, size_t count, const char *target)
{
    Scoring scoring = {.target = target};
    scoring.all_bugs = count_bugs(groups, count);
    for (size_t i = 0; i < count; i++)
        scoring.length_s = MAX(scoring.length_s, trials_longest_s(groups[i].trials));

    for (Score score = 0; score < N_SCORES; score++)
        score_groups(groups, count, score, &scoring);
}
