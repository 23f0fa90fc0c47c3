/* Writes and reads the files in which a campaign keeps inputs, reports and the commands of its
 * fuzzers. Any process may add to them. */
#pragma once

#include "fuzz/bugs/finding.h"

#define UNCLAIMED_FOLDER "unclaimed"
#define PENDING_FOLDER "pending"

/* Where the finding's input belongs, relative to the campaign. */
char *store_input_name(const Finding *finding);
bool store_input(const char *campaign, const Finding *finding, const GString *input,
                 GError **error);
/* Claims a finding that has repeated, and copies its input to the others. */
bool store_claim(const char *campaign, Finding *finding, GError **error);
void store_drop_unclaimed(const char *campaign, const Finding *finding);

/* Sets the finding's report. Crashes of one kind and stack share the first one's file. */
bool store_report(const char *campaign, Finding *finding, const char *report, GError **error);

/* A fuzzer's own report waits here until it is symbolized. */
bool store_pending_report(const char *campaign, const Finding *finding, const char *report,
                          GError **error);
bool store_has_pending_report(const char *campaign, const Finding *finding);
/* NULL when there is none. */
GString *store_read_pending_report(const char *campaign, const Finding *finding);
void store_drop_pending_report(const char *campaign, const Finding *finding);

/* Keeps the fuzzer's command, so that a later run can replay this one's backlog the same way. */
bool store_fuzzer(const char *campaign, const Fuzzer *fuzzer, GError **error);
/* NULL when it is not there, or its program is gone. */
Fuzzer *store_read_fuzzer(const char *campaign, const char *key);
