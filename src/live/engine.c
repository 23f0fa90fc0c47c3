#include "live/engine.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/process_tree.h"
#include "base/text.h"
#include "binary/probes.h"
#include "campaign/settings.h"
#include "cover/probe_map.h"
#include "fuzzers/progress.h"
#include "live/keeper.h"
#include "live/surveyor.h"
#include "runtime/layout.h"
#include "triage/replay_worker.h"
#include "triage/store.h"

typedef struct {
    Engine engine;
    GStrv command;
    char *campaign, *instance, *marker;
    Scratch *scratch;
    ProbeMap *map;
    Tracker *tracker;
    Surveyor *surveyor; /* NULL until a target without probes is seen */
    Keeper keeper;
    Follower *found;        /* the fuzzers that the keeper has seen */
    bool holds_replays;     /* a fuzzer needs the one file that its target reads */
    ReplayWorker *examiner; /* NULL until the first replay */
} CommandEngine;

static KeeperOptions keeper_options(const CommandEngine *e, const char *instance)
{
    return (KeeperOptions){.campaign = e->campaign,
                           .instance = instance,
                           .scratch = e->scratch,
                           .command = (const char **)e->command,
                           .environment = e->engine.environment,
                           .marker = e->marker};
}

static bool recover(Engine *engine, const char *instance, GError **error)
{
    CommandEngine *e = (CommandEngine *)engine;
    KeeperOptions options = keeper_options(e, instance);
    return keeper_inherit(&e->keeper, &options, error);
}

static void prepare_resume(Engine *engine)
{
    /* Otherwise the same command would make a fuzzer delete its earlier findings. */
    for (const FuzzerKind *const *kind = fuzzer_kinds; *kind; kind++)
        if ((*kind)->resume_variable)
            engine->environment =
                g_environ_setenv(engine->environment, (*kind)->resume_variable, "1", false);

    fuzzers_mend_output(engine->fuzzers);
}

static void complete_command(CommandEngine *e)
{
    GPtrArray *fuzzers = e->engine.fuzzers;
    if (!fuzzers->len)
        return;

    const Fuzzer *fuzzer = fuzzers->pdata[0];
    g_autofree char *stats = g_strconcat(e->instance, ".stats", NULL);
    g_autofree char *corpus = g_build_filename(e->campaign, CORPUS_FOLDER, NULL);
    g_autofree char *absolute_stats = g_canonicalize_filename(stats, NULL);
    g_autofree char *absolute_corpus = g_canonicalize_filename(corpus, NULL);
    CommandNeeds needs = {.stats = absolute_stats,
                          .corpus = binary_has_runtime(fuzzer->target) ? NULL : absolute_corpus,
                          .is_steered = e->engine.is_steered};

    g_auto(GStrv) typed = e->command;
    e->command = fuzzer_complete_command(fuzzer, (const char **)typed, &needs);
    g_ptr_array_set_size(fuzzers, 0);
    g_ptr_array_extend_and_steal(
        fuzzers, fuzzers_of_command((const char **)e->command, e->engine.environment));
}

static bool start(Engine *engine, const char *instance, bool is_resumed, GError **error)
{
    CommandEngine *e = (CommandEngine *)engine;
    if (is_resumed)
        prepare_resume(engine);

    e->instance = g_strdup(instance);
    engine->log = keeper_log_path(e->campaign, instance);
    complete_command(e);
    engine->environment =
        tracker_begin(e->tracker, engine->log, engine->fuzzers, engine->environment);

    KeeperOptions options = keeper_options(e, instance);
    return keeper_start(&e->keeper, &options, error);
}

static void learn_fuzzers(CommandEngine *e)
{
    for (const char *line; (line = follower_line(e->found));) {
        Fuzzer *fuzzer = fuzzer_from_text(line);
        if (!fuzzer)
            continue;

        g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, 0);
        e->holds_replays |= invocation->fixed_path != NULL;
        if (!e->surveyor && e->instance && !binary_has_runtime(fuzzer->target))
            e->surveyor = surveyor_new(e->campaign, e->instance, e->engine.scratch);
        fuzzers_add(e->engine.fuzzers, fuzzer);
    }
}

static bool poll_keeper(Engine *engine, bool *is_running, GError **error)
{
    CommandEngine *e = (CommandEngine *)engine;
    KeeperState state = keeper_poll(&e->keeper);
    learn_fuzzers(e);

    *is_running = state == KEEPER_RUNNING;
    if (e->instance)
        tracker_update(e->tracker, engine->fuzzers, !*is_running);
    if (e->instance && !engine->status)
        engine->status = e->keeper.status;
    if (state == KEEPER_KILLED && e->instance) {
        *is_running = recover(engine, e->instance, error);
        return *is_running;
    }
    return *is_running || keeper_check(e->scratch, error);
}

static void stop(Engine *engine)
{
    keeper_release(&((CommandEngine *)engine)->keeper);
}

/* Probes count every input. The fuzzer's own word is for targets without them. */
static Progress progress_of(const CommandEngine *e)
{
    Progress progress = tracker_progress(e->tracker);
    guint64 probed = probe_map_inputs(e->map);
    if (!e->surveyor && (probed || e->engine.fuzzers->len)) {
        progress.inputs = progress.signs = 0;
        progress.is_coarse = false;
    }

    progress.inputs = MAX(progress.inputs, probed);
    progress.signs += probed;
    return progress;
}

static Pulse pulse(Engine *engine)
{
    Progress progress = progress_of((CommandEngine *)engine);
    Pulse pulse = {.signs = (double)progress.signs, .edge_news = progress.edge_news};
    size_t alive = 0, stopped = 0;

    for (guint i = 0; i < engine->fuzzers->len; i++) {
        GPid pid = ((Fuzzer *)engine->fuzzers->pdata[i])->pid;
        if (!process_is_alive(pid))
            continue;
        alive++;
        stopped += process_is_stopped(pid);
        pulse.cpu_s += process_tree_cpu_s(pid, true);
    }

    pulse.is_coarse = progress.is_coarse;
    pulse.is_paused = alive && stopped == alive;
    return pulse;
}

static const CoverageMap *counts(Engine *engine)
{
    CommandEngine *e = (CommandEngine *)engine;
    CoverageMap *coverage_map = probe_map_read(e->map);
    Progress progress = progress_of(e);

    coverage_map->inputs = progress.inputs;
    coverage_map->edges = progress.edges;
    if (e->instance)
        coverage_map->cpu_s = MAX(coverage_map->cpu_s, keeper_cpu_s(&e->keeper));
    return coverage_map;
}

static void ask_for_counts(Engine *engine)
{
    CommandEngine *e = (CommandEngine *)engine;
    if (e->surveyor)
        surveyor_ask(e->surveyor);
}

static bool has_counted(Engine *engine)
{
    CommandEngine *e = (CommandEngine *)engine;
    if (!e->surveyor)
        return true;

    bool is_done = surveyor_poll(e->surveyor, probe_map_read(e->map));
    engine->missing = surveyor_failure(e->surveyor);
    return is_done;
}

static void add_mapped_code(GPid pid, GHashTable *paths)
{
    g_autoptr(GArray) mapped = process_mapped_code(pid);
    for (guint i = 0; i < mapped->len; i++)
        g_hash_table_add(paths, g_strdup(g_array_index(mapped, MappedCode, i).path));
}

static void list_binaries(Engine *engine, GHashTable *paths)
{
    for (guint i = 0; i < engine->fuzzers->len; i++) {
        const Fuzzer *fuzzer = engine->fuzzers->pdata[i];
        g_autofree char *target = path_resolve(fuzzer->target, NULL);
        g_hash_table_add(paths, g_strdup(fuzzer->target));
        if (!process_is_alive(fuzzer->pid))
            continue;

        g_autoptr(GArray) pids = process_descendants(fuzzer->pid);
        g_array_append_val(pids, fuzzer->pid);
        for (guint j = 0; j < pids->len; j++) {
            g_autofree char *program = process_link(g_array_index(pids, GPid, j), "exe");
            if (g_strcmp0(program, target) == 0)
                add_mapped_code(g_array_index(pids, GPid, j), paths);
        }
    }
}

static bool replay(Engine *engine, const char *instance, const Finding *finding, GError **error)
{
    CommandEngine *e = (CommandEngine *)engine;
    g_autoptr(GPtrArray) stored = fuzzers_new();
    g_autoptr(GPtrArray) finders = g_ptr_array_new();
    g_auto(GStrv) keys = g_strsplit(finding->fuzzers, " ", -1);

    learn_fuzzers(e);
    for (char **key = keys; *key; key++) {
        Fuzzer *fuzzer = (Fuzzer *)fuzzers_find(engine->fuzzers, *key);
        if (!fuzzer && (fuzzer = store_read_fuzzer(e->campaign, *key)))
            g_ptr_array_add(stored, fuzzer);
        if (fuzzer)
            g_ptr_array_add(finders, fuzzer);
    }

    if (!e->examiner)
        e->examiner = replay_worker_new(e->campaign, instance, engine->scratch);
    return replay_worker_begin(e->examiner, finding, finders->len ? finders : engine->fuzzers,
                               error);
}

static bool poll_replays(Engine *engine, ReplayState *state, GError **error)
{
    CommandEngine *e = (CommandEngine *)engine;
    bool is_busy = false;
    if (e->examiner && !replay_worker_poll(e->examiner, &is_busy, error))
        return false;

    learn_fuzzers(e);
    if (is_busy)
        *state = REPLAYS_BUSY;
    else
        *state = e->holds_replays && e->keeper.pid ? REPLAYS_HELD : REPLAYS_IDLE;
    return true;
}

static void free_engine(Engine *engine)
{
    CommandEngine *e = (CommandEngine *)engine;
    replay_worker_free(e->examiner);
    surveyor_free(e->surveyor);
    keeper_finish(&e->keeper);
    tracker_free(e->tracker);
    follower_free(e->found);
    probe_map_free(e->map);
    scratch_free(e->scratch);

    g_ptr_array_unref(engine->fuzzers);
    g_strfreev(engine->environment);
    g_free(engine->log);
    g_strfreev(e->command);
    g_free(e->campaign);
    g_free(e->instance);
    g_free(e->marker);
    g_free(e);
}

static const EngineKind command_kind = {
    .recover = recover,
    .start = start,
    .poll = poll_keeper,
    .stop = stop,
    .pulse = pulse,
    .counts = counts,
    .ask_for_counts = ask_for_counts,
    .has_counted = has_counted,
    .list_binaries = list_binaries,
    .replay = replay,
    .poll_replays = poll_replays,
    .free = free_engine,
};

static bool check_command(const char *const *command, const GPtrArray *fuzzers, GError **error)
{
    g_autofree char *program = g_find_program_in_path(command[0]);
    if (!program)
        return fail(error, "%s: no such program", command[0]);

    const Fuzzer *fuzzer = fuzzers->len ? fuzzers->pdata[0] : NULL;
    return !fuzzer || g_file_test(fuzzer->target, G_FILE_TEST_EXISTS) ||
           fail(error, "%s: No such file or directory", fuzzer->target);
}

static bool prepare_scratch(CommandEngine *e, GError **error)
{
    e->scratch = scratch_new(error);
    if (!e->scratch)
        return false;

    const char *scratch = e->engine.scratch = e->scratch->path;
    g_autofree char *map = g_build_filename(scratch, MAP_NAME, NULL);
    g_autofree char *found = g_build_filename(scratch, KEEPER_FUZZERS_FILE, NULL);
    e->found = follower_new(found, 0);
    e->marker = g_strconcat(ENV_MAP "=", map, NULL);

    e->engine.environment = g_environ_setenv(e->engine.environment, ENV_MAP, map, true);
    e->engine.environment = g_environ_setenv(e->engine.environment, "TMPDIR", scratch, true);
    e->map = probe_map_new(map, error);
    return e->map != NULL;
}

Engine *engine_of_command(const char *const *command, GStrv environment, const char *campaign,
                          GError **error)
{
    CommandEngine *e = g_new(CommandEngine, 1);
    *e = (CommandEngine){.engine = {.kind = &command_kind, .environment = g_strdupv(environment)},
                         .command = g_strdupv((char **)command),
                         .campaign = g_strdup(campaign),
                         .tracker = tracker_new(),
                         .keeper = KEEPER_NONE};
    e->engine.fuzzers = fuzzers_of_command(command, e->engine.environment);

    if (check_command(command, e->engine.fuzzers, error) && prepare_scratch(e, error))
        return &e->engine;

    free_engine(&e->engine);
    return NULL;
}
