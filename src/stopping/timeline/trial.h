/* One run of one fuzzer on one subject, as a timeline. */
#pragma once

#include "base/error.h"

#define LONGEST_TRIAL_S (10 * 365 * 86400.0)

typedef enum {
    MEASURE_CRASHES,
    MEASURE_FUNCTIONS,
    MEASURE_VULNERABLE, /* covered functions that are flagged: Green Fuzzing, Definition 4 */
    MEASURE_COVERAGE,
    N_MEASURES
} Measure;

extern const char *const measure_names[N_MEASURES];
bool measure_from_name(const char *name, Measure *measure);

/* What the measure coverage counts. */
typedef enum {
    UNIT_EDGES,
    UNIT_BLOCKS,
    UNIT_FUNCTIONS,
    N_UNITS
} CoverageUnit;

extern const char *const unit_names[N_UNITS];

/* One sample of the timeline. Values are cumulative; NaN for what is not known. */
typedef struct {
    double time_s;
    double values[N_MEASURES];
    double bugs;
    double inputs, cpu_s; /* inputs that the fuzzer ran, and the time that it spent */
} Tick;

typedef struct {
    double time_s;
    double report_s;  /* when its bug became known, if that was later */
    char *bug;        /* equal for crashes of one bug; NULL with neither report nor id */
    GPtrArray *stack; /* "file", "function", "file", ... from the inside out; or NULL */
} RecordedCrash;

typedef struct {
    char *subject, *fuzzer, *name;
    char *experiment; /* NULL unless the data names one */
    GArray *samples;  /* Tick; in order of time once finished */
    GArray *crashes;  /* RecordedCrash, or NULL when crashes are not recorded one by one */
    double min_time_s, min_inputs;
    double planned_s; /* how long it would have run had nothing stopped it early; or 0 */
    size_t recorded;  /* how many samples were recorded, if estimates follow them; else 0 */
    CoverageUnit unit;
    bool is_own;             /* recorded by vpfuzz */
    double subject_bugs;     /* all that are known in the subject, where the data says; else NaN */
    GHashTable *target_hits; /* a tally by "file:line:block"; NULL unless targets were recorded */
    double inputs;           /* that ran while targets were recorded */
} Trial;

Trial *trial_new(const char *subject, const char *fuzzer, const char *name);
void trial_free(Trial *trial);
/* A copy with the recorded samples, and without estimates or the list of crashes. */
Trial *trial_copy_recorded(const Trial *trial);
/* How many of the samples were recorded, not estimated. */
size_t trial_recorded(const Trial *trial);

/* False for a table's row of totals: one that says "total", or names neither fuzzer nor trial. */
bool names_a_trial(const char *subject, const char *fuzzer, const char *name);

/* A sample of which only the time is known. */
Tick tick_at(double time_s);
/* Earlier first. It sorts crashes too, since both start with their time. */
int tick_compare(const void *a, const void *b);
/* Says that crashes are recorded one by one, even if there turn out to be none. */
void trial_record_crashes(Trial *trial);
void trial_add_crash(Trial *trial, RecordedCrash crash);
/* Sorts the samples, merges those of one time, drops time 0 (which is no sample), keeps every value
 * from falling, and counts the recorded crashes and their bugs where samples do not give them. */
void trial_finish(Trial *trial);

static inline const Tick *trial_sample(const Trial *trial, size_t index)
{
    return &g_array_index(trial->samples, Tick, index);
}

const Tick *trial_end(const Trial *trial);
bool trial_has(const Trial *trial, Measure measure);
bool trial_knows_bugs(const Trial *trial);
/* The median time between samples, to the second. */
double trial_interval_s(const Trial *trial);
/* The last sample at or before this time, or -1. */
gssize trial_sample_before(const Trial *trial, double time_s);

/* How many trials of a sorted list, from `first` on, share its subject, and if asked its fuzzer. */
size_t trials_group_size(const GPtrArray *trials, size_t first, bool by_fuzzer);
/* Of `count` trials from `first`: how many have the measure, and the sum of their known bugs. */
size_t trials_having(const GPtrArray *trials, size_t first, size_t count, Measure measure);
double trials_bugs(const GPtrArray *trials, size_t first, size_t count);
double trials_longest_s(const GPtrArray *trials);
/* A list that borrows the trials whose bugs are known. */
GPtrArray *trials_knowing_bugs(const GPtrArray *trials);
