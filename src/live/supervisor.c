#include "live/supervisor.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "campaign/discover.h"
#include "ir/binary.h"
#include "live/crash_watch.h"
#include "live/fuzzers.h"
#include "live/keeper.h"
#include "live/probe_map.h"
#include "runtime/layout.h"

#include <glib/gstdio.h>
#include <math.h>
#include <signal.h>

#define TICK_S 0.25
#define SHORTEST_START_S 10
#define SHORTEST_DEFAULT_STALL_S 5
#define LONGEST_DEFAULT_STALL_S 600
/* Reasons that hold for every instance. After the others, another instance takes the lead. */
#define FINAL_REASONS "saturated max_time stalled"

typedef struct {
    const RunOptions *options;
    GPtrArray *warnings, *fuzzers;
    Scratch *scratch;
    ProbeMap *map;
    Team *team;
    CrashWatch *crashes;
    Director *director; /* NULL without targets */
    Keeper keeper;
    const char *reason; /* NULL while it runs */
    gint64 next_publishing;
    gint64 clock_zero; /* a leader goes on from the record, so time between runs does not count */

    /* Only the leader's: */
    Record *record;
    Census *total;
    Stopper stopper;
    double looked_s, stall_s;
    guint64 sampled_inputs;
} Run;

static volatile sig_atomic_t interrupted;

static void on_signal(int number G_GNUC_UNUSED)
{
    interrupted = true;
}

G_GNUC_PRINTF(2, 3) static void tell(const Run *run, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    run->options->on_message(text, run->options->data);
}

static double elapsed_s(const Run *run)
{
    return ceil((g_get_monotonic_time() - run->clock_zero) / 1e3) / 1e3;
}

static json_t *current_status(const Run *run)
{
    json_t *status =
        status_new(run->record, run->options->rule ? &run->stopper : NULL, run->options->sample_s);
    if (run->director)
        director_add_status(run->director, probe_map_read(run->map), status);
    return status;
}

static bool publish_status(const Run *run, GError **error)
{
    g_autoptr(json_t) status = current_status(run);
    if (run->record->trial->samples->len && !run->reason)
        run->options->on_status(status);
    return status_write(status, run->options->folder, STATUS_FILE, error);
}

static bool choose_criterion(Run *run, json_t *settings, GError **error)
{
    const RunOptions *o = run->options;
    g_autoptr(Source) names = source_of_own_trial(o->folder, error);
    if (!names)
        return false;
    if (o->rule)
        run->stopper.criterion = *rule_criterion(o->rule, o->subject ? o->subject : names->subject);
    const Criterion *criterion = &run->stopper.criterion;
    if (criterion->measure == MEASURE_VULNERABLE && !o->predictions)
        return fail(error, "the measure vulnerable needs --predictions");
    double window_s = criterion->window_s > 0 ? criterion->window_s : INFINITY;
    run->stall_s = isnan(o->stall_s)
                       ? MAX(CLAMP(window_s, SHORTEST_DEFAULT_STALL_S, LONGEST_DEFAULT_STALL_S),
                             2 * o->sample_s)
                       : o->stall_s;
    g_autofree char *text = o->rule ? criterion_text(criterion) : g_strdup("none");
    json_object_update_new(
        settings,
        json_pack("{so so ss}", "min_time_s",
                  json_from_number(isnan(o->min_time_s) ? criterion->window_s : o->min_time_s),
                  "sample_s", json_from_number(o->sample_s), "criterion", text));
    if (o->subject)
        json_object_set_new(settings, "subject", json_from_text(o->subject));
    return true;
}

static bool gather(Run *run, GError **error)
{
    return team_publish_counts(run->team, probe_map_read(run->map), error) &&
           team_gather_counts(run->team, run->total, error);
}

static bool open_record(Run *run, GError **error)
{
    const RunOptions *o = run->options;
    g_autoptr(json_t) settings = json_object();
    if (!choose_criterion(run, settings, error) ||
        !(run->record = record_open(o->folder, settings, o->predictions, run->warnings, error)))
        return false;
    run->looked_s = record_length_s(run->record);
    run->clock_zero = g_get_monotonic_time() - (gint64)(run->looked_s * G_USEC_PER_SEC);
    if (!gather(run, error))
        return false;
    run->sampled_inputs = run->total->inputs;
    return record_learn_functions(run->record, run->total, error);
}

static bool lead(Run *run, GError **error)
{
    g_autofree char *result = g_build_filename(run->options->folder, RESULT_FILE, NULL);
    g_unlink(result);
    if (!open_record(run, error))
        return false;
    if (stopper_advance(&run->stopper, run->record->trial))
        run->reason = "saturated";
    else if (record_length_s(run->record) >= run->options->max_time_s)
        run->reason = "max_time";
    return publish_status(run, error);
}

/* Flat coverage means nothing while no input runs, so there is no sample then: neither a slow start
 * nor a frozen fuzzer can pass for saturation. */
static bool take_sample(Run *run, double time_s, GError **error)
{
    run->looked_s = time_s;
    if (!gather(run, error))
        return false;
    if (run->total->inputs == run->sampled_inputs || time_s <= record_length_s(run->record))
        return true;
    run->sampled_inputs = run->total->inputs;
    return record_sample(run->record, time_s, run->total, error);
}

static bool is_stalled(const Run *run, double now_s)
{
    double patience_s =
        probe_map_read(run->map)->inputs ? run->stall_s : MAX(run->stall_s, SHORTEST_START_S);
    return now_s >= run->record->trial->min_time_s &&
           now_s - record_length_s(run->record) >= patience_s;
}

/* Samples are taken, and named, at multiples of the interval. */
static bool step_as_leader(Run *run, GError **error)
{
    const RunOptions *o = run->options;
    double now_s = elapsed_s(run);
    double due_s = now_s >= o->max_time_s
                       ? o->max_time_s
                       : round(floor(now_s / o->sample_s) * o->sample_s * 1e3) / 1e3;
    bool is_due = due_s > run->looked_s;
    if (!team_gather_crashes(run->team, run->record, is_due ? due_s : now_s, error))
        return false;
    /* Predictions for another program are better refused now than after a sample's time. */
    if (!is_due)
        return run->record->functions->probes->len ||
               record_learn_functions(run->record, probe_map_read(run->map), error);
    if (!take_sample(run, due_s, error))
        return false;
    if (stopper_advance(&run->stopper, run->record->trial))
        run->reason = "saturated";
    else if (is_stalled(run, due_s))
        run->reason = "stalled";
    else if (due_s >= o->max_time_s)
        run->reason = "max_time";
    return publish_status(run, error);
}

static const char *leaders_verdict(const Run *run)
{
    g_autofree char *path = g_build_filename(run->options->folder, RESULT_FILE, NULL);
    g_autoptr(json_t) result = json_read_file(path, NULL);
    return text_in(json_text_at(result, "reason"), FINAL_REASONS)
               ? g_intern_string(json_text_at(result, "reason"))
               : NULL;
}

static bool step_as_follower(Run *run, GError **error)
{
    bool has_lead = team_take_lead(run->team, false);
    if ((run->reason = leaders_verdict(run)))
        return true;
    if (has_lead)
        return lead(run, error);
    if (g_get_monotonic_time() < run->next_publishing)
        return true;
    run->next_publishing = deadline_after(run->options->sample_s / 3);
    return team_publish_counts(run->team, probe_map_read(run->map), error);
}

static bool start_fuzzer(Run *run, GError **error)
{
    g_autofree char *map = g_build_filename(run->scratch->path, MAP_FILE, NULL),
                    *log = g_build_filename(run->options->folder, LOG_FILE, NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), ENV_MAP, map, true);
    /* Otherwise the same command would make AFL++ delete its earlier findings. */
    if (!run->record || record_length_s(run->record) > 0)
        environment = g_environ_setenv(environment, "AFL_AUTORESUME", "1", false);
    if (run->director)
        environment = director_environment(run->director, environment);
    return keeper_start(&run->keeper, run->options->command, environment, run->scratch->path, log,
                        error);
}

/* Each instance directs itself, and the leader's intervals are recorded. */
static bool end_interval(Run *run, GError **error)
{
    return !run->director ||
           director_end_interval(run->director, elapsed_s(run), probe_map_read(run->map),
                                 run->record ? run->options->folder : NULL, error);
}

static bool direct(Run *run, GError **error)
{
    return !run->director || ((!director_interval_is_over(run->director, elapsed_s(run)) ||
                               end_interval(run, error)) &&
                              director_steer(run->director, run->fuzzers, error));
}

static bool watch(Run *run, GError **error)
{
    while (!run->reason) {
        gint64 tick_end = deadline_after(MIN(TICK_S, run->options->sample_s / 4));
        fuzzers_find_running(run->fuzzers, run->keeper.pid);
        if (!crash_watch_poll(run->crashes, run->fuzzers, run->record, tick_end, error) ||
            !direct(run, error))
            return false;
        g_usleep(MAX(tick_end - g_get_monotonic_time(), 0));
        bool has_ended = keeper_has_ended(&run->keeper);
        if (interrupted || has_ended)
            run->reason = interrupted ? "interrupted" : "fuzzer_exited";
        else if (!(run->record ? step_as_leader(run, error) : step_as_follower(run, error)))
            return false;
    }
    return true;
}

/* The leader tells the others at once, and writes the result again when its last crashes are in. */
static json_t *finish_as_leader(Run *run, GError **error)
{
    bool is_final = text_in(run->reason, FINAL_REASONS);
    if (!is_final && !take_sample(run, elapsed_s(run), error))
        return NULL;
    g_autoptr(json_t) early = current_status(run);
    if (is_final && !status_finish(early, run->record, run->reason, error))
        return NULL;
    keeper_stop(&run->keeper);
    if (!crash_watch_poll(run->crashes, run->fuzzers, run->record, G_MAXINT64, error) ||
        !team_gather_crashes(run->team, run->record, record_length_s(run->record), error))
        return NULL;
    g_autoptr(json_t) result = current_status(run);
    return end_interval(run, error) && status_finish(result, run->record, run->reason, error)
               ? g_steal_pointer(&result)
               : NULL;
}

/* After a verdict the leader leaves, so each follower adds its last crashes to the record itself.
 */
static json_t *finish_as_follower(Run *run, GError **error)
{
    keeper_stop(&run->keeper);
    if (!crash_watch_poll(run->crashes, run->fuzzers, NULL, G_MAXINT64, error) ||
        !team_publish_counts(run->team, probe_map_read(run->map), error))
        return NULL;
    const char *verdict = leaders_verdict(run);
    if (!team_take_lead(run->team, verdict != NULL))
        return json_pack("{ss sI sb}", "reason", run->reason, "inputs",
                         (json_int_t)probe_map_read(run->map)->inputs, "others_go_on", true);
    run->reason = verdict ? verdict : run->reason;
    return open_record(run, error) ? finish_as_leader(run, error) : NULL;
}

static bool check_command(const Run *run, GError **error)
{
    const char *const *command = run->options->command;
    g_autofree char *program = g_find_program_in_path(command[0]);
    if (!program)
        return fail(error, "%s: no such program", command[0]);
    const Fuzzer *fuzzer = run->fuzzers->len ? run->fuzzers->pdata[0] : NULL;
    g_autoptr(Census) probes = census_new();
    return !fuzzer || binary_has_runtime(fuzzer->target[0]) ||
           binary_read(fuzzer->target[0], probes, NULL, error);
}

static json_t *run_campaign(Run *run, GError **error)
{
    const RunOptions *o = run->options;
    if (!check_command(run, error) || !(run->scratch = scratch_new(error)) ||
        (o->directing.targets_path &&
         !(run->director = director_new(&o->directing, run->fuzzers, run->scratch->path,
                                        run->warnings, error))) ||
        !record_prepare_folder(o->folder, error))
        return NULL;
    g_autofree char *map = g_build_filename(run->scratch->path, MAP_FILE, NULL);
    if (!(run->map = probe_map_new(map, error)) || !(run->team = team_join(o->folder, error)) ||
        (team_take_lead(run->team, false) && !lead(run, error)))
        return NULL;
    run->crashes = crash_watch_new(o->folder, run->scratch->path, run->team);
    g_autofree char *criterion =
        run->record && o->rule ? criterion_text(&run->stopper.criterion) : NULL;
    if (run->reason)
        tell(run,
             "%s has reached its end already; to go on, pass a longer --window, --min-time or "
             "--max-time",
             o->folder);
    else if (!run->record)
        tell(run, "Joining the campaign that runs in %s", o->folder);
    else
        tell(run, "%s %s, for at most %s%s%s",
             record_length_s(run->record) > 0 ? "Resuming" : "Recording into", o->folder,
             duration_text(o->max_time_s).text, criterion ? " or until: " : "",
             criterion ? criterion : "");
    if (!run->reason && (!start_fuzzer(run, error) || !watch(run, error)))
        return NULL;
    json_t *result = run->record ? finish_as_leader(run, error) : finish_as_follower(run, error);
    json_object_update_new(result,
                           json_pack("{si sI}", "fuzzer_status", run->keeper.status, "own_inputs",
                                     (json_int_t)probe_map_read(run->map)->inputs));
    return result;
}

json_t *supervise(const RunOptions *options, GPtrArray *warnings, GError **error)
{
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    /* Under nohup it stays ignored. */
    if (signal(SIGHUP, on_signal) == SIG_IGN)
        signal(SIGHUP, SIG_IGN);
    Run run = {options, warnings, fuzzers_of_command(options->command), .total = census_new(),
               .clock_zero = g_get_monotonic_time()};
    json_t *result = run_campaign(&run, error);
    keeper_stop(&run.keeper);
    director_free(run.director);
    crash_watch_free(run.crashes);
    record_free(run.record);
    team_leave(run.team);
    probe_map_free(run.map);
    scratch_free(run.scratch);
    census_free(run.total);
    g_ptr_array_unref(run.fuzzers);
    return result;
}
