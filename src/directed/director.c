#include "directed/director.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "binary/probes.h"
#include "campaign/settings.h"
#include "directed/ranking.h"

#define PLUGIN "../../lib/greenfuzz/plugin.so"
#define PLUGIN_VARIABLE "AFL_CUSTOM_MUTATOR_LIBRARY"
#define STEER_EVERY_S 1.0
#define REBUILD "build it again with VPFUZZ_TARGETS=%s set, after vpfuzz targets"

static const char *const state_names[] = {"active", "paused", "finished"};

struct Director {
    DirectorOptions options;
    const char *scratch;
    FlowGraph *graph;
    Targets *targets;
    GPtrArray *mapped;
    Distances *distances;
    ScheduledTarget *scheduled;
    guint64 *hits_before, inputs_before; /* at the start of the interval */
    double *table, interval_start_s;
    bool table_is_new;
    GHashTable *rankings; /* by instance */
    double next_look_s;
};

static bool uses_distance(const Director *d)
{
    return d->options.direction == DIRECT_DYNAMIC || d->options.direction == DIRECT_STATIC;
}

static bool check_probes(const Director *d, const CoverageMap *probes, const char *program,
                         GPtrArray *warnings, GError **error)
{
    for (guint i = 0; i < d->mapped->len; i++) {
        const Target *target = d->mapped->pdata[i];
        if (!probe_of_block(probes, d->graph, target->block))
            return fail(error, "%s: has no probe at the target %s:%u; " REBUILD, program,
                        target->file, target->line, d->options.targets_path);
    }
    size_t missing = 0;
    for (guint i = 0; i < d->distances->deviations->len; i++)
        missing +=
            !probe_of_block(probes, d->graph, g_array_index(d->distances->deviations, guint32, i));
    if (missing && uses_distance(d))
        warning_add(
            warnings,
            "%s: %zu of %u deviation blocks have no probe, so distances are rough; " REBUILD,
            program, missing, d->distances->deviations->len, d->options.targets_path);
    return true;
}

static void fill_table(Director *d)
{
    schedule_fill_table(d->scheduled, d->mapped->len, d->table, d->distances->deviations->len);
    d->table_is_new = true;
}

static void start_schedule(Director *d)
{
    d->scheduled = g_new(ScheduledTarget, d->mapped->len);
    d->hits_before = g_new0(guint64, d->mapped->len);
    d->table = g_new(double, d->distances->deviations->len);
    for (guint i = 0; i < d->mapped->len; i++) {
        const GArray *distances = d->distances->by_target->pdata[i];
        d->scheduled[i] = (ScheduledTarget){
            ((Target *)d->mapped->pdata[i])->score, .skips_before = 1,
            .distances = (Distance *)distances->data, .n_distances = distances->len};
    }
    fill_table(d);
}

Director *director_new(const DirectorOptions *options, const GPtrArray *fuzzers,
                       const char *scratch, GPtrArray *warnings, GError **error)
{
    const Fuzzer *fuzzer = fuzzers->len ? fuzzers->pdata[0] : NULL;
    if (!fuzzer || (fuzzer->kind != &aflpp_kind && options->direction != DIRECT_OFF))
        return fail_null(error, "--targets needs afl-fuzz and its target in the command itself; "
                                "libFuzzer takes only --schedule off");
    g_autoptr(Director) d = g_new(Director, 1);
    *d = (Director){*options, scratch,
                    .rankings = string_map_new((GDestroyNotify)queue_ranking_free)};
    g_autoptr(CoverageMap) probes = coverage_map_new();
    if (!binary_read(fuzzer->target, probes, &d->graph, error) ||
        !targets_load(d->targets = targets_new(d->graph), options->targets_path, error))
        return NULL;
    d->mapped = targets_with_status(d->targets, TARGET_MAPPED);
    if (!d->mapped->len)
        return fail_null(error,
                         "%s: no target is compiled into %s and reachable; see vpfuzz targets",
                         options->targets_path, fuzzer->target);
    d->distances = targets_distances(d->targets, d->mapped);
    start_schedule(d);
    return check_probes(d, probes, fuzzer->target, warnings, error) ? g_steal_pointer(&d) : NULL;
}

void director_free(Director *d)
{
    if (!d)
        return;
    g_hash_table_unref(d->rankings);
    g_clear_pointer(&d->mapped, g_ptr_array_unref);
    distances_free(d->distances);
    targets_free(d->targets);
    flow_graph_free(d->graph);
    g_free(d->scheduled);
    g_free(d->hits_before);
    g_free(d->table);
    g_free(d);
}

bool director_uses_plugin(const Director *d)
{
    return d->options.direction != DIRECT_OFF;
}

GStrv director_environment(const Director *d, GStrv environment)
{
    if (!director_uses_plugin(d))
        return environment;

    g_autofree char *plugin = bundled_path(PLUGIN);
    g_autofree char *libraries =
        g_strjoin(";", plugin, g_environ_getenv(environment, PLUGIN_VARIABLE), NULL);
    environment = g_environ_setenv(environment, PLUGIN_VARIABLE, libraries, true);

    /* Ranks go by an entry's id, which a hashed name lacks. */
    environment = g_environ_unsetenv(environment, "AFL_SHA1_FILENAMES");
    if (uses_distance(d))
        return g_environ_unsetenv(environment, ENV_CONTROL);
    return g_environ_setenv(environment, ENV_CONTROL, "1", true);
}

static QueueRanking *ranking_of(Director *d, const Fuzzer *fuzzer, GError **error)
{
    QueueRanking *ranking = g_hash_table_lookup(d->rankings, fuzzer->output);
    if (ranking)
        return ranking;

    ranking = queue_ranking_new(fuzzer, d->scratch, error);
    if (ranking)
        g_hash_table_insert(d->rankings, g_strdup(fuzzer->output), ranking);
    return ranking;
}

bool director_steer(Director *d, const GPtrArray *fuzzers, double now_s, bool *is_busy,
                    GError **error)
{
    if (!uses_distance(d))
        return true;

    Bearings bearings = {.graph = d->graph,
                         .mapped = d->mapped,
                         .deviations = d->distances->deviations,
                         .targets = d->scheduled,
                         .table = d->table};
    bool is_due = d->table_is_new || now_s >= d->next_look_s;
    if (is_due)
        d->next_look_s = now_s + STEER_EVERY_S;

    for (guint i = 0; i < fuzzers->len; i++) {
        QueueRanking *ranking = ranking_of(d, fuzzers->pdata[i], error);
        if (!ranking)
            return false;
        if (is_due)
            queue_ranking_look(ranking, fuzzers->pdata[i]);
        if (!queue_ranking_step(ranking, &bearings, is_busy, error))
            return false;
        if ((is_due || !*is_busy) &&
            !queue_ranking_publish(ranking, &bearings, d->table_is_new, error))
            return false;
    }

    d->table_is_new = false;
    return true;
}

bool director_interval_is_over(const Director *d, double age_s)
{
    return age_s >= d->interval_start_s +
                        schedule_interval_s(d->options.first_interval_s, d->interval_start_s);
}

static const char *mode_name(const Director *d)
{
    if (d->options.direction == DIRECT_CONTROL)
        return "control";
    if (d->options.direction == DIRECT_OFF)
        return "undirected";
    return schedule_any_active(d->scheduled, d->mapped->len) ? "exploitation" : "exploration";
}

static guint64 hits_so_far(const Director *d, const CoverageMap *coverage_map, size_t index)
{
    const Probe *probe =
        probe_of_block(coverage_map, d->graph, ((Target *)d->mapped->pdata[index])->block);
    return probe ? probe->inputs : 0;
}

static bool record_interval(const Director *d, double age_s, guint64 inputs, const char *folder,
                            GError **error)
{
    g_autofree char *path = g_build_filename(folder, SCHEDULE_FILE, NULL);
    g_autoptr(GString) rows = g_string_new(
        file_drop_cut_line(path) ? "" : "end_s,mode,inputs,file,line,function,block,state,hits\n");
    for (guint i = 0; i < d->mapped->len; i++) {
        const Target *target = d->mapped->pdata[i];
        table_put_number(rows, age_s);
        table_put_text(rows, mode_name(d));
        table_put_number(rows, inputs);
        table_put_text(rows, target->file);
        table_put_number(rows, target->line);
        table_put_text(rows, target->function);
        table_put_number(rows,
                         target->block - flow_function_of(d->graph, target->block)->first_block);
        table_put_text(rows, state_names[d->scheduled[i].state]);
        table_put_number(rows, d->scheduled[i].interval_hits);
        table_end_row(rows);
    }
    return file_append(path, rows->str, error);
}

bool director_end_interval(Director *d, double age_s, const CoverageMap *coverage_map,
                           const char *folder, GError **error)
{
    guint64 inputs = coverage_map->inputs - d->inputs_before;
    d->inputs_before = coverage_map->inputs;
    d->interval_start_s = age_s;
    for (guint i = 0; i < d->mapped->len; i++)
        d->hits_before[i] += d->scheduled[i].interval_hits =
            hits_so_far(d, coverage_map, i) - d->hits_before[i];
    if (folder && inputs && !record_interval(d, age_s, inputs, folder, error))
        return false;
    if (d->options.direction == DIRECT_DYNAMIC &&
        schedule_update(d->scheduled, d->mapped->len, inputs))
        fill_table(d);
    return true;
}

static Turns count_turns(const Director *d)
{
    Turns all = {0};
    GHashTableIter rankings;
    g_hash_table_iter_init(&rankings, d->rankings);

    for (void *ranking; g_hash_table_iter_next(&rankings, NULL, &ranking);) {
        Turns own = queue_ranking_turns(ranking);
        all.steered += own.steered;
        all.far += own.far;
    }
    return all;
}

void director_add_status(const Director *d, const CoverageMap *coverage_map, json_t *status)
{
    json_t *list = json_array();
    for (guint i = 0; i < d->mapped->len; i++) {
        const Target *target = d->mapped->pdata[i];
        json_int_t hits = (json_int_t)hits_so_far(d, coverage_map, i);
        json_array_append_new(
            list, json_pack("{so si ss sf ss sI sI}", "file", json_from_text(target->file), "line",
                            target->line, "function", target->function, "score", target->score,
                            "state", state_names[d->scheduled[i].state], "hits", hits,
                            "interval_hits", hits - (json_int_t)d->hits_before[i]));
    }

    Turns turns = count_turns(d);
    json_object_update_new(status, json_pack("{ss so sI sI}", "mode", mode_name(d), "targets", list,
                                             "steered_turns", (json_int_t)turns.steered,
                                             "far_turns", (json_int_t)turns.far));
}
