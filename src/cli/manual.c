#include "cli/manual.h"

/* Each command fails in cli_parse, after `cli.describe` has seen its options. */
static void describe_all(Cli cli, const Command *commands, size_t count)
{
    cli.typed = (char *[]){NULL};

    for (size_t i = 0; i < count; i++) {
        g_autoptr(GError) stopped = NULL;
        cli.command = &commands[i];
        cli.command->run(&cli, &stopped);
    }
}

/* Appends `request` as it is, and then one line of text, escaped for roff. */
G_GNUC_PRINTF(3, 4) static void roff(GString *page, const char *request, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_vprintf(text, format, args);
    va_end(args);

    g_string_replace(text, "\\", "\\e", 0);
    g_string_replace(text, "-", "\\-", 0);
    g_string_replace(text, "\"", "\\(dq", 0);
    g_string_replace(text, "\n", " ", 0);
    g_string_append_printf(page, "%s\\&%s\n", request, text->str);
}

static void describe_in_roff(const Cli *cli, const GOptionEntry *entries)
{
    const Command *command = cli->command;
    GString *page = cli->description;

    g_autofree char *name = g_strjoin(" ", cli->program, command->name, NULL);
    roff(page, ".SS ", "%s [OPTION...] %s", name, command->operands);
    roff(page, "", "%s", command->summary);

    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        const char *value = entry->arg_description ? entry->arg_description : "";
        if (entry->short_name)
            roff(page, ".TP\n.B ", "-%c, --%s %s", entry->short_name, entry->long_name, value);
        else
            roff(page, ".TP\n.B ", "--%s %s", entry->long_name, value);
        roff(page, "", "%s", entry->description);
    }

    roff(page, ".PP\nExample:\n.B ", "%s", command->example);
}

GString *manual_page(const char *program, const char *summary, const Command *commands,
                     size_t count)
{
    GString *page = g_string_new(NULL);
    g_string_printf(page, ".TH %s 1 \"\" \"greenfuzz " GREENFUZZ_VERSION "\"\n", program);

    const char *purpose = summary ? summary : commands->summary;
    roff(page, ".SH NAME\n", "%s - %.*s", program, (int)strcspn(purpose, "\n"), purpose);

    g_string_append(page, ".SH DESCRIPTION\n");
    describe_all((Cli){.program = program, .describe = describe_in_roff, .description = page},
                 commands, count);

    roff(page, ".SH EXIT STATUS\n", "0 on success, 1 on failure, 2 on misuse.");
    roff(page, ".SH SEE ALSO\n", "The manual in share/doc/greenfuzz.");
    return page;
}

static void describe_in_bash(const Cli *cli, const GOptionEntry *entries)
{
    g_string_append_printf(cli->description, "    %s) words='--help",
                           cli->command->name ? cli->command->name : "*");
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        g_string_append_printf(cli->description, " --%s", entry->long_name);
    g_string_append(cli->description, "' ;;\n");
}

/* The first word is completed to the name of a subcommand. */
static void complete_command_names(GString *script, const Command *commands, size_t count)
{
    g_string_append(script, "    ((COMP_CWORD > 1)) || words='");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(script, "%s%s", i ? " " : "", commands[i].name);
    g_string_append(script, "'\n");
}

GString *manual_completion(const char *program, const Command *commands, size_t count)
{
    GString *script = g_string_new(NULL);
    g_string_append_printf(script, "_%s() {\n", program);
    g_string_append(script, "    local words typed=${COMP_WORDS[COMP_CWORD]}\n");

    g_string_append(script, "    case ${COMP_WORDS[1]} in\n");
    describe_all((Cli){.program = program, .describe = describe_in_bash, .description = script},
                 commands, count);
    g_string_append(script, "    esac\n");

    g_string_append(script, "    [[ $typed == -* ]] || words=\n");
    if (commands->name)
        complete_command_names(script, commands, count);

    g_string_append(script, "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$typed\")\n");
    g_string_append(script, "}\n");
    g_string_append_printf(script, "complete -o default -F _%s %s\n", program, program);
    return script;
}
