/* Turns crashing inputs into symbolized reports in a campaign folder. One symbolizer serves them
 * all, since starting it costs more than the rest together. */
#pragma once

#include "live/replayer.h"

typedef struct Triage Triage;

Triage *triage_new(const char *campaign_folder);
void triage_free(Triage *triage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Triage, triage_free)

/* Replays the input, and returns its report's path within the folder, or "" when it gave none.
 * Crashes of one kind with one stack share a report, and the first one's input is kept with it. */
char *triage_crash(Triage *triage, Replayer *replayer, const GString *input, GError **error);
/* Names an input by its content, which outlasts a fuzzer's renaming and syncing. */
char *input_id(const GString *input);
