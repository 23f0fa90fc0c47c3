#include "stopping/forecast/sharing_study.h"

#include "base/table.h"
#include "base/text.h"
#include "stopping/forecast/fit.h"

#include <math.h>

#define DECIMALS 4
#define LAST_STEP (SHARING_STEPS - 1)

GPtrArray *sharing_study_trials(const GPtrArray *trials)
{
    g_autoptr(GPtrArray) naming_bugs = g_ptr_array_new();
    for (guint i = 0; i < trials->len; i++) {
        Trial *trial = trials->pdata[i];
        if (trial->crashes && trial_knows_bugs(trial))
            g_ptr_array_add(naming_bugs, trial);
    }

    if (!naming_bugs->len)
        return NULL;

    bool has_one_subject = trials_group_size(naming_bugs, 0, false) == naming_bugs->len;
    if (has_one_subject)
        return NULL;
    return g_steal_pointer(&naming_bugs);
}

/* All but `count` trials from `first`, borrowed. */
static GPtrArray *trials_without(const GPtrArray *trials, size_t first, size_t count)
{
    GPtrArray *others = g_ptr_array_new();
    for (size_t i = 0; i < trials->len; i++)
        if (i < first || i >= first + count)
            g_ptr_array_add(others, trials->pdata[i]);
    return others;
}

GHashTable *sharing_study_leave_out(const GPtrArray *trials, GError **error)
{
    g_autoptr(GHashTable) forecasters = string_map_new(g_free);

    for (size_t first = 0, count; first < trials->len; first += count) {
        count = trials_group_size(trials, first, false);
        const Trial *trial = trials->pdata[first];
        g_autoptr(GPtrArray) others = trials_without(trials, first, count);

        Forecaster *forecaster = g_new(Forecaster, 1);
        g_hash_table_insert(forecasters, g_strdup(trial->subject), forecaster);
        if (!forecast_fit(others, forecaster))
            return fail_null(error, "the subjects other than %s have no bugs to fit on",
                             trial->subject);
    }
    return g_steal_pointer(&forecasters);
}

SharingGain sharing_study_gain(const SharingOutcome *outcome, double each_s)
{
    SharingGain gain = {0};
    double bugs_to_match = outcome->curves[POLICY_EQUAL].bugs[LAST_STEP];

    for (Policy policy = 0; policy < N_POLICIES; policy++) {
        const SharingCurve *curve = &outcome->curves[policy];
        gain.bugs[policy] = curve->bugs[LAST_STEP];
        gain.subjects_with_bug[policy] = curve->subjects_with_bug[LAST_STEP];
        gain.budget_needed[policy] = sharing_budget_for(curve, bugs_to_match);
    }

    double share_saved = gain.budget_needed[POLICY_EQUAL] - gain.budget_needed[POLICY_FORECAST];
    gain.saved_s = share_saved * each_s * outcome->subjects;
    return gain;
}

GString *sharing_study_table(const SharingOutcome *outcome, double each_s)
{
    GString *out = g_string_new(NULL);
    table_put_header(out, "policy cpu_s bugs subjects_with_bug");

    for (Policy policy = N_POLICIES; policy-- > 0;) {
        const SharingCurve *curve = &outcome->curves[policy];

        for (size_t step = 0; step < SHARING_STEPS; step++) {
            table_put_text(out, policy_names[policy]);
            table_put_number(out, each_s * (double)(step + 1) / SHARING_STEPS);
            table_put_rounded(out, curve->bugs[step], DECIMALS);
            table_put_rounded(out, curve->subjects_with_bug[step], DECIMALS);
            table_end_row(out);
        }
    }
    return out;
}
