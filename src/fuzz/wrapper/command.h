/* Parses a compiler's command line: its sources, its output, and what it is asked to do. */
#pragma once

#include "base/error.h"

typedef enum {
    WORD_FLAG,   /* or a flag's value */
    WORD_OUTPUT, /* -o and its value */
    WORD_LANGUAGE,
    WORD_SIDE_FILE, /* asks for a file that only describes the compilation */
    WORD_END_OF_FLAGS,
    WORD_SOURCE,
    WORD_OTHER_INPUT
} WordKind;

typedef struct {
    char *text;
    WordKind kind;
    const char *language; /* for an input, what the last -x said, or "none"; else NULL */
    bool is_value;        /* of the flag before it */
} Word;

typedef struct {
    const char *const *typed; /* the command as it was given, borrowed */
    GArray *words;            /* Word, without the compiler and with response files opened */
    const char *output;       /* or NULL */
    size_t sources, other_inputs;
} CompilerCommand;

CompilerCommand *command_parse(const char *const *typed);
void command_free(CompilerCommand *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompilerCommand, command_free)

static inline const Word *command_word(const CompilerCommand *command, size_t index)
{
    return &g_array_index(command->words, Word, index);
}

/* `patterns` are separated by blanks, and * in one stands for any text. */
bool command_has(const CompilerCommand *command, const char *patterns);
bool command_makes_code(const CompilerCommand *command);
/* Does it link a program with the C library? */
bool command_links_program(const CompilerCommand *command);
/* Are all its flags known to act the same when the compilation is split at the bitcode? */
bool command_is_plain(const CompilerCommand *command);
