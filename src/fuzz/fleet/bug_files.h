/* Keeps the input and the report of each of a fleet's testcases in bugs/ID. */
#pragma once

#include "crash/bug_store.h"

/* Writes both, and sets the testcase's paths. `folder` is the fleet's. */
bool bug_files_write(const char *folder, const Bug *bug, Testcase *testcase, const GString *input,
                     const GString *report, GError **error);
/* The same with the files that the testcase's paths name below `from`. One that is not there, as
 * for a crash in a harness's set-up, counts as empty. */
bool bug_files_copy(const char *folder, const Bug *bug, Testcase *testcase, const char *from,
                    GError **error);
