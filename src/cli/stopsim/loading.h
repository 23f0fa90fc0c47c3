/* The options and the summary lines of every command that reads campaigns. */
#pragma once

#include "campaign/campaigns.h"
#include "cli/cli.h"
#include "stop/rule.h"

typedef struct {
    char *predictions, *cutoff, *frames;
    gboolean by_kind;
    const Rule *rule; /* gives what the options leave open; may be NULL */
    bool needs_only_bugs;
} LoadingOptions;

#define BUG_RULE_OPTIONS(o)                                                                        \
    OPTION_TEXT("frames", &(o)->frames, "N",                                                       \
                "Crashes are one bug when their top N frames agree (default: 3)"),                 \
        OPTION_FLAG("by-kind", &(o)->by_kind,                                                      \
                    "Their kind, such as heap-buffer-overflow, must agree too")
#define LOADING_OPTIONS(o)                                                                         \
    OPTION_TEXT("predictions", &(o)->predictions, "FILE",                                          \
                "Which functions are flagged, or none (default: predictions.csv if present)"),     \
        OPTION_TEXT("cutoff", &(o)->cutoff, "P",                                                   \
                    "Flag from this probability up; 'bugs' chooses it from the bugs (default: as " \
                    "in the table)"),                                                              \
        BUG_RULE_OPTIONS(o)

bool loading_bug_rule(const LoadingOptions *options, BugRule *rule, GError **error);
/* Reads the campaigns below `paths`, and says what they hold and lack. */
Campaigns *loading_read(Cli *cli, const GPtrArray *paths, const LoadingOptions *options,
                        GError **error);

/* Reads the command's operands in silence, with the cutoffs that the bugs of `seen` alone give. */
Campaigns *loading_read_again(Cli *cli, const LoadingOptions *options, const GPtrArray *seen,
                              GError **error);

/* Hours, or a smaller unit for short campaigns. */
typedef struct {
    const char *name;
    double seconds;
} TimeUnit;

TimeUnit time_unit_for(const GPtrArray *trials);
ShortText time_text(TimeUnit unit, double seconds);
