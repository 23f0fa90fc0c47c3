#include "live/afl_output.h"

#include "base/files.h"
#include "base/text.h"
#include "campaign/tables.h"

#include <math.h>
#include <string.h>

/* fuzzer_stats is rewritten about once a minute, so a killed run's is that much behind. */
#define STATS_LAG_S 120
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

/* A seed or a resumed entry is named time:0,...,orig:<old name>. The old name's time is of this
 * campaign only after a resume, and even then only if the campaign has lasted that long. NaN for a
 * name without a time. */
static double time_in_name_s(const char *name, const Instance *instance)
{
    const char *old_name = strstr(name, "orig:");
    double time_s = NAN;

    for (const char *at = name; (at = strstr(at, "time:")); at++) {
        double candidate_s = g_ascii_strtod(at + strlen("time:"), NULL) / 1000;
        bool is_old = old_name && at > old_name;
        if (is_old && (!instance->is_resumed || candidate_s > instance->run_time_s + STATS_LAG_S))
            candidate_s = 0;
        time_s = fmax(time_s, candidate_s);
    }
    return time_s == 0 && strstr(name, "sync:") && !old_name ? NAN : time_s;
}

/* Some versions give a seed that is named like an entry its own name in the queue. */
static double count_seeds(const Instance *instance)
{
    if (instance->is_resumed)
        return 0;
    return afl_stat(instance->folder, "corpus_count") - afl_stat(instance->folder, "corpus_found") -
           afl_stat(instance->folder, "corpus_imported");
}

static void add_inputs(History *output, const Instance *instance, const char *pattern,
                       SavedInput like)
{
    g_autoptr(GPtrArray) paths = folder_glob(instance->folder, pattern);
    double seeds = like.is_finding ? 0 : count_seeds(instance);

    for (guint i = 0; i < paths->len; i++) {
        const char *name = path_name(paths->pdata[i]);
        double time_s = time_in_name_s(name, instance);
        if (time_s > 0 && (g_ascii_strtod(name + strlen("id:"), NULL) < seeds ||
                           (!like.is_finding && time_s > instance->run_time_s + STATS_LAG_S &&
                            !instance->is_resumed)))
            time_s = 0;

        like.time_s = isnan(time_s) ? INFINITY : instance->offset_s + time_s;
        like.path = g_strdup(paths->pdata[i]);
        g_array_append_val(output->inputs, like);
    }
}

static void add_edges(History *output, const Instance *instance, GPtrArray *warnings)
{
    g_autoptr(GPtrArray) files = folder_glob(instance->folder, "plot_data");
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    g_autoptr(GError) error = NULL;
    Source source = {.folder = (char *)instance->folder, .files = files};
    if (!files->len)
        return;
    if (!plot_data_load(&source, DEFAULT_BUG_RULE, trials, warnings, &error)) {
        warning_add(warnings, "%s; its edges are left out", error->message);
        return;
    }

    const Trial *trial = trials->pdata[0];
    for (guint i = 0; i < trial->samples->len; i++) {
        EdgeCount count = {.time_s = instance->offset_s + trial_sample(trial, i)->time_s,
                           .edges = trial_sample(trial, i)->values[MEASURE_COVERAGE]};
        g_array_append_val(output->edges, count);
    }

    /* A short run leaves no row. */
    EdgeCount last = {.time_s = instance->offset_s + instance->run_time_s,
                      .edges = afl_stat(instance->folder, "edges_found")};
    if (last.time_s >= 0 && last.edges > 0)
        g_array_append_val(output->edges, last);
}

static double start_of(const char *instance)
{
    return afl_stat(instance, "last_update") - afl_stat(instance, "run_time");
}

/* Each instance has a clock of its own. */
static void add_instances(History *output, GPtrArray *warnings)
{
    double first_start = NAN;
    for (guint i = 0; i < output->instances->len; i++)
        first_start = fmin(first_start, start_of(output->instances->pdata[i]));

    for (guint i = 0; i < output->instances->len; i++) {
        const char *folder = output->instances->pdata[i];
        Instance instance = {.folder = folder,
                             .offset_s = fmax(start_of(folder) - first_start, 0),
                             .run_time_s = afl_stat(folder, "run_time"),
                             .is_resumed = was_resumed(folder)};

        add_inputs(output, &instance, "queue" INPUT_NAMES, (SavedInput){0});
        add_inputs(output, &instance, "crashes*" INPUT_NAMES,
                   (SavedInput){.is_finding = true, .class = FINDING_CRASH});
        add_inputs(output, &instance, "hangs*" INPUT_NAMES,
                   (SavedInput){.is_finding = true, .class = FINDING_TIMEOUT});
        add_edges(output, &instance, warnings);
        output->length_s = fmax(output->length_s, instance.offset_s + instance.run_time_s);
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

History *afl_output_load(const char *folder, GPtrArray *warnings)
{
    g_autoptr(GPtrArray) queues = list_queues(folder);
    History *output = history_new();
    for (guint i = 0; i < queues->len; i++)
        g_ptr_array_add(output->instances, g_path_get_dirname(queues->pdata[i]));

    add_instances(output, warnings);
    g_array_sort(output->inputs, tick_compare);
    g_array_sort(output->edges, tick_compare);

    double last_s = NAN;
    for (guint i = 0; i < output->inputs->len; i++)
        if (isfinite(g_array_index(output->inputs, SavedInput, i).time_s))
            last_s = g_array_index(output->inputs, SavedInput, i).time_s;

    if (isnan(last_s)) {
        warning_add(warnings,
                    "%s: no input's name holds a time, so there is no timeline; the coverage is "
                    "that of all of them, in one sample",
                    folder);
        output->length_s = 1;
    }
    output->length_s = fmax(fmax(output->length_s, ceil(last_s)), 1);
    return output;
}

/* Only the input's name is taken from the campaign's command, never a place to write to. */
static void add_naming_options(GStrvBuilder *words, const char *instance, bool names_input)
{
    g_autofree char *command = afl_stat_text(instance, "command_line");
    g_auto(GStrv) used = g_strsplit(command ? command : "", " ", -1);

    for (char **word = used; names_input && *word && word[1] && !g_str_equal(*word, "--"); word++)
        if (text_in(*word, "-e -f"))
            g_strv_builder_add_many(words, *word, word[1], NULL);
}

Fuzzer *afl_output_fuzzer(const History *output, const char *const *target)
{
    g_autofree char *joined = g_strjoinv(" ", (char **)target);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "afl-fuzz", "-o", ".", NULL);
    if (output->instances->len)
        add_naming_options(builder, output->instances->pdata[0], strstr(joined, INPUT_MARK));
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)target);

    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(GStrv) environment = g_get_environ();
    g_autofree char *folder = path_resolve(".", NULL);
    return fuzzer_new((const char **)words, folder, environment);
}
