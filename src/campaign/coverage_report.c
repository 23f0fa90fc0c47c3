#include "campaign/coverage_report.h"

#include "base/json.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum {
    ALLOWED = 1,
    NOT_ZERO = 2,
    COMMA = 4
};

static const guint8 classes[256] = {[' '] = ALLOWED,
                                    ['\t'] = ALLOWED,
                                    ['\r'] = ALLOWED,
                                    ['\n'] = ALLOWED,
                                    ['0'] = ALLOWED,
                                    [','] = ALLOWED | COMMA,
                                    ['1'] = ALLOWED | NOT_ZERO,
                                    ['2'] = ALLOWED | NOT_ZERO,
                                    ['3'] = ALLOWED | NOT_ZERO,
                                    ['4'] = ALLOWED | NOT_ZERO,
                                    ['5'] = ALLOWED | NOT_ZERO,
                                    ['6'] = ALLOWED | NOT_ZERO,
                                    ['7'] = ALLOWED | NOT_ZERO,
                                    ['8'] = ALLOWED | NOT_ZERO,
                                    ['9'] = ALLOWED | NOT_ZERO};

/* No branch depends on the data: whether a block is covered is as good as random to the processor.
 */
static bool scan_counts(CoverageReport *report, const char *at, const char *end)
{
    size_t most = (size_t)(end - at) + 1, block = 0;
    if (most > report->capacity) {
        g_free(report->covered);
        report->covered = g_malloc(report->capacity = most + most / 4);
    }
    guint8 *restrict covered = report->covered;
    unsigned seen = 0, all = ALLOWED;
    bool is_empty = at + strspn(at, " \t\r\n") >= end;
    for (; at < end; at++) {
        unsigned class = classes[(guint8)*at], comma = class / COMMA;
        all &= class;
        seen |= class;
        covered[block] = seen / NOT_ZERO & 1;
        block += comma;
        seen &= comma - 1;
    }
    covered[block] = seen / NOT_ZERO & 1;
    report->blocks = is_empty ? 0 : block + 1;
    return all;
}

static const char *skip_any(const char *at, const char *end, const char *characters)
{
    while (at < end && strchr(characters, *at))
        at++;
    return at;
}

static bool read_list(CoverageReport *report, const char *key, const char *start, const char *end)
{
    if (!g_str_equal(key, "\"changes\"")) {
        report->counts = start;
        return scan_counts(report, start, end);
    }
    report->changes = start;
    return skip_any(start, end, "0123456789, ") == end;
}

/* Only the time must be a number, since other tools may use the other keys in their own way. */
static bool read_figure(CoverageReport *report, const char *key, const char *start, const char *end)
{
    if (!text_in(key, "\"elapsed_time\" \"inputs\" \"cpu_s\" \"edges\""))
        return true;

    g_autofree char *text = g_strndup(start, end - start);
    double number;
    if (!text_to_number(text, &number) || number < 0)
        return !g_str_equal(key, "\"elapsed_time\"");

    if (g_str_equal(key, "\"inputs\""))
        report->inputs = number;
    else if (g_str_equal(key, "\"cpu_s\""))
        report->cpu_s = number;
    else if (g_str_equal(key, "\"edges\""))
        report->edges = number;
    else
        report->elapsed_s = number;
    return true;
}

ReportState coverage_report_scan(CoverageReport *report, const char *text, size_t length)
{
    *report = (CoverageReport){.elapsed_s = NAN,
                               .inputs = NAN,
                               .cpu_s = NAN,
                               .edges = NAN,
                               .covered = report->covered,
                               .capacity = report->capacity};

    /* strchr also finds NUL, so the zeroes that a crashed machine leaves in a file count as blanks.
     */
    const char *end = text + length, *at = skip_any(text, end, " \t\r\n");
    if (at < end && *at++ != '{')
        return REPORT_MALFORMED;

    while ((at = skip_any(at, end, " \t\r\n,")) < end && *at != '}') {
        const char *key_end = span_skip_value(at, end);
        const char *value = key_end ? skip_any(key_end, end, " \t\r\n:") : end;
        if (value == end)
            return REPORT_CUT_OFF;

        g_autofree char *key = g_strndup(at, MIN(key_end - at, 32));
        bool is_list = *value == '[' && text_in(key, "\"coverage\" \"block_coverage\" \"changes\"");
        at = is_list ? memchr(value, ']', end - value) : span_skip_value(value, end);
        if (!at || at == end)
            return REPORT_CUT_OFF;

        bool is_read =
            is_list ? read_list(report, key, value + 1, at++) : read_figure(report, key, value, at);
        if (*key != '"' || !is_read)
            return REPORT_MALFORMED;
    }

    if (at == end)
        return REPORT_CUT_OFF;
    bool has_list = report->counts || report->changes;
    return has_list && skip_any(at + 1, end, " \t\r\n") == end ? REPORT_WHOLE : REPORT_MALFORMED;
}

bool coverage_report_next_count(const char **list, guint64 *count)
{
    if (!*list)
        return false;

    const char *at = *list;
    while (*at && strchr(", \t\r\n", *at))
        at++;
    if (!g_ascii_isdigit(*at))
        return false;

    for (*count = 0; g_ascii_isdigit(*at); at++)
        *count = 10 * *count + (guint64)(*at - '0');
    *list = at;
    return true;
}

bool coverage_report_next_change(const char **list, guint64 *block, guint64 *count)
{
    return coverage_report_next_count(list, block) && coverage_report_next_count(list, count);
}

bool coverage_report_recognise(const char *head)
{
    head += strspn(head, " \t\r\n");
    return *head == '{' &&
           g_regex_match_simple("^[^\\[]*\"(block_)?coverage\"\\s*:\\s*\\[", head, G_REGEX_RAW, 0);
}
