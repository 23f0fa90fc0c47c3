#include "campaign/fuzztastic.h"

#include "base/files.h"
#include "base/text.h"
#include "campaign/coverage_report.h"
#include "stats/summary.h"

#include <math.h>
#include <string.h>

#define USUAL_INTERVAL_S 900

typedef struct {
    Trial *trial;
    const Blocks *blocks;
    GPtrArray *warnings;
    CoverageReport report;
    size_t n_blocks;
    double last_in_file_s;
    double *first_covered_s; /* for each block */
} Reading;

double fuzztastic_epoch(const char *name)
{
    if (!g_str_has_prefix(name, "ft_cov_") || !g_ascii_isdigit(name[7]))
        return -1;
    char *end;
    double epoch = g_ascii_strtod(name + 7, &end);
    return text_in(end + (*end == '.'), "json json.gz json.xz") ? epoch : -1;
}

static bool add_report(Reading *r, const char *place, double time_s, GError **error)
{
    size_t count = r->report.blocks;
    if (!r->first_covered_s) {
        r->n_blocks = r->blocks ? r->blocks->function_of->len : count;
        r->first_covered_s = g_new(double, r->n_blocks + 1);
        for (size_t i = 0; i < r->n_blocks; i++)
            r->first_covered_s[i] = INFINITY;
    }
    if (r->report.changes && !r->blocks)
        return fail(error, "%s: holds only changes; name the campaign's folder, not this file",
                    place);
    if (count > r->n_blocks || (count < r->n_blocks && !(r->blocks && r->blocks->can_grow)))
        return fail(
            error, "%s: has %zu counts, but %s has %zu blocks; are they of different builds?",
            place, count, r->blocks ? r->blocks->path : "the report before it", r->n_blocks);
    if (isnan(time_s))
        return fail(error, "%s: has no \"elapsed_time\", and the file's name gives no time", place);
    if (time_s < r->last_in_file_s)
        return fail(error,
                    "%s: the time falls from %g to %g s, so the file holds several runs; give each "
                    "a file of its own",
                    place, r->last_in_file_s, time_s);
    r->last_in_file_s = time_s;

    const double times[2] = {INFINITY, time_s};
    for (size_t i = 0; i < count; i++)
        r->first_covered_s[i] = MIN(r->first_covered_s[i], times[r->report.covered[i]]);

    const char *changes = r->report.changes;
    for (guint64 block, inputs; coverage_report_next_change(&changes, &block, &inputs);) {
        if (block >= r->n_blocks)
            return fail(error,
                        "%s: names an unknown block; is its list of blocks of another build?",
                        place);
        r->first_covered_s[block] = MIN(r->first_covered_s[block], times[inputs > 0]);
    }

    Tick tick = tick_at(time_s);
    tick.inputs = r->report.inputs;
    tick.cpu_s = r->report.cpu_s;
    if (r->trial->unit == UNIT_EDGES)
        tick.values[MEASURE_COVERAGE] = r->report.edges;
    g_array_append_val(r->trial->samples, tick);
    return true;
}

static bool read_report(Reading *r, const char *place, const char *text, size_t length,
                        double time_by_name_s, GError **error)
{
    ReportState state = coverage_report_scan(&r->report, text, length);
    if (state == REPORT_MALFORMED)
        return fail(error,
                    "%s: not a FuzzTastic report: expected an object whose \"coverage\" is a list "
                    "of whole numbers",
                    place);
    if (state == REPORT_WHOLE)
        return add_report(r, place,
                          isnan(r->report.elapsed_s) ? time_by_name_s : r->report.elapsed_s, error);
    warning_add(r->warnings, "%s: the report is cut off, and is skipped", place);
    return true;
}

static bool read_file(Reading *r, const char *path, double time_by_name_s, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(Input) input = input_open(path, &cause);
    size_t length = 0, number = 0;
    r->last_in_file_s = 0;
    const char *text = input ? input_head(input, &length) : "";
    /* A report that is laid out over several lines starts with a line that holds no array. */
    bool is_whole_file =
        input && (isfinite(time_by_name_s) && (length == 0 || text[strcspn(text, "[\n")] == '\n' ||
                                               strstr(text, "[\n") || strstr(text, "[\r")));
    while (input && (text = is_whole_file ? input_rest(input, &length, &cause)
                                          : input_line(input, &length, &cause))) {
        g_autofree char *place = g_strdup_printf("%s:%zu", path, ++number);
        if ((is_whole_file || strspn(text, " \t\r\n") < length) &&
            !read_report(r, place, text, length, time_by_name_s, error))
            return false;
        if (is_whole_file)
            break;
    }
    if (cause && cause->domain != INPUT_DAMAGED)
        return fail(error, "%s", cause->message);
    if (cause)
        warning_add(r->warnings, "%s; the rest of it is skipped", cause->message);
    return true;
}

/* Names give only clock times. The first report is written one interval after the start. */
static double start_epoch(const GPtrArray *files)
{
    g_autofree double *epochs = g_new(double, files->len);
    for (guint i = 0; i < files->len; i++)
        epochs[i] = fuzztastic_epoch(path_name(files->pdata[i]));
    doubles_sort(epochs, files->len);
    double first = epochs[0];
    for (guint i = 1; i < files->len; i++)
        epochs[i - 1] = epochs[i] - epochs[i - 1];
    doubles_sort(epochs, files->len - 1);
    return first < 0 ? NAN
                     : first - (files->len > 1 ? epochs[(files->len - 1) / 2] : USUAL_INTERVAL_S);
}

/* Counts at each sample the things, or the `chosen` ones, that were first seen by then. */
static void fill_measure(Trial *trial, Measure measure, const double *first_s, const bool *chosen,
                         size_t count)
{
    g_autofree double *fresh = g_new0(double, trial->samples->len);
    for (size_t i = 0; i < count; i++)
        if (isfinite(first_s[i]) && (!chosen || chosen[i]))
            fresh[MAX(trial_sample_before(trial, first_s[i]), 0)]++;
    double total = 0;
    for (guint i = 0; i < trial->samples->len; i++)
        g_array_index(trial->samples, Tick, i).values[measure] = total += fresh[i];
}

static void fill_measures(const Reading *r, const bool *flagged)
{
    Trial *trial = r->trial;
    if (trial->is_own && !r->n_blocks)
        return;

    /* Ours has one block for each function, and those stand in if the fuzzer told no edges. */
    if (trial->unit == UNIT_EDGES && isnan(trial_end(trial)->values[MEASURE_COVERAGE]))
        trial->unit = UNIT_FUNCTIONS;
    if (trial->unit != UNIT_EDGES)
        fill_measure(trial, MEASURE_COVERAGE, r->first_covered_s, NULL, r->n_blocks);
    if (!r->blocks)
        return;

    size_t count = r->blocks->functions->len;
    g_autofree double *first_s = g_new(double, count + 1);
    for (size_t i = 0; i <= count; i++)
        first_s[i] = INFINITY;
    for (size_t block = 0; block < r->n_blocks; block++) {
        double *function_s = &first_s[g_array_index(r->blocks->function_of, guint32, block)];
        *function_s = MIN(*function_s, r->first_covered_s[block]);
    }
    fill_measure(r->trial, MEASURE_FUNCTIONS, first_s + 1, NULL, count);
    if (flagged)
        fill_measure(r->trial, MEASURE_VULNERABLE, first_s + 1, flagged, count);
}

static bool read_files(Reading *reading, const GPtrArray *files, GError **error)
{
    double start = start_epoch(files);
    bool read = true;
    for (guint i = 0; read && i < files->len; i++)
        read = read_file(reading, files->pdata[i],
                         fuzztastic_epoch(path_name(files->pdata[i])) - start, error);

    trial_finish(reading->trial);
    g_free(reading->report.covered);
    return read;
}

bool fuzztastic_load(Trial *trial, const GPtrArray *files, const Blocks *blocks,
                     const bool *flagged, GPtrArray *warnings, GError **error)
{
    Reading reading = {.trial = trial, .blocks = blocks, .warnings = warnings};
    bool read = read_files(&reading, files, error);
    if (read && trial->samples->len)
        fill_measures(&reading, flagged);

    g_free(reading.first_covered_s);
    return read;
}

bool *fuzztastic_reach(Trial *trial, const GPtrArray *files, const Blocks *blocks,
                       GPtrArray *warnings, GError **error)
{
    Reading reading = {.trial = trial, .blocks = blocks, .warnings = warnings};
    bool *is_reached =
        read_files(&reading, files, error) ? g_new0(bool, blocks->functions->len + 1) : NULL;

    for (size_t block = 0; is_reached && block < reading.n_blocks; block++) {
        guint32 function = g_array_index(blocks->function_of, guint32, block);
        if (function && isfinite(reading.first_covered_s[block]))
            is_reached[function - 1] = true;
    }
    g_free(reading.first_covered_s);
    return is_reached;
}
