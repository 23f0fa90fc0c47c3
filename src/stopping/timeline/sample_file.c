#include "stopping/timeline/sample_file.h"

#include "base/files.h"
#include "base/input.h"
#include "stopping/timeline/coverage_report.h"

#include <math.h>
#include <string.h>

/* Enough for a comma and any guint64. */
#define NUMBER_BYTES 24

Sample *sample_new(void)
{
    Sample *sample = g_new(Sample, 1);
    *sample = (Sample){.inputs = NAN,
                       .cpu_s = NAN,
                       .edges = NAN,
                       .counts = g_array_new(false, true, sizeof(guint64))};
    return sample;
}

void sample_free(Sample *sample)
{
    if (!sample)
        return;

    g_array_unref(sample->counts);
    g_free(sample);
}

static guint64 *count_at(Sample *sample, size_t block)
{
    if (block >= sample->counts->len)
        g_array_set_size(sample->counts, block + 1);
    return &g_array_index(sample->counts, guint64, block);
}

static void put_head(GString *out, const Sample *sample, const char *list)
{
    g_string_append_printf(out, "{\"elapsed_time\": %.15g", sample->time_s);
    if (!isnan(sample->inputs))
        g_string_append_printf(out, ", \"inputs\": %.0f", sample->inputs);
    if (!isnan(sample->cpu_s))
        g_string_append_printf(out, ", \"cpu_s\": %.2f", sample->cpu_s);
    if (sample->edges > 0)
        g_string_append_printf(out, ", \"edges\": %.0f", sample->edges);

    g_string_append_printf(out, ", \"%s\": [", list);
}

/* Appends an element of a list. With printf, this would take most of an export's time. */
static void put_number(GString *out, guint64 number)
{
    char text[NUMBER_BYTES];
    size_t start = sizeof text;
    do {
        start--;
        text[start] = (char)('0' + number % 10);
        number /= 10;
    } while (number);

    bool is_first = out->str[out->len - 1] == '[';
    if (!is_first) {
        start--;
        text[start] = ',';
    }

    g_string_append_len(out, &text[start], (gssize)(sizeof text - start));
}

void sample_put_whole(GString *out, const Sample *sample)
{
    put_head(out, sample, "coverage");
    for (guint i = 0; i < sample->counts->len; i++)
        put_number(out, g_array_index(sample->counts, guint64, i));
    g_string_append(out, "]}\n");
}

void sample_put_changes(GString *out, const Sample *sample, Sample *written)
{
    put_head(out, sample, "changes");

    for (guint i = 0; i < sample->counts->len; i++) {
        guint64 count = g_array_index(sample->counts, guint64, i);
        guint64 *before = count_at(written, i);
        bool has_doubled = count > 0 && count / 2 >= *before;
        if (!has_doubled)
            continue;

        put_number(out, i);
        put_number(out, count);
        *before = count;
    }
    g_string_append(out, "]}\n");
}

static void apply_report(const CoverageReport *report, size_t blocks, Sample *sample)
{
    guint64 block, count;

    const char *counts = report->counts;
    for (block = 0; block < blocks; block++) {
        if (!coverage_report_next_count(&counts, &count))
            break;
        *count_at(sample, block) = count;
    }

    const char *changes = report->changes;
    while (coverage_report_next_change(&changes, &block, &count))
        if (block < blocks)
            *count_at(sample, block) = count;

    sample->time_s = report->elapsed_s;
    sample->inputs = report->inputs;
    sample->cpu_s = report->cpu_s;
    sample->edges = report->edges;
}

static bool read_lines(Input *input, size_t blocks, Sample *sample, SampleVisitor visit, void *data,
                       GError **error)
{
    CoverageReport report = {0};
    g_autoptr(GError) cause = NULL;
    bool goes_on = true;

    while (goes_on) {
        size_t length;
        const char *line = input_line(input, &length, &cause);
        if (!line)
            break;

        /* Written as a negation, so that a report without a time is passed over too. */
        ReportState state = coverage_report_scan(&report, line, length);
        if (state != REPORT_WHOLE || !(report.elapsed_s > sample->time_s))
            continue;

        apply_report(&report, blocks, sample);
        if (visit)
            goes_on = visit(sample, data, error);
    }
    g_free(report.covered);

    if (cause && cause->domain != INPUT_DAMAGED)
        return fail(error, "%s", cause->message);
    return goes_on;
}

bool sample_files_read(const GPtrArray *files, size_t blocks, Sample *sample, SampleVisitor visit,
                       void *data, GError **error)
{
    g_array_set_size(sample->counts, blocks);

    for (guint i = 0; i < files->len; i++) {
        g_autoptr(Input) input = input_open(files->pdata[i], error);
        if (!input)
            return false;
        if (!read_lines(input, blocks, sample, visit, data, error))
            return false;
    }
    return true;
}

void sample_file_mend_end(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;

    /* An editor may have dropped only the line end. */
    if (size && g_mapped_file_get_contents(file)[size - 1] == '}')
        file_append(path, "\n", NULL);
    else
        file_drop_cut_line(path);
}
