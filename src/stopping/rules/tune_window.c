/* A grid search over the measure, window, epsilon and budget gives each subject a Pareto frontier
 * of time against bugs. One point is then chosen from each frontier. */
#include "stopping/rules/tune_kinds.h"

#include "base/parallel.h"

#include <math.h>

/* A subject whose history holds too few bugs to learn from runs at least until its coverage
 * saturates over this share of the campaign's length. So does an unseen subject. */
#define FLOOR_SHARE (1.0 / 24)
#define FEW_BUGS_IN_ALL 10
#define FEW_BUGS_A_TRIAL 0.5

/* The grid. Durations start at a share of the campaign's length, and grow by a ratio. */
#define MAX_EPSILON 2
#define SHORTEST_SHARE (1.0 / 200)
#define WINDOW_RATIO 1.25
#define BUDGET_RATIO 1.4
#define LONE_BUDGET_RATIO 1.05

#define BISECTIONS 60

/* A criterion, with its total time and bugs over a group of trials. */
typedef struct {
    Criterion criterion;
    double time_s, bugs;
} Candidate;

/* One subject's trials, or all of them for the fallback. */
typedef struct {
    size_t first, count;
    double bugs;
    GArray *frontier; /* Candidate: each costs more than the one before, and keeps more */
    size_t chosen;    /* a position in the frontier */
} Group;

/* Positions in the list of groups. */
enum {
    FALLBACK_GROUP,
    FIRST_SUBJECT_GROUP
};

/* What the threads share. Each finds the frontier of one group. */
typedef struct {
    const GPtrArray *trials;
    Group *groups;
    bool has_only_budgets;
} Search;

/* Growing multiples of the sampling interval, and last of all the whole length. */
static GArray *list_durations(double interval_s, double length_s, double ratio)
{
    GArray *durations_s = g_array_new(false, false, sizeof(double));

    double intervals = ceil(length_s * SHORTEST_SHARE / interval_s);
    while (intervals * interval_s < length_s) {
        double duration_s = intervals * interval_s;
        g_array_append_val(durations_s, duration_s);
        intervals = MAX(intervals + 1, round(intervals * ratio));
    }

    g_array_append_val(durations_s, length_s);
    return durations_s;
}

static GArray *list_budgets(const Search *search, double interval_s, double length_s)
{
    if (search->has_only_budgets)
        return list_durations(interval_s, length_s, LONE_BUDGET_RATIO);

    /* Beside a window, no budget takes the place of the whole length. It comes first, so that it
     * wins over any budget that changes nothing. */
    GArray *budgets_s = list_durations(interval_s, length_s, BUDGET_RATIO);
    double no_budget = 0;
    g_array_remove_index(budgets_s, budgets_s->len - 1);
    g_array_prepend_val(budgets_s, no_budget);
    return budgets_s;
}

/* The criteria to try, still without budgets. Of those that do equally well, the first wins. */
static GArray *list_saturations(const Search *search, const Group *group, const GArray *windows_s,
                                double floor_window_s)
{
    GArray *criteria = g_array_new(false, false, sizeof(Criterion));
    if (search->has_only_budgets) {
        Criterion never_stops = {0};
        g_array_append_val(criteria, never_stops);
        return criteria;
    }

    for (int epsilon = 0; epsilon <= MAX_EPSILON; epsilon++) {
        for (Measure measure = N_MEASURES; measure-- > 0;) {
            if (trials_having(search->trials, group->first, group->count, measure) < group->count)
                continue;

            for (guint i = 0; i < windows_s->len; i++) {
                Criterion criterion = {.measure = measure,
                                       .window_s = g_array_index(windows_s, double, i),
                                       .epsilon = epsilon,
                                       .floor_window_s = floor_window_s};
                g_array_append_val(criteria, criterion);
            }
        }
    }
    return criteria;
}

/* A row for each saturation, and a column for each budget. */
static GArray *list_candidates(const GArray *saturations, const GArray *budgets_s)
{
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));

    for (guint row = 0; row < saturations->len; row++) {
        for (guint column = 0; column < budgets_s->len; column++) {
            Candidate candidate = {.criterion = g_array_index(saturations, Criterion, row)};
            candidate.criterion.budget_s = g_array_index(budgets_s, double, column);
            g_array_append_val(candidates, candidate);
        }
    }
    return candidates;
}

/* A criterion with a budget stops at the earlier of its saturation and the budget alone, so each of
 * the two is replayed once and not once for every pair. */
static void add_trial(const Trial *trial, const GArray *saturations, size_t n_budgets,
                      Candidate *candidates)
{
    g_autofree const Tick **deadlines = g_new(const Tick *, n_budgets);
    for (size_t column = 0; column < n_budgets; column++) {
        Criterion budget_alone = candidates[column].criterion;
        budget_alone.window_s = 0;
        deadlines[column] = criterion_stop(&budget_alone, trial);
    }

    for (size_t row = 0; row < saturations->len; row++) {
        const Tick *saturated = criterion_stop(&g_array_index(saturations, Criterion, row), trial);

        for (size_t column = 0; column < n_budgets; column++) {
            /* Samples lie in order of time, so the lower address is the earlier stop. */
            const Tick *stop = MIN(saturated, deadlines[column]);
            Candidate *candidate = &candidates[row * n_budgets + column];
            candidate->time_s += stop->time_s;
            candidate->bugs += isnan(stop->bugs) ? 0 : stop->bugs;
        }
    }
}

/* At equal time, more bugs come first. */
static int cheaper_first(const void *left_data, const void *right_data)
{
    const Candidate *left = left_data;
    const Candidate *right = right_data;

    if (left->time_s != right->time_s)
        return left->time_s < right->time_s ? -1 : 1;
    if (left->bugs != right->bugs)
        return left->bugs > right->bugs ? -1 : 1;
    return 0;
}

/* The candidates that keep more bugs than all cheaper ones. Sorts `candidates`. */
static GArray *pareto_frontier(GArray *candidates)
{
    g_array_sort(candidates, cheaper_first);

    GArray *frontier = g_array_new(false, false, sizeof(Candidate));
    double most_bugs = -1;
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (candidate->bugs > most_bugs) {
            g_array_append_vals(frontier, candidate, 1);
            most_bugs = candidate->bugs;
        }
    }
    return frontier;
}

static void find_frontier(size_t index, size_t worker G_GNUC_UNUSED, void *data)
{
    const Search *search = data;
    Group *group = &search->groups[index];
    Trial **trials = (Trial **)&search->trials->pdata[group->first];

    double length_s = 0;
    double interval_s = INFINITY;
    for (size_t i = 0; i < group->count; i++) {
        length_s = MAX(length_s, trial_end(trials[i])->time_s);
        interval_s = MIN(interval_s, trial_interval_s(trials[i]));
    }

    bool has_few_bugs = group->bugs < MAX(FEW_BUGS_IN_ALL, FEW_BUGS_A_TRIAL * group->count);
    bool needs_floor = index == FALLBACK_GROUP || has_few_bugs;
    double floor_window_s = needs_floor ? length_s * FLOOR_SHARE : 0;

    g_autoptr(GArray) windows_s = list_durations(interval_s, length_s, WINDOW_RATIO);
    g_autoptr(GArray) budgets_s = list_budgets(search, interval_s, length_s);
    g_autoptr(GArray) saturations = list_saturations(search, group, windows_s, floor_window_s);
    g_autoptr(GArray) candidates = list_candidates(saturations, budgets_s);

    for (size_t i = 0; i < group->count; i++)
        add_trial(trials[i], saturations, budgets_s->len, (Candidate *)candidates->data);
    group->frontier = pareto_frontier(candidates);
}

static const Candidate *candidate_at(const Group *group, size_t index)
{
    return &g_array_index(group->frontier, Candidate, index);
}

static const Candidate *chosen_candidate(const Group *group)
{
    return candidate_at(group, group->chosen);
}

static size_t cheapest_keeping(const Group *group, double bugs)
{
    size_t index = 0;
    while (index + 1 < group->frontier->len && candidate_at(group, index)->bugs < bugs - BUGS_SLACK)
        index++;
    return index;
}

/* Each subject fuzzes for as long as a bug costs it at most `price_s`. Returns the bugs kept. */
static double choose_at_price(Group *subjects, size_t count, double price_s)
{
    double bugs = 0;

    for (size_t i = 0; i < count; i++) {
        Group *subject = &subjects[i];
        subject->chosen = 0;

        for (size_t j = 1; j < subject->frontier->len; j++) {
            const Candidate *best = chosen_candidate(subject);
            const Candidate *other = candidate_at(subject, j);
            if ((other->bugs - best->bugs) * price_s >= other->time_s - best->time_s)
                subject->chosen = j;
        }
        bugs += chosen_candidate(subject)->bugs;
    }
    return bugs;
}

/* The one subject that saves most time by it gives up as many as `surplus` bugs. */
static void give_up_surplus(Group *subjects, size_t count, double surplus)
{
    Group *best_subject = NULL;
    size_t best_choice = 0;
    double best_saving_s = 0;

    for (size_t i = 0; i < count; i++) {
        const Candidate *chosen = chosen_candidate(&subjects[i]);
        size_t cheaper = cheapest_keeping(&subjects[i], chosen->bugs - surplus);
        double saving_s = chosen->time_s - candidate_at(&subjects[i], cheaper)->time_s;

        if (saving_s > best_saving_s) {
            best_subject = &subjects[i];
            best_choice = cheaper;
            best_saving_s = saving_s;
        }
    }

    if (best_subject)
        best_subject->chosen = best_choice;
}

/* Lagrangian relaxation: bisection finds the lowest price of a bug at which all subjects together
 * keep the `wanted` bugs. Frontiers have steps, so that price can keep more than enough. */
static void choose_together(Group *subjects, size_t count, double wanted, double highest_price_s)
{
    double low_s = 0;
    double high_s = highest_price_s;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle_s = (low_s + high_s) / 2;
        if (choose_at_price(subjects, count, middle_s) >= wanted)
            high_s = middle_s;
        else
            low_s = middle_s;
    }

    double kept = choose_at_price(subjects, count, high_s);
    give_up_surplus(subjects, count, kept - wanted);
}

static void group_clear(void *data)
{
    Group *group = data;
    g_array_unref(group->frontier);
}

static void add_group(GArray *groups, const GPtrArray *trials, size_t first, size_t count)
{
    Group group = {.first = first, .count = count, .bugs = trials_bugs(trials, first, count)};
    g_array_append_val(groups, group);
}

static GArray *list_groups(const GPtrArray *trials)
{
    GArray *groups = g_array_new(false, false, sizeof(Group));
    g_array_set_clear_func(groups, group_clear);

    add_group(groups, trials, 0, trials->len);
    for (size_t first = 0, count; first < trials->len; first += count) {
        count = trials_group_size(trials, first, false);
        add_group(groups, trials, first, count);
    }
    return groups;
}

static Rule *rule_of_choices(const GPtrArray *trials, const Group *groups, size_t count,
                             double keep)
{
    Rule *rule = rule_new(keep);
    rule->fallback = chosen_candidate(&groups[FALLBACK_GROUP])->criterion;

    for (size_t i = FIRST_SUBJECT_GROUP; i < count; i++) {
        const Trial *trial = trials->pdata[groups[i].first];
        const Criterion *criterion = &chosen_candidate(&groups[i])->criterion;
        g_hash_table_insert(rule->subjects, g_strdup(trial->subject),
                            g_memdup2(criterion, sizeof *criterion));
    }
    return rule;
}

Rule *tune_windows(const GPtrArray *trials, const TuneOptions *options)
{
    g_autoptr(GArray) list = list_groups(trials);
    Group *groups = (Group *)list->data;

    Search search = {
        .trials = trials, .groups = groups, .has_only_budgets = options->kind == RULE_BUDGET};
    parallel_for("Tuning subjects", list->len, options->jobs, find_frontier, &search);

    for (guint i = 0; i < list->len; i++)
        groups[i].chosen = cheapest_keeping(&groups[i], options->keep * groups[i].bugs);

    if (!options->each_subject) {
        double wanted = options->keep * groups[FALLBACK_GROUP].bugs;
        double highest_price_s = trials_longest_s(trials) * trials->len;
        choose_together(&groups[FIRST_SUBJECT_GROUP], list->len - FIRST_SUBJECT_GROUP, wanted,
                        highest_price_s);
    }

    return rule_of_choices(trials, groups, list->len, options->keep);
}
