#include "cli/cli.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "cli/manual.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_JOBS 4096
#define EXIT_MISUSE 2
/* The short options whose value may follow without a blank, as in -j2. */
#define SHORT_OPTIONS_WITH_VALUE "jop"

/* The options that every command has, as typed. */
typedef struct {
    char *output, *jobs;
    gboolean details, quiet, version;
} CommonOptions;

static bool print_version(const char *program)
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
        print_version(cli->program);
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

static void print_commands(FILE *stream, const char *program, const char *summary,
                           const Command *commands, size_t count)
{
    fprintf(stream, "Usage:\n  %s COMMAND [OPTION...]\n\n%s\n\nCommands:\n", program, summary);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "  %-10s %.*s\n", commands[i].name, (int)strcspn(commands[i].summary, "\n"),
                commands[i].summary);
    fprintf(stream, "\n'%s COMMAND --help' lists a command's options.\n\nExample:\n  %s\n", program,
            commands->example);
}

static const Command *find_command(const char *name, const Command *commands, size_t count,
                                   GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        if (!commands[i].name || g_str_equal(commands[i].name, name))
            return &commands[i];
        g_ptr_array_add(names, (char *)commands[i].name);
    }

    g_autofree char *hint = cli_hint(name, names);
    g_autofree char *list = strings_summary(names, count);
    error_set(error, G_OPTION_ERROR, "'%s' is not one of the commands %s%s", name, list, hint);
    return NULL;
}

/* GLib would read -j2 as two flags, so it becomes two words. */
static void add_word(GStrvBuilder *words, const char *word)
{
    bool has_value =
        word[0] == '-' && word[1] && strchr(SHORT_OPTIONS_WITH_VALUE, word[1]) && word[2];
    if (!has_value) {
        g_strv_builder_add(words, word);
        return;
    }

    g_autofree char *flag = g_strndup(word, 2);
    g_strv_builder_add(words, flag);
    g_strv_builder_add(words, word + 2);
}

static bool run_command(Cli *cli, char **argv, GError **error)
{
    g_autofree char *name = g_strjoin(" ", cli->program, cli->command->name, NULL);
    g_set_prgname(name);
    cli->typed = cli->command->name ? &argv[2] : &argv[1];

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, name);
    for (size_t i = 0; cli->typed[i]; i++) {
        if (g_str_equal(cli->typed[i], "--")) {
            cli->passed_on = &cli->typed[i + 1];
            break;
        }
        add_word(words, cli->typed[i]);
    }
    cli->words = g_strv_builder_end(words);

    return cli->command->run(cli, error);
}

/* Runs the command that `argv` names, prints what went wrong, and returns the exit status. */
static int dispatch(const char *program, const Command *commands, size_t count, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) operands = strings_new();
    g_autoptr(GPtrArray) warnings = strings_new();
    g_autoptr(GPtrArray) values = strings_new();
    g_autoptr(GPtrArray) notes = strings_new();
    Cli cli = {.program = program,
               .operands = operands,
               .warnings = warnings,
               .notes = notes,
               .values = values};

    bool succeeded = false;
    cli.command = find_command(argv[1], commands, count, &error);
    if (cli.command)
        succeeded = run_command(&cli, argv, &error);

    g_strfreev(cli.words);
    cli_end_summary(&cli, succeeded ? NULL : error);
    if (succeeded || cli.status)
        return cli.status;
    return error->domain == G_OPTION_ERROR ? EXIT_MISUSE : EXIT_FAILURE;
}

/* Takes over `document`, and returns the exit status. */
static int print_document(GString *document)
{
    bool is_written = file_write("-", document, NULL);
    g_string_free(document, true);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* GLib's own handler turns the ellipsis in its help into "?", since we set no locale. */
static void print_unconverted(const char *text)
{
    fputs(text, stdout);
}

int cli_main(const char *program, const char *summary, const Command *commands, size_t count,
             int argc, char **argv)
{
    /* A closed pipe or a file-size limit then shows as a failed write, with a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setlinebuf(stdout);
    g_set_print_handler(print_unconverted);

    bool has_subcommands = commands->name != NULL;
    if (has_subcommands && argc < 2) {
        print_commands(stderr, program, summary, commands, count);
        return EXIT_MISUSE;
    }
    if (has_subcommands && text_is_one_of(argv[1], "--help -h help")) {
        print_commands(stdout, program, summary, commands, count);
        return EXIT_SUCCESS;
    }

    if (argc > 1 && g_str_equal(argv[1], "--version"))
        return print_version(program) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (argc == 2 && g_str_equal(argv[1], "--manual"))
        return print_document(manual_page(program, summary, commands, count));
    if (argc == 2 && g_str_equal(argv[1], "--completion"))
        return print_document(manual_completion(program, commands, count));

    return dispatch(program, commands, count, argv);
}
