/* Magma's results: fuzzer, library, program and run, and in each the second at which each planted
 * bug was "triggered". They have neither samples nor the trials' length. */
#include "base/json.h"
#include "base/text.h"
#include "campaign/tables.h"

#include <math.h>
#include <string.h>

#define LEVELS 4
#define DAY_S 86400
#define SAMPLE_S 900
/* Until the first of those, since many bugs come at once. */
#define EARLY_SAMPLE_S 60
/* Its monitor looks once more after the end. */
#define OVERRUN_S 600
#define MAX_DAYS 60

typedef struct {
    const char *path;
    const char *names[LEVELS];
    GPtrArray *trials;
    double last_s;
} Reading;

bool magma_recognise(const Input *input)
{
    size_t length;
    return g_regex_match_simple(
        "^\\s*(\\{\\s*\"[^\"]*\"\\s*:\\s*){4,5}\\{\\s*\"(reached|triggered)\"",
        input_head(input, &length), G_REGEX_RAW, 0);
}

static bool read_times(Reading *r, json_t *times, Trial *trial, GError **error)
{
    for (void *at = json_object_iter(times); at; at = json_object_iter_next(times, at)) {
        const char *bug = json_object_iter_key(at);
        const json_t *time = json_object_iter_value(at);
        double time_s = json_is_number(time) ? json_number_value(time) : -1;
        if (time_s < 0 || time_s > MAX_DAYS * DAY_S)
            return fail(error, "%s: %s/%s/%s/%s: the time of %s must be 0 to %d days, in seconds",
                        r->path, r->names[0], r->names[1], r->names[2], r->names[3], bug, MAX_DAYS);

        r->last_s = MAX(r->last_s, time_s);
        if (trial)
            trial_add_crash(trial, (RecordedCrash){.time_s = time_s, .bug = g_strdup(bug)});
    }
    return true;
}

static bool read_run(Reading *r, const json_t *run, GError **error)
{
    g_autofree char *subject = g_strconcat(r->names[1], "_", r->names[2], NULL);
    Trial *trial = trial_new(subject, r->names[0], r->names[3]);

    g_ptr_array_add(r->trials, trial);
    trial_record_crashes(trial);
    return read_times(r, json_at(run, "reached"), NULL, error) &&
           read_times(r, json_at(run, "triggered"), trial, error);
}

static bool read_level(Reading *r, json_t *object, size_t level, GError **error)
{
    if (!json_is_object(object))
        return fail(error, "%s: expected objects by fuzzer, library, program and run", r->path);
    if (level == LEVELS)
        return read_run(r, object, error);

    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        r->names[level] = json_object_iter_key(at);
        if (!read_level(r, json_object_iter_value(at), level + 1, error))
            return false;
    }
    return true;
}

static void add_samples(Trial *trial, int length_s)
{
    for (int time_s = 0; time_s < length_s;) {
        time_s += time_s < SAMPLE_S ? EARLY_SAMPLE_S : SAMPLE_S;
        Tick tick = tick_at(time_s);
        g_array_append_val(trial->samples, tick);
    }
    trial_finish(trial);
}

bool magma_load(const Source *source, GPtrArray *trials, GError **error)
{
    Reading reading = {.path = source->files->pdata[0], .trials = trials};
    guint first = trials->len;
    g_autoptr(json_t) document = json_read_file(reading.path, error);
    json_t *results = json_at(document, "results");
    if (!document || !read_level(&reading, results ? results : document, 0, error))
        return false;

    int days = (int)MAX(ceil((reading.last_s - OVERRUN_S) / DAY_S), 1);
    for (guint i = first; i < trials->len; i++)
        add_samples(trials->pdata[i], days * DAY_S);
    return true;
}
