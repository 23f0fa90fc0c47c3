#include "live/campaign.h"

#include "base/files.h"
#include "base/text.h"
#include "live/build.h"
#include "live/lead.h"
#include "live/opening.h"
#include "live/status.h"
#include "live/team.h"
#include "triage/collector.h"
#include "triage/known.h"
#include "triage/triage.h"
#include "triage/verdict.h"

#include <math.h>
#include <string.h>

/* Between steps while something is about to happen. */
#define BUSY_DELAY_S 0.005
#define SAVE_EVERY_S 1.0
#define LAST_REPLAYS_S 8
#define LAST_COUNTS_S 120
#define DOOR_PATIENCE_S 60

typedef enum {
    PHASE_ENTERING,
    PHASE_RECOVERING, /* after killed runs */
    PHASE_FUZZING,
    PHASE_STOPPING,
    PHASE_COUNTING, /* what the last inputs reached */
    PHASE_REPLAYING,
    PHASE_LEAVING,
    PHASE_ENDED
} Phase;

struct Campaign {
    const RunOptions *options;
    GPtrArray *warnings;
    Criterion criterion;
    Engine *engine;
    Director *director; /* NULL without targets */
    Team *team;
    char *instance;
    GPtrArray *killed_runs; /* instances to recover */
    GHashTable *known;
    Counts *counts;
    Triage *triage;
    Lead *lead; /* NULL for a follower */

    Phase phase;
    RunClock clock;
    double now_s, phase_start_s, next_look_s, next_saving_s, next_learning_s;
    bool is_busy;       /* wants the next step soon */
    bool has_begun;     /* an input has run */
    bool awaits_counts; /* for the sample that is due */
    bool lacks_functions;
    size_t noted_probes;     /* how many the run had when its binaries were listed */
    size_t earlier_findings; /* of this place in the team */

    const char *reason; /* NULL while it goes on */
    bool is_over;       /* the reason holds for all instances */
    bool is_interrupted;
    GError *error;
    json_t *result;
};

static void enter_phase(Campaign *c, Phase phase)
{
    c->phase = phase;
    c->phase_start_s = c->now_s;
    c->is_busy = true;
}

static const CoverageMap *run_counts(const Campaign *c)
{
    return c->engine->kind->counts(c->engine);
}

static double age_s(const Campaign *c)
{
    return run_clock_age_s(&c->clock);
}

static json_t *current_status(const Campaign *c)
{
    json_t *status = lead_status(c->lead, run_counts(c), c->known);
    if (c->engine->missing)
        json_object_set_new(status, "missing", json_from_text(c->engine->missing));
    if (c->director)
        director_add_status(c->director, run_counts(c), status);
    return status;
}

static bool publish_status(Campaign *c, GError **error)
{
    g_autoptr(json_t) status = current_status(c);
    if (c->options->on_status && record_length_s(c->lead->record) > 0 && !c->reason)
        c->options->on_status(status);

    c->next_saving_s = c->now_s + SAVE_EVERY_S;
    return (!c->triage->ledger->has_changed || ledger_save(c->triage->ledger, error)) &&
           status_write(status, c->options->folder, STATUS_FILE, error);
}

/* Once no more samples will come, what is found counts at the last one. */
static void gather_findings(Campaign *c)
{
    double time_s = 0;
    if (c->lead && (c->is_over || c->phase > PHASE_COUNTING))
        time_s = record_length_s(c->lead->record);
    else if (c->lead)
        time_s = lead_time_s(c->lead, age_s(c));

    triage_gather(c->triage, time_s);
}

static bool open_triage(Campaign *c, GError **error)
{
    Triage *triage = triage_open(c->options->folder, c->instance, error);
    if (!triage)
        return false;

    triage_free(c->triage);
    c->triage = triage;
    return true;
}

/* The clock goes on from the record, so time between runs does not count. */
static bool take_lead(Campaign *c, GError **error)
{
    if (!open_triage(c, error))
        return false;
    c->lead =
        lead_new(c->options, &c->criterion, c->triage->ledger, c->counts, run_counts(c), error);
    if (!c->lead)
        return false;

    c->clock.age_s = record_length_s(c->lead->record);
    if (!c->reason && lead_reason(c->lead)) {
        c->reason = lead_reason(c->lead);
        c->is_over = true;
    }
    gather_findings(c);
    return publish_status(c, error);
}

static bool note_binaries(Campaign *c, GError **error)
{
    g_autoptr(GHashTable) paths = string_map_new(NULL);
    c->engine->kind->list_binaries(c->engine, paths);
    if (c->noted_probes)
        build_check_probes(paths, run_counts(c), c->warnings);
    return build_note(c->options->folder, paths, error);
}

static void enter(Campaign *c)
{
    if (c->reason) {
        enter_phase(c, PHASE_ENDED);
        return;
    }
    if (!team_take_door(c->team))
        return;

    /* The first to enter clears up after everyone. */
    c->instance = team_join(c->team);
    g_autofree char *places = g_path_get_dirname(c->instance);
    c->killed_runs = team_has_others(c->team) ? prefix_glob(c->instance, RUN_SUFFIX)
                                              : folder_glob(places, "*" RUN_SUFFIX);
    enter_phase(c, PHASE_RECOVERING);
}

static void tell_start(const Campaign *c)
{
    const RunOptions *o = c->options;
    g_autofree char *criterion = options_stop_early(o) ? criterion_text(&c->criterion) : NULL;

    if (c->is_over)
        options_tell(o,
                     "%s has reached its end already; to go on, pass a longer --window, --worth, "
                     "--min-time or --max-time",
                     o->folder);
    else if (!c->lead)
        options_tell(o, "Joining the campaign that runs in %s", o->folder);
    else
        options_tell(o, "%s %s, for at most %s%s%s", age_s(c) > 0 ? "Resuming" : "Recording into",
                     o->folder, duration_text(o->max_time_s).text, criterion ? " or until: " : "",
                     criterion ? criterion : "");
}

static bool open_folder(Campaign *c, GError **error)
{
    const GPtrArray *fuzzers = c->engine->fuzzers;
    const char *target = fuzzers->len ? ((Fuzzer *)fuzzers->pdata[0])->target : NULL;
    bool is_first = !team_has_others(c->team);

    if (is_first && !opening_settle(c->options, target, error))
        return false;
    if (!is_first && target && build_was_replaced(c->options->folder, target))
        return fail(error,
                    "%s: was rebuilt since the campaign in %s started; stop its instances first, "
                    "or choose another -o",
                    target, c->options->folder);
    team_add_known(c->options->folder, c->known);

    c->counts = counts_open(c->instance, error);
    if (!c->counts || !(team_take_lead(c->team) ? take_lead(c, error) : open_triage(c, error)))
        return false;
    gather_findings(c);
    if (is_first)
        triage_adopt_pending(c->triage);
    return note_binaries(c, error);
}

static bool begin(Campaign *c, GError **error)
{
    bool is_resumed = settings_exist(c->options->folder);
    if (!open_folder(c, error))
        return false;

    team_release_door(c->team);
    tell_start(c);
    if (c->reason) {
        enter_phase(c, PHASE_REPLAYING);
        return true;
    }

    c->clock.last_s = c->now_s;
    c->earlier_findings = c->triage->own_inputs;
    enter_phase(c, PHASE_FUZZING);
    return c->engine->kind->start(c->engine, c->instance, is_resumed, error);
}

static bool recover(Campaign *c, GError **error)
{
    bool is_running;
    c->is_busy = true;
    if (!c->engine->kind->poll(c->engine, &is_running, error))
        return false;
    if (is_running)
        return true;
    if (!c->killed_runs->len)
        return begin(c, error);

    g_autofree char *instance = g_ptr_array_steal_index(c->killed_runs, 0);
    *strrchr(instance, '.') = '\0';
    return c->engine->kind->recover(c->engine, instance, error);
}

/* Sets `has_more` while a replay runs or waits. */
static bool work_on_backlog(Campaign *c, bool *has_more, GError **error)
{
    ReplayState state;
    if (!c->engine->kind->poll_replays(c->engine, &state, error))
        return false;
    *has_more = state != REPLAYS_IDLE;
    c->is_busy |= state == REPLAYS_BUSY;
    if (*has_more)
        return true;

    const Finding *next;
    gather_findings(c);
    if (!triage_next(c->triage, &next, error))
        return false;
    *has_more = next != NULL;
    c->is_busy |= *has_more;
    return !next || c->engine->kind->replay(c->engine, c->instance, next, error);
}

/* Each instance directs itself, and the leader's intervals are recorded. */
static bool end_interval(Campaign *c, GError **error)
{
    return !c->director || director_end_interval(c->director, age_s(c), run_counts(c),
                                                 c->lead ? c->options->folder : NULL, error);
}

static bool direct(Campaign *c, GError **error)
{
    if (!c->director)
        return true;
    if (director_interval_is_over(c->director, age_s(c)) && !end_interval(c, error))
        return false;
    return director_steer(c->director, c->engine->fuzzers, c->now_s, &c->is_busy, error);
}

/* Without functions, a criterion that watches them would never be met. */
static bool check_functions(Campaign *c, GError **error)
{
    if (!c->engine->missing || c->lacks_functions)
        return true;

    c->lacks_functions = true;
    bool switches = criterion_switch_to_edges(&c->criterion);
    warning_add(c->warnings, "functions cannot be measured%s. %s",
                switches ? ", so edges decide when to stop" : "", c->engine->missing);
    options_tell(c->options, "Going on with edges");
    return !switches || !c->lead || lead_change_criterion(c->lead, &c->criterion, error);
}

/* A sample must not miss what inputs before it reached. */
static bool counts_are_in(Campaign *c)
{
    if (!c->awaits_counts)
        c->engine->kind->ask_for_counts(c->engine);
    c->awaits_counts = !c->engine->kind->has_counted(c->engine);
    return !c->awaits_counts;
}

static bool look_as_leader(Campaign *c, GError **error)
{
    gather_findings(c);
    bool is_due = lead_sample_is_due(c->lead, age_s(c));
    bool can_sample = is_due && counts_are_in(c);

    /* The last sample can wait until the fuzzer has stopped. */
    if (!can_sample && age_s(c) >= c->options->max_time_s) {
        c->reason = "max_time";
        return team_announce_end(c->team, c->reason, error);
    }
    if (!can_sample) {
        bool has_news = c->triage->ledger->has_changed && c->now_s >= c->next_saving_s;
        return !has_news || publish_status(c, error);
    }

    if (c->clock.last.is_coarse && c->options->min_inputs > 0 && !c->lead->is_coarse)
        warning_add(c->warnings, "this fuzzer counts its inputs only now and then, so --min-inputs "
                                 "can keep it going until --max-time");
    if (!check_functions(c, error) || !lead_sample(c->lead, &c->clock, run_counts(c), false, error))
        return false;
    c->reason = lead_reason(c->lead);
    c->is_over = c->reason != NULL;
    return publish_status(c, error) &&
           (!c->is_over || team_announce_end(c->team, c->reason, error));
}

static bool look_as_follower(Campaign *c, GError **error)
{
    /* A leader announces the end before it gives up the lead. */
    bool has_lead = team_take_lead(c->team);
    c->reason = team_end_reason(c->team);
    c->is_over = c->reason != NULL;
    if (c->is_over)
        return true;
    if (has_lead)
        return take_lead(c, error) && (!c->is_over || team_announce_end(c->team, c->reason, error));

    /* A frozen leader must not keep the others going for ever. */
    if (age_s(c) >= c->options->max_time_s + 2 * c->options->sample_s + 1)
        c->reason = "max_time";
    if (c->now_s < c->next_saving_s)
        return true;
    c->next_saving_s = c->now_s + c->options->sample_s / 3;
    c->engine->kind->ask_for_counts(c->engine);
    return counts_publish(c->counts, run_counts(c), error);
}

/* Predictions for another program are better refused now than after a sample's time. */
static bool learn_new_code(Campaign *c, GError **error)
{
    if (!c->clock.last.signs)
        return true;
    if (!c->has_begun)
        c->engine->kind->ask_for_counts(c->engine);
    c->has_begun = true;

    bool has_counted = c->engine->kind->has_counted(c->engine);
    if (!check_functions(c, error))
        return false;
    if (!has_counted || c->now_s < c->next_learning_s)
        return true;

    const CoverageMap *run = run_counts(c);
    if (c->noted_probes || c->lacks_functions)
        c->next_learning_s = c->now_s + 10 * c->clock.tick_s;
    if (run->probes->len == c->noted_probes)
        return true;

    c->noted_probes = run->probes->len;
    return note_binaries(c, error) &&
           (!c->lead || record_learn_functions(c->lead->record, run, error));
}

/* Looking costs CPU time, so it grows rarer as the run goes on. */
static double tick_s(const Campaign *c)
{
    double tick_s = CLAMP((c->now_s - c->phase_start_s) / 100, CLOCK_TICK_S, CLOCK_LONGEST_TICK_S);
    return MIN(tick_s, c->options->sample_s / 4);
}

static bool look(Campaign *c, GError **error)
{
    bool is_running;
    if (!c->engine->kind->poll(c->engine, &is_running, error))
        return false;

    Pulse pulse = c->engine->kind->pulse(c->engine);
    run_clock_advance(&c->clock, c->now_s, pulse);
    c->clock.tick_s = tick_s(c);
    c->next_look_s = c->now_s + c->clock.tick_s;
    if (!is_running) {
        c->reason = "fuzzer_exited";
        return true;
    }

    if (!learn_new_code(c, error) ||
        !(c->lead ? look_as_leader(c, error) : look_as_follower(c, error)))
        return false;
    if (!c->reason && c->clock.idle_s >= options_stall_s(c->options, &c->criterion, c->has_begun))
        c->reason = "stalled";
    return true;
}

static bool fuzz(Campaign *c, GError **error)
{
    if (!c->reason && c->now_s >= c->next_look_s && !look(c, error))
        return false;
    if (!c->reason)
        return work_on_backlog(c, &(bool){0}, error) && direct(c, error);

    c->engine->kind->stop(c->engine);
    enter_phase(c, PHASE_STOPPING);
    return true;
}

static bool take_last_sample(Campaign *c, GError **error)
{
    gather_findings(c);
    return !c->lead || c->is_over || c->error ||
           lead_sample(c->lead, &c->clock, run_counts(c), true, error);
}

static bool wait_for_stop(Campaign *c, GError **error)
{
    bool is_running = false;
    bool is_fine = c->engine->kind->poll(c->engine, &is_running, error);
    c->is_busy = true;
    if (is_running)
        return is_fine;

    c->awaits_counts = false;
    enter_phase(c, is_fine ? PHASE_COUNTING : PHASE_REPLAYING);
    return is_fine;
}

static bool wait_for_counts(Campaign *c, GError **error)
{
    bool is_settled = (c->is_over && c->lead) || c->error;
    double patience_s = c->is_interrupted ? LAST_REPLAYS_S : LAST_COUNTS_S;

    c->is_busy = true;
    if (!is_settled && !counts_are_in(c)) {
        if (c->now_s < c->phase_start_s + patience_s)
            return true;
        warning_add(c->warnings, "the corpus is not all replayed, so more functions may be covered "
                                 "than shown; going on with the campaign counts them");
    }

    bool is_fine = check_functions(c, error) && take_last_sample(c, error) &&
                   note_binaries(c, error) && end_interval(c, error);
    enter_phase(c, PHASE_REPLAYING);
    return is_fine;
}

static bool replay_rest(Campaign *c, GError **error)
{
    bool has_more = false;
    bool is_fine = work_on_backlog(c, &has_more, error);
    bool has_time = c->now_s < c->phase_start_s + LAST_REPLAYS_S ||
                    (c->options->needs_all_replays && !c->is_interrupted);

    if (!is_fine || !has_more || !has_time)
        enter_phase(c, PHASE_LEAVING);
    return is_fine;
}

/* Whoever leaves after the leader adds its last findings to the record itself. */
static bool hand_in(Campaign *c, GError **error)
{
    const char *team_reason = team_end_reason(c->team);
    if (team_reason) {
        c->reason = team_reason;
        c->is_over = true;
    }

    if (!c->lead && team_take_lead(c->team) && !(take_lead(c, error) && take_last_sample(c, error)))
        return false;
    gather_findings(c);
    if (c->lead && !publish_status(c, error))
        return false;
    if (!counts_publish(c->counts, run_counts(c), error))
        return false;
    if (!c->lead || c->error || (!c->is_over && team_has_others(c->team)))
        return true;

    c->result = current_status(c);
    return status_finish(c->result, c->lead->record, c->reason, error);
}

static bool leave(Campaign *c, GError **error)
{
    bool has_door = team_take_door(c->team);
    if (!has_door && c->now_s < c->phase_start_s + DOOR_PATIENCE_S)
        return true;

    bool is_fine = hand_in(c, error);
    team_leave(c->team);
    enter_phase(c, PHASE_ENDED);
    return is_fine;
}

static void complete_result(Campaign *c)
{
    if (!c->result) {
        c->result =
            json_pack("{ss sb}", "reason", c->reason, "others_go_on", team_has_others(c->team));
        if (c->triage)
            verdict_add(c->result, c->triage->ledger, c->known);
    }

    bool has_findings = c->triage && c->triage->own_inputs > c->earlier_findings;
    json_object_update_new(
        c->result, json_pack("{sb si sI so*}", "has_own_findings", has_findings, "fuzzer_status",
                             c->engine->status, "own_inputs", (json_int_t)run_counts(c)->inputs,
                             "log", c->engine->log ? json_from_text(c->engine->log) : NULL));
}

static bool work(Campaign *c, GError **error)
{
    switch (c->phase) {
    case PHASE_ENTERING:
        enter(c);
        return true;
    case PHASE_RECOVERING:
        return recover(c, error);
    case PHASE_FUZZING:
        return fuzz(c, error);
    case PHASE_STOPPING:
        return wait_for_stop(c, error);
    case PHASE_COUNTING:
        return wait_for_counts(c, error);
    case PHASE_REPLAYING:
        return replay_rest(c, error);
    case PHASE_LEAVING:
        return leave(c, error);
    default:
        return true;
    }
}

/* After an error the remaining phases still run, and save what they can. */
static void note_error(Campaign *c, const GError *error)
{
    if (!c->error)
        c->error = g_error_copy(error);
    campaign_interrupt(c);

    if (c->phase == PHASE_RECOVERING) {
        team_leave(c->team);
        enter_phase(c, PHASE_ENDED);
    }
}

double campaign_step(Campaign *c, double now_s)
{
    if (c->phase == PHASE_ENDED)
        return INFINITY;

    g_autoptr(GError) error = NULL;
    c->now_s = now_s;
    c->is_busy = false;
    if (!work(c, &error))
        note_error(c, error);
    if (c->phase == PHASE_ENDED)
        complete_result(c);

    double delay_s = c->phase == PHASE_FUZZING ? c->next_look_s - now_s : CLOCK_TICK_S;
    return c->is_busy ? BUSY_DELAY_S : MAX(delay_s, 0);
}

void campaign_stop(Campaign *c)
{
    if (!c->reason)
        c->reason = "interrupted";
}

void campaign_interrupt(Campaign *c)
{
    c->is_interrupted = true;
    campaign_stop(c);
}

bool campaign_is_fuzzing(const Campaign *c)
{
    return c->phase == PHASE_FUZZING && !c->reason;
}

json_t *campaign_glance(Campaign *c)
{
    const CoverageMap *run = run_counts(c);
    json_t *status = json_pack("{sf sf sf}", "own_inputs", (double)run->inputs, "own_cpu_s",
                               run->cpu_s, "own_edges", run->edges);
    if (c->triage)
        verdict_add(status, c->triage->ledger, c->known);
    return status;
}

bool campaign_has_ended(const Campaign *c)
{
    return c->phase == PHASE_ENDED;
}

const json_t *campaign_result(const Campaign *c)
{
    return c->result;
}

const GError *campaign_error(const Campaign *c)
{
    return c->error;
}

static bool prepare(Campaign *c, GPtrArray *warnings, GError **error)
{
    const RunOptions *o = c->options;
    if (!opening_check(o, error) || !options_criterion(o, &c->criterion, error))
        return false;
    for (const char *const *path = o->known; path && *path; path++)
        if (!known_add_named(c->known, *path, o->folder, warnings, error))
            return false;

    if (o->directing.targets_path) {
        c->director =
            director_new(&o->directing, c->engine->fuzzers, c->engine->scratch, warnings, error);
        if (!c->director)
            return false;
        c->engine->environment = director_environment(c->director, c->engine->environment);
        c->engine->is_steered = director_uses_plugin(c->director);
    }

    c->team = team_open(o->folder, error);
    return c->team != NULL;
}

Campaign *campaign_new(const RunOptions *options, Engine *engine, GPtrArray *warnings,
                       GError **error)
{
    g_autoptr(Campaign) c = g_new(Campaign, 1);
    *c = (Campaign){.options = options,
                    .warnings = warnings,
                    .engine = engine,
                    .known = string_map_new(NULL),
                    .next_look_s = -INFINITY,
                    .next_saving_s = -INFINITY};
    return prepare(c, warnings, error) ? g_steal_pointer(&c) : NULL;
}

void campaign_free(Campaign *c)
{
    if (!c)
        return;
    director_free(c->director);
    c->engine->kind->free(c->engine);
    lead_free(c->lead);
    triage_free(c->triage);
    counts_free(c->counts);
    team_free(c->team);

    g_clear_pointer(&c->killed_runs, g_ptr_array_unref);
    g_hash_table_unref(c->known);
    g_clear_error(&c->error);
    json_decref(c->result);
    g_free(c->instance);
    g_free(c);
}
