#include "cli/cli.h"

#include "base/progress.h"
#include "cli/manual.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define MAX_WARNINGS_SHOWN 20
#define MAX_JOBS 4096

static void print_line(FILE *stream, const char *prefix, const char *text)
{
    g_autofree char *printable = text_printable(text);
    fprintf(stream, "%s%s\n", prefix, printable);
}

static void print_warnings(Cli *cli)
{
    progress_show("");
    fflush(stdout);
    g_autofree char *prefix = g_strconcat(cli->program, ": warning: ", NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < cli->warnings->len; i++)
        if (g_hash_table_add(seen, cli->warnings->pdata[i]) &&
            g_hash_table_size(seen) <= MAX_WARNINGS_SHOWN)
            print_line(stderr, prefix, cli->warnings->pdata[i]);
    if (g_hash_table_size(seen) > MAX_WARNINGS_SHOWN)
        fprintf(stderr, "%sand %u more\n", prefix, g_hash_table_size(seen) - MAX_WARNINGS_SHOWN);
    g_ptr_array_set_size(cli->warnings, 0);
}

static FILE *summary_stream(Cli *cli)
{
    print_warnings(cli);
    return cli->quiet ? NULL : g_strcmp0(cli->output, "-") == 0 ? stderr : stdout;
}

void cli_say(Cli *cli, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    FILE *stream = summary_stream(cli);
    if (stream)
        print_line(stream, "", text);
}

void cli_show(Cli *cli, const Grid *grid)
{
    g_autofree char *text = grid_text(grid);
    FILE *stream = summary_stream(cli);
    if (stream)
        fprintf(stream, "%s\n", text);
}

bool cli_write(Cli *cli, const char *path, GString *content, GError **error)
{
    bool written = file_write(path, content, error);
    g_string_free(content, true);
    if (written)
        cli_say(cli, "Wrote %s", g_str_equal(path, "-") ? "to standard output" : path);
    return written;
}

char *cli_hint(const char *typed, const GPtrArray *candidates)
{
    const char *nearest = text_nearest(typed, candidates);
    return nearest ? g_strdup_printf("; did you mean %s?", nearest) : g_strdup("");
}

bool cli_count(const char *flag, const char *text, size_t least, size_t most, size_t *count,
               GError **error)
{
    guint64 number = *count;
    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL))
        return misuse(error, "%s: expected a whole number from %zu to %zu; got '%s'", flag, least,
                      most, text);
    *count = number;
    return true;
}

bool cli_share(const char *flag, const char *text, double *share, GError **error)
{
    return !text || text_to_share(text, share) ||
           misuse(error,
                  "%s: expected a number from 0 to 1, such as 0.3, or a percentage, such as 30%%; "
                  "got '%s'",
                  flag, text);
}

bool cli_duration(const char *flag, const char *text, double *seconds, GError **error)
{
    return !text || text_to_duration(text, seconds) ||
           misuse(error,
                  "%s: expected a duration with a unit, such as 90s, 15m, 2h or 1d; got '%s'", flag,
                  text);
}

bool cli_span(const char *flag, const char *text, double *seconds, GError **error)
{
    return cli_duration(flag, text, seconds, error) &&
           (!text || *seconds > 0 ||
            misuse(error, "%s: expected a duration above 0; got '%s'", flag, text));
}

bool cli_amount(const char *flag, const char *text, double *amount, GError **error)
{
    return !text || (text_to_number(text, amount) && *amount >= 0) ||
           misuse(error, "%s: expected a number of 0 or more; got '%s'", flag, text);
}

bool cli_choice(const char *flag, const char *text, const char *choices, size_t *choice,
                GError **error)
{
    g_auto(GStrv) words = g_strsplit(choices, " ", -1);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (size_t i = 0; text && words[i]; i++) {
        if (g_ascii_strcasecmp(words[i], text) == 0) {
            *choice = i;
            return true;
        }
        g_ptr_array_add(candidates, words[i]);
    }
    if (!text)
        return true;
    g_autofree char *hint = cli_hint(text, candidates);
    g_autofree char *list = g_strjoinv(", ", words);
    return misuse(error, "%s: expected one of %s; got '%s'%s", flag, list, text, hint);
}

static void keep_values(Cli *cli, const GArray *entries)
{
    for (const GOptionEntry *entry = (GOptionEntry *)entries->data; entry->long_name; entry++) {
        if (entry->arg == G_OPTION_ARG_NONE)
            continue;
        void *value = *(void **)entry->arg_data;
        g_ptr_array_add(cli->values, value);
        for (char **item = value; entry->arg == G_OPTION_ARG_FILENAME_ARRAY && item && *item;
             item++)
            g_ptr_array_add(cli->values, *item);
    }
}

static bool explain_misuse(const GError *cause, const GArray *entries, GError **error)
{
    g_autoptr(GPtrArray) flags = strings_new();
    for (const GOptionEntry *entry = (GOptionEntry *)entries->data; entry->long_name; entry++)
        g_ptr_array_add(flags, g_strconcat("--", entry->long_name, NULL));
    const char *flag = strstr(cause->message, "--");
    g_autofree char *typed = flag ? g_strndup(flag, strcspn(flag, "=")) : NULL;
    g_autofree char *hint = typed && cause->code == G_OPTION_ERROR_UNKNOWN_OPTION
                                ? cli_hint(typed, flags)
                                : g_strdup("");
    return misuse(error, "%s%s", cause->message, hint);
}

static void add_entries(GArray *all, const GOptionEntry *entries)
{
    for (; entries && entries->long_name; entries++)
        g_array_append_vals(all, entries, 1);
}

static bool take_operands(Cli *cli, const Syntax *syntax, GError **error)
{
    for (char **word = cli->words + 1; *word; word++)
        strings_add(cli->operands, *word);
    for (char **word = cli->passed_on; !syntax->takes_passed_on && word && *word; word++)
        strings_add(cli->operands, *word);
    if (cli->operands->len > syntax->max_operands)
        return misuse(error, "did not expect '%s'; usage: %s %s",
                      (char *)cli->operands->pdata[syntax->max_operands], g_get_prgname(),
                      cli->command->operands);
    return cli->operands->len >= syntax->min_operands ||
           misuse(error, "an argument is missing; usage: %s %s", g_get_prgname(),
                  cli->command->operands);
}

bool cli_parse(Cli *cli, const Syntax *syntax, GError **error)
{
    char *output = NULL, *jobs = NULL;
    gboolean quiet = false, version = false;
    const GOptionEntry output_entry[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, syntax->output_help, "FILE"},
        G_OPTION_ENTRY_NULL};
    const GOptionEntry common[] = {
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &jobs, "Use N cores (default: all)", "N"},
        OPTION_FLAG("quiet", &quiet, "Print only warnings and errors"),
        OPTION_FLAG("version", &version, "Print the version"),
        G_OPTION_ENTRY_NULL};
    g_autoptr(GArray) entries = g_array_new(true, true, sizeof(GOptionEntry));
    add_entries(entries, syntax->options);
    add_entries(entries, syntax->more_options);
    add_entries(entries, syntax->output_help ? output_entry : NULL);
    add_entries(entries, common);
    if (cli->describe) {
        cli->describe(cli, (GOptionEntry *)entries->data);
        return misuse(error, "only described");
    }

    g_autoptr(GOptionContext) context = g_option_context_new(cli->command->operands);
    g_autofree char *example = g_strconcat("Example:\n  ", cli->command->example, NULL);
    g_option_context_set_summary(context, cli->command->summary);
    g_option_context_set_description(context, example);
    g_option_context_add_main_entries(context, (GOptionEntry *)entries->data, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &cli->words, &cause))
        return explain_misuse(cause, entries, error);
    keep_values(cli, entries);
    if (version) {
        printf("%s (greenfuzz) %s\n", cli->program, GREENFUZZ_VERSION);
        exit(0);
    }
    cli->quiet = quiet;
    if (!quiet)
        progress_enable();
    cli->output = output ? output : syntax->default_output;
    cli->jobs = g_get_num_processors();
    return cli_count("-j", jobs, 1, MAX_JOBS, &cli->jobs, error) &&
           take_operands(cli, syntax, error);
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

static bool run_command(Cli *cli, char **argv, GError **error)
{
    g_autofree char *name = g_strjoin(" ", cli->program, cli->command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, name);
    for (cli->typed = argv += cli->command->name ? 2 : 1; *argv && !g_str_equal(*argv, "--");
         argv++) {
        /* GLib would read -j2 as two flags. */
        const char *word = *argv;
        bool has_value = word[0] == '-' && word[1] && strchr("jop", word[1]) && word[2];
        g_autofree char *flag = g_strndup(word, 2);
        g_strv_builder_add_many(words, has_value ? flag : word, has_value ? word + 2 : NULL, NULL);
    }
    cli->words = g_strv_builder_end(words);
    cli->passed_on = *argv ? argv + 1 : NULL;
    return cli->command->run(cli, error);
}

int cli_main(const char *program, const char *summary, const Command *commands, size_t count,
             int argc, char **argv)
{
    /* A closed pipe or a file-size limit then shows as a failed write, with a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setlinebuf(stdout);
    if (commands->name && (argc < 2 || text_in(argv[1], "--help -h help"))) {
        print_commands(argc < 2 ? stderr : stdout, program, summary, commands, count);
        return argc < 2 ? 2 : 0;
    }
    if (argc > 1 && g_str_equal(argv[1], "--version"))
        return printf("%s (greenfuzz) %s\n", program, GREENFUZZ_VERSION) < 0;
    if (argc == 2 && text_in(argv[1], "--manual --completion")) {
        g_autoptr(GString) text = g_str_equal(argv[1], "--manual")
                                      ? manual_page(program, summary, commands, count)
                                      : manual_completion(program, commands, count);
        return !file_write("-", text, NULL);
    }

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) operands = strings_new();
    g_autoptr(GPtrArray) warnings = strings_new();
    g_autoptr(GPtrArray) values = strings_new();
    Cli cli = {.program = program,
               .command = find_command(argv[1], commands, count, &error),
               .operands = operands,
               .warnings = warnings,
               .values = values};
    bool succeeded = cli.command && run_command(&cli, argv, &error);
    g_strfreev(cli.words);
    print_warnings(&cli);
    if (succeeded)
        return cli.status;
    g_autofree char *prefix = g_strconcat(program, ": ", NULL);
    print_line(stderr, prefix, error->message);
    if (cli.status)
        return cli.status;
    return error->domain == G_OPTION_ERROR ? 2 : 1;
}
