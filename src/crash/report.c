#include "crash/report.h"

#include "base/input.h"
#include "base/text.h"
#include "crash/kind.h"
#include "crash/quotes.h"
#include "crash/recursion.h"
#include "crash/runtimes.h"

#include <string.h>

#define MAX_FRAMES 256

/* A `main` that calls one of these is the fuzzer's, and not the project's. */
static const char fuzzer_drivers[] =
    "fuzzer::FuzzerDriver LLVMFuzzerRunDriver ExecuteFilesOnyByOne "
    "HonggfuzzMain HonggfuzzRunOneInput HonggfuzzRunFromFile";

/* One of the log's reports, while it is read. */
typedef struct {
    Crash *crash;
    FrameStyle style;
    char *place;         /* that UBSan names */
    bool stack_is_over;  /* later stacks tell where memory was allocated or freed */
    bool is_in_fuzzer;   /* the stack has left the harness for the fuzzer's own code */
    bool is_fatal;       /* known to have ended the process */
    bool is_consequence; /* the abort by which a sanitizer ends after the report before */
} Report;

static Crash *crash_new(char *kind, const char *sanitizer, size_t first_line)
{
    Crash *crash = g_new(Crash, 1);
    *crash = (Crash){.kind = kind,
                     .sanitizer = sanitizer,
                     .frames = g_array_new(false, false, sizeof(Frame)),
                     .first_line = first_line};

    g_array_set_clear_func(crash->frames, frame_clear);
    return crash;
}

static void report_clear(Report *report)
{
    crash_free(report->crash);
    g_free(report->place);
    *report = (Report){0};
}

static Report report_open(char *kind, const char *line, size_t line_number)
{
    const char *place_end = strstr(line, UNDEFINED_BEHAVIOUR_MARK);

    return (Report){
        .crash = crash_new(kind, kind_sanitizer(line), line_number),
        .style = strstr(line, "ThreadSanitizer") ? FRAME_WITHOUT_ADDRESS : FRAME_WITH_ADDRESS,
        .place = place_end ? g_strndup(line, place_end - line) : NULL,
    };
}

static void add_frame(Report *report, Frame frame)
{
    GArray *frames = report->crash->frames;
    bool is_fuzzers_main = report->is_in_fuzzer && g_str_equal(frame.function, "main");

    if (!frames->len && frame_is_sanitizer_exit(&frame) &&
        text_is_one_of(report->crash->kind, "deadly-signal ABRT"))
        report->is_consequence = true;
    if (text_is_one_of(frame.function, fuzzer_drivers))
        report->is_in_fuzzer = true;

    if (is_fuzzers_main || frame_is_runtime(&frame))
        frame_clear(&frame);
    else
        g_array_append_val(frames, frame);
}

/* An empty first stack must not be filled from the one after "freed by thread T0 here:". */
static bool ends_first_stack(const char *line)
{
    return strstr(line, "SUMMARY: ") || (strstr(line, " by thread T") && strstr(line, " here:"));
}

static void report_read_line(Report *report, const char *line)
{
    Crash *crash = report->crash;

    if (strstr(line, "==ABORTING") || (crash->has_stack && strstr(line, "SUMMARY: libFuzzer: ")))
        report->is_fatal = true;
    if (report->stack_is_over)
        return;

    unsigned number;
    Frame frame;
    if (!frame_parse(line, report->style, &number, &frame)) {
        report->stack_is_over = ends_first_stack(line);
        return;
    }

    bool starts_second_stack = number == 0 && crash->has_stack;
    if (starts_second_stack || crash->frames->len == MAX_FRAMES) {
        report->stack_is_over = true;
        frame_clear(&frame);
        return;
    }

    crash->has_stack = true;
    add_frame(report, frame);
}

/* A later report replaces an earlier one, which then was a warning that the process outlived. */
static void choose_report(Report *chosen, Report *next)
{
    if (!next->crash)
        return;

    if (chosen->crash && next->is_consequence) {
        report_clear(next);
        return;
    }

    report_clear(chosen);
    *chosen = *next;
    *next = (Report){0};
}

static Crash *report_finish(Report *report)
{
    Crash *crash = g_steal_pointer(&report->crash);
    if (!crash)
        return crash_new(NULL, "", 0);

    if (report->place && !crash->frames->len) {
        Frame place = frame_of_place(report->place);
        g_array_append_val(crash->frames, place);
    }
    if (g_str_equal(crash->kind, "stack-overflow"))
        recursion_start_at_cycle(crash->frames);

    report_clear(report);
    return crash;
}

Crash *crash_parse(const GPtrArray *lines)
{
    Report chosen = {0};
    Report current = {0};

    for (guint i = 0; i < lines->len && !current.is_fatal; i++) {
        if (log_line_is_quote(lines, i))
            continue;

        g_autofree char *line = text_without_colours(lines->pdata[i]);
        char *kind = kind_of_opener(line);

        if (kind) {
            choose_report(&chosen, &current);
            current = report_open(kind, line, i);
        } else if (current.crash) {
            report_read_line(&current, line);
        }
    }

    choose_report(&chosen, &current);
    return report_finish(&chosen);
}

Crash *crash_of_text(const char *log)
{
    g_autoptr(Input) input = input_of_text("the log", log, strlen(log));
    g_autoptr(GPtrArray) lines = input_lines(input, NULL);
    return crash_parse(lines);
}

Crash *crash_read(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return NULL;

    g_autoptr(GPtrArray) lines = input_lines(input, error);
    if (!lines)
        return NULL;
    return crash_parse(lines);
}

void crash_free(Crash *crash)
{
    if (!crash)
        return;

    g_free(crash->kind);
    g_array_unref(crash->frames);
    g_free(crash);
}

const Frame *crash_frame(const Crash *crash, size_t depth)
{
    static const Frame none = {.function = "", .file = "", .module = ""};
    return depth < crash->frames->len ? &g_array_index(crash->frames, Frame, depth) : &none;
}
