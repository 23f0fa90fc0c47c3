#include "fuzz/fleet/following.h"

#include "base/files.h"
#include "base/text.h"
#include "base/waiting.h"
#include "fuzz/binary/probes.h"
#include "fuzz/engine/trace_results.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/reach.h"
#include "fuzz/fleet/timings.h"
#include "fuzz/steer/aim.h"
#include "fuzz/steer/approach.h"
#include "fuzz/steer/line_watch.h"
#include "stopping/timeline/settings.h"

#include <math.h>

#define SIGHTINGS_FILE INSTANCES_FOLDER "/focus.sightings"
#define FUNCTIONS_FILE INSTANCES_FOLDER "/focus" TRACE_RESULTS_SUFFIX
#define INPUT_LIMIT_S 5
/* Inputs that crash or hang run only while some line has not, and then for this long. */
#define FIRST_FAILURES_S 10
#define LATER_FAILURES_S 0.6

struct Following {
    GHashTable *watches; /* by the target's name */
};

/* One series of runs. */
typedef struct {
    Checker *checker;
    LineWatch *watch;
    Sightings *sightings;
    Tracer *tracer;
    double limit_s;
    GString *traced; /* its inputs, for the campaign's trace worker */
} Pass;

Following *following_new(void)
{
    Following *following = g_new(Following, 1);
    following->watches = string_map_new((GDestroyNotify)line_watch_free);
    return following;
}

void following_free(Following *following)
{
    g_hash_table_unref(following->watches);
    g_free(following);
}

/* A name -> its `stored`. A spare input adds nothing to the build that it was pruned on, but may be
 * the only one to run a change. */
static GHashTable *list_usable(const char *folder, double longest_s)
{
    g_autoptr(GPtrArray) stored = timings_list_faster(folder, longest_s);
    g_ptr_array_extend_and_steal(stored, corpus_list(folder, SHELF_SPARE));

    GHashTable *usable = string_map_new(g_free);
    for (guint i = 0; i < stored->len; i++)
        g_hash_table_insert(usable, g_strdup(corpus_stored_name(stored->pdata[i])),
                            g_strdup(stored->pdata[i]));
    return usable;
}

static Sightings *load(const Fleet *fleet, const char *folder, GHashTable *usable)
{
    g_autofree char *path = g_build_filename(folder, SIGHTINGS_FILE, NULL);
    return sightings_load(path, fleet->focus, usable);
}

Sightings *following_load(const Fleet *fleet, const char *folder)
{
    return load(fleet, folder, NULL);
}

static void run_input(Pass *pass, const char *name, GString *input, bool is_failure)
{
    const Fuzzer *fuzzer = pass->checker->launch->fuzzer;
    g_autoptr(GError) cause = NULL;
    if (!is_failure)
        trace_result_put_input(pass->traced, input, fuzzer->target);
    if (!is_failure && pass->checker->max_len)
        g_string_truncate(input, pass->checker->max_len);

    if (!pass->tracer)
        pass->tracer =
            line_watch_start(pass->watch, pass->sightings, fuzzer->kind->invocation(fuzzer, 0),
                             pass->checker->launch->scratch->path, pass->limit_s);
    tracer_set_limit(pass->tracer, pass->limit_s);
    if (!line_watch_run(pass->watch, pass->tracer, name, input, is_failure, &cause))
        sightings_note_obstacle(pass->sightings, cause->message);
}

static bool may_run(const Pass *pass, const char *name)
{
    return !pass->sightings->obstacle && !interrupts_pending() &&
           !g_hash_table_contains(pass->sightings->traced, name);
}

/* They come in the order of their digests, so a line that soon has enough gets a random sample. */
static void run_usable(Pass *pass)
{
    g_autoptr(GPtrArray) names = string_map_keys(pass->sightings->usable);

    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!may_run(pass, name))
            continue;

        g_autofree char *path = g_build_filename(
            pass->checker->folder, g_hash_table_lookup(pass->sightings->usable, name), NULL);
        g_autoptr(GString) input = file_read(path, NULL);
        if (input)
            run_input(pass, name, input, false);
    }
}

static bool have_all_run(const Sightings *sightings)
{
    for (guint i = 0; i < sightings->lines->len; i++)
        if (((WatchedLine *)sightings->lines->pdata[i])->distance > 0)
            return false;
    return g_hash_table_size(sightings->traced) > 0;
}

/* Only the verdict on a change is worth running every one. */
static void run_failures(Pass *pass, double time_s)
{
    const char *folder = pass->checker->folder;
    bool is_change = pass->checker->fleet->diff != NULL;
    g_autoptr(GPtrArray) paths = corpus_list_crashes(folder, is_change);
    if (is_change)
        g_ptr_array_extend_and_steal(
            paths, folder_glob(folder, "{timeouts,ooms," QUARANTINE_FOLDER "/{slow,cut}}/*"));

    pass->limit_s = time_s / 2;
    double end_s = steady_time_s() + time_s;

    for (guint i = 0; i < paths->len && steady_time_s() < end_s && !have_all_run(pass->sightings);
         i++) {
        g_autofree char *name = g_strconcat("../", path_name(paths->pdata[i]), NULL);
        g_autoptr(GString) input = may_run(pass, name) ? file_read(paths->pdata[i], NULL) : NULL;
        if (input)
            run_input(pass, name, input, true);
    }
}

/* For code without a line table, names must do. Where nothing could be traced, they are the
 * campaign's. Returns whether there were any. */
static bool note_by_names(const Pass *pass)
{
    const Focus *focus = pass->checker->fleet->focus;
    const CoverageMap *traced = line_watch_functions(pass->watch);
    bool has_obstacle = pass->sightings->obstacle != NULL;
    g_autoptr(CoverageMap) recorded = has_obstacle ? reach_load(pass->checker->folder) : NULL;
    const CoverageMap *functions = recorded ? recorded : traced;

    g_autofree Reach *reach = reach_of_spots(functions, focus, has_obstacle);
    for (guint i = 0; i < focus->spots->len; i++) {
        if (reach[i] != REACH_ABSENT)
            sightings_note_fact(pass->sightings, i, SPOT_WITHOUT_LINES);
        if (reach[i] == REACH_RUN)
            sightings_note_fact(pass->sightings, i, SPOT_ENTERED);
    }
    return !has_obstacle || functions->probes->len > 0;
}

/* The campaign's trace worker need not run the same inputs for their functions. */
static bool hand_over_functions(const Pass *pass, GError **error)
{
    if (!pass->traced->len || pass->sightings->obstacle ||
        binary_has_runtime(pass->checker->launch->fuzzer->target))
        return true;

    g_autoptr(GString) lines = g_string_new(NULL);
    const GPtrArray *functions = line_watch_functions(pass->watch)->probes;
    for (guint i = 0; i < functions->len; i++)
        trace_result_put_function(lines, functions->pdata[i]);

    g_autofree char *path = g_build_filename(pass->checker->folder, FUNCTIONS_FILE, NULL);
    file_drop_cut_line(path);
    return file_append(path, g_string_append(lines, pass->traced->str)->str, error);
}

static Bearing bearing_of(const Sightings *sightings, bool is_known)
{
    guint32 nearest = NO_DISTANCE;
    for (guint i = 0; i < sightings->lines->len; i++)
        nearest = MIN(nearest, ((WatchedLine *)sightings->lines->pdata[i])->distance);
    for (size_t i = 0; i < sightings->spots; i++)
        if (sightings->facts[i] & SPOT_ENTERED)
            nearest = 0;

    Bearing bearing = {.reach = is_known ? CHANGE_MISSED : CHANGE_UNKNOWN,
                       .has_lines = sightings->lines->len > 0 || sightings->obstacle,
                       .is_near = nearest < DISTANCE_OF_A_CALL,
                       .can_steer = aim_is_possible(sightings),
                       .is_traced = !sightings->obstacle};
    if (nearest == 0)
        bearing.reach = CHANGE_REACHED;
    for (size_t i = 0; i < sightings->spots; i++)
        if (sightings->facts[i] & SPOT_WITHOUT_LINES)
            bearing.has_lines = true;
    return bearing;
}

/* What could not be traced in an earlier call may be traceable now. */
bool following_begin(const Checker *checker, bool has_known_build, GError **error)
{
    g_autofree char *path = g_build_filename(checker->folder, SIGHTINGS_FILE, NULL);
    g_autofree char *digest = focus_digest(checker->fleet->focus);
    g_autofree char *key =
        g_strjoin(" ", digest, checker->target->build.code, checker->target->build.setup, NULL);
    g_autoptr(Sightings) earlier = following_load(checker->fleet, checker->folder);

    bool is_in_doubt = !has_known_build || checker->fleet->diff || earlier->obstacle;
    for (size_t i = 0; i < earlier->spots; i++)
        if (earlier->facts[i] & SPOT_WITHOUT_LINES)
            is_in_doubt = true;
    return (!is_in_doubt || file_remove(path, error)) && sightings_begin(path, key, error) &&
           corpus_fill_if_empty(checker->folder, error);
}

bool following_catch_up(Following *following, Checker *checker, bool is_first, Bearing *bearing,
                        GError **error)
{
    const char *name = checker->target->name;

    if (!g_hash_table_contains(following->watches, name))
        g_hash_table_insert(following->watches, g_strdup(name),
                            line_watch_new(checker->fleet->focus));

    g_autoptr(Sightings) sightings =
        load(checker->fleet, checker->folder, list_usable(checker->folder, INFINITY));
    g_autoptr(GString) traced = g_string_new(NULL);
    Pass pass = {.checker = checker,
                 .watch = g_hash_table_lookup(following->watches, name),
                 .sightings = sightings,
                 .limit_s = fmin(INPUT_LIMIT_S, checker->target->timeout_s),
                 .traced = traced};

    run_usable(&pass);
    run_failures(&pass, is_first ? FIRST_FAILURES_S : LATER_FAILURES_S);
    if (pass.tracer && !sightings->obstacle && !line_watch_has_lines(pass.watch))
        sightings_note_obstacle(sightings,
                                "it has no line table; build it with -g or -gline-tables-only");
    tracer_free(pass.tracer);

    bool is_known = note_by_names(&pass);
    *bearing = bearing_of(sightings, is_known);
    if ((is_first && !hand_over_functions(&pass, error)) || !sightings_save(sightings, error))
        return false;
    return !interrupts_pending() || fail(error, "it was interrupted");
}

GPtrArray *following_aim(const Fleet *fleet, const char *folder, double longest_s, GError **error)
{
    g_autoptr(Sightings) sightings = load(fleet, folder, list_usable(folder, longest_s));
    g_autoptr(GRand) random = g_rand_new();
    g_autoptr(GPtrArray) names = aim_next_turn(sightings, fleet->focus, folder, random);
    if (!sightings_save(sightings, error))
        return NULL;

    GPtrArray *stored = strings_new();
    for (guint i = 0; i < names->len; i++)
        strings_add(stored, g_hash_table_lookup(sightings->usable, names->pdata[i]));
    return stored;
}
