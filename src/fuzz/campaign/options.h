/* Holds what a live campaign is asked to do, and works out the defaults that follow from it. */
#pragma once

#include "fuzz/campaign/status.h"
#include "fuzz/steer/director.h"
#include "program/predictions.h"
#include "stopping/rules/rule.h"

typedef struct {
    const char *folder;
    const char *subject;            /* NULL names it after the folder */
    const Predictions *predictions; /* may be NULL */
    const Rule *rule;               /* may be NULL */
    const Forecaster *forecaster;   /* may be NULL, unless there is a worth */
    double worth_s;                 /* 0 for none */
    double sample_s, max_time_s;
    double min_time_s, stall_s; /* NaN for their defaults */
    double min_inputs;
    GHashTable *known;     /* the ids of other folders' bugs, which are not new; may be NULL */
    bool needs_all_reruns; /* else a backlog at the end is left for the next run */
    DirectorOptions directing;

    /* For a fleet, which opens a campaign once without fuzzing, and then for each turn. */
    bool fuzzes_nothing;  /* it only clears up after killed runs, and after a rebuild */
    bool is_rebuilt;      /* a new record begins, even if the binary is the same */
    bool is_prepared;     /* an earlier opening has checked the folder and the build */
    double last_counts_s; /* how long it may go on counting functions at its end; 0 for the usual */

    void (*on_message)(const char *text, void *data); /* may be NULL, as may the next */
    void (*on_status)(const Status *status);
    void *data;
} RunOptions;

void options_tell(const RunOptions *options, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* May it stop before `max_time_s`? Without a rule or a worth, it only records. */
bool options_stop_early(const RunOptions *options);
bool options_criterion(const RunOptions *options, Criterion *criterion, GError **error);
/* The rule's cutoff for this subject; NaN takes the predictions' own flags. */
double options_cutoff(const RunOptions *options);
/* How long the fuzzer may run no input. */
double options_stall_s(const RunOptions *options, const Criterion *criterion, bool has_begun);
/* Sets what campaign.json keeps of them. */
void options_fill_settings(const RunOptions *options, const Criterion *criterion,
                           CampaignSettings *settings);
