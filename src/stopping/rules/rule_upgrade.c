#include "stopping/rules/rule_upgrade.h"

#include "crash/identity.h"

/* Version 1 has no "coverage_unit". When it was written, vpfuzz's own trials had no edges, so its
 * "coverage" counts functions there, and edges or blocks in all other trials. */
bool rule_upgrade_coverage(const json_t *document, CoverageByFunctions *by_functions)
{
    if (json_number_at(document, "version") > 1)
        return false;

    *by_functions = FUNCTIONS_IN_OWN_TRIALS;
    return true;
}

/* Before version 3, crashes were always told apart by their frames. */
size_t rule_upgrade_frames(const json_t *document)
{
    return json_number_at(document, "version") < 3 ? PAPER_BUG_FRAMES : 0;
}
