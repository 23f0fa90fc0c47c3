/* The options of every subcommand that reads campaigns. */
#pragma once

#include "cli/cli.h"
#include "stopping/rules/rule.h"
#include "stopping/timeline/campaigns.h"

typedef struct {
    char *predictions, *cutoff, *frames;
    gboolean by_kind;
    const Rule *rule;     /* gives what the options leave open; may be NULL */
    bool needs_only_bugs; /* so that missing measures go unmentioned */
} LoadingOptions;

#define BUG_RULE_OPTIONS(loading)                                                                  \
    OPTION_TEXT("frames", &(loading)->frames, "N",                                                 \
                "Crashes are one bug when their top N frames agree (default: by their fault)"),    \
        OPTION_FLAG("by-kind", &(loading)->by_kind,                                                \
                    "Their kind, such as heap-buffer-overflow, must agree too (default N: 3)")
#define LOADING_OPTIONS(loading)                                                                   \
    OPTION_TEXT("predictions", &(loading)->predictions, "FILE",                                    \
                "Which functions are flagged, or none (default: predictions.csv if present)"),     \
        OPTION_TEXT("cutoff", &(loading)->cutoff, "P",                                             \
                    "Flag from this probability up; 'bugs' chooses it from the bugs (default: as " \
                    "in the table)"),                                                              \
        BUG_RULE_OPTIONS(loading)

bool loading_bug_rule(const LoadingOptions *loading, BugRule *bug_rule, GError **error);
bool loading_cutoff_is_from_bugs(const LoadingOptions *loading);
/* Reads the campaigns below the command's operands, and says what they hold and lack. */
Campaigns *loading_read(Cli *cli, const LoadingOptions *loading, GError **error);
