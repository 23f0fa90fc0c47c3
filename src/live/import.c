#include "live/import.h"

#include "base/files.h"
#include "base/text.h"
#include "campaign/tables.h"
#include "live/fuzzers.h"
#include "live/triage.h"

#include <math.h>
#include <string.h>

#define MAX_SAMPLES 1000000

typedef struct {
    double time_s;
    char *path;
    bool is_crash;
} Saved;

/* An output folder may be an instance itself. */
static GPtrArray *find_instances(const char *output, GError **error)
{
    g_autoptr(GPtrArray) queues = folder_glob(output, "{queue,*/queue}");
    GPtrArray *instances = queues->len ? strings_new() : NULL;
    for (guint i = 0; i < queues->len; i++)
        g_ptr_array_add(instances, g_path_get_dirname(queues->pdata[i]));
    return instances
               ? instances
               : fail_null(error, "%s: is no output folder of AFL++; it has no queue/", output);
}

/* A resume renames an entry to time:0,...,orig:<old name>. NaN for a synced entry, which has no
 * time. */
static double time_in_name_s(const char *name)
{
    double time_s = NAN;
    for (const char *at = name; (at = strstr(at, "time:")); at++)
        time_s = fmax(time_s, g_ascii_strtod(at + 5, NULL) / 1000);
    return time_s == 0 && strstr(name, "sync:") ? NAN : time_s;
}

/* A synced entry waits for the end: the instance that found it has its true time. */
static size_t list_inputs(const char *instance, bool is_crash, double offset_s, GArray *saved)
{
    g_autoptr(GPtrArray) paths = afl_inputs(instance, is_crash ? "crashes*" : "queue");
    size_t timed = 0;
    for (guint i = 0; i < paths->len; i++) {
        double time_s = time_in_name_s(path_name(paths->pdata[i]));
        Saved input = {isnan(time_s) ? INFINITY : offset_s + time_s, g_strdup(paths->pdata[i]),
                       is_crash};
        g_array_append_val(saved, input);
        timed += !isnan(time_s);
    }
    return timed;
}

static int earlier_first(const void *a, const void *b)
{
    const Saved *left = a, *right = b;
    return (left->time_s > right->time_s) - (left->time_s < right->time_s);
}

/* Each instance has a clock of its own. Returns the campaign's length, or NaN when no name has a
 * time. */
static double list_campaign(const GPtrArray *instances, GArray *saved)
{
    g_autofree double *starts = g_new(double, instances->len),
                      *lengths = g_new(double, instances->len);
    double first_start = NAN, length_s = 0;
    for (guint i = 0; i < instances->len; i++) {
        lengths[i] = afl_stat(instances->pdata[i], "run_time");
        first_start = fmin(first_start,
                           starts[i] = afl_stat(instances->pdata[i], "last_update") - lengths[i]);
    }
    size_t timed = 0;
    for (guint i = 0; i < instances->len; i++) {
        double offset_s = fmax(starts[i] - first_start, 0);
        timed += list_inputs(instances->pdata[i], false, offset_s, saved) +
                 list_inputs(instances->pdata[i], true, offset_s, saved);
        length_s = fmax(length_s, offset_s + lengths[i]);
    }
    g_array_sort(saved, earlier_first);
    return timed ? MAX(MAX(length_s, ceil(g_array_index(saved, Saved, timed - 1).time_s)), 1) : NAN;
}

typedef struct {
    Record *record;
    Replayer *replayer;
    Triage *triage;
    Census *total;
    GHashTable *seen; /* ids of inputs */
    ImportTally *tally;
} Importing;

static void add_reached(Census *total, const Census *run)
{
    total->inputs++;
    for (guint i = 0; i < run->probes->len; i++) {
        const Probe *probe = run->probes->pdata[i];
        /* Both lists grow in the same order. */
        Probe *sum = i < total->probes->len ? total->probes->pdata[i]
                                            : census_add(total, probe->file, probe->function,
                                                         probe->line, probe->block);
        sum->inputs += probe->inputs > 0;
    }
}

static bool replay_input(Importing *im, const Saved *saved, double time_s, GError **error)
{
    g_autoptr(GString) input = file_read(saved->path, error);
    g_autofree char *id = input ? input_id(input) : NULL;
    if (!id || !g_hash_table_add(im->seen, g_strconcat(saved->is_crash ? "crash " : "", id, NULL)))
        return input != NULL;
    ReplayEnd end = REPLAY_CLEAN;
    g_autofree char *report =
        saved->is_crash ? triage_crash(im->triage, im->replayer, input, error) : NULL;
    if (saved->is_crash ? !report || !record_crash(im->record, time_s, id, report, error)
                        : !replayer_run(im->replayer, input, &end, error))
        return false;
    if (report && !*report)
        strings_add(im->tally->not_reproduced, saved->path);
    if (end == REPLAY_TIMED_OUT)
        strings_add(im->tally->timed_out, saved->path);
    ++*(saved->is_crash ? &im->tally->crashes : &im->tally->inputs);
    add_reached(im->total, replayer_census(im->replayer));
    return true;
}

static void saved_clear(void *saved)
{
    g_free(((Saved *)saved)->path);
}

bool import_afl(const char *output, Record *record, const ReplayOptions *replay, double sample_s,
                ImportTally *tally, GError **error)
{
    g_autoptr(GPtrArray) instances = find_instances(output, error);
    if (!instances)
        return false;
    tally->instances = instances->len;
    g_autoptr(GArray) saved = g_array_new(false, false, sizeof(Saved));
    g_array_set_clear_func(saved, saved_clear);
    double length_s = list_campaign(instances, saved);
    if (isnan(length_s))
        return fail(error, "%s: no input's name holds a time; AFL++ writes those, and AFL does not",
                    output);
    if (length_s / sample_s > MAX_SAMPLES)
        return fail(error, "%s: lasted %g s, which makes over %d samples; pass a longer --sample",
                    output, length_s, MAX_SAMPLES);
    g_autoptr(Replayer) replayer = replayer_new(replay, error);
    g_autoptr(Triage) triage = triage_new(record->folder);
    g_autoptr(Census) total = census_new();
    g_autoptr(GHashTable) seen = string_map_new(NULL);
    Importing importing = {record, replayer, triage, total, seen, tally};
    const Saved *next = (Saved *)saved->data, *end = next + saved->len;
    for (size_t sample = 1; replayer && record_length_s(record) < length_s; sample++) {
        double time_s = MIN(sample * sample_s, length_s);
        for (; next < end && MIN(next->time_s, length_s) <= time_s; next++)
            if (!replay_input(&importing, next, MIN(next->time_s, length_s), error))
                return false;
        if (!record_sample(record, time_s, total, error))
            return false;
    }
    return replayer != NULL;
}
