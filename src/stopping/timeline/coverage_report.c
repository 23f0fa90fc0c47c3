#include "stopping/timeline/coverage_report.h"

#include "base/json.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define BLANKS " \t\r\n"
/* Every key that we know is shorter, so the rest of a longer one is not copied. */
#define MAX_KEY_BYTES 32

/* What a character is in a list of counts, as bits. */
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

static void reserve_blocks(CoverageReport *report, size_t blocks)
{
    if (blocks <= report->capacity)
        return;

    /* A quarter more, since later reports are longer. */
    report->capacity = blocks + blocks / 4;
    g_free(report->covered);
    report->covered = g_malloc(report->capacity);
}

/* Notes which counts of the list are above 0. False when the list holds anything but counts. */
static bool scan_counts(CoverageReport *report, const char *at, const char *end)
{
    reserve_blocks(report, (size_t)(end - at) + 1);
    bool is_empty = at + strspn(at, BLANKS) >= end;

    guint8 *restrict covered = report->covered;
    size_t block = 0;
    unsigned in_this_count = 0; /* the bits that any character since the last comma has */
    unsigned in_all = ALLOWED;  /* the bits that every character has */

    /* This hot loop has arithmetic in place of branches, since whether a block is covered is as
     * good as random to the processor. A comma moves on to the next block and clears
     * `in_this_count`. */
    for (; at < end; at++) {
        unsigned class = classes[(guint8)*at];
        unsigned commas = class / COMMA;
        in_all &= class;
        in_this_count |= class;
        covered[block] = in_this_count / NOT_ZERO & 1;
        block += commas;
        in_this_count &= commas - 1;
    }
    covered[block] = in_this_count / NOT_ZERO & 1;

    report->blocks = is_empty ? 0 : block + 1;
    return in_all == ALLOWED;
}

/* strchr also finds NUL, so the zeroes that a crashed machine leaves in a file are skipped too. */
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
    if (!text_is_one_of(key, "\"elapsed_time\" \"inputs\" \"cpu_s\" \"edges\""))
        return true;

    g_autofree char *text = g_strndup(start, end - start);
    double number;
    bool is_number = text_to_number(text, &number);
    if (!is_number || number < 0)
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

/* Reads the key and value at `*at`, and moves past them. The state is that of this member alone. */
static ReportState read_member(CoverageReport *report, const char **at, const char *end)
{
    const char *key_start = *at;
    const char *key_end = span_skip_value(key_start, end);
    if (!key_end)
        return REPORT_CUT_OFF;

    const char *value = skip_any(key_end, end, BLANKS ":");
    if (value == end)
        return REPORT_CUT_OFF;

    g_autofree char *key = g_strndup(key_start, MIN(key_end - key_start, MAX_KEY_BYTES));
    bool is_read;
    if (*value == '[' && text_is_one_of(key, "\"coverage\" \"block_coverage\" \"changes\"")) {
        const char *bracket = memchr(value, ']', end - value);
        if (!bracket)
            return REPORT_CUT_OFF;
        is_read = read_list(report, key, value + 1, bracket);
        *at = bracket + 1;
    } else {
        const char *value_end = span_skip_value(value, end);
        if (!value_end || value_end == end)
            return REPORT_CUT_OFF;
        is_read = read_figure(report, key, value, value_end);
        *at = value_end;
    }

    if (*key != '"' || !is_read)
        return REPORT_MALFORMED;
    return REPORT_WHOLE;
}

ReportState coverage_report_scan(CoverageReport *report, const char *text, size_t length)
{
    *report = (CoverageReport){.elapsed_s = NAN,
                               .inputs = NAN,
                               .cpu_s = NAN,
                               .edges = NAN,
                               .covered = report->covered,
                               .capacity = report->capacity};

    const char *end = text + length;
    const char *at = skip_any(text, end, BLANKS);
    if (at == end)
        return REPORT_CUT_OFF;
    if (*at != '{')
        return REPORT_MALFORMED;

    at = skip_any(at + 1, end, BLANKS ",");
    while (at < end && *at != '}') {
        ReportState state = read_member(report, &at, end);
        if (state != REPORT_WHOLE)
            return state;
        at = skip_any(at, end, BLANKS ",");
    }
    if (at == end)
        return REPORT_CUT_OFF;

    bool has_list = report->counts || report->changes;
    if (!has_list || skip_any(at + 1, end, BLANKS) != end)
        return REPORT_MALFORMED;
    return REPORT_WHOLE;
}

bool coverage_report_next_count(const char **list, guint64 *count)
{
    if (!*list)
        return false;

    const char *at = *list;
    while (*at && strchr("," BLANKS, *at))
        at++;
    if (!g_ascii_isdigit(*at))
        return false;

    *count = 0;
    for (; g_ascii_isdigit(*at); at++)
        *count = 10 * *count + (guint64)(*at - '0');
    *list = at;
    return true;
}

bool coverage_report_next_change(const char **list, guint64 *block, guint64 *count)
{
    if (!coverage_report_next_count(list, block))
        return false;
    return coverage_report_next_count(list, count);
}

bool coverage_report_recognise(const char *head)
{
    head += strspn(head, BLANKS);
    return *head == '{' &&
           g_regex_match_simple("^[^\\[]*\"(block_)?coverage\"\\s*:\\s*\\[", head, G_REGEX_RAW, 0);
}
