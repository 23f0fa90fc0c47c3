#include "cli/cli.h"

#include "base/parallel.h"
#include "base/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_JOBS 4096

/* The options that every command has, as typed. */
typedef struct {
    char *output, *jobs;
    gboolean details, quiet, version;
} CommonOptions;

bool cli_print_version(const char *program)
{
    return printf("%s (greenfuzz) %s\n", program, GREENFUZZ_VERSION) >= 0;
}

/* GLib has allocated the options' values. The Cli takes them over, so no command has to. */
static void keep_values(Cli *cli, const GOptionEntry *entries)
{
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        if (entry->arg == G_OPTION_ARG_NONE)
            continue;

        void *value = *(void **)entry->arg_data;
        g_ptr_array_add(cli->values, value);
        if (entry->arg == G_OPTION_ARG_FILENAME_ARRAY && value)
            for (char **item = value; *item; item++)
                g_ptr_array_add(cli->values, *item);
    }
}

/* Passes on GLib's message, with a hint when a long option is misspelt. */
static bool explain_misuse(const GError *cause, const GOptionEntry *entries, GError **error)
{
    const char *flag = strstr(cause->message, "--");
    if (!flag || cause->code != G_OPTION_ERROR_UNKNOWN_OPTION)
        return misuse(error, "%s", cause->message);

    g_autoptr(GPtrArray) flags = strings_new();
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        g_ptr_array_add(flags, g_strconcat("--", entry->long_name, NULL));

    g_autofree char *typed = g_strndup(flag, strcspn(flag, "="));
    g_autofree char *hint = cli_hint(typed, flags);
    return misuse(error, "%s%s", cause->message, hint);
}

static void add_entries(GArray *all, const GOptionEntry *entries)
{
    for (; entries && entries->long_name; entries++)
        g_array_append_vals(all, entries, 1);
}

/* The command's own options and then the common ones, ending in a zeroed entry. */
static GOptionEntry *list_options(const Syntax *syntax, CommonOptions *common)
{
    GOptionEntry output = OPTION_TEXT("output", &common->output, "FILE", syntax->output_help);
    GOptionEntry jobs = OPTION_TEXT("jobs", &common->jobs, "N", "Use N cores (default: all)");
    GOptionEntry details =
        OPTION_FLAG("details", &common->details, "Also print tables and whole lists");
    GOptionEntry quiet = OPTION_FLAG("quiet", &common->quiet, "Print only warnings and errors");
    GOptionEntry version = OPTION_FLAG("version", &common->version, "Print the version");
    output.short_name = 'o';
    jobs.short_name = 'j';

    GArray *entries = g_array_new(true, true, sizeof(GOptionEntry));
    add_entries(entries, syntax->options);
    add_entries(entries, syntax->more_options);
    if (syntax->output_help)
        g_array_append_val(entries, output);
    g_array_append_val(entries, jobs);
    g_array_append_val(entries, details);
    g_array_append_val(entries, quiet);
    g_array_append_val(entries, version);
    return (GOptionEntry *)g_array_free(entries, false);
}

/* Takes the options out of `cli->words`. On --help, GLib prints the help and exits. */
static bool take_options(Cli *cli, const GOptionEntry *entries, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(cli->command->operands);
    g_autofree char *example = g_strconcat("Example:\n  ", cli->command->example, NULL);
    g_option_context_set_summary(context, cli->command->summary);
    g_option_context_set_description(context, example);
    g_option_context_add_main_entries(context, entries, NULL);

    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &cli->words, &cause))
        return explain_misuse(cause, entries, error);

    keep_values(cli, entries);
    return true;
}

static bool take_operands(Cli *cli, const Syntax *syntax, GError **error)
{
    for (char **word = cli->words + 1; *word; word++)
        strings_add(cli->operands, *word);
    if (cli->passed_on && !syntax->takes_passed_on)
        for (char **word = cli->passed_on; *word; word++)
            strings_add(cli->operands, *word);

    if (cli->operands->len > syntax->max_operands)
        return misuse(error, "did not expect '%s'; usage: %s %s",
                      (char *)cli->operands->pdata[syntax->max_operands], g_get_prgname(),
                      cli->command->operands);
    if (cli->operands->len < syntax->min_operands)
        return misuse(error, "an argument is missing; usage: %s %s", g_get_prgname(),
                      cli->command->operands);
    return true;
}

bool cli_parse(Cli *cli, const Syntax *syntax, GError **error)
{
    CommonOptions common = {0};
    g_autofree GOptionEntry *entries = list_options(syntax, &common);
    if (cli->describe) {
        cli->describe(cli, entries);
        return misuse(error, "only described");
    }

    if (!take_options(cli, entries, error))
        return false;
    if (common.version) {
        cli_print_version(cli->program);
        exit(EXIT_SUCCESS);
    }

    cli->details = common.details;
    cli->quiet = common.quiet;
    if (!common.quiet)
        progress_enable();
    cli->output = common.output ? common.output : syntax->default_output;

    cli->jobs = parallel_cores();
    if (!cli_count("-j", common.jobs, 1, MAX_JOBS, &cli->jobs, error))
        return false;
    return take_operands(cli, syntax, error);
}
