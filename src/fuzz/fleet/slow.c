#include "fuzz/fleet/slow.h"

#include "base/files.h"
#include "base/process.h"
#include "base/waiting.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/timings.h"

#include <math.h>

/* libFuzzer and honggfuzz count in whole seconds. */
#define SHORTEST_LIMIT_S 1.0
#define TIMES_THE_ORDINARY 3

double slow_limit_for(double seconds)
{
    return fmax(ceil(TIMES_THE_ORDINARY * seconds), SHORTEST_LIMIT_S);
}

/* A harness may set itself up at the first input that needs it. So the input runs twice in one
 * process, and is slow only if the second run is. Else the limit must allow for the first. */
static Rerun run_twice(Checker *checker, const GString *input, gint64 deadline, double *limit_s,
                       bool *is_slow)
{
    const GString *twice[] = {input, input};
    double seconds[G_N_ELEMENTS(twice)] = {0};
    size_t runs = checker->invocation->driver == DRIVER_NONE ? 1 : G_N_ELEMENTS(twice);

    RerunOptions options = checker_options(checker);
    options.seconds = seconds;
    options.later_s = *limit_s;
    options.deadline = deadline;
    Rerun rerun = checker_run_with(checker, twice, runs, &options);

    *is_slow = rerun.end != RERUN_CLEAN || seconds[runs - 1] > *limit_s;
    if (!*is_slow && seconds[0] > *limit_s)
        *limit_s = slow_limit_for(seconds[0]);
    return rerun;
}

/* Inputs without a timing are the fastest. */
static double median_s(const char *folder, const GArray *sorted)
{
    size_t middle = corpus_count(folder, SHELF_CORPUS) / 2;
    return middle < sorted->len ? g_array_index(sorted, Timing, middle).seconds : 0;
}

/* Once one input has proved slow, the times of the others are taken as they are. */
bool slow_set_aside(Checker *checker, double *limit_s, double *load_s, GError **error)
{
    const char *folder = checker->folder;
    g_autoptr(GArray) timings = timings_read(folder);
    bool is_slow = false;
    timings_sort(timings);
    if (timings->len)
        *limit_s = fmax(*limit_s, slow_limit_for(median_s(folder, timings)));

    for (guint i = timings->len; i-- > 0 && !interrupts_pending();) {
        const Timing *timing = &g_array_index(timings, Timing, i);
        if (timing->seconds <= *limit_s)
            continue;

        if (!is_slow) {
            g_autoptr(GString) input = file_read_or_empty(folder, timing->stored);
            g_auto(Rerun) rerun = run_twice(checker, input, 0, limit_s, &is_slow);
        }
        if (interrupts_pending())
            break;

        if (is_slow)
            *load_s = fmax(*load_s - timing->seconds, 0);
        if (is_slow ? !corpus_move(folder, timing->stored, SHELF_SLOW, error)
                    : !timings_note(folder, corpus_stored_name(timing->stored), 0, error))
            return false;
    }
    return true;
}

bool slow_keep_cut(const char *folder, const GString *input, GError **error)
{
    g_autofree char *name = corpus_name_of(input);
    g_autofree char *stored = corpus_stored_path(SHELF_CUT, name);

    if (corpus_count(folder, SHELF_CUT) < MAX_CUT_INPUTS &&
        !file_write_below(folder, stored, input, error))
        return false;
    return corpus_move_copy(folder, input, SHELF_SLOW, error);
}

/* The input is on the shelf of slow ones too if it was in the corpus. That copy goes where the run
 * shows it to belong. */
bool slow_finish_cut(Checker *checker, double time_s, double *limit_s, GError **error)
{
    g_autoptr(GPtrArray) waiting = corpus_list(checker->folder, SHELF_CUT);
    if (!waiting->len)
        return true;

    const char *stored = waiting->pdata[g_random_int_range(0, (gint32)waiting->len)];
    g_autoptr(GString) input = file_read_or_empty(checker->folder, stored);
    bool is_slow = true;
    gint64 deadline = deadline_after(time_s);
    g_auto(Rerun) rerun = run_twice(checker, input, deadline, limit_s, &is_slow);

    if (interrupts_pending())
        return fail(error, "it was interrupted");
    if (rerun.end == RERUN_CUT_SHORT && rerun.last == 0 && g_get_monotonic_time() > deadline)
        return true;

    ArtifactClass class = checker_class_of(&rerun);
    Shelf shelf = is_slow ? SHELF_SLOW : SHELF_CORPUS;
    g_autofree char *copy = corpus_stored_path(SHELF_SLOW, corpus_stored_name(stored));
    if (!checker_save(checker, input, &rerun, rerun.last == 0 ? REPEAT_YES : REPEAT_NO, error) ||
        !corpus_move(checker->folder, copy, class < N_ARTIFACT_CLASSES ? (Shelf) class : shelf,
                     error))
        return false;

    g_autofree char *path = g_build_filename(checker->folder, stored, NULL);
    return file_remove(path, error);
}
