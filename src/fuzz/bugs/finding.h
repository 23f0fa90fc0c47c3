/* A finding is an input that crashed, hung or ran out of memory, with what is known of it. */
#pragma once

#include "fuzz/fuzzers/fuzzer.h"

/* Whether the input alone fails again. */
typedef enum {
    REPEAT_PENDING,
    REPEAT_YES,
    REPEAT_NO,
    REPEAT_UNTRIED, /* another input repeats its report, or no way to run it is known */
    N_REPEATS
} Repeat;

typedef struct {
    FindingClass class;
    char *id;      /* the digest of the input */
    char *report;  /* a path in the campaign, or "" */
    char *fuzzers; /* the keys of those that may have found it, joined by blanks */
    char *command; /* that repeats it, for a shell; or "" */
    Repeat repeat;
    /* Known to be this campaign's. Else another run may have saved it into the same folder, and it
     * counts only once it repeats. */
    bool is_claimed;
    double time_s;   /* the campaign's age when it was found */
    double report_s; /* its age when the report came */
} Finding;

/* Where the findings of one class are kept in a campaign. */
typedef struct {
    const char *name, *table, *inputs, *reports;
} ClassFiles;

extern const ClassFiles class_files[N_FINDING_CLASSES];
extern const char *const repeat_names[N_REPEATS];

/* Claimed and pending, with empty texts. */
Finding *finding_new(FindingClass class, const char *id);
Finding *finding_copy(const Finding *finding);
void finding_free(Finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, finding_free)

/* One line, without the times. */
char *finding_to_text(const Finding *finding);
/* NULL when it is malformed. */
Finding *finding_from_text(const char *line);

/* False for a name that is none of repeat_names. */
bool repeat_from_name(const char *name, Repeat *repeat);
/* Could this be an input's id? Ids become names of files. */
bool finding_is_id(const char *text);
