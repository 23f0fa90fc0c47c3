#include "stopping/timeline/fuzztastic.h"

#include "base/files.h"
#include "base/text.h"
#include "stats/summary.h"
#include "stopping/timeline/coverage_report.h"

#include <math.h>
#include <string.h>

#define REPORT_PREFIX "ft_cov_"
#define USUAL_INTERVAL_S 900

typedef struct {
    Trial *trial;
    const Blocks *blocks; /* may be NULL */
    GPtrArray *warnings;
    CoverageReport report; /* the one that was scanned last */
    double last_in_file_s; /* the time of the report before it in the same file */
    size_t n_blocks;
    double *first_covered_s; /* for each block; infinite until it is covered */
} FuzzTasticReader;

double fuzztastic_epoch(const char *name)
{
    if (!g_str_has_prefix(name, REPORT_PREFIX))
        return -1;

    const char *digits = name + strlen(REPORT_PREFIX);
    if (!g_ascii_isdigit(*digits))
        return -1;

    /* After a whole number, strtod takes the extension's dot too. */
    char *extension;
    double epoch = g_ascii_strtod(digits, &extension);
    if (*extension == '.')
        extension++;
    return text_is_one_of(extension, "json json.gz json.xz") ? epoch : -1;
}

static double *infinite_times(size_t count)
{
    double *times_s = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        times_s[i] = INFINITY;
    return times_s;
}

/* Without metadata, the first report says how many blocks there are. */
static void set_up_blocks(FuzzTasticReader *reader)
{
    if (reader->blocks)
        reader->n_blocks = reader->blocks->function_of->len;
    else
        reader->n_blocks = reader->report.blocks;

    /* One to spare, so that the array is not NULL even without blocks. */
    reader->first_covered_s = infinite_times(reader->n_blocks + 1);
}

static bool check_report(const FuzzTasticReader *reader, const char *place, double time_s,
                         GError **error)
{
    const Blocks *blocks = reader->blocks;
    if (reader->report.changes && !blocks)
        return fail(error, "%s: holds only changes; name the campaign's folder, not this file",
                    place);

    size_t count = reader->report.blocks;
    bool may_have_fewer = blocks && blocks->can_grow;
    if (count > reader->n_blocks || (count < reader->n_blocks && !may_have_fewer))
        return fail(error,
                    "%s: has %zu counts, but %s has %zu blocks; are they of different builds?",
                    place, count, blocks ? blocks->path : "the report before it", reader->n_blocks);

    if (isnan(time_s))
        return fail(error, "%s: has no \"elapsed_time\", and the file's name gives no time", place);
    if (time_s < reader->last_in_file_s)
        return fail(error,
                    "%s: the time falls from %g to %g s, so the file holds several runs; give each "
                    "a file of its own",
                    place, reader->last_in_file_s, time_s);
    return true;
}

static void note_counts(FuzzTasticReader *reader, double time_s)
{
    const guint8 *covered = reader->report.covered;
    double *first_s = reader->first_covered_s;

    /* A look-up in place of a branch, which the processor could not predict in this hot loop. */
    const double time_if_covered_s[2] = {INFINITY, time_s};
    for (size_t i = 0; i < reader->report.blocks; i++)
        first_s[i] = MIN(first_s[i], time_if_covered_s[covered[i]]);
}

static bool note_changes(FuzzTasticReader *reader, const char *place, double time_s, GError **error)
{
    const char *changes = reader->report.changes;
    guint64 block, inputs;

    while (coverage_report_next_change(&changes, &block, &inputs)) {
        if (block >= reader->n_blocks)
            return fail(error,
                        "%s: names an unknown block; is its list of blocks of another build?",
                        place);
        if (inputs > 0)
            reader->first_covered_s[block] = MIN(reader->first_covered_s[block], time_s);
    }
    return true;
}

static bool add_report(FuzzTasticReader *reader, const char *place, double time_s, GError **error)
{
    if (!reader->first_covered_s)
        set_up_blocks(reader);
    if (!check_report(reader, place, time_s, error))
        return false;
    reader->last_in_file_s = time_s;

    note_counts(reader, time_s);
    if (!note_changes(reader, place, time_s, error))
        return false;

    Tick tick = tick_at(time_s);
    tick.inputs = reader->report.inputs;
    tick.cpu_s = reader->report.cpu_s;
    if (reader->trial->unit == UNIT_EDGES)
        tick.values[MEASURE_COVERAGE] = reader->report.edges;
    g_array_append_val(reader->trial->samples, tick);
    return true;
}

static bool read_report(FuzzTasticReader *reader, const char *place, const char *text,
                        size_t length, double time_by_name_s, GError **error)
{
    ReportState state = coverage_report_scan(&reader->report, text, length);
    if (state == REPORT_MALFORMED)
        return fail(error,
                    "%s: not a FuzzTastic report: expected an object whose \"coverage\" is a list "
                    "of whole numbers",
                    place);
    if (state == REPORT_CUT_OFF) {
        warning_add(reader->warnings, "%s: the report is cut off, and is skipped", place);
        return true;
    }

    double time_s = reader->report.elapsed_s;
    if (isnan(time_s))
        time_s = time_by_name_s;
    return add_report(reader, place, time_s, error);
}

/* In a report that is laid out over several lines, a line ends before the array or just after its
 * bracket. An empty file counts too, so that it is reported as cut off. */
static bool is_laid_out_over_lines(const Input *input)
{
    size_t length;
    const char *head = input_head(input, &length);
    if (length == 0)
        return true;

    bool ends_before_array = head[strcspn(head, "[\n")] == '\n';
    return ends_before_array || strstr(head, "[\n") || strstr(head, "[\r");
}

/* A failure to read the input goes to `cause`, and a bad report to `error`. */
static bool read_reports(FuzzTasticReader *reader, Input *input, const char *path,
                         double time_by_name_s, GError **cause, GError **error)
{
    const char *text;
    size_t length;

    if (isfinite(time_by_name_s) && is_laid_out_over_lines(input)) {
        text = input_rest(input, &length, cause);
        if (!text)
            return true;

        g_autofree char *place = g_strdup_printf("%s:1", path);
        return read_report(reader, place, text, length, time_by_name_s, error);
    }

    size_t line = 0;
    while ((text = input_line(input, &length, cause))) {
        line++;
        bool is_blank = strspn(text, " \t\r\n") >= length;
        if (is_blank)
            continue;

        g_autofree char *place = g_strdup_printf("%s:%zu", path, line);
        if (!read_report(reader, place, text, length, time_by_name_s, error))
            return false;
    }
    return true;
}

static bool read_file(FuzzTasticReader *reader, const char *path, double time_by_name_s,
                      GError **error)
{
    reader->last_in_file_s = 0;

    g_autoptr(GError) cause = NULL;
    g_autoptr(Input) input = input_open(path, &cause);
    if (input) {
        if (!read_reports(reader, input, path, time_by_name_s, &cause, error))
            return false;
    }

    if (!cause)
        return true;
    if (cause->domain != INPUT_DAMAGED)
        return fail(error, "%s", cause->message);

    warning_add(reader->warnings, "%s; the rest of it is skipped", cause->message);
    return true;
}

static double median_gap_s(const double *sorted_epochs, size_t count)
{
    size_t gaps = count - 1;
    g_autofree double *gaps_s = g_new(double, gaps);
    for (size_t i = 0; i < gaps; i++)
        gaps_s[i] = sorted_epochs[i + 1] - sorted_epochs[i];

    doubles_sort(gaps_s, gaps);
    return gaps_s[gaps / 2];
}

/* When the trial began, or NaN unless all files are named as reports. Their names give only clock
 * times, and the first report is written one interval after the start. */
static double start_epoch(const GPtrArray *files)
{
    if (!files->len)
        return NAN;

    g_autofree double *epochs = g_new(double, files->len);
    for (guint i = 0; i < files->len; i++)
        epochs[i] = fuzztastic_epoch(path_name(files->pdata[i]));
    doubles_sort(epochs, files->len);

    if (epochs[0] < 0)
        return NAN;
    if (files->len == 1)
        return epochs[0] - USUAL_INTERVAL_S;
    return epochs[0] - median_gap_s(epochs, files->len);
}

/* Sets the measure at each sample to how many blocks or functions were covered by then. Only the
 * `chosen` ones count, unless that is NULL. */
static void fill_measure(Trial *trial, Measure measure, const double *first_s, const bool *chosen,
                         size_t count)
{
    g_autofree double *newly_covered = g_new0(double, trial->samples->len);
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(first_s[i]) || (chosen && !chosen[i]))
            continue;

        gssize sample = trial_sample_before(trial, first_s[i]);
        newly_covered[MAX(sample, 0)]++;
    }

    double total = 0;
    for (guint i = 0; i < trial->samples->len; i++) {
        total += newly_covered[i];
        g_array_index(trial->samples, Tick, i).values[measure] = total;
    }
}

/* For each function, when the first of its blocks was covered. */
static double *functions_first_covered_s(const FuzzTasticReader *reader)
{
    const Blocks *blocks = reader->blocks;
    double *first_s = infinite_times(blocks->functions->len);

    for (size_t block = 0; block < reader->n_blocks; block++) {
        guint32 function = g_array_index(blocks->function_of, guint32, block);
        if (function)
            first_s[function - 1] = MIN(first_s[function - 1], reader->first_covered_s[block]);
    }
    return first_s;
}

static void fill_measures(const FuzzTasticReader *reader, const bool *flagged)
{
    Trial *trial = reader->trial;
    if (trial->is_own && !reader->n_blocks)
        return;

    /* vpfuzz records one block for each function. Those stand in if the fuzzer told no edges. */
    if (trial->unit == UNIT_EDGES && isnan(trial_end(trial)->values[MEASURE_COVERAGE]))
        trial->unit = UNIT_FUNCTIONS;
    if (trial->unit != UNIT_EDGES)
        fill_measure(trial, MEASURE_COVERAGE, reader->first_covered_s, NULL, reader->n_blocks);
    if (!reader->blocks)
        return;

    size_t functions = reader->blocks->functions->len;
    g_autofree double *first_s = functions_first_covered_s(reader);
    fill_measure(trial, MEASURE_FUNCTIONS, first_s, NULL, functions);
    if (flagged)
        fill_measure(trial, MEASURE_VULNERABLE, first_s, flagged, functions);
}

static bool read_files(FuzzTasticReader *reader, const GPtrArray *files, GError **error)
{
    double start = start_epoch(files);
    bool is_read = true;
    for (guint i = 0; is_read && i < files->len; i++) {
        const char *path = files->pdata[i];
        double time_by_name_s = fuzztastic_epoch(path_name(path)) - start;
        is_read = read_file(reader, path, time_by_name_s, error);
    }

    trial_finish(reader->trial);
    g_free(reader->report.covered);
    return is_read;
}

bool fuzztastic_load(Trial *trial, const GPtrArray *files, const Blocks *blocks,
                     const bool *flagged, GPtrArray *warnings, GError **error)
{
    FuzzTasticReader reader = {.trial = trial, .blocks = blocks, .warnings = warnings};
    bool is_read = read_files(&reader, files, error);
    if (is_read && trial->samples->len)
        fill_measures(&reader, flagged);

    g_free(reader.first_covered_s);
    return is_read;
}

static bool *reached_functions(const FuzzTasticReader *reader)
{
    size_t functions = reader->blocks->functions->len;
    g_autofree double *first_s = functions_first_covered_s(reader);

    /* One to spare, since NULL would mean a failure. */
    bool *is_reached = g_new0(bool, functions + 1);
    for (size_t i = 0; i < functions; i++)
        is_reached[i] = isfinite(first_s[i]);
    return is_reached;
}

bool *fuzztastic_reach(Trial *trial, const GPtrArray *files, const Blocks *blocks,
                       GPtrArray *warnings, GError **error)
{
    FuzzTasticReader reader = {.trial = trial, .blocks = blocks, .warnings = warnings};
    bool *is_reached = NULL;
    if (read_files(&reader, files, error))
        is_reached = reached_functions(&reader);

    g_free(reader.first_covered_s);
    return is_reached;
}
