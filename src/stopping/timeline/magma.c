/* Magma's results: fuzzer, library, program and run, and in each the second at which each planted
 * bug was "triggered". They have neither samples nor the trials' length. */
#include "base/json.h"
#include "base/text.h"
#include "stopping/timeline/tables.h"

#include <math.h>
#include <string.h>

#define DAY_S 86400
#define SAMPLE_S 900
/* Samples are closer up to SAMPLE_S, since many bugs come right at the start. */
#define EARLY_SAMPLE_S 60
/* Magma's monitor looks once more after the end, so a time can lie a little beyond it. */
#define OVERRUN_S 600
#define MAX_DAYS 60

/* The levels of the nested objects. */
enum {
    FUZZER,
    LIBRARY,
    PROGRAM,
    RUN,
    N_LEVELS
};

typedef struct {
    const char *path;
    const char *names[N_LEVELS]; /* the keys that lead to the present run */
    GPtrArray *trials;
    double last_s; /* the latest time in the file */
} MagmaReader;

bool magma_recognise(const Input *input)
{
    size_t length;
    return g_regex_match_simple(
        "^\\s*(\\{\\s*\"[^\"]*\"\\s*:\\s*){4,5}\\{\\s*\"(reached|triggered)\"",
        input_head(input, &length), G_REGEX_RAW, 0);
}

/* Adds each bug as a crash of `trial`. For NULL, the times count only towards the length. */
static bool read_times(MagmaReader *reader, json_t *times, Trial *trial, GError **error)
{
    for (void *at = json_object_iter(times); at; at = json_object_iter_next(times, at)) {
        const char *bug = json_object_iter_key(at);
        const json_t *time = json_object_iter_value(at);
        double time_s = json_number_value(time);
        if (!json_is_number(time) || time_s < 0 || time_s > MAX_DAYS * DAY_S)
            return fail(error, "%s: %s/%s/%s/%s: the time of %s must be 0 to %d days, in seconds",
                        reader->path, reader->names[FUZZER], reader->names[LIBRARY],
                        reader->names[PROGRAM], reader->names[RUN], bug, MAX_DAYS);

        reader->last_s = MAX(reader->last_s, time_s);
        if (trial)
            trial_add_crash(trial, (RecordedCrash){.time_s = time_s, .bug = g_strdup(bug)});
    }
    return true;
}

static bool read_run(MagmaReader *reader, const json_t *run, GError **error)
{
    g_autofree char *subject =
        g_strconcat(reader->names[LIBRARY], "_", reader->names[PROGRAM], NULL);
    Trial *trial = trial_new(subject, reader->names[FUZZER], reader->names[RUN]);
    g_ptr_array_add(reader->trials, trial);
    trial_record_crashes(trial);

    if (!read_times(reader, json_at(run, "reached"), NULL, error))
        return false;
    return read_times(reader, json_at(run, "triggered"), trial, error);
}

static bool read_level(MagmaReader *reader, json_t *object, size_t level, GError **error)
{
    if (!json_is_object(object))
        return fail(error, "%s: expected objects by fuzzer, library, program and run",
                    reader->path);
    if (level == N_LEVELS)
        return read_run(reader, object, error);

    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        reader->names[level] = json_object_iter_key(at);
        if (!read_level(reader, json_object_iter_value(at), level + 1, error))
            return false;
    }
    return true;
}

static void add_samples(Trial *trial, int length_s)
{
    int time_s = 0;
    while (time_s < length_s) {
        time_s += time_s < SAMPLE_S ? EARLY_SAMPLE_S : SAMPLE_S;
        Tick tick = tick_at(time_s);
        g_array_append_val(trial->samples, tick);
    }

    trial_finish(trial);
}

bool magma_load(const Source *source, GPtrArray *trials, GError **error)
{
    MagmaReader reader = {.path = source->files->pdata[0], .trials = trials};
    guint first = trials->len;
    g_autoptr(json_t) document = json_read_file(reader.path, error);
    if (!document)
        return false;

    json_t *results = json_at(document, "results");
    if (!read_level(&reader, results ? results : document, FUZZER, error))
        return false;

    int days = (int)MAX(ceil((reader.last_s - OVERRUN_S) / DAY_S), 1);
    for (guint i = first; i < trials->len; i++)
        add_samples(trials->pdata[i], days * DAY_S);
    return true;
}
