/* A fuzzer's process, and the table of operations behind which each kind of fuzzer is one file. */
#pragma once

#include "fuzz/fuzzers/invocation.h"

#define SHA1_PATTERN "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]????????????????????????????????????"

/* Starts the name of the folder in which a fleet's fuzzer keeps a queue of its own. */
#define QUEUE_PREFIX "slot"

typedef struct Fuzzer Fuzzer;
typedef struct CorpusMerge CorpusMerge;
typedef struct Gain Gain;

typedef enum {
    ARTIFACT_CRASH,
    ARTIFACT_TIMEOUT,
    ARTIFACT_OOM,
    N_ARTIFACT_CLASSES
} ArtifactClass;

/* An artifact that a fuzzer has named in its output. */
typedef struct {
    ArtifactClass class;
    char *name;     /* as the fuzzer printed it */
    GString *input; /* when the output holds the bytes too; else NULL */
    char *report;   /* the fuzzer's own; or NULL */
} Announcement;

void announcement_clear(Announcement *announcement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Announcement, announcement_clear)

/* Which files in a fuzzer's folder of artifacts are its own, since others may save there too. */
typedef enum {
    OWNS_ALL,       /* all: the folder is its own, or nothing more is known */
    OWNS_ANNOUNCED, /* those that its output names, since it names every one */
    OWNS_REPEATING  /* those that its output names, and any other that repeats on its target */
} Ownership;

/* What one log, file or process has said of a fuzzer's progress. */
typedef struct {
    guint64 inputs;
    guint64 earlier_inputs; /* of runs before this one in the same log */
    double edges;
    bool has_loaded; /* it has said that it is past its corpus */
    /* How often it has reported its edges; 0 for a fuzzer that reports each new edge at once. */
    guint64 edge_reports;
} FuzzerStats;

/* What we need of a fuzzer that its command may not ask for, and where that may be written. */
typedef struct {
    const char *stats;
    const char *corpus; /* NULL when nothing needs one */
    bool is_steered;
} CommandNeeds;

/* How one start of a fleet's fuzzer differs from another. All zeroes give a plain one. */
typedef struct {
    size_t slot;     /* tells it from others on the same target */
    double limit_s;  /* after which it ends an input, if that is sooner than the user's timeout */
    bool is_partial; /* it starts from a part of the corpus, in a folder of its own */

    bool is_for_fuzzing; /* and not only to learn how it runs an input */
} LaunchStyle;

/* What a fleet knows of a target that it is to fuzz. */
typedef struct {
    GStrv target; /* its binary, and its own arguments */
    const char *targets_folder, *corpus;
    const char *folder; /* in which it will run */
    const char *work;   /* a folder for all its instances */
    LaunchStyle style;
    GHashTable *options; /* libFuzzer's flags by name, as OSS-Fuzz gives them for every fuzzer */
    GStrv environment;   /* may be changed */
} Launch;

/* All that differs between AFL++, libFuzzer and honggfuzz. */
typedef struct {
    const char *name;

    /* --- Starting it, for a fleet --- */

    /* Was this binary built for it? */
    bool (*is_target)(const char *path);
    /* A command that fuzzes on one core. */
    GStrv (*launch)(Launch *launch);
    /* Makes that command start from the corpus folder again, if it would not; may be NULL. */
    void (*discard_queue)(const char *output);
    /* A command that writes a smaller input to `to` if it finds one that crashes too; may be NULL.
     */
    GStrv (*minimizer)(const Fuzzer *fuzzer, const char *from, const char *to);
    /* Sets a gain for each path; see merge.h. */
    void (*merge)(CorpusMerge *merge, const GPtrArray *paths, Gain *gains);
    /* How often it runs each input: as it starts, and in a merge. */
    double runs_to_load, runs_to_merge;
    bool starts_with_empty_input;
    bool ends_at_artifact; /* and so must be started again */
    bool finds_leaks;

    /* --- Supervising it --- */

    /* From `words` and `folder`, sets `target`, `output` and `ownership`; false for another
     * program. */
    bool (*recognise)(Fuzzer *fuzzer);
    /* Adds to a copy of its `words` what we need to measure or steer it; may be NULL. */
    void (*complete_command)(const Fuzzer *fuzzer, const CommandNeeds *needs, GPtrArray *words);
    /* The paths of the inputs of that class that lie where it saves them. */
    GPtrArray *(*list_artifacts)(const Fuzzer *fuzzer, ArtifactClass class);
    GPtrArray *(*list_corpus)(const Fuzzer *fuzzer);
    /* Does the last of these lines of output announce an input? */
    bool (*parse_announcement)(const GPtrArray *lines, Announcement *announcement);
    /* The path of an announced input, or NULL when this fuzzer cannot have saved it. */
    char *(*locate)(const Fuzzer *fuzzer, const char *name);
    /* The report that it has kept of this input's crash, or NULL; may be NULL. */
    char *(*find_report)(const Fuzzer *fuzzer, const GString *input);
    /* Logs of its workers that it would throw away; may be NULL. */
    GPtrArray *(*list_logs)(const Fuzzer *fuzzer);
    /* How it runs an input on the target with this number; NULL when it has no more targets. */
    Invocation *(*invocation)(const Fuzzer *fuzzer, size_t number);
    /* Makes the next start go on from what a killed run left; may be NULL. */
    void (*repair_output)(const Fuzzer *fuzzer);
    /* Asks it to save and end. Its processes are frozen meanwhile, or have ended. */
    void (*stop)(const Fuzzer *fuzzer, bool is_running);
    /* Set for every run but a campaign's first; may be NULL. */
    const char *resume_variable;

    /* --- Measuring its progress --- */

    /* Takes in a line of output, of a log or of a StatsD message, if that tells of its progress. */
    void (*parse_progress)(const char *line, FuzzerStats *stats);
    /* Each of the other ways to learn of it may be NULL. */
    GPtrArray *(*list_progress_logs)(const Fuzzer *fuzzer);
    GStrv (*use_statsd)(GStrv environment, unsigned port);
    /* From a file that it rewrites, and that counts the `earlier_inputs` of resumed runs too. */
    void (*read_progress)(const Fuzzer *fuzzer, FuzzerStats *stats);
    guint64 (*earlier_inputs)(const Fuzzer *fuzzer);
    /* A global pointer in the target, and where the inputs are counted in what it points at. */
    const char *counter_symbol;
    size_t counter_offset;
} FuzzerKind;

extern const FuzzerKind aflpp_kind, libfuzzer_kind, honggfuzz_kind;
/* Ends in NULL. */
extern const FuzzerKind *const fuzzer_kinds[];

struct Fuzzer {
    const FuzzerKind *kind;
    char *key;    /* names its command and folder */
    GPid pid;     /* 0 when it is known only from a command */
    GStrv words;  /* its command; the first is an absolute path */
    char *folder; /* where it runs */
    GStrv environment;
    bool output_is_unreadable; /* its output goes where we cannot read it */

    char *target; /* the program that runs the inputs */
    char *output; /* what the paths of its artifacts start with */
    Ownership ownership;
    bool saves_no_corpus;
    bool cuts_inputs_short; /* so what it calls a timeout may be none */
};

/* Adds `flag` and the value of the option `name`, unless that is absent or 0. */
void launch_add_option(const Launch *launch, const char *name, const char *flag,
                       GStrvBuilder *words);
/* The time that the user allows one input, and the time after which the fuzzer is to end it. */
double launch_timeout_s(const Launch *launch);
double launch_limit_s(const Launch *launch);
/* A folder for the instance's artifacts. */
char *launch_artifacts_folder(const Launch *launch);

/* NULL when the command is no fuzzer's. */
Fuzzer *fuzzer_new(const char *const *words, const char *folder, GStrv environment);
Fuzzer *fuzzer_of_process(GPid pid);
void fuzzer_free(Fuzzer *fuzzer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fuzzer, fuzzer_free)

/* The words after "--", borrowed. */
char **fuzzer_target_words(const Fuzzer *fuzzer);

/* Serializes it as one line. Unless it `is_stored`, the line has the whole environment, and must
 * not reach a file. */
char *fuzzer_to_text(const Fuzzer *fuzzer, bool is_stored);
/* NULL when it is malformed, or its program is no fuzzer any more. */
Fuzzer *fuzzer_from_text(const char *text);
/* The names of the variables whose values its stored form lacks, joined by blanks. */
char *fuzzer_withheld(const Fuzzer *fuzzer);
/* Was it read from such a form? Its target may then not run as it did. */
bool fuzzer_lacks_values(const Fuzzer *fuzzer);

/* What a campaign runs. It may be a fuzzer, or anything that starts some. */
typedef struct {
    const char *const *words;
    GStrv environment;
    const char *folder; /* absolute */
    /* If set, it is called in another process once the command has ended by itself and all its
     * artifacts are saved. True starts the command again. */
    bool (*prepare_restart)(void *data);
    void *data;
    double grace_s; /* for its fuzzers to end when asked, if less than usual will do; else 0 */
} FuzzCommand;

/* An empty list of Fuzzer. */
GPtrArray *fuzzers_new(void);
/* A list with the one that this command will start, if it can be told. */
GPtrArray *fuzzers_of_command(const FuzzCommand *command);
/* `command` starts `fuzzer`, perhaps behind wrappers. Returns it with what we need added. */
GStrv fuzzer_complete_command(const Fuzzer *fuzzer, const char *const *command,
                              const CommandNeeds *needs);
/* Repairs what killed runs left, so that each fuzzer can resume. */
void fuzzers_repair_output(const GPtrArray *fuzzers);
/* Takes over `fuzzer`. It replaces one of the same command that no longer runs. */
void fuzzers_add(GPtrArray *fuzzers, Fuzzer *fuzzer);
/* NULL when there is none. */
const Fuzzer *fuzzers_find(const GPtrArray *fuzzers, const char *key);
