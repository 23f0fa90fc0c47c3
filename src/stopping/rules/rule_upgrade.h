/* Converts what an older rule.json meant into today's terms. No other code knows of its versions.
 */
#pragma once

#include "base/json.h"
#include "stopping/rules/criterion.h"

/* For a document that names no unit: sets what its "coverage" means. False if its version must
 * name one. */
bool rule_upgrade_coverage(const json_t *document, CoverageByFunctions *by_functions);

/* The frames of its BugRule, where the file names none. */
size_t rule_upgrade_frames(const json_t *document);
