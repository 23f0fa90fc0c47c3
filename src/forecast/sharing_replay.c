/* A subject plays its trials one after another, in random order. A later one starts from the seeds
 * again, and a bug that it finds again is not new. Edges of several trials cannot be added, so only
 * the first has any. */
#include "forecast/sharing_replay.h"

#include "base/text.h"
#include "stats/random.h"

#include <math.h>

typedef struct {
    GPtrArray *trials;
    guint32 *order;
    size_t played, sample, crash; /* where it stands in them */
    GHashTable *bugs;
    Trial *timeline; /* as a fleet would have seen it: a sample after each turn */
    double edges;
} Player;

typedef struct {
    Player *players;
    Claimant *claimants;
    size_t count;
    double step_s, spent_s; /* of all subjects together */
    size_t steps;
    SharingCurve *curve;
    double weight;
} Game;

static void note_steps(Game *game, double until_s)
{
    for (; game->steps < SHARING_STEPS && (double)(game->steps + 1) * game->step_s < until_s;
         game->steps++) {
        for (size_t i = 0; i < game->count; i++) {
            guint bugs = g_hash_table_size(game->players[i].bugs);
            game->curve->bugs[game->steps] += game->weight * bugs;
            game->curve->subjects_with_bug[game->steps] += game->weight * (bugs > 0);
        }
    }
}

/* Plays one sample, and returns the CPU time that it took. */
static double play_sample(Game *game, Player *player)
{
    const Trial *trial = player->trials->pdata[player->order[player->played]];
    const Tick *now = trial_sample(trial, player->sample);
    double took_s = tick_age_s(now) - (player->sample ? tick_age_s(now - 1) : 0);
    bool is_last = now == trial_end(trial);

    /* A step that ends within this sample does not get its bugs. */
    game->spent_s += took_s;
    note_steps(game, game->spent_s * (1 - 1e-9));
    for (; player->crash < trial->crashes->len; player->crash++) {
        const RecordedCrash *crash = &g_array_index(trial->crashes, RecordedCrash, player->crash);
        if (crash->time_s > now->time_s && !is_last)
            break;
        if (crash->bug)
            g_hash_table_add(player->bugs, crash->bug);
    }
    player->edges = fmax(player->edges, now->values[MEASURE_COVERAGE]);

    player->sample++;
    if (is_last) {
        player->played++;
        player->sample = player->crash = 0;
    }
    return took_s;
}

static void play_turn(Game *game, size_t index, double turn_s)
{
    Player *player = &game->players[index];
    Claimant *claimant = &game->claimants[index];
    double end_s = claimant->spent_s + turn_s;

    do {
        claimant->spent_s += play_sample(game, player);
        claimant->is_available = player->played < player->trials->len;
    } while (claimant->is_available && claimant->spent_s < end_s);

    Tick tick = tick_at(claimant->spent_s);
    tick.bugs = g_hash_table_size(player->bugs);
    if (!player->played)
        tick.values[MEASURE_COVERAGE] = player->edges;
    g_array_append_val(player->timeline->samples, tick);
    past_advance(&claimant->past, player->timeline);
}

static void seat_players(Game *game, const GPtrArray *fleet, const SharingOptions *o, size_t repeat)
{
    g_autoptr(gsl_rng) random = random_new(o->seed, repeat);

    for (size_t i = 0; i < game->count; i++) {
        GPtrArray *trials = fleet->pdata[i];
        const Trial *first = trials->pdata[0];
        Player *player = &game->players[i];
        *player = (Player){.trials = trials,
                           .order = g_new(guint32, trials->len),
                           .bugs = g_hash_table_new(g_str_hash, g_str_equal),
                           .timeline = trial_new("", "", "")};
        player->timeline->unit = first->unit;

        for (guint j = 0; j < trials->len; j++)
            player->order[j] = j;
        random_choose(random, player->order, trials->len, trials->len);

        game->claimants[i] = (Claimant){.is_available = true};
        if (o->own_forecasters)
            game->claimants[i].forecaster = g_hash_table_lookup(o->own_forecasters, first->subject);
    }
}

/* Returns whether the trials lasted for the whole budget. */
static bool play(Game *game, const Sharing *sharing, double each_s)
{
    double budget_s = each_s * (double)game->count;
    Ground ground;

    for (gssize next;
         game->spent_s < budget_s &&
         (next = sharing_choose(sharing, game->claimants, game->count, &ground)) >= 0;) {
        const Claimant *claimant = &game->claimants[next];
        play_turn(game, next, sharing->policy == POLICY_EQUAL ? 0 : sharing_turn_s(claimant, 0));
    }
    note_steps(game, INFINITY);

    for (size_t i = 0; i < game->count; i++) {
        g_free(game->players[i].order);
        g_hash_table_unref(game->players[i].bugs);
        trial_free(game->players[i].timeline);
    }
    return game->spent_s >= 0.99 * budget_s;
}

/* Lists of subjects' trials, by experiment and fuzzer. */
static GHashTable *form_fleets(const GPtrArray *trials)
{
    GHashTable *fleets = string_map_new((GDestroyNotify)g_ptr_array_unref);

    for (guint i = 0; i < trials->len; i++) {
        Trial *trial = trials->pdata[i];
        g_autofree char *key = g_strconcat(trial->fuzzer, "\n", trial->experiment, NULL);
        if (!g_hash_table_contains(fleets, key))
            g_hash_table_insert(fleets, g_strdup(key),
                                g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref));

        GPtrArray *fleet = g_hash_table_lookup(fleets, key);
        const GPtrArray *last = fleet->len ? fleet->pdata[fleet->len - 1] : NULL;
        if (!last || !g_str_equal(((Trial *)last->pdata[0])->subject, trial->subject))
            g_ptr_array_add(fleet, g_ptr_array_new());
        g_ptr_array_add(fleet->pdata[fleet->len - 1], trial);
    }
    return fleets;
}

SharingOutcome sharing_replay(const GPtrArray *trials, const SharingOptions *o)
{
    g_autoptr(GHashTable) fleets = form_fleets(trials);
    g_autoptr(GPtrArray) keys = string_map_keys(fleets);
    SharingOutcome outcome = {.fleets = keys->len};

    for (size_t round = 0; round < keys->len * o->repeats; round++) {
        const GPtrArray *fleet = g_hash_table_lookup(fleets, keys->pdata[round / o->repeats]);
        g_autofree Player *players = g_new(Player, fleet->len);
        g_autofree Claimant *claimants = g_new(Claimant, fleet->len);
        double weight = 1.0 / (double)(keys->len * o->repeats);
        outcome.subjects += weight * fleet->len;

        /* Both policies get the same trials in the same order. */
        for (Policy policy = 0; policy < N_POLICIES; policy++) {
            Game game = {.players = players,
                         .claimants = claimants,
                         .count = fleet->len,
                         .step_s = o->each_s * fleet->len / SHARING_STEPS,
                         .curve = &outcome.curves[policy],
                         .weight = weight};
            seat_players(&game, fleet, o, round);
            outcome.ran_dry +=
                !play(&game, &(Sharing){.policy = policy, .forecaster = o->forecaster}, o->each_s);
        }
    }
    return outcome;
}

double sharing_budget_for(const SharingCurve *curve, double bugs)
{
    for (size_t step = 0; step < SHARING_STEPS; step++) {
        double before = step ? curve->bugs[step - 1] : 0;
        if (curve->bugs[step] >= bugs - 1e-9 && curve->bugs[step] > before)
            return ((double)step + (bugs - before) / (curve->bugs[step] - before)) / SHARING_STEPS;
    }
    return NAN;
}
