#include "stopping/rules/compare.h"

#include "base/table.h"
#include "base/text.h"

#include <math.h>

#define MIN_GROUPS 2

static const char *const score_names[N_SCORES] = {
    [SCORE_TARGETS] = "targets_covered",
    [SCORE_TARGET_SHARE] = "target_share",
    [SCORE_BUGS] = "bugs",
    [SCORE_TIME_TO_ERROR] = "time_to_error_s",
};

static void group_clear(void *data)
{
    TrialGroup *group = data;
    g_ptr_array_unref(group->trials);
}

static TrialGroup *last_group(GArray *groups)
{
    return &g_array_index(groups, TrialGroup, groups->len - 1);
}

/* A group's trials come one after another, so only the subject's last group can be this one. */
static void add_trial(Comparison *comparison, const char *group_name, Trial *trial)
{
    GArray *groups = g_hash_table_lookup(comparison->groups, trial->subject);
    if (!groups) {
        groups = g_array_new(false, false, sizeof(TrialGroup));
        g_array_set_clear_func(groups, group_clear);
        g_hash_table_insert(comparison->groups, g_strdup(trial->subject), groups);
    }

    if (!groups->len || !g_str_equal(last_group(groups)->name, group_name)) {
        TrialGroup group = {.name = group_name, .trials = g_ptr_array_new()};
        g_array_append_val(groups, group);
    }

    g_ptr_array_add(last_group(groups)->trials, trial);
}

static bool load_groups(Comparison *comparison, const GPtrArray *paths,
                        const CampaignOptions *options, GPtrArray *warnings, GError **error)
{
    for (guint i = 0; i < paths->len; i++) {
        const GPtrArray one_path = {.pdata = &paths->pdata[i], .len = 1};
        Campaigns *campaigns = campaigns_load(&one_path, options, warnings, error);
        if (!campaigns)
            return false;
        g_ptr_array_add(comparison->campaigns, campaigns);

        for (guint j = 0; j < campaigns->trials->len; j++) {
            Trial *trial = campaigns->trials->pdata[j];
            const char *group_name = paths->len > 1 ? paths->pdata[i] : trial->fuzzer;
            add_trial(comparison, group_name, trial);
        }
    }
    return true;
}

Comparison *comparison_new(const GPtrArray *paths, const CampaignOptions *options,
                           const char *target, GPtrArray *warnings, GError **error)
{
    g_autoptr(Comparison) comparison = g_new0(Comparison, 1);
    comparison->campaigns = g_ptr_array_new_with_free_func((GDestroyNotify)campaigns_free);
    comparison->groups = string_map_new((GDestroyNotify)g_array_unref);
    if (!load_groups(comparison, paths, options, warnings, error))
        return NULL;

    comparison->subjects = string_map_keys(comparison->groups);
    for (guint i = 0; i < comparison->subjects->len; i++) {
        GArray *groups = g_hash_table_lookup(comparison->groups, comparison->subjects->pdata[i]);
        if (groups->len >= MIN_GROUPS)
            compare_scores((TrialGroup *)groups->data, groups->len, target);
    }
    return g_steal_pointer(&comparison);
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;

    g_clear_pointer(&comparison->subjects, g_ptr_array_unref);
    g_hash_table_unref(comparison->groups);
    g_ptr_array_unref(comparison->campaigns);
    g_free(comparison);
}

const GArray *comparison_groups(const Comparison *comparison, const char *subject)
{
    const GArray *groups = g_hash_table_lookup(comparison->groups, subject);
    return groups->len >= MIN_GROUPS ? groups : NULL;
}

bool comparison_is_empty(const Comparison *comparison)
{
    for (guint i = 0; i < comparison->subjects->len; i++)
        if (comparison_groups(comparison, comparison->subjects->pdata[i]))
            return false;
    return true;
}

bool comparison_has_targets(const Comparison *comparison)
{
    for (guint i = 0; i < comparison->subjects->len; i++) {
        const GArray *groups = comparison_groups(comparison, comparison->subjects->pdata[i]);
        if (!groups)
            continue;

        for (guint j = 0; j < groups->len; j++)
            if (!isnan(g_array_index(groups, TrialGroup, j).means[SCORE_TARGETS]))
                return true;
    }
    return false;
}

static void put_row(GString *out, const char *subject, const TrialGroup *group, const char *measure,
                    double value, RankTest test)
{
    table_put_text(out, subject);
    table_put_text(out, group->name);
    table_put_number(out, group->trials->len);
    table_put_text(out, measure);
    table_put_number(out, value);
    table_put_number(out, test.a12);
    table_put_number(out, test.p);
    table_end_row(out);
}

static void put_group(GString *out, const char *subject, const TrialGroup *group)
{
    for (Score score = 0; score < N_SCORES; score++)
        put_row(out, subject, group, score_names[score], group->means[score], group->tests[score]);

    const RankTest untested = {.a12 = NAN, .p = NAN};
    put_row(out, subject, group, "distinct_bugs", group->distinct_bugs, untested);
    put_row(out, subject, group, "exclusive_bugs", group->exclusive_bugs, untested);
}

GString *comparison_table(const Comparison *comparison)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, "subject group trials measure value a12 p");

    for (guint i = 0; i < comparison->subjects->len; i++) {
        const char *subject = comparison->subjects->pdata[i];
        const GArray *groups = comparison_groups(comparison, subject);
        if (!groups)
            continue;

        for (guint j = 0; j < groups->len; j++)
            put_group(out, subject, &g_array_index(groups, TrialGroup, j));
    }
    return out;
}
