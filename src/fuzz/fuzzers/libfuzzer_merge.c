/* libFuzzer's -merge hands its paths to a shell, so we start its worker ourselves. That runs the
 * inputs which a control file lists, and appends their coverage to the file. Started again after a
 * crash, it goes on with the next input. */
#include "base/files.h"
#include "base/follow.h"
#include "fuzz/fuzzers/merge.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* Returns whether it came to its end without being cut off. */
static bool run_worker(const CorpusMerge *merge, const char *control)
{
    g_autoptr(Invocation) run = merge->fuzzer->kind->invocation(merge->fuzzer, 0);
    int place = strings_find(run->words, INPUT_MARK);
    g_ptr_array_remove_index(run->words, place);
    g_ptr_array_insert(run->words, place, g_strdup("-merge_inner=1"));
    g_ptr_array_insert(run->words, place, g_strconcat("-merge_control_file=", control, NULL));
    g_ptr_array_insert(run->words, place, g_strconcat("-artifact_prefix=", control, NULL));
    g_ptr_array_insert(run->words, place, g_strdup_printf("-timeout=%.0f", ceil(merge->limit_s)));

    invocation_add_options(run, "ASAN_OPTIONS", "detect_leaks=0:symbolize=0");
    g_auto(GStrv) argv = invocation_argv(run, "");

    gint64 size_before = 0;
    int status = 1;
    while (status > 0 && file_size(control) > size_before) {
        size_before = file_size(control);
        status = merge_run(merge, argv, run->environment);
    }
    return status >= 0;
}

/* The number of inputs, how many of them are in the corpus already, and then a path on each line.
 * A link stands in for a path that has a line end. */
static GString *control_text(const CorpusMerge *merge, const GPtrArray *paths)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u\n0\n", paths->len);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *link = merge_numbered_path(merge->scratch, i);
        bool is_linked = strchr(path, '\n') && symlink(path, link) == 0;
        g_string_append_printf(text, "%s\n", is_linked ? link : path);
    }
    return text;
}

static void note_numbers(CorpusMerge *merge, Gain *gain, const char *numbers,
                         void (*note)(CorpusMerge *, Gain *, guint))
{
    gain->kind = MAX(gain->kind, GAIN_NONE);

    for (char *end; *numbers == ' '; numbers = end) {
        guint number = (guint)g_ascii_strtoull(numbers, &end, 10);
        if (end == numbers)
            return;
        note(merge, gain, number);
    }
}

/* Input 3 has the lines "STARTED 3 SIZE", then "FT 3" with its new features, and "COV 3" with its
 * new edges. Returns the last input that was started, or NULL. */
static Gain *read_gains(CorpusMerge *merge, Follower *lines, Gain *gains, size_t count)
{
    Gain *last = NULL;
    const char *line;

    while ((line = follower_line(lines))) {
        char *rest;
        guint64 input = g_ascii_strtoull(line + strcspn(line, " "), &rest, 10);
        if (input >= count)
            continue;

        last = &gains[input];
        if (g_str_has_prefix(line, "STARTED "))
            last->kind = GAIN_FAILED;
        else if (g_str_has_prefix(line, "FT "))
            note_numbers(merge, last, rest, merge_note_feature);
        else if (g_str_has_prefix(line, "COV "))
            note_numbers(merge, last, rest, merge_note_edge);
    }
    return last;
}

void libfuzzer_merge(CorpusMerge *merge, const GPtrArray *paths, Gain *gains)
{
    g_autofree char *control = g_build_filename(merge->scratch, "control", NULL);
    g_autoptr(GString) text = control_text(merge, paths);
    if (!file_overwrite(control, text->str, text->len, NULL))
        return;

    bool has_finished = run_worker(merge, control);
    g_autoptr(Follower) lines = follower_new(control, (gint64)text->len);
    Gain *last = read_gains(merge, lines, gains, paths->len);
    if (last && last->kind == GAIN_FAILED && !has_finished)
        last->kind = GAIN_UNTRIED;
}
