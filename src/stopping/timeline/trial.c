#include "stopping/timeline/trial.h"

#include "base/text.h"
#include "stats/summary.h"

#include <math.h>

const char *const unit_names[N_UNITS] = {
    [UNIT_EDGES] = "edges",
    [UNIT_BLOCKS] = "blocks",
    [UNIT_FUNCTIONS] = "functions",
};

const char *const measure_names[N_MEASURES] = {
    [MEASURE_CRASHES] = "crashes",
    [MEASURE_FUNCTIONS] = "functions",
    [MEASURE_VULNERABLE] = "vulnerable",
    [MEASURE_COVERAGE] = "coverage",
};

bool measure_from_name(const char *name, Measure *measure)
{
    Measure found = 0;
    while (found < N_MEASURES && g_ascii_strcasecmp(name, measure_names[found]) != 0)
        found++;

    *measure = found;
    return found < N_MEASURES;
}

Trial *trial_new(const char *subject, const char *fuzzer, const char *name)
{
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){.subject = g_strdup(subject),
                     .fuzzer = g_strdup(fuzzer),
                     .name = g_strdup(name),
                     .samples = g_array_new(false, false, sizeof(Tick)),
                     .subject_bugs = NAN};
    return trial;
}

void trial_free(Trial *trial)
{
    if (!trial)
        return;

    g_free(trial->subject);
    g_free(trial->fuzzer);
    g_free(trial->name);
    g_free(trial->experiment);
    g_array_unref(trial->samples);
    g_clear_pointer(&trial->crashes, g_array_unref);
    g_clear_pointer(&trial->target_hits, g_hash_table_unref);
    g_free(trial);
}

size_t trial_recorded(const Trial *trial)
{
    return trial->recorded ? trial->recorded : trial->samples->len;
}

Trial *trial_copy_recorded(const Trial *trial)
{
    Trial *copy = trial_new(trial->subject, trial->fuzzer, trial->name);

    g_array_append_vals(copy->samples, trial->samples->data, trial_recorded(trial));
    copy->min_time_s = trial->min_time_s;
    copy->min_inputs = trial->min_inputs;
    copy->planned_s = trial->planned_s;
    copy->unit = trial->unit;
    copy->is_own = trial->is_own;
    copy->subject_bugs = trial->subject_bugs;
    return copy;
}

bool names_a_trial(const char *subject, const char *fuzzer, const char *name)
{
    const char *parts[] = {subject, fuzzer, name};

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *word = g_strdelimit(g_ascii_strdown(parts[i], -1), " ", '_');
        if (text_is_one_of(word, "total totals grand_total"))
            return false;
    }
    return *fuzzer || *name;
}

Tick tick_at(double time_s)
{
    Tick sample = {.time_s = time_s, .bugs = NAN, .inputs = NAN, .cpu_s = NAN};
    for (size_t i = 0; i < N_MEASURES; i++)
        sample.values[i] = NAN;
    return sample;
}

static void crash_clear(void *data)
{
    RecordedCrash *crash = data;
    g_free(crash->bug);
    g_clear_pointer(&crash->stack, g_ptr_array_unref);
}

void trial_record_crashes(Trial *trial)
{
    if (trial->crashes)
        return;

    trial->crashes = g_array_new(false, false, sizeof(RecordedCrash));
    g_array_set_clear_func(trial->crashes, crash_clear);
}

void trial_add_crash(Trial *trial, RecordedCrash crash)
{
    trial_record_crashes(trial);
    g_array_append_val(trial->crashes, crash);
}

int tick_compare(const void *a, const void *b)
{
    double left_s = *(const double *)a;
    double right_s = *(const double *)b;

    if (left_s < right_s)
        return -1;
    if (left_s > right_s)
        return 1;
    return 0;
}

/* fmax passes over NaN, so a value that a sample lacks stays as it was. */
static void raise_to(Tick *highest, const Tick *sample)
{
    for (size_t i = 0; i < N_MEASURES; i++)
        highest->values[i] = fmax(highest->values[i], sample->values[i]);
    highest->bugs = fmax(highest->bugs, sample->bugs);
    highest->inputs = fmax(highest->inputs, sample->inputs);
    highest->cpu_s = fmax(highest->cpu_s, sample->cpu_s);
    highest->time_s = sample->time_s;
}

/* Keeps one of the sorted samples for each time after 0, with the highest values so far. */
static void merge_samples(GArray *array)
{
    Tick *samples = (Tick *)array->data;
    Tick highest = tick_at(0);
    guint kept = 0;

    for (guint i = 0; i < array->len; i++) {
        raise_to(&highest, &samples[i]);
        if (highest.time_s <= 0)
            continue;

        bool repeats_time = kept > 0 && samples[kept - 1].time_s == highest.time_s;
        if (!repeats_time)
            kept++;
        samples[kept - 1] = highest;
    }

    g_array_set_size(array, kept);
}

/* When each distinct bug became known, in order. */
static GArray *bug_times(const Trial *trial)
{
    g_autoptr(GHashTable) numbers = string_map_new(NULL);
    GArray *times = g_array_new(false, false, sizeof(double));

    for (guint i = 0; i < trial->crashes->len; i++) {
        const RecordedCrash *crash = &g_array_index(trial->crashes, RecordedCrash, i);
        if (!crash->bug)
            continue;

        double known_s = fmax(crash->time_s, crash->report_s);
        size_t number = string_number(numbers, crash->bug);
        if (number == times->len)
            g_array_append_val(times, known_s);

        double *earliest_s = &g_array_index(times, double, number);
        *earliest_s = MIN(*earliest_s, known_s);
    }

    g_array_sort(times, tick_compare);
    return times;
}

/* A crash after the last sample counts at that sample, so that no bug is lost. */
static void count_crashes(Trial *trial)
{
    const GArray *crashes = trial->crashes;
    g_autoptr(GArray) bugs = bug_times(trial);
    bool knows_bugs = !crashes->len || bugs->len;
    guint crashes_seen = 0;
    guint bugs_seen = 0;

    for (guint i = 0; i < trial->samples->len; i++) {
        Tick *sample = &g_array_index(trial->samples, Tick, i);
        bool is_last = i + 1 == trial->samples->len;
        double until_s = is_last ? INFINITY : sample->time_s;

        while (crashes_seen < crashes->len &&
               g_array_index(crashes, RecordedCrash, crashes_seen).time_s <= until_s)
            crashes_seen++;
        while (bugs_seen < bugs->len && g_array_index(bugs, double, bugs_seen) <= until_s)
            bugs_seen++;

        if (isnan(sample->values[MEASURE_CRASHES]))
            sample->values[MEASURE_CRASHES] = crashes_seen;
        if (isnan(sample->bugs) && knows_bugs)
            sample->bugs = bugs_seen;
    }
}

void trial_finish(Trial *trial)
{
    g_array_sort(trial->samples, tick_compare);
    merge_samples(trial->samples);
    if (!trial->crashes)
        return;

    g_array_sort(trial->crashes, tick_compare);
    count_crashes(trial);
}

const Tick *trial_end(const Trial *trial)
{
    return trial_sample(trial, trial->samples->len - 1);
}

bool trial_has(const Trial *trial, Measure measure)
{
    return !isnan(trial_end(trial)->values[measure]);
}

bool trial_knows_bugs(const Trial *trial)
{
    return !isnan(trial_end(trial)->bugs);
}

double trial_interval_s(const Trial *trial)
{
    guint count = trial->samples->len;
    g_autofree double *gaps_s = g_new(double, count);
    double previous_s = 0;
    for (guint i = 0; i < count; i++) {
        double time_s = trial_sample(trial, i)->time_s;
        gaps_s[i] = time_s - previous_s;
        previous_s = time_s;
    }

    doubles_sort(gaps_s, count);
    return MAX(round(gaps_s[count / 2]), 1);
}

gssize trial_sample_before(const Trial *trial, double time_s)
{
    size_t low = 0;
    size_t high = trial->samples->len;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (trial_sample(trial, middle)->time_s <= time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return (gssize)low - 1;
}

static bool is_same_group(const Trial *left, const Trial *right, bool by_fuzzer)
{
    if (!g_str_equal(left->subject, right->subject))
        return false;
    return !by_fuzzer || g_str_equal(left->fuzzer, right->fuzzer);
}

size_t trials_group_size(const GPtrArray *trials, size_t first, bool by_fuzzer)
{
    const Trial *head = trials->pdata[first];
    size_t end = first;
    while (end < trials->len && is_same_group(trials->pdata[end], head, by_fuzzer))
        end++;
    return end - first;
}

size_t trials_having(const GPtrArray *trials, size_t first, size_t count, Measure measure)
{
    size_t having = 0;
    for (size_t i = first; i < first + count; i++)
        if (trial_has(trials->pdata[i], measure))
            having++;
    return having;
}

double trials_bugs(const GPtrArray *trials, size_t first, size_t count)
{
    double bugs = 0;
    for (size_t i = first; i < first + count; i++)
        bugs += fmax(trial_end(trials->pdata[i])->bugs, 0);
    return bugs;
}

double trials_longest_s(const GPtrArray *trials)
{
    double longest_s = 0;
    for (guint i = 0; i < trials->len; i++)
        longest_s = MAX(longest_s, trial_end(trials->pdata[i])->time_s);
    return longest_s;
}

GPtrArray *trials_knowing_bugs(const GPtrArray *trials)
{
    GPtrArray *knowing = g_ptr_array_new();
    for (guint i = 0; i < trials->len; i++)
        if (trial_knows_bugs(trials->pdata[i]))
            g_ptr_array_add(knowing, trials->pdata[i]);
    return knowing;
}
