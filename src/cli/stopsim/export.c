#include "stopping/timeline/export.h"
#include "cli/stopsim/commands.h"

#define CAMPAIGNS_SHOWN 10

static bool parse_options(Cli *cli, GError **error)
{
    const Syntax syntax = {.output_help = "Write SUBJECT/FUZZER/TRIAL below this folder",
                           .min_operands = 1,
                           .max_operands = G_MAXSIZE};
    if (!cli_parse(cli, &syntax, error))
        return false;

    if (!cli->output || g_str_equal(cli->output, "-"))
        return misuse(error, "name a folder with -o");
    return true;
}

static bool check_sources(const GPtrArray *sources, GError **error)
{
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        if (!source->is_own)
            return fail(error, "%s: is no campaign of vpfuzz, and only those can be exported",
                        source->folder);
    }
    return true;
}

bool run_export(Cli *cli, GError **error)
{
    if (!parse_options(cli, error))
        return false;

    g_autoptr(GPtrArray) sources = sources_discover(cli->operands, error);
    if (!sources)
        return false;
    if (!check_sources(sources, error))
        return false;

    size_t shown = cli_list_length(cli, sources->len, CAMPAIGNS_SHOWN);
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        g_autofree char *written = campaign_export(source, cli->output, error);
        if (!written)
            return false;

        if (i < shown)
            cli_say(cli, "Read %s, and wrote %s", source->folder, written);
    }

    cli_end_list(cli, sources->len, shown);
    return true;
}
