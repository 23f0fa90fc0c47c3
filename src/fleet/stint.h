/* One target's fuzzer, from its start to its stop: one turn, or several in a row. Switching targets
 * stops the fuzzer, since a frozen one would report a timeout and hold on to its memory. */
#pragma once

#include "fleet/plan.h"
#include "live/campaign.h"

typedef struct Stint Stint;

/* What happened since the last account. */
typedef struct {
    json_t *status; /* of the target's campaign */
    double fuzzer_cpu_s, inputs, crashes;
    bool has_ended;  /* by itself */
    char *complaint; /* why, if so */
} Account;

void account_clear(Account *account);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Account, account_clear)

Stint *stint_start(const Fleet *fleet, const Job *job, GPtrArray *warnings, GError **error);
/* Runs for the job's turn, or until the fuzzer ends or an interrupt comes. `spent_s` tells what is
 * charged to the turn so far. */
void stint_run_turn(Stint *stint, const Job *job, double (*spent_s)(void *data), void *data,
                    bool *is_interrupted);
bool stint_is_running(const Stint *stint);
/* Stops the fuzzer, and replays its last crashes. */
void stint_stop(Stint *stint, bool *is_interrupted);
Account stint_account(Stint *stint);
void stint_free(Stint *stint);
