/* The CSV of Flawfinder, which has a header, and of CodeQL, which has none. */
#include "base/table.h"
#include "base/text.h"
#include "findings/readers.h"

static bool read_flawfinder(Report *report, Input *input, GError **error)
{
    g_autoptr(TableReader) table = table_start(input, "cwes", error);
    int columns[3];
    if (!table || !table_require(table, "file line name", columns, error))
        return false;
    /* Up to 2.0.18, parser warnings stand among the rows. */
    table_allow_ragged(table);
    const char *tool = report_add_tool(report, "flawfinder");
    for (double line; table_next(table, error);)
        if (table_width(table) >= table_header(table)->len &&
            text_to_number(table_text(table, columns[1]), &line))
            report_add(report, tool, table_text(table, columns[0]), line,
                       table_text(table, columns[2]));
    return !table_failed(table);
}

/* Nine fields, or ten in old exports. The path is the fifth, and the line the fourth from the end.
 */
static bool codeql_line(const TableReader *table, double *line)
{
    size_t width = table_width(table);
    return (width == 9 || width == 10) && text_to_number(table_text(table, (int)width - 4), line);
}

bool csv_report_read(Report *report, const char *text, size_t length, GError **error)
{
    g_autoptr(Input) input = input_of_text(report->name, text, length);
    if (table_has_header(input, "cwes"))
        return read_flawfinder(report, input, error);
    g_autoptr(TableReader) table = table_start(input, NULL, error);
    double line;
    if (!table_next(table, NULL) || !codeql_line(table, &line)) {
        error_set(error, REPORT_UNKNOWN_FORMAT,
                  "%s: no report format that we read; ask the tool for SARIF (gcc "
                  "-fdiagnostics-format=sarif-file, "
                  "clang --analyzer-output sarif, flawfinder --sarif) or use cppcheck --xml",
                  report->name);
        return false;
    }
    const char *tool = report_add_tool(report, "codeql");
    do {
        if (!codeql_line(table, &line))
            return fail(error,
                        "%s:%zu: expected CodeQL's nine fields, with a line number in the sixth",
                        report->name, table_line(table));
        report_add(report, tool, table_text(table, 4), line, table_text(table, 0));
    } while (table_next(table, error));
    return !table_failed(table);
}
