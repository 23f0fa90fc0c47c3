#include "stop/tune_kinds.h"

#include "base/parallel.h"

#include <math.h>

/* A subject whose history holds too few bugs to learn from runs at least until its coverage
 * saturates over this share of the campaign's length. So does an unseen subject. */
#define FLOOR_SHARE (1.0 / 24)
#define FEW_BUGS_IN_ALL 10
#define FEW_BUGS_A_TRIAL 0.5

#define MAX_EPSILON 2
#define WINDOW_RATIO 1.25
#define BUDGET_RATIO 1.4
#define LONE_BUDGET_RATIO 1.05
#define FINEST_SHARE (1.0 / 200)
#define BISECTIONS 60

/* A criterion, and what it comes to over a group of trials. */
typedef struct {
    Criterion criterion;
    double time_s, bugs;
} Candidate;

/* One subject's trials, or all of them for the default. */
typedef struct {
    size_t first, count;
    double bugs;
    GArray *frontier; /* Candidate: each costs more than the one before, and keeps more */
    size_t chosen;
} Group;

typedef struct {
    const GPtrArray *trials;
    GArray *groups; /* the default's comes first */
    bool has_only_budgets;
} Tuning;

/* Growing multiples of the sampling interval, the last of them the whole length. */
static GArray *durations(double interval_s, double length_s, double ratio)
{
    GArray *steps = g_array_new(false, false, sizeof(double));
    for (double count = ceil(length_s * FINEST_SHARE / interval_s); count * interval_s < length_s;
         count = MAX(count + 1, round(count * ratio)))
        g_array_append_vals(steps, &(double){count * interval_s}, 1);
    return g_array_append_val(steps, length_s);
}

static GArray *saturations(const Tuning *tuning, const Group *group, const GArray *windows,
                           double floor_window_s)
{
    GArray *criteria = g_array_new(false, false, sizeof(Criterion));
    if (tuning->has_only_budgets)
        return g_array_append_vals(criteria, &(Criterion){0}, 1);

    for (int epsilon = 0; epsilon <= MAX_EPSILON; epsilon++)
        for (Measure measure = N_MEASURES; measure-- > 0;) {
            if (trials_having(tuning->trials, group->first, group->count, measure) < group->count)
                continue;
            for (guint w = 0; w < windows->len; w++) {
                Criterion criterion = {measure, g_array_index(windows, double, w), epsilon,
                                       .floor_window_s = floor_window_s};
                g_array_append_val(criteria, criterion);
            }
        }
    return criteria;
}

/* A criterion with a budget stops at the earlier of its saturation and the budget alone, so each of
 * the two is replayed once and not once for every pair. */
static void add_trial(const Trial *trial, const GArray *criteria, const GArray *budgets,
                      Candidate *candidates)
{
    g_autofree const Tick **deadlines = g_new(const Tick *, budgets->len);
    for (guint b = 0; b < budgets->len; b++) {
        Criterion alone = candidates[b].criterion;
        alone.window_s = 0;
        deadlines[b] = criterion_stop(&alone, trial);
    }
    for (guint c = 0; c < criteria->len; c++) {
        const Tick *saturated = criterion_stop(&g_array_index(criteria, Criterion, c), trial);
        for (guint b = 0; b < budgets->len; b++, candidates++) {
            const Tick *stop = MIN(saturated, deadlines[b]);
            candidates->time_s += stop->time_s;
            candidates->bugs += isnan(stop->bugs) ? 0 : stop->bugs;
        }
    }
}

static int cheaper_first(const void *a, const void *b)
{
    const Candidate *left = a, *right = b;
    double order =
        left->time_s != right->time_s ? left->time_s - right->time_s : right->bugs - left->bugs;
    return (order > 0) - (order < 0);
}

static void find_frontier(size_t index, size_t worker G_GNUC_UNUSED, void *data)
{
    const Tuning *tuning = data;
    Group *group = &g_array_index(tuning->groups, Group, index);
    Trial **trials = (Trial **)tuning->trials->pdata + group->first;
    double length_s = 0, interval_s = INFINITY;
    for (size_t i = 0; i < group->count; i++) {
        length_s = MAX(length_s, trial_end(trials[i])->time_s);
        interval_s = MIN(interval_s, trial_interval_s(trials[i]));
    }
    bool needs_floor =
        index == 0 || group->bugs < MAX(FEW_BUGS_IN_ALL, FEW_BUGS_A_TRIAL * group->count);
    g_autoptr(GArray) windows = durations(interval_s, length_s, WINDOW_RATIO);
    g_autoptr(GArray) budgets = durations(
        interval_s, length_s, tuning->has_only_budgets ? LONE_BUDGET_RATIO : BUDGET_RATIO);
    if (!tuning->has_only_budgets)
        g_array_prepend_vals(g_array_set_size(budgets, budgets->len - 1), &(double){0}, 1);

    g_autoptr(GArray) criteria =
        saturations(tuning, group, windows, needs_floor ? length_s * FLOOR_SHARE : 0);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    for (size_t i = 0; i < (size_t)criteria->len * budgets->len; i++) {
        Candidate candidate = {.criterion = g_array_index(criteria, Criterion, i / budgets->len)};
        candidate.criterion.budget_s = g_array_index(budgets, double, i % budgets->len);
        g_array_append_val(candidates, candidate);
    }
    for (size_t i = 0; i < group->count; i++)
        add_trial(trials[i], criteria, budgets, (Candidate *)candidates->data);
    g_array_sort(candidates, cheaper_first);
    group->frontier = g_array_new(false, false, sizeof(Candidate));
    double most_bugs = -1;
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (candidate->bugs > most_bugs)
            g_array_append_vals(group->frontier, candidate, 1);
        most_bugs = MAX(most_bugs, candidate->bugs);
    }
}

static const Candidate *candidate_at(const Group *group, size_t index)
{
    return &g_array_index(group->frontier, Candidate, index);
}

static size_t cheapest_keeping(const Group *group, double bugs)
{
    size_t index = 0;
    while (index + 1 < group->frontier->len && candidate_at(group, index)->bugs < bugs - 1e-9)
        index++;
    return index;
}

/* Each subject fuzzes for as long as a bug costs it less than `worth_s`. Returns the bugs kept. */
static double choose_at_price(Group *groups, size_t count, double worth_s)
{
    double bugs = 0;
    for (Group *group = groups; group < groups + count; group++) {
        group->chosen = 0;
        for (size_t i = 1; i < group->frontier->len; i++) {
            const Candidate *best = candidate_at(group, group->chosen),
                            *other = candidate_at(group, i);
            if ((other->bugs - best->bugs) * worth_s >= other->time_s - best->time_s)
                group->chosen = i;
        }
        bugs += candidate_at(group, group->chosen)->bugs;
    }
    return bugs;
}

/* Finds the lowest price that keeps enough. It can keep more than enough, and the one subject that
 * saves most by it then gives the surplus back. */
static void choose_together(Group *groups, size_t count, double wanted, double highest_price)
{
    double low = 0, high = highest_price;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(choose_at_price(groups, count, middle) >= wanted ? &high : &low) = middle;
    }
    double surplus = choose_at_price(groups, count, high) - wanted, best_saving = 0;
    Group *giver = NULL;
    size_t lowered = 0;
    for (Group *group = groups; group < groups + count; group++) {
        const Candidate *now = candidate_at(group, group->chosen);
        size_t cheaper = cheapest_keeping(group, now->bugs - surplus);
        double saving = now->time_s - candidate_at(group, cheaper)->time_s;
        if (saving > best_saving)
            best_saving = saving, giver = group, lowered = cheaper;
    }
    if (giver)
        giver->chosen = lowered;
}

Rule *tune_windows(const GPtrArray *trials, const TuneOptions *options)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Group));
    g_array_append_vals(
        list, &(Group){.count = trials->len, .bugs = trials_bugs(trials, 0, trials->len)}, 1);
    for (size_t first = 0, count; first < trials->len; first += count) {
        count = trials_group_size(trials, first, false);
        g_array_append_vals(list, &(Group){first, count, .bugs = trials_bugs(trials, first, count)},
                            1);
    }
    parallel_for("Tuning subjects", list->len, options->jobs, find_frontier,
                 &(Tuning){.trials = trials,
                           .groups = list,
                           .has_only_budgets = options->kind == RULE_BUDGET});
    Group *groups = (Group *)list->data;
    for (guint i = 0; i < list->len; i++)
        groups[i].chosen = cheapest_keeping(&groups[i], options->keep * groups[i].bugs);
    if (!options->each_subject)
        choose_together(groups + 1, list->len - 1, options->keep * groups->bugs,
                        trials_longest_s(trials) * trials->len);

    Rule *rule = rule_new(options->keep);
    rule->fallback = candidate_at(groups, groups->chosen)->criterion;
    for (guint i = 0; i < list->len; i++) {
        const Trial *trial = trials->pdata[groups[i].first];
        if (i > 0)
            g_hash_table_insert(rule->subjects, g_strdup(trial->subject),
                                g_memdup2(&candidate_at(&groups[i], groups[i].chosen)->criterion,
                                          sizeof(Criterion)));
        g_array_unref(groups[i].frontier);
    }
    return rule;
}
