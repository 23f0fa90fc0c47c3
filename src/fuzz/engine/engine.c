#include "fuzz/engine/engine.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/process_tree.h"
#include "base/scratch.h"
#include "base/text.h"
#include "fuzz/binary/probes.h"
#include "fuzz/bugs/artifact_files.h"
#include "fuzz/bugs/rerun_worker.h"
#include "fuzz/engine/trace_worker.h"
#include "fuzz/engine/watchdog.h"
#include "fuzz/exec/probe_map.h"
#include "fuzz/fuzzers/progress.h"
#include "fuzz/runtime/layout.h"
#include "stopping/timeline/settings.h"

#include <math.h>

typedef struct {
    Engine engine;
    FuzzCommand given; /* for its folder and its restarts */
    GStrv command;
    char *campaign, *marker;
    char *instance; /* NULL until the fuzzer is started */
    Scratch *scratch;
    ProbeMap *map;
    Tracker *tracker;
    TraceWorker *trace_worker; /* NULL until a target without probes is seen */
    Watchdog watchdog;
    MemoryFile *fuzzer_list;   /* those that the watchdog has seen, with their whole environments */
    Follower *new_fuzzers;     /* of that list */
    bool holds_reruns;         /* a fuzzer needs the one file that its target reads */
    RerunWorker *rerun_worker; /* NULL until the first rerun */
} CommandEngine;

static FuzzCommand present_command(const CommandEngine *self)
{
    FuzzCommand command = self->given;
    command.words = (const char **)self->command;
    command.environment = self->engine.environment;
    return command;
}

static WatchdogOptions watchdog_options(const CommandEngine *self, const char *instance)
{
    return (WatchdogOptions){.campaign = self->campaign,
                             .instance = instance,
                             .scratch = self->scratch,
                             .fuzzer_list = self->fuzzer_list,
                             .command = present_command(self),
                             .marker = self->marker};
}

static bool recover(Engine *engine, const char *instance, GError **error)
{
    CommandEngine *self = (CommandEngine *)engine;
    WatchdogOptions options = watchdog_options(self, instance);
    return watchdog_inherit(&self->watchdog, &options, error);
}

static void prepare_resume(Engine *engine)
{
    /* Otherwise the same command would make a fuzzer delete its earlier artifacts. */
    for (size_t i = 0; fuzzer_kinds[i]; i++) {
        const char *variable = fuzzer_kinds[i]->resume_variable;
        if (variable)
            engine->environment = g_environ_setenv(engine->environment, variable, "1", false);
    }

    fuzzers_repair_output(engine->fuzzers);
}

/* Adds the options that we need in order to measure or steer the fuzzer. */
static void complete_command(CommandEngine *self)
{
    GPtrArray *fuzzers = self->engine.fuzzers;
    if (!fuzzers->len)
        return;

    const Fuzzer *fuzzer = fuzzers->pdata[0];
    g_autofree char *stats = g_strconcat(self->instance, ".stats", NULL);
    g_autofree char *corpus = g_build_filename(self->campaign, CORPUS_FOLDER, NULL);
    g_autofree char *absolute_stats = g_canonicalize_filename(stats, NULL);
    g_autofree char *absolute_corpus = g_canonicalize_filename(corpus, NULL);
    CommandNeeds needs = {.stats = absolute_stats,
                          .corpus = binary_has_runtime(fuzzer->target) ? NULL : absolute_corpus,
                          .is_steered = self->engine.is_steered};

    g_auto(GStrv) typed = self->command;
    self->command = fuzzer_complete_command(fuzzer, (const char **)typed, &needs);

    g_ptr_array_set_size(fuzzers, 0);
    FuzzCommand completed = present_command(self);
    g_ptr_array_extend_and_steal(fuzzers, fuzzers_of_command(&completed));
}

static bool start(Engine *engine, const char *instance, bool is_resumed, GError **error)
{
    CommandEngine *self = (CommandEngine *)engine;
    if (is_resumed)
        prepare_resume(engine);

    self->instance = g_strdup(instance);
    engine->log = watchdog_log_path(self->campaign, instance);
    complete_command(self);
    engine->environment =
        tracker_begin(self->tracker, engine->log, engine->fuzzers, engine->environment);

    WatchdogOptions options = watchdog_options(self, instance);
    return watchdog_start(&self->watchdog, &options, error);
}

static void learn_fuzzers(CommandEngine *self)
{
    const char *line;
    while ((line = follower_line(self->new_fuzzers))) {
        Fuzzer *fuzzer = fuzzer_from_text(line);
        if (!fuzzer)
            continue;

        g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, 0);
        if (invocation->fixed_path)
            self->holds_reruns = true;

        if (!self->trace_worker && self->instance && !binary_has_runtime(fuzzer->target))
            self->trace_worker = trace_worker_new(self->campaign, self->instance,
                                                  self->engine.scratch, self->fuzzer_list);
        fuzzers_add(self->engine.fuzzers, fuzzer);
        self->engine.fuzzers_seen++;
    }
}

static bool poll_watchdog(Engine *engine, bool *is_running, GError **error)
{
    CommandEngine *self = (CommandEngine *)engine;
    WatchdogState state = watchdog_poll(&self->watchdog);
    learn_fuzzers(self);

    *is_running = state == WATCHDOG_RUNNING;
    if (self->instance) {
        tracker_update(self->tracker, engine->fuzzers, !*is_running);
        engine->has_loaded = tracker_progress(self->tracker).has_loaded;
        if (!engine->status)
            engine->status = self->watchdog.status;

        if (state == WATCHDOG_KILLED) {
            *is_running = recover(engine, self->instance, error);
            return *is_running;
        }
    }

    if (*is_running)
        return true;
    return watchdog_check(self->scratch, error);
}

static void stop(Engine *engine)
{
    CommandEngine *self = (CommandEngine *)engine;
    watchdog_ask_to_stop(&self->watchdog);
}

/* Probes count every input. The fuzzer's own count is used only for targets without them. */
static Progress progress_of(const CommandEngine *self)
{
    Progress progress = tracker_progress(self->tracker);
    guint64 probed = probe_map_inputs(self->map);

    bool has_only_probed_targets = !self->trace_worker && (probed || self->engine.fuzzers->len);
    if (has_only_probed_targets) {
        progress.inputs = 0;
        progress.activity = 0;
        progress.is_coarse = false;
    }

    progress.inputs = MAX(progress.inputs, probed);
    progress.activity += probed;
    return progress;
}

static Heartbeat heartbeat(Engine *engine)
{
    Progress progress = progress_of((CommandEngine *)engine);
    size_t alive = 0;
    size_t stopped = 0;
    double cpu_s = 0;

    for (guint i = 0; i < engine->fuzzers->len; i++) {
        const Fuzzer *fuzzer = engine->fuzzers->pdata[i];
        if (!process_is_alive(fuzzer->pid))
            continue;

        alive++;
        if (process_is_stopped(fuzzer->pid))
            stopped++;
        cpu_s += process_tree_cpu_s(fuzzer->pid, true);
    }

    return (Heartbeat){.activity = (double)progress.activity,
                       .cpu_s = cpu_s,
                       .is_paused = alive && stopped == alive,
                       .is_coarse = progress.is_coarse,
                       .edge_updates = progress.edge_updates};
}

static const CoverageMap *counts(Engine *engine)
{
    CommandEngine *self = (CommandEngine *)engine;
    CoverageMap *coverage_map = probe_map_read(self->map);
    Progress progress = progress_of(self);

    coverage_map->inputs = progress.inputs;
    coverage_map->edges = progress.edges;
    if (self->instance)
        coverage_map->cpu_s = fmax(coverage_map->cpu_s, watchdog_cpu_s(&self->watchdog));
    return coverage_map;
}

static void ask_for_counts(Engine *engine)
{
    CommandEngine *self = (CommandEngine *)engine;
    if (self->trace_worker)
        trace_worker_ask(self->trace_worker);
}

static bool has_counted(Engine *engine)
{
    CommandEngine *self = (CommandEngine *)engine;
    if (!self->trace_worker)
        return true;

    bool is_done = trace_worker_poll(self->trace_worker, probe_map_read(self->map));
    engine->missing = trace_worker_failure(self->trace_worker);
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
            GPid pid = g_array_index(pids, GPid, j);
            g_autofree char *program = process_link(pid, "exe");
            if (g_strcmp0(program, target) == 0)
                add_mapped_code(pid, paths);
        }
    }
}

/* A fuzzer that only the command names lacks what a wrapper would set for it. */
static bool has_all_values(const Fuzzer *current, const Fuzzer *earlier)
{
    if (current->pid)
        return true;

    g_autofree char *has = fuzzer_withheld(current);
    g_autofree char *had = fuzzer_withheld(earlier);
    return !*had || g_str_equal(has, had);
}

/* Borrowed, or NULL. An earlier run's is read into `stored`, and stands in until it runs again. */
static const Fuzzer *find_finder(const CommandEngine *self, const char *key, GPtrArray *stored)
{
    const Fuzzer *current = fuzzers_find(self->engine.fuzzers, key);
    if (current && current->pid)
        return current;

    Fuzzer *earlier = store_read_fuzzer(self->campaign, key);
    if (!earlier)
        return current;
    g_ptr_array_add(stored, earlier);

    current = fuzzers_find(self->engine.fuzzers, earlier->key);
    return current && has_all_values(current, earlier) ? current : earlier;
}

/* The fuzzers that the artifact names, borrowed. */
static GPtrArray *list_finders(const CommandEngine *self, const Artifact *artifact,
                               GPtrArray *stored)
{
    GPtrArray *finders = g_ptr_array_new();

    /* A fleet's earlier fuzzers ran the same target, in scratch folders that are gone. */
    if (g_environ_getenv(self->engine.environment, ENV_TARGETS_FOLDER))
        return finders;

    g_auto(GStrv) keys = g_strsplit(artifact->fuzzers, " ", -1);
    for (size_t i = 0; keys[i]; i++) {
        const Fuzzer *finder = find_finder(self, keys[i], stored);
        if (finder)
            g_ptr_array_add(finders, (Fuzzer *)finder);
    }
    return finders;
}

static bool awaits_fuzzer(Engine *engine, const Artifact *artifact)
{
    CommandEngine *self = (CommandEngine *)engine;
    if (!self->watchdog.pid)
        return false;

    g_autoptr(GPtrArray) stored = fuzzers_new();
    g_autoptr(GPtrArray) finders = list_finders(self, artifact, stored);
    for (guint i = 0; i < finders->len; i++)
        if (fuzzer_lacks_values(finders->pdata[i]))
            return true;
    return false;
}

static bool rerun(Engine *engine, const char *instance, const Artifact *artifact, GError **error)
{
    CommandEngine *self = (CommandEngine *)engine;
    learn_fuzzers(self);

    g_autoptr(GPtrArray) stored = fuzzers_new();
    g_autoptr(GPtrArray) finders = list_finders(self, artifact, stored);
    const GPtrArray *candidates = finders->len ? finders : engine->fuzzers;

    if (!self->rerun_worker)
        self->rerun_worker = rerun_worker_new(self->campaign, instance, engine->scratch, error);
    if (!self->rerun_worker)
        return false;
    return rerun_worker_begin(self->rerun_worker, artifact, candidates, error);
}

static bool poll_reruns(Engine *engine, RerunState *state, GError **error)
{
    CommandEngine *self = (CommandEngine *)engine;
    bool is_busy = false;
    if (self->rerun_worker && !rerun_worker_poll(self->rerun_worker, &is_busy, error))
        return false;

    learn_fuzzers(self);
    if (is_busy)
        *state = RERUNS_BUSY;
    else if (self->holds_reruns && self->watchdog.pid)
        *state = RERUNS_HELD;
    else
        *state = RERUNS_IDLE;
    return true;
}

static void free_engine(Engine *engine)
{
    CommandEngine *self = (CommandEngine *)engine;

    rerun_worker_free(self->rerun_worker);
    trace_worker_free(self->trace_worker);
    watchdog_finish(&self->watchdog);
    tracker_free(self->tracker);
    follower_free(self->new_fuzzers);
    memory_file_free(self->fuzzer_list);
    probe_map_free(self->map);
    scratch_free(self->scratch);

    g_ptr_array_unref(engine->fuzzers);
    g_strfreev(engine->environment);
    g_free(engine->log);
    g_strfreev(self->command);
    g_free(self->campaign);
    g_free(self->instance);
    g_free(self->marker);
    g_free(self);
}

static const EngineKind command_kind = {
    .recover = recover,
    .start = start,
    .poll = poll_watchdog,
    .stop = stop,
    .heartbeat = heartbeat,
    .counts = counts,
    .ask_for_counts = ask_for_counts,
    .has_counted = has_counted,
    .list_binaries = list_binaries,
    .awaits_fuzzer = awaits_fuzzer,
    .rerun = rerun,
    .poll_reruns = poll_reruns,
    .free = free_engine,
};

static bool check_command(const char *const *command, const GPtrArray *fuzzers, GError **error)
{
    g_autofree char *program = g_find_program_in_path(command[0]);
    if (!program)
        return fail(error, "%s: no such program", command[0]);

    const Fuzzer *fuzzer = fuzzers->len ? fuzzers->pdata[0] : NULL;
    if (fuzzer && !g_file_test(fuzzer->target, G_FILE_TEST_EXISTS))
        return fail(error, "%s: No such file or directory", fuzzer->target);
    return true;
}

static bool prepare_scratch(CommandEngine *self, GError **error)
{
    self->scratch = scratch_new(error);
    if (!self->scratch)
        return false;
    const char *scratch = self->scratch->path;
    self->engine.scratch = scratch;

    self->fuzzer_list = memory_file_new(error);
    if (!self->fuzzer_list)
        return false;
    self->new_fuzzers = follower_new(self->fuzzer_list->path, 0);

    g_autofree char *map = g_build_filename(scratch, MAP_NAME, NULL);
    self->marker = g_strconcat(ENV_MAP "=", map, NULL);
    self->engine.environment = g_environ_setenv(self->engine.environment, ENV_MAP, map, true);
    self->engine.environment = g_environ_setenv(self->engine.environment, "TMPDIR", scratch, true);

    self->map = probe_map_new(map, error);
    return self->map != NULL;
}

Engine *engine_of_command(const FuzzCommand *command, const char *campaign, GError **error)
{
    CommandEngine *self = g_new(CommandEngine, 1);
    *self = (CommandEngine){
        .engine = {.kind = &command_kind, .environment = g_strdupv(command->environment)},
        .given = *command,
        .command = g_strdupv((char **)command->words),
        .campaign = g_strdup(campaign),
        .tracker = tracker_new(),
        .watchdog = WATCHDOG_NONE};
    self->engine.fuzzers = fuzzers_of_command(command);

    if (!check_command(command->words, self->engine.fuzzers, error) ||
        !prepare_scratch(self, error)) {
        free_engine(&self->engine);
        return NULL;
    }
    return &self->engine;
}
