/* An artifact is an input that crashed, hung or ran out of memory, with what is known of it. */
#pragma once

#include "crash/testcase.h"
#include "fuzz/fuzzers/fuzzer.h"

typedef struct {
    ArtifactClass class;
    char *id;      /* the digest of the input */
    char *input;   /* a path in the campaign, unless that is the usual one; or NULL */
    char *report;  /* a path in the campaign, or "" */
    char *fuzzers; /* the keys of those that may have found it, joined by blanks */
    char *command; /* that repeats it, for a shell; or "" */
    char *bug_id;  /* that it was given earlier; or "" */
    Repeat repeat;
    /* Known to be this campaign's. Else another run may have saved it into the same folder, and it
     * counts only once it repeats. */
    bool is_claimed;
    double time_s;   /* the campaign's age when it was found */
    double report_s; /* its age when the report came */
} Artifact;

/* Where the artifacts of one class are kept in a campaign. */
typedef struct {
    const char *name, *table, *inputs, *reports;
} ClassFiles;

extern const ClassFiles class_files[N_ARTIFACT_CLASSES];

/* Claimed and pending, with empty texts. */
Artifact *artifact_new(ArtifactClass class, const char *id);
Artifact *artifact_copy(const Artifact *artifact);
void artifact_free(Artifact *artifact);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Artifact, artifact_free)

/* One line, without the times. */
char *artifact_to_text(const Artifact *artifact);
/* NULL when it is malformed. */
Artifact *artifact_from_text(const char *line);

/* False for a name that is none of repeat_names. */
bool repeat_from_name(const char *name, Repeat *repeat);
/* Could this be an input's id? Ids become names of files. */
bool artifact_is_id(const char *text);
