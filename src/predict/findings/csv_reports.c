/* The CSV of Flawfinder, which has a header, and of CodeQL, which has none. */
#include "base/table.h"
#include "base/text.h"
#include "predict/findings/readers.h"

/* A column that marks Flawfinder's header. */
#define FLAWFINDER_KEY "cwes"
#define FLAWFINDER_COLUMNS "file line name"

/* In the order of FLAWFINDER_COLUMNS. */
enum {
    FLAWFINDER_FILE,
    FLAWFINDER_LINE,
    FLAWFINDER_RULE,
    N_FLAWFINDER_COLUMNS
};

/* Old exports of CodeQL have one field more, so the line is found from the end. */
enum {
    CODEQL_RULE = 0,
    CODEQL_FILE = 4,
    CODEQL_LINE_FROM_END = 4,
    CODEQL_FIELDS = 9,
    CODEQL_OLD_FIELDS = 10
};

static bool read_flawfinder(Report *report, Input *input, GError **error)
{
    g_autoptr(TableReader) table = table_start(input, FLAWFINDER_KEY, error);
    if (!table)
        return false;

    int columns[N_FLAWFINDER_COLUMNS];
    if (!table_require(table, FLAWFINDER_COLUMNS, columns, error))
        return false;

    /* Up to Flawfinder 2.0.18, parser warnings stand among the rows. */
    table_allow_ragged(table);

    const char *tool = report_add_tool(report, "flawfinder");
    while (table_next(table, error)) {
        if (table_width(table) < table_header(table)->len)
            continue;

        double line;
        if (text_to_number(table_text(table, columns[FLAWFINDER_LINE]), &line))
            report_add(report, tool, table_text(table, columns[FLAWFINDER_FILE]), line,
                       table_text(table, columns[FLAWFINDER_RULE]));
    }
    return !table_failed(table);
}

/* False when the current row is not in CodeQL's form. */
static bool codeql_line(const TableReader *table, double *line)
{
    size_t width = table_width(table);
    if (width != CODEQL_FIELDS && width != CODEQL_OLD_FIELDS)
        return false;
    return text_to_number(table_text(table, (int)width - CODEQL_LINE_FROM_END), line);
}

static bool read_codeql(Report *report, Input *input, GError **error)
{
    g_autoptr(TableReader) table = table_start(input, NULL, error);
    bool has_row = table_next(table, NULL);

    double line;
    if (!has_row || !codeql_line(table, &line)) {
        error_set(error, REPORT_UNKNOWN_FORMAT,
                  "%s: no report format that we read; ask the tool for SARIF "
                  "(gcc -fdiagnostics-format=sarif-file, clang --analyzer-output sarif, "
                  "flawfinder --sarif) or use cppcheck --xml",
                  report->name);
        return false;
    }

    const char *tool = report_add_tool(report, "codeql");
    do {
        if (!codeql_line(table, &line))
            return fail(error,
                        "%s:%zu: expected CodeQL's nine fields, with a line number in the sixth",
                        report->name, table_line(table));
        report_add(report, tool, table_text(table, CODEQL_FILE), line,
                   table_text(table, CODEQL_RULE));
    } while (table_next(table, error));
    return !table_failed(table);
}

bool csv_report_read(Report *report, const char *text, size_t length, GError **error)
{
    g_autoptr(Input) input = input_of_text(report->name, text, length);

    if (table_has_header(input, FLAWFINDER_KEY))
        return read_flawfinder(report, input, error);
    return read_codeql(report, input, error);
}
