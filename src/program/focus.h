/* The code that a fleet is to steer at: a change, analyzers' findings, a ranking or a crash. */
#pragma once

#include "base/error.h"

typedef enum {
    SPOT_CHANGED,   /* lines of one function */
    SPOT_TOP_LEVEL, /* changed lines outside any function, such as a macro or a table */
    SPOT_NAMED,     /* a line that a table or a crash names */
    SPOT_RANKED     /* the start of a function that a ranking flags */
} SpotKind;

/* Where to look first for a line with code, when a change has none. */
typedef enum {
    LEAN_NEITHER,
    LEAN_BACK,   /* it goes on with the statement above */
    LEAN_FORWARD /* it starts a statement, and others follow in its block */
} Lean;

/* Some lines of the source, before they are looked up in any binary. */
typedef struct {
    SpotKind kind;
    char *file, *function;         /* the function may be "" */
    guint32 first_line, last_line; /* 0 stands for the start of the function */
    bool is_deletion;              /* lines were only removed, from between these two */
    double score;                  /* from 0 to 1 */

    /* Only of SPOT_CHANGED. */
    guint32 function_first, function_last;
    guint32 arm_first, arm_last; /* of the #if around it in its function; else the function's */
    Lean lean;

    /* Only of SPOT_TOP_LEVEL. */
    GPtrArray *includers; /* the files that include its file, directly or not */
    bool is_in_unit;      /* its file is compiled by itself, and shows in a binary that has it */
} Spot;

/* The MD5 sums of a changed file, which clang records in a line table. */
typedef struct {
    GBytes *wanted;
    GBytes *before;      /* NULL for a new file */
    GBytes *checked_out; /* NULL where the work tree has the wanted lines */
} FileVersions;

typedef struct {
    GPtrArray *spots;
    GHashTable *versions; /* a changed file -> its FileVersions */
    char *root;           /* of the project, absolute; or "" */
    GPtrArray *files;     /* all that git tracks there, which tell namesakes apart; may be empty */
} Focus;

/* `root` may be NULL. */
Focus *focus_new(const char *root);
void focus_free(Focus *focus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Focus, focus_free)

/* Copies its texts, and shares its list of includers. */
void focus_add(Focus *focus, Spot spot);
/* `before` may be NULL. */
void focus_note_versions(Focus *focus, const char *file, const GString *wanted,
                         const GString *before);
/* Gives the spots the project's own names for their files, where those are clear. */
void focus_match_files(Focus *focus);
/* Changes with anything that decides which lines the spots stand for. */
char *focus_digest(const Focus *focus);

static inline const Spot *focus_spot(const Focus *focus, size_t index)
{
    return focus->spots->pdata[index];
}

static inline bool spot_is_changed(const Spot *spot)
{
    return spot->kind == SPOT_CHANGED || spot->kind == SPOT_TOP_LEVEL;
}
