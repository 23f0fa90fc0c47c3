#include "fuzz/import/afl_output.h"

#include "base/files.h"
#include "base/text.h"
#include "stopping/timeline/tables.h"

#include <math.h>
#include <string.h>

/* fuzzer_stats is rewritten about once a minute, so a killed run's is that much behind. */
#define STATS_LAG_S 120
#define MS_PER_S 1000
#define INPUT_NAMES "/{id[:_]*," SHA1_PATTERN "*}"

typedef struct {
    const char *folder;
    double offset_s;   /* from the campaign's start */
    double run_time_s; /* NaN when unknown */
    bool is_resumed;
} Instance;

/* Each start appends its command to fuzzer_setup, and a resume sets earlier crashes aside. Without
 * that file nothing speaks against a resume. */
static bool was_resumed(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "fuzzer_setup", NULL);
    g_autoptr(GString) setup = file_read(path, NULL);
    g_autoptr(GPtrArray) set_aside = folder_glob(folder, "{crashes,hangs}.*");

    return !setup || set_aside->len || strstr(setup->str, "AFL_AUTORESUME") ||
           g_regex_match_simple("'-i' +'-'|'-i-'", setup->str, G_REGEX_RAW, 0);
}

static bool is_after_end(const Instance *instance, double time_s)
{
    return time_s > instance->run_time_s + STATS_LAG_S;
}

/* A seed or a resumed entry is named time:0,...,orig:<old name>. The old name's time is of this
 * campaign only after a resume, and even then only if the campaign has lasted that long. NaN for a
 * name without a time. */
static double time_in_name_s(const char *name, const Instance *instance)
{
    const char *old_name = strstr(name, "orig:");
    double time_s = NAN;

    for (const char *at = strstr(name, "time:"); at; at = strstr(at + 1, "time:")) {
        double candidate_s = g_ascii_strtod(at + strlen("time:"), NULL) / MS_PER_S;
        bool is_old = old_name && at > old_name;
        if (is_old && (!instance->is_resumed || is_after_end(instance, candidate_s)))
            candidate_s = 0;
        time_s = fmax(time_s, candidate_s);
    }

    /* The instance that it was copied from has the true time. */
    bool is_synced_copy = time_s == 0 && strstr(name, "sync:") && !old_name;
    return is_synced_copy ? NAN : time_s;
}

/* Seeds have the lowest ids. They must be told by those, since some versions of AFL++ let a seed
 * that is named like a queue entry keep that name, and so its old time. */
static double count_seeds(const Instance *instance)
{
    if (instance->is_resumed)
        return 0;

    double all = fuzzer_stats_read_number(instance->folder, "corpus_count");
    double found = fuzzer_stats_read_number(instance->folder, "corpus_found");
    double imported = fuzzer_stats_read_number(instance->folder, "corpus_imported");
    return all - found - imported;
}

/* Each input is a copy of `prototype` with a path and a time of its own. */
static void add_inputs(History *history, const Instance *instance, const char *pattern,
                       SavedInput prototype)
{
    g_autoptr(GPtrArray) paths = folder_glob(instance->folder, pattern);
    double seeds = prototype.is_artifact ? 0 : count_seeds(instance);

    for (guint i = 0; i < paths->len; i++) {
        const char *name = path_name(paths->pdata[i]);
        double time_s = time_in_name_s(name, instance);
        if (time_s > 0) {
            bool has_seed_id = g_ascii_strtod(name + strlen("id:"), NULL) < seeds;
            bool has_foreign_time =
                !prototype.is_artifact && !instance->is_resumed && is_after_end(instance, time_s);
            if (has_seed_id || has_foreign_time)
                time_s = 0;
        }

        SavedInput input = prototype;
        input.time_s = isnan(time_s) ? INFINITY : instance->offset_s + time_s;
        input.path = g_strdup(paths->pdata[i]);
        g_array_append_val(history->inputs, input);
    }
}

static void add_edges(History *history, const Instance *instance, GPtrArray *warnings)
{
    g_autoptr(GPtrArray) files = folder_glob(instance->folder, "plot_data");
    if (!files->len)
        return;

    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    g_autoptr(GError) error = NULL;
    Source source = {.folder = (char *)instance->folder, .files = files};
    if (!plot_data_load(&source, DEFAULT_BUG_RULE, trials, warnings, &error)) {
        warning_add(warnings, "%s; its edges are left out", error->message);
        return;
    }

    const Trial *trial = trials->pdata[0];
    for (guint i = 0; i < trial->samples->len; i++) {
        const Tick *tick = trial_sample(trial, i);
        EdgeCount count = {.time_s = instance->offset_s + tick->time_s,
                           .edges = tick->values[MEASURE_COVERAGE]};
        g_array_append_val(history->edges, count);
    }

    /* A short run leaves no row in plot_data, so the last count comes from fuzzer_stats. */
    EdgeCount last = {.time_s = instance->offset_s + instance->run_time_s,
                      .edges = fuzzer_stats_read_number(instance->folder, "edges_found")};
    if (last.time_s >= 0 && last.edges > 0)
        g_array_append_val(history->edges, last);
}

static double start_of(const char *instance)
{
    return fuzzer_stats_read_number(instance, "last_update") -
           fuzzer_stats_read_number(instance, "run_time");
}

/* Each instance has a clock of its own. */
static void add_instances(History *history, GPtrArray *warnings)
{
    double first_start = NAN;
    for (guint i = 0; i < history->instances->len; i++)
        first_start = fmin(first_start, start_of(history->instances->pdata[i]));

    for (guint i = 0; i < history->instances->len; i++) {
        const char *folder = history->instances->pdata[i];
        Instance instance = {.folder = folder,
                             .offset_s = fmax(start_of(folder) - first_start, 0),
                             .run_time_s = fuzzer_stats_read_number(folder, "run_time"),
                             .is_resumed = was_resumed(folder)};

        add_inputs(history, &instance, "queue" INPUT_NAMES, (SavedInput){0});
        add_inputs(history, &instance, "crashes*" INPUT_NAMES,
                   (SavedInput){.is_artifact = true, .class = ARTIFACT_CRASH});
        add_inputs(history, &instance, "hangs*" INPUT_NAMES,
                   (SavedInput){.is_artifact = true, .class = ARTIFACT_TIMEOUT});
        add_edges(history, &instance, warnings);
        history->length_s = fmax(history->length_s, instance.offset_s + instance.run_time_s);
    }
}

static GPtrArray *list_queues(const char *folder)
{
    return folder_glob(folder, "{queue,*/queue}");
}

bool afl_output_recognise(const char *folder)
{
    g_autoptr(GPtrArray) queues = list_queues(folder);
    return queues->len > 0;
}

/* NaN when no input has a time. */
static double last_input_time_s(const History *history)
{
    double last_s = NAN;

    for (guint i = 0; i < history->inputs->len; i++) {
        const SavedInput *input = &g_array_index(history->inputs, SavedInput, i);
        if (isfinite(input->time_s))
            last_s = input->time_s;
    }
    return last_s;
}

History *afl_output_load(const char *folder, GPtrArray *warnings)
{
    g_autoptr(GPtrArray) queues = list_queues(folder);
    History *history = history_new();
    for (guint i = 0; i < queues->len; i++)
        g_ptr_array_add(history->instances, g_path_get_dirname(queues->pdata[i]));

    add_instances(history, warnings);
    g_array_sort(history->inputs, tick_compare);
    g_array_sort(history->edges, tick_compare);

    double last_s = last_input_time_s(history);
    if (isnan(last_s)) {
        warning_add(warnings,
                    "%s: no input's name holds a time, so there is no timeline; the coverage is "
                    "that of all of them, in one sample",
                    folder);
        history->length_s = 1;
    }

    history->length_s = fmax(fmax(history->length_s, ceil(last_s)), 1);
    return history;
}

/* Only the input's name is taken from the campaign's command, never a place to write to. */
static void add_naming_options(GStrvBuilder *words, const char *instance, bool names_input)
{
    g_autofree char *command = fuzzer_stats_read_text(instance, "command_line");
    if (!command || !names_input)
        return;

    g_auto(GStrv) used = g_strsplit(command, " ", -1);
    for (size_t i = 0; used[i] && used[i + 1]; i++) {
        if (g_str_equal(used[i], "--"))
            break;
        if (text_is_one_of(used[i], "-e -f"))
            g_strv_builder_add_many(words, used[i], used[i + 1], NULL);
    }
}

Fuzzer *afl_output_fuzzer(const History *history, const char *const *target)
{
    g_autofree char *joined = g_strjoinv(" ", (char **)target);
    bool names_input = strstr(joined, INPUT_MARK) != NULL;

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "afl-fuzz", "-o", ".", NULL);
    if (history->instances->len)
        add_naming_options(builder, history->instances->pdata[0], names_input);
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)target);

    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(GStrv) environment = g_get_environ();
    g_autofree char *folder = path_resolve(".", NULL);
    return fuzzer_new((const char **)words, folder, environment);
}
