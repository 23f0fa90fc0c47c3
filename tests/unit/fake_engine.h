/* An engine without processes. The test moves its fuzzer on, and what that finds is saved as a
 * watchdog would save it. */
#pragma once

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/artifact_files.h"
#include "fuzz/bugs/collector.h"
#include "fuzz/bugs/journal.h"
#include "fuzz/engine/engine.h"

typedef struct {
    Engine engine;
    const char *campaign;
    CoverageMap *coverage_map;
    Collector *collector; /* NULL while the fuzzer does not run */
    char *crash_folder;
    bool is_paused, is_stopping;
    Artifact *being_rerun;
    char *instance;
    int rerun_polls, polls_a_rerun;
    int count_polls, polls_a_count;
} FakeEngine;

static bool fake_recover(Engine *engine, const char *instance, GError **error)
{
    g_autoptr(Collector) successor = collector_inherit(((FakeEngine *)engine)->campaign, instance);
    return collector_finish(successor, error);
}

/* It passes for AFL++, with an output folder for each place in the team. */
static bool fake_start(Engine *engine, const char *instance, bool is_resumed G_GNUC_UNUSED,
                       GError **error)
{
    FakeEngine *fake = (FakeEngine *)engine;
    const char *words[] = {"afl-fuzz",          "-o", "out",    "-S",
                           path_name(instance), "--", "target", NULL};
    Fuzzer *fuzzer = fuzzer_new(words, fake->campaign, (char *[]){NULL});

    fake->crash_folder = g_build_filename(fuzzer->output, "crashes", NULL);
    fake->collector = collector_new(fake->campaign, instance, "", error);
    return collector_add_fuzzer(fake->collector, fuzzer, error);
}

static bool fake_poll(Engine *engine, bool *is_running, GError **error)
{
    FakeEngine *fake = (FakeEngine *)engine;
    if (fake->collector && fake->is_stopping) {
        g_assert_true(collector_finish(fake->collector, error));
        g_clear_pointer(&fake->collector, collector_free);
    }
    *is_running = fake->collector != NULL;
    return true;
}

static void fake_stop(Engine *engine)
{
    ((FakeEngine *)engine)->is_stopping = true;
}

static Heartbeat fake_pulse(Engine *engine)
{
    const FakeEngine *fake = (FakeEngine *)engine;
    return (Heartbeat){.activity = fake->coverage_map->inputs,
                       .cpu_s = fake->coverage_map->cpu_s,
                       .is_paused = fake->is_paused};
}

static const CoverageMap *fake_counts(Engine *engine)
{
    return ((FakeEngine *)engine)->coverage_map;
}

static void fake_ask_for_counts(Engine *engine)
{
    FakeEngine *fake = (FakeEngine *)engine;
    fake->count_polls = fake->polls_a_count;
}

static bool fake_has_counted(Engine *engine)
{
    return ((FakeEngine *)engine)->count_polls-- <= 0;
}

static void fake_list_binaries(Engine *engine G_GNUC_UNUSED, GHashTable *paths G_GNUC_UNUSED)
{
}

static bool fake_awaits_fuzzer(Engine *engine G_GNUC_UNUSED, const Artifact *artifact G_GNUC_UNUSED)
{
    return false;
}

static bool fake_rerun(Engine *engine, const char *instance, const Artifact *artifact,
                       GError **error G_GNUC_UNUSED)
{
    FakeEngine *fake = (FakeEngine *)engine;
    fake->being_rerun = artifact_copy(artifact);
    fake->rerun_polls = fake->polls_a_rerun;
    text_set(&fake->instance, instance);
    return true;
}

/* The first digit of a crash's id names its bug, and one in four does not repeat. */
static bool fake_poll_reruns(Engine *engine, RerunState *state, GError **error)
{
    FakeEngine *fake = (FakeEngine *)engine;
    *state = fake->being_rerun && fake->rerun_polls-- > 0 ? RERUNS_BUSY : RERUNS_IDLE;
    if (!fake->being_rerun || *state == RERUNS_BUSY)
        return true;

    g_autoptr(Artifact) artifact = g_steal_pointer(&fake->being_rerun);
    g_autofree char *report = g_strdup_printf(
        "==1==ERROR: AddressSanitizer: SEGV on address 0x0\n    #0 0x1 in bug_%c a.c:1\n",
        *artifact->id);
    artifact->repeat = *artifact->id < '4' ? REPEAT_NO : REPEAT_YES;
    if (artifact->repeat == REPEAT_YES)
        g_assert_true(store_report(fake->campaign, artifact, report, error));
    return journal_append(fake->instance, artifact, error);
}

/* As if every process were killed: nothing more is saved. */
static void fake_free(Engine *engine)
{
    FakeEngine *fake = (FakeEngine *)engine;
    collector_free(fake->collector);
    artifact_free(fake->being_rerun);
    coverage_map_free(fake->coverage_map);
    g_ptr_array_unref(engine->fuzzers);
    g_free(fake->crash_folder);
    g_free(fake->instance);
    g_free(fake);
}

static FakeEngine *fake_engine_new(const char *campaign, size_t functions)
{
    static const EngineKind kind = {.recover = fake_recover,
                                    .start = fake_start,
                                    .poll = fake_poll,
                                    .stop = fake_stop,
                                    .heartbeat = fake_pulse,
                                    .counts = fake_counts,
                                    .ask_for_counts = fake_ask_for_counts,
                                    .has_counted = fake_has_counted,
                                    .list_binaries = fake_list_binaries,
                                    .awaits_fuzzer = fake_awaits_fuzzer,
                                    .rerun = fake_rerun,
                                    .poll_reruns = fake_poll_reruns,
                                    .free = fake_free};
    FakeEngine *fake = g_new(FakeEngine, 1);
    *fake = (FakeEngine){.engine = {.kind = &kind, .fuzzers = fuzzers_new()},
                         .campaign = campaign,
                         .coverage_map = coverage_map_new()};

    for (size_t i = 0; i < functions; i++) {
        g_autofree char *file = g_strdup_printf("/src/project/lib/module_%zu.c", i / 25);
        g_autofree char *name = g_strdup_printf("project_function_%zu", i);
        coverage_map_add(fake->coverage_map, file, name, i % 25 * 40 + 1, 0);
    }
    return fake;
}

static inline Probe *fake_function(const FakeEngine *fake, size_t number)
{
    return fake->coverage_map->probes->pdata[number];
}
