/* Prints a command's summary: the answer first, then what was read and written. */
#include "cli/cli.h"

#include "base/progress.h"

#include <stdio.h>

#define MAX_WARNINGS_SHOWN 20

static void print_line(FILE *stream, const char *prefix, const char *text)
{
    g_autofree char *printable = text_printable(text);
    fprintf(stream, "%s%s\n", prefix, printable);
}

/* Prints the warnings collected so far, each text once, and forgets them. */
static void print_warnings(Cli *cli)
{
    progress_show("");
    fflush(stdout);

    g_autofree char *prefix = g_strconcat(cli->program, ": warning: ", NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < cli->warnings->len; i++) {
        bool is_new = g_hash_table_add(seen, cli->warnings->pdata[i]);
        if (is_new && g_hash_table_size(seen) <= MAX_WARNINGS_SHOWN)
            print_line(stderr, prefix, cli->warnings->pdata[i]);
    }
    if (g_hash_table_size(seen) > MAX_WARNINGS_SHOWN)
        fprintf(stderr, "%sand %u more\n", prefix, g_hash_table_size(seen) - MAX_WARNINGS_SHOWN);

    g_ptr_array_set_size(cli->warnings, 0);
}

static FILE *summary_stream(const Cli *cli)
{
    return g_strcmp0(cli->output, "-") == 0 ? stderr : stdout;
}

void cli_say(Cli *cli, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    print_warnings(cli);
    if (!cli->quiet)
        print_line(summary_stream(cli), "", text);
}

void cli_note(Cli *cli, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(cli->notes, g_strdup_vprintf(format, args));
    va_end(args);
}

void cli_show(Cli *cli, const Grid *grid)
{
    g_autofree char *text = grid_text(grid);

    print_warnings(cli);
    if (!cli->quiet)
        fprintf(summary_stream(cli), "%s\n", text);
}

bool cli_wants_details(Cli *cli)
{
    if (!cli->details)
        cli->has_hidden_details = true;
    return cli->details;
}

size_t cli_list_length(Cli *cli, size_t count, size_t most)
{
    if (count <= most || cli_wants_details(cli))
        return count;
    return most;
}

void cli_end_list(Cli *cli, size_t count, size_t shown)
{
    if (shown < count)
        cli_say(cli, "  and %zu more", count - shown);
}

bool cli_write(Cli *cli, const char *path, GString *content, GError **error)
{
    bool is_written = file_write(path, content, error);
    g_string_free(content, true);
    if (!is_written)
        return false;

    cli_note(cli, "Wrote %s", g_str_equal(path, "-") ? "to standard output" : path);
    return true;
}

void cli_end_summary(Cli *cli, const GError *error)
{
    for (guint i = 0; i < cli->notes->len; i++)
        cli_say(cli, "%s", (char *)cli->notes->pdata[i]);

    if (cli->has_hidden_details && cli->status_folder)
        cli_say(cli, "For more: vpfuzz status %s --details", cli->status_folder);
    else if (cli->has_hidden_details)
        cli_say(cli, "For more, add --details.");

    print_warnings(cli);
    if (error) {
        g_autofree char *prefix = g_strconcat(cli->program, ": ", NULL);
        print_line(stderr, prefix, error->message);
    }
}
