/* Runs one instance of a live campaign. It is stepped with the time as an argument, and neither
 * sleeps nor handles signals, so that one process can hold many. */
#pragma once

#include "fuzz/campaign/options.h"
#include "fuzz/engine/engine.h"

typedef struct Campaign Campaign;

/* Takes over `engine`, and borrows the rest. A folder that is refused stays as it was. */
Campaign *campaign_new(const RunOptions *options, Engine *engine, GPtrArray *warnings,
                       GError **error);
void campaign_free(Campaign *campaign);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Campaign, campaign_free)

/* `now_s` is on any steady clock. Returns the time until it wants the next step. */
double campaign_step(Campaign *campaign, double now_s);
/* Asks it to end as "interrupted". It still needs its steps. */
void campaign_interrupt(Campaign *campaign);
/* Unlike an interrupt, this lets it finish counting functions and rerunning crashes. */
void campaign_stop(Campaign *campaign);
bool campaign_is_fuzzing(const Campaign *campaign);

/* What this run alone has done so far. */
typedef struct {
    double inputs, cpu_s, edges;
    bool has_loaded; /* the fuzzer has said that it is past its corpus */
    bool has_artifacts;
    bool others_go_on; /* as it ended */
    int fuzzer_status;
    const char *log; /* NULL unless the fuzzer was started */
} RunFigures;

RunFigures campaign_run_figures(Campaign *campaign);
/* NULL until the folder is open. */
const Ledger *campaign_ledger(const Campaign *campaign);

bool campaign_has_ended(const Campaign *campaign);
/* Once it has ended: what result.json has. While other instances go on, only the artifacts. */
const Status *campaign_result(const Campaign *campaign);

/* What cut it short, or NULL. The result then holds what was found until then. */
const GError *campaign_error(const Campaign *campaign);
