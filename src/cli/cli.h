/* What all commands share: options, messages and exit statuses. */
#pragma once

#include "base/files.h"
#include "report/grid.h"

typedef struct Cli Cli;

typedef struct {
    const char *name; /* NULL for a program without subcommands */
    const char *operands, *summary, *example;
    bool (*run)(Cli *cli, GError **error);
} Command;

struct Cli {
    const char *program;
    const Command *command;

    GStrv typed;     /* the arguments after the command's name, as they came */
    GStrv words;     /* those before --, as GLib's parser takes them */
    GStrv passed_on; /* what follows --, for a command that takes it */

    /* Set by cli_parse. */
    GPtrArray *operands;
    const char *output;
    size_t jobs;
    bool details, quiet;
    GPtrArray *values; /* of options, freed at the end */

    /* The status to exit with. If it is 0, a failure makes it 1 or 2. */
    int status;
    GPtrArray *warnings, *notes;
    bool has_hidden_details;
    /* For a command that is too long to run again for its details: what vpfuzz status takes. */
    const char *status_folder;

    /* When set, cli_parse hands it the options in place of parsing, and fails. It writes to
     * `description`. */
    void (*describe)(const Cli *cli, const GOptionEntry *entries);
    GString *description;
};

/* Entries of an option table. Values are bytes, as typed, and belong to the Cli. */
#define OPTION_TEXT(name, target, value, help)                                                     \
    {                                                                                              \
        .long_name = (name), .arg = G_OPTION_ARG_FILENAME, .arg_data = (target),                   \
        .description = (help), .arg_description = (value)                                          \
    }
#define OPTION_LIST(name, target, value, help)                                                     \
    {                                                                                              \
        .long_name = (name), .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = (target),             \
        .description = (help), .arg_description = (value)                                          \
    }
#define OPTION_FLAG(name, target, help)                                                            \
    {                                                                                              \
        .long_name = (name), .arg = G_OPTION_ARG_NONE, .arg_data = (target), .description = (help) \
    }

/* What a command accepts besides the options that all have. */
typedef struct {
    const GOptionEntry *options, *more_options;
    const char *default_output; /* NULL when the command has its own default */
    const char *output_help;    /* NULL for no -o */
    size_t min_operands, max_operands;
    bool takes_passed_on;
} Syntax;

bool cli_parse(Cli *cli, const Syntax *syntax, GError **error);
/* False when standard output cannot be written. */
bool cli_print_version(const char *program);

/* These read an option's text, and leave the value alone when `text` is NULL. */
bool cli_count(const char *flag, const char *text, size_t least, size_t most, size_t *count,
               GError **error);
bool cli_share(const char *flag, const char *text, double *share, GError **error);
bool cli_duration(const char *flag, const char *text, double *seconds, GError **error);
/* A duration above 0. */
bool cli_positive_duration(const char *flag, const char *text, double *seconds, GError **error);
/* A number of 0 or more. */
bool cli_amount(const char *flag, const char *text, double *amount, GError **error);
/* `choice` becomes a position among the blank-separated `choices`. */
bool cli_choice(const char *flag, const char *text, const char *choices, size_t *choice,
                GError **error);
/* "; did you mean X?" or "". */
char *cli_hint(const char *typed, const GPtrArray *candidates);

/* A summary opens with the answer, in sentences, and fits 24 lines unless --details is given. It
 * goes to standard error when the data goes to standard output. */

/* Prints a line of the answer. */
void cli_say(Cli *cli, const char *format, ...) G_GNUC_PRINTF(2, 3);
void cli_show(Cli *cli, const Grid *grid);
/* Keeps a line, such as what was read, for after the answer. */
void cli_note(Cli *cli, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Writes a file and notes that. Takes over `content`. */
bool cli_write(Cli *cli, const char *path, GString *content, GError **error);

/* Was --details given? If not, the summary will end by offering it. */
bool cli_wants_details(Cli *cli);
/* How many of a list's items to print: `most`, or with --details all. */
size_t cli_list_length(Cli *cli, size_t count, size_t most);
/* Says how many items were left out, if any. */
void cli_end_list(Cli *cli, size_t count, size_t shown);

/* For cli_main: prints the notes, the last warnings, and `error` unless that is NULL. */
void cli_end_summary(Cli *cli, const GError *error);
