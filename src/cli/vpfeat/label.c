#include "cli/vpfeat/commands.h"
#include "features/fixes.h"

typedef struct {
    GStrv functions, crashes, fixes;
    char *repository, *max_functions, *matches;
    gboolean replace;
} Options;

static bool apply_labels(Cli *cli, const Options *o, Labelling *labelling, GError **error)
{
    size_t max_functions = G_MAXUINT;
    bool read = cli_count("--max-functions", o->max_functions, 1, G_MAXUINT, &max_functions, error);
    for (char **path = o->functions; read && path && *path; path++)
        read = label_from_list(labelling, *path, error);
    for (char **path = o->crashes; read && path && *path; path++)
        read = label_from_crashes(labelling, *path, error);
    for (char **path = o->fixes; read && path && *path; path++)
        read = label_from_fixes(labelling, *path, o->repository, max_functions, cli->jobs, error);
    return read;
}

bool run_label(Cli *cli, GError **error)
{
    Options o = {0};
    const GOptionEntry options[] = {
        OPTION_LIST("functions", &o.functions, "FILE",
                    "Mark these functions: one name or file:name a line, or a table"),
        OPTION_LIST("crashes", &o.crashes, "PATH",
                    "Mark the first project frame of each sanitizer log in a file or folder"),
        OPTION_LIST("fixes", &o.fixes, "FILE",
                    "Mark the functions that these commits changed, one commit a line"),
        OPTION_TEXT("repo", &o.repository, "DIR", "The git repository that holds the fixes"),
        OPTION_TEXT("max-functions", &o.max_functions, "N",
                    "Pass over a fix that changes more than N functions (default: no limit)"),
        OPTION_TEXT("matches", &o.matches, "FILE", "Write what became of each label"),
        OPTION_FLAG("replace", &o.replace, "Drop the marks that the table already has"),
        G_OPTION_ENTRY_NULL};
    if (!cli_parse(cli,
                   &(Syntax){options,
                             .output_help = "Write the labelled table here (default: over TABLE)",
                             .max_operands = 1},
                   error))
        return false;
    if (!o.functions && !o.crashes && !o.fixes)
        return misuse(error, "say what to mark, with --functions, --crashes or --fixes");
    if (!o.fixes != !o.repository)
        return misuse(error, "--fixes and --repo go together");
    const char *table = cli->operands->len ? cli->operands->pdata[0] : "features.csv";
    cli->output = cli->output ? cli->output : table;
    g_autoptr(Labelling) labelling = labelling_load(table, !o.replace, error);
    if (!labelling || !apply_labels(cli, &o, labelling, error))
        return false;
    const GPtrArray *unmatched = labelling->unmatched;
    if (!labelling->matched)
        return fail(error, "%s: no label matched, so nothing is written (%s)", table,
                    unmatched->len ? (char *)unmatched->pdata[0] : "none was given");
    for (guint i = 0; i < unmatched->len; i++)
        strings_add(cli->warnings, unmatched->pdata[i]);
    cli_say(
        cli,
        "Read %s: %zu of %u functions are marked vulnerable; labels matched: %zu, unmatched: %u",
        table, labelling_count(labelling), labelling->rows->len, labelling->matched,
        unmatched->len);
    return cli_write(cli, cli->output, labelling_table(labelling), error) &&
           (!o.matches || cli_write(cli, o.matches, g_string_new(labelling->matches->str), error));
}
