/* vpfuzz coverage: writes the lines that a fleet's inputs run, in lcov's format. */
#include "base/text.h"
#include "cli/vpfuzz/commands.h"
#include "fuzz/fleet/stored_lines.h"

bool run_coverage(Cli *cli, GError **error)
{
    Syntax syntax = {.default_output = "coverage.info",
                     .output_help = "Write the coverage here (default: coverage.info)",
                     .min_operands = 1,
                     .max_operands = 1};
    if (!cli_parse(cli, &syntax, error))
        return false;

    const char *folder = cli->operands->pdata[0];
    g_autoptr(LineCoverage) coverage = line_coverage_new();
    if (!stored_lines_trace(folder, coverage, cli->warnings, error))
        return false;

    size_t lines, lines_run;
    line_coverage_count(coverage, &lines, &lines_run);
    if (!lines)
        return fail(error, "%s: no target has a line table; build with -g or -gline-tables-only",
                    folder);

    cli_say(cli, "The inputs run %zu of the %zu lines with code (%.0f%%), in %s.", lines_run, lines,
            100.0 * (double)lines_run / (double)lines,
            count_text(g_hash_table_size(coverage->files), "file").text);
    return cli_write(cli, cli->output, line_coverage_lcov(coverage), error);
}
