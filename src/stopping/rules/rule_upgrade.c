#include "stopping/rules/rule_upgrade.h"

/* Version 1 has no "coverage_unit". When it was written, vpfuzz's own trials had no edges, so its
 * "coverage" counts functions there, and edges or blocks in all other trials. */
bool rule_upgrade_coverage(const json_t *document, CoverageByFunctions *by_functions)
{
    if (json_number_at(document, "version") > 1)
        return false;

    *by_functions = FUNCTIONS_IN_OWN_TRIALS;
    return true;
}
