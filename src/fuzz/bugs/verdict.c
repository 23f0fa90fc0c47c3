#include "fuzz/bugs/verdict.h"

unsigned verdict_failures(Found found, unsigned fail_on)
{
    unsigned failures = 0;

    if (found.crashes)
        failures |= FAIL_ON_CRASH;
    if (found.new_bugs)
        failures |= FAIL_ON_NEW;
    if (found.timeouts)
        failures |= FAIL_ON_TIMEOUT;
    if (found.ooms)
        failures |= FAIL_ON_OOM;
    if (found.unreached_lines)
        failures |= FAIL_ON_UNREACHED;
    return failures & fail_on;
}

Lack verdict_lack(Evidence evidence)
{
    if (evidence.has_lost_worker)
        return LACK_WORKER;
    if (evidence.failed_targets)
        return LACK_TARGET;
    if (evidence.unchecked_targets)
        return LACK_CHECK;
    if (!evidence.fuzzed_targets)
        return LACK_FUZZING;
    if (evidence.pending_crashes)
        return LACK_RERUN;
    return evidence.lacks_lines ? LACK_LINES : LACK_NONE;
}

int verdict_status(Found found, Lack lack, unsigned fail_on)
{
    if (verdict_failures(found, fail_on))
        return FOUND_STATUS;
    return lack == LACK_NONE ? 0 : 1;
}
