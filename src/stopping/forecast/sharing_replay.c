/* A subject's trials are replayed one after another, in random order. A later one starts from the
 * seeds again, and a bug that it finds again is not new. Edges of several trials cannot be added,
 * so only the first has any. */
#include "stopping/forecast/sharing_replay.h"

#include "base/text.h"
#include "stats/random.h"

#include <math.h>

#define ROUNDING_SLACK 1e-9
/* A replay that spends less of its budget than this has run out of trials. */
#define NEARLY_ALL 0.99

/* One subject, as far as it has been replayed. */
typedef struct {
    GPtrArray *trials;
    guint32 *order;
    size_t finished_trials;
    size_t next_sample, next_crash; /* of the trial under way */
    GHashTable *bugs;
    Trial *timeline; /* as a fleet would have seen it: a sample after each turn */
    double edges;
} Subject;

/* One fleet under one policy. */
typedef struct {
    Subject *subjects;
    SharingTarget *targets; /* the same subjects, as the policy sees them */
    size_t count;
    double step_s, spent_s; /* of all subjects together */
    size_t recorded_steps;
    SharingCurve *curve;
    double weight; /* of this simulation in the curve's mean */
} Simulation;

/* Adds the bugs so far to each step of the curve that ends before `until_s`. */
static void record_steps(Simulation *simulation, double until_s)
{
    while (simulation->recorded_steps < SHARING_STEPS) {
        size_t step = simulation->recorded_steps;
        double end_s = (double)(step + 1) * simulation->step_s;
        if (!(end_s < until_s))
            return;

        for (size_t i = 0; i < simulation->count; i++) {
            guint bugs = g_hash_table_size(simulation->subjects[i].bugs);
            simulation->curve->bugs[step] += simulation->weight * bugs;
            if (bugs > 0)
                simulation->curve->subjects_with_bug[step] += simulation->weight;
        }
        simulation->recorded_steps++;
    }
}

/* Returns the CPU time that the sample took. */
static double replay_sample(Simulation *simulation, Subject *subject)
{
    const Trial *trial = subject->trials->pdata[subject->order[subject->finished_trials]];
    const Tick *now = trial_sample(trial, subject->next_sample);
    bool is_last = now == trial_end(trial);
    double took_s = tick_age_s(now);
    if (subject->next_sample > 0)
        took_s -= tick_age_s(trial_sample(trial, subject->next_sample - 1));

    /* A step that ends within this sample does not get its bugs. */
    simulation->spent_s += took_s;
    record_steps(simulation, simulation->spent_s * (1 - ROUNDING_SLACK));

    for (; subject->next_crash < trial->crashes->len; subject->next_crash++) {
        const RecordedCrash *crash =
            &g_array_index(trial->crashes, RecordedCrash, subject->next_crash);
        if (crash->time_s > now->time_s && !is_last)
            break;
        if (crash->bug)
            g_hash_table_add(subject->bugs, crash->bug);
    }
    subject->edges = fmax(subject->edges, now->values[MEASURE_COVERAGE]);

    subject->next_sample++;
    if (is_last) {
        subject->finished_trials++;
        subject->next_sample = 0;
        subject->next_crash = 0;
    }
    return took_s;
}

/* A turn has at least one sample. */
static void replay_turn(Simulation *simulation, size_t index, double turn_s)
{
    Subject *subject = &simulation->subjects[index];
    SharingTarget *target = &simulation->targets[index];
    double end_s = target->spent_s + turn_s;

    do {
        target->spent_s += replay_sample(simulation, subject);
        target->is_available = subject->finished_trials < subject->trials->len;
    } while (target->is_available && target->spent_s < end_s);

    Tick tick = tick_at(target->spent_s);
    tick.bugs = g_hash_table_size(subject->bugs);
    if (subject->finished_trials == 0)
        tick.values[MEASURE_COVERAGE] = subject->edges;

    g_array_append_val(subject->timeline->samples, tick);
    past_advance(&target->past, subject->timeline);
}

static void init_subjects(Simulation *simulation, const GPtrArray *fleet,
                          const SharingOptions *options, size_t round)
{
    g_autoptr(gsl_rng) random = random_new(options->seed, round);

    for (size_t i = 0; i < simulation->count; i++) {
        GPtrArray *trials = fleet->pdata[i];
        const Trial *first = trials->pdata[0];

        Subject *subject = &simulation->subjects[i];
        *subject = (Subject){.trials = trials,
                             .order = g_new(guint32, trials->len),
                             .bugs = g_hash_table_new(g_str_hash, g_str_equal),
                             .timeline = trial_new("", "", "")};
        subject->timeline->unit = first->unit;

        for (guint j = 0; j < trials->len; j++)
            subject->order[j] = j;
        random_choose(random, subject->order, trials->len, trials->len);

        SharingTarget *target = &simulation->targets[i];
        *target = (SharingTarget){.is_available = true};
        if (options->own_forecasters)
            target->forecaster = g_hash_table_lookup(options->own_forecasters, first->subject);
    }
}

static void clear_subjects(Simulation *simulation)
{
    for (size_t i = 0; i < simulation->count; i++) {
        Subject *subject = &simulation->subjects[i];
        g_free(subject->order);
        g_hash_table_unref(subject->bugs);
        trial_free(subject->timeline);
    }
}

/* Returns whether the trials lasted for the whole budget. */
static bool spend_budget(Simulation *simulation, const Sharing *sharing, double each_s)
{
    double budget_s = each_s * (double)simulation->count;

    while (simulation->spent_s < budget_s) {
        TurnReason reason;
        gssize next = sharing_choose(sharing, simulation->targets, simulation->count, &reason);
        if (next < 0)
            break;

        double turn_s = 0;
        if (sharing->policy != POLICY_EQUAL)
            turn_s = sharing_turn_s(&simulation->targets[next], 0);
        replay_turn(simulation, next, turn_s);
    }

    record_steps(simulation, INFINITY);
    return simulation->spent_s >= NEARLY_ALL * budget_s;
}

/* A fleet has a list of trials for each subject. Trials come sorted by subject. */
static void add_to_fleet(GPtrArray *fleet, Trial *trial)
{
    if (fleet->len > 0) {
        GPtrArray *last_trials = fleet->pdata[fleet->len - 1];
        const Trial *first = last_trials->pdata[0];
        if (g_str_equal(first->subject, trial->subject)) {
            g_ptr_array_add(last_trials, trial);
            return;
        }
    }

    GPtrArray *trials = g_ptr_array_new();
    g_ptr_array_add(trials, trial);
    g_ptr_array_add(fleet, trials);
}

/* Returns a map with one fleet for each fuzzer and experiment. */
static GHashTable *form_fleets(const GPtrArray *trials)
{
    GHashTable *fleets = string_map_new((GDestroyNotify)g_ptr_array_unref);

    for (guint i = 0; i < trials->len; i++) {
        Trial *trial = trials->pdata[i];
        g_autofree char *key = g_strconcat(trial->fuzzer, "\n", trial->experiment, NULL);

        GPtrArray *fleet = g_hash_table_lookup(fleets, key);
        if (!fleet) {
            fleet = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
            g_hash_table_insert(fleets, g_strdup(key), fleet);
        }
        add_to_fleet(fleet, trial);
    }
    return fleets;
}

SharingOutcome sharing_replay(const GPtrArray *trials, const SharingOptions *options)
{
    g_autoptr(GHashTable) fleets = form_fleets(trials);
    g_autoptr(GPtrArray) keys = string_map_keys(fleets);
    size_t rounds = keys->len * options->repeats;
    SharingOutcome outcome = {.fleets = keys->len};

    for (size_t round = 0; round < rounds; round++) {
        const GPtrArray *fleet = g_hash_table_lookup(fleets, keys->pdata[round / options->repeats]);
        g_autofree Subject *subjects = g_new(Subject, fleet->len);
        g_autofree SharingTarget *targets = g_new(SharingTarget, fleet->len);
        double weight = 1.0 / (double)rounds;
        outcome.subjects += weight * fleet->len;

        /* Both policies get the same trials in the same order. */
        for (Policy policy = 0; policy < N_POLICIES; policy++) {
            Sharing sharing = {.policy = policy, .forecaster = options->forecaster};
            Simulation simulation = {.subjects = subjects,
                                     .targets = targets,
                                     .count = fleet->len,
                                     .step_s = options->each_s * fleet->len / SHARING_STEPS,
                                     .curve = &outcome.curves[policy],
                                     .weight = weight};

            init_subjects(&simulation, fleet, options, round);
            if (!spend_budget(&simulation, &sharing, options->each_s))
                outcome.out_of_trials++;
            clear_subjects(&simulation);
        }
    }
    return outcome;
}

/* Interpolates linearly within the step that reaches them. */
double sharing_budget_for(const SharingCurve *curve, double bugs)
{
    for (size_t step = 0; step < SHARING_STEPS; step++) {
        double before = step ? curve->bugs[step - 1] : 0;
        double after = curve->bugs[step];
        if (after >= bugs - ROUNDING_SLACK && after > before)
            return ((double)step + (bugs - before) / (after - before)) / SHARING_STEPS;
    }
    return NAN;
}
