#include "fuzz/steer/director.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "fuzz/binary/probes.h"
#include "fuzz/steer/ranking.h"
#include "stopping/timeline/settings.h"

#define PLUGIN "../../lib/greenfuzz/plugin.so"
#define PLUGIN_VARIABLE "AFL_CUSTOM_MUTATOR_LIBRARY"
#define STEER_EVERY_S 1.0
#define SCHEDULE_HEADER "end_s,mode,inputs,file,line,function,block,state,hits\n"
#define REBUILD "build it again with VPFUZZ_TARGETS=%s set, after vpfuzz targets"

struct Director {
    DirectorOptions options;
    const char *scratch;

    FlowGraph *graph;
    Places *places;
    GPtrArray *mapped; /* the places that are compiled and reachable */
    Distances *distances;

    ScheduledPlace *scheduled; /* one for each of `mapped` */
    double *mean_distances;    /* one for each deviation block; see schedule_mean_distances */
    bool ranks_are_stale;      /* the mean distances have changed since the queues were ranked */

    /* As they stood when the interval began. */
    double interval_start_s;
    guint64 inputs_before;
    guint64 *hits_before; /* one for each of `mapped` */

    GHashTable *rankings; /* an instance's output folder -> QueueRanking */
    double next_look_s;
};

static bool uses_distance(const Director *director)
{
    return director->options.direction == DIRECT_DYNAMIC ||
           director->options.direction == DIRECT_STATIC;
}

static size_t count_unprobed_deviations(const Director *director, const CoverageMap *probes)
{
    const GArray *deviations = director->distances->deviations;
    size_t count = 0;

    for (guint i = 0; i < deviations->len; i++)
        if (!probe_of_block(probes, director->graph, g_array_index(deviations, guint32, i)))
            count++;
    return count;
}

static bool check_probes(const Director *director, const CoverageMap *probes, const char *program,
                         GPtrArray *warnings, GError **error)
{
    for (guint i = 0; i < director->mapped->len; i++) {
        const Place *place = director->mapped->pdata[i];
        if (!probe_of_block(probes, director->graph, place->block))
            return fail(error, "%s: has no probe at the target %s:%u; " REBUILD, program,
                        place->file, place->line, director->options.places_path);
    }

    size_t missing = count_unprobed_deviations(director, probes);
    if (missing && uses_distance(director))
        warning_add(
            warnings,
            "%s: %zu of %u deviation blocks have no probe, so distances are rough; " REBUILD,
            program, missing, director->distances->deviations->len, director->options.places_path);
    return true;
}

static void update_mean_distances(Director *director)
{
    schedule_mean_distances(director->scheduled, director->mapped->len, director->mean_distances,
                            director->distances->deviations->len);
    director->ranks_are_stale = true;
}

static void start_schedule(Director *director)
{
    director->scheduled = g_new(ScheduledPlace, director->mapped->len);
    director->hits_before = g_new0(guint64, director->mapped->len);
    director->mean_distances = g_new(double, director->distances->deviations->len);

    for (guint i = 0; i < director->mapped->len; i++) {
        const Place *place = director->mapped->pdata[i];
        const GArray *distances = director->distances->by_place->pdata[i];
        director->scheduled[i] = (ScheduledPlace){.score = place->score,
                                                  .next_skips = 1,
                                                  .distances = (Distance *)distances->data,
                                                  .n_distances = distances->len};
    }

    update_mean_distances(director);
}

/* Also adds the program's probes to `probes`. */
static bool load_places(Director *director, const char *program, CoverageMap *probes,
                        GError **error)
{
    const char *path = director->options.places_path;
    if (!binary_read_probes(program, probes, &director->graph, error))
        return false;

    director->places = places_new(director->graph);
    if (!places_load(director->places, path, error))
        return false;

    director->mapped = places_with_status(director->places, PLACE_MAPPED);
    if (!director->mapped->len)
        return fail(error, "%s: no target is compiled into %s and reachable; see vpfuzz targets",
                    path, program);

    director->distances = places_distances(director->places, director->mapped);
    return true;
}

Director *director_new(const DirectorOptions *options, const GPtrArray *fuzzers,
                       const char *scratch, GPtrArray *warnings, GError **error)
{
    const Fuzzer *fuzzer = fuzzers->len ? fuzzers->pdata[0] : NULL;
    if (!fuzzer || (fuzzer->kind != &aflpp_kind && options->direction != DIRECT_OFF))
        return fail_null(error, "--targets needs afl-fuzz and its target in the command itself; "
                                "libFuzzer takes only --schedule off");

    g_autoptr(Director) director = g_new(Director, 1);
    *director = (Director){.options = *options,
                           .scratch = scratch,
                           .rankings = string_map_new((GDestroyNotify)queue_ranking_free)};

    g_autoptr(CoverageMap) probes = coverage_map_new();
    if (!load_places(director, fuzzer->target, probes, error))
        return NULL;

    start_schedule(director);
    if (!check_probes(director, probes, fuzzer->target, warnings, error))
        return NULL;
    return g_steal_pointer(&director);
}

void director_free(Director *director)
{
    if (!director)
        return;

    g_hash_table_unref(director->rankings);
    g_clear_pointer(&director->mapped, g_ptr_array_unref);
    distances_free(director->distances);
    places_free(director->places);
    flow_graph_free(director->graph);
    g_free(director->scheduled);
    g_free(director->hits_before);
    g_free(director->mean_distances);
    g_free(director);
}

bool director_uses_plugin(const Director *director)
{
    return director->options.direction != DIRECT_OFF;
}

GStrv director_environment(const Director *director, GStrv environment)
{
    if (!director_uses_plugin(director))
        return environment;

    g_autofree char *plugin = bundled_path(PLUGIN);
    g_autofree char *libraries =
        g_strjoin(";", plugin, g_environ_getenv(environment, PLUGIN_VARIABLE), NULL);
    environment = g_environ_setenv(environment, PLUGIN_VARIABLE, libraries, true);

    /* Ranks go by an entry's id, which a hashed name lacks. */
    environment = g_environ_unsetenv(environment, "AFL_SHA1_FILENAMES");

    if (director->options.direction == DIRECT_DYNAMIC)
        environment = g_environ_setenv(environment, ENV_SHARED, "1", true);
    else
        environment = g_environ_unsetenv(environment, ENV_SHARED);

    if (uses_distance(director))
        return g_environ_unsetenv(environment, ENV_CONTROL);
    return g_environ_setenv(environment, ENV_CONTROL, "1", true);
}

static QueueRanking *ranking_of(Director *director, const Fuzzer *fuzzer, GError **error)
{
    QueueRanking *ranking = g_hash_table_lookup(director->rankings, fuzzer->output);
    if (ranking)
        return ranking;

    ranking = queue_ranking_new(fuzzer, director->scratch, error);
    if (ranking)
        g_hash_table_insert(director->rankings, g_strdup(fuzzer->output), ranking);
    return ranking;
}

bool director_steer(Director *director, const GPtrArray *fuzzers, double now_s, bool *is_busy,
                    GError **error)
{
    if (!uses_distance(director))
        return true;

    PlaceDistances places = {.graph = director->graph,
                             .mapped = director->mapped,
                             .scheduled = director->scheduled,
                             .deviations = director->distances->deviations,
                             .mean_distances = director->mean_distances};
    bool is_due = director->ranks_are_stale || now_s >= director->next_look_s;
    if (is_due)
        director->next_look_s = now_s + STEER_EVERY_S;

    for (guint i = 0; i < fuzzers->len; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        QueueRanking *ranking = ranking_of(director, fuzzer, error);
        if (!ranking)
            return false;

        if (is_due)
            queue_ranking_scan(ranking, fuzzer);
        if (!queue_ranking_step(ranking, &places, is_busy, error))
            return false;

        /* While reruns go on, the queue is not ranked again after each of them. */
        if (*is_busy && !is_due)
            continue;
        if (!queue_ranking_publish(ranking, &places, director->ranks_are_stale, error))
            return false;
    }

    director->ranks_are_stale = false;
    return true;
}

bool director_interval_is_over(const Director *director, double age_s)
{
    double start_s = director->interval_start_s;
    double length_s = schedule_interval_s(director->options.first_interval_s, start_s);
    return age_s >= start_s + length_s;
}

static const char *mode_name(const Director *director)
{
    if (director->options.direction == DIRECT_CONTROL)
        return "control";
    if (director->options.direction == DIRECT_OFF)
        return "undirected";
    if (schedule_any_active(director->scheduled, director->mapped->len))
        return "exploitation";
    return "exploration";
}

static guint64 hits_so_far(const Director *director, const CoverageMap *coverage_map, size_t index)
{
    const Place *place = director->mapped->pdata[index];
    const Probe *probe = probe_of_block(coverage_map, director->graph, place->block);
    return probe ? probe->inputs : 0;
}

static bool record_interval(const Director *director, double age_s, guint64 inputs,
                            const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, SCHEDULE_FILE, NULL);
    g_autoptr(GString) rows = g_string_new(NULL);
    bool has_header = file_drop_cut_line(path);
    if (!has_header)
        g_string_append(rows, SCHEDULE_HEADER);

    for (guint i = 0; i < director->mapped->len; i++) {
        const Place *place = director->mapped->pdata[i];
        const FlowFunction *function = flow_function_of(director->graph, place->block);

        table_put_number(rows, age_s);
        table_put_text(rows, mode_name(director));
        table_put_number(rows, inputs);
        table_put_text(rows, place->file);
        table_put_number(rows, place->line);
        table_put_text(rows, place->function);
        table_put_number(rows, place->block - function->first_block);
        table_put_text(rows, place_state_names[director->scheduled[i].state]);
        table_put_number(rows, director->scheduled[i].interval_hits);
        table_end_row(rows);
    }

    return file_append(path, rows->str, error);
}

bool director_end_interval(Director *director, double age_s, const CoverageMap *coverage_map,
                           const char *folder, GError **error)
{
    guint64 inputs = coverage_map->inputs - director->inputs_before;
    director->inputs_before = coverage_map->inputs;
    director->interval_start_s = age_s;

    for (guint i = 0; i < director->mapped->len; i++) {
        guint64 hits = hits_so_far(director, coverage_map, i);
        director->scheduled[i].interval_hits = hits - director->hits_before[i];
        director->hits_before[i] = hits;
    }

    if (folder && inputs) {
        if (!record_interval(director, age_s, inputs, folder, error))
            return false;
    }

    if (director->options.direction != DIRECT_DYNAMIC)
        return true;

    /* SASTFuzz, section 3.2.2: the distances are updated only after a change of state. */
    bool changed = schedule_update(director->scheduled, director->mapped->len, inputs);
    if (changed)
        update_mean_distances(director);
    return true;
}

static Turns count_turns(const Director *director)
{
    Turns all = {0};
    GHashTableIter iter;
    void *ranking;

    g_hash_table_iter_init(&iter, director->rankings);
    while (g_hash_table_iter_next(&iter, NULL, &ranking)) {
        Turns own = queue_ranking_turns(ranking);
        all.steered += own.steered;
        all.far += own.far;
    }
    return all;
}

static PlaceFigures *place_figures(const Director *director, const CoverageMap *coverage_map,
                                   size_t index)
{
    const Place *place = director->mapped->pdata[index];
    PlaceFigures *figures = place_figures_new();

    text_set(&figures->file, place->file);
    text_set(&figures->function, place->function);
    figures->line = place->line;
    figures->score = place->score;
    figures->state = director->scheduled[index].state;
    figures->hits = hits_so_far(director, coverage_map, index);
    figures->interval_hits = figures->hits - director->hits_before[index];
    return figures;
}

void director_add_status(const Director *director, const CoverageMap *coverage_map,
                         SteeringStatus *status)
{
    for (guint i = 0; i < director->mapped->len; i++)
        g_ptr_array_add(status->places, place_figures(director, coverage_map, i));

    Turns turns = count_turns(director);
    text_set(&status->mode, mode_name(director));
    status->steered_turns = (double)turns.steered;
    status->far_turns = (double)turns.far;
}
