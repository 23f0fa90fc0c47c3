#include "cli/dispatch.h"

#include "base/text.h"
#include "cli/manual.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_MISUSE 2
/* The short options whose value may follow without a blank, as in -j2. */
#define SHORT_OPTIONS_WITH_VALUE "jop"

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
        return cli_print_version(program) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (argc == 2 && g_str_equal(argv[1], "--manual"))
        return print_document(manual_page(program, summary, commands, count));
    if (argc == 2 && g_str_equal(argv[1], "--completion"))
        return print_document(manual_completion(program, commands, count));

    return dispatch(program, commands, count, argv);
}
