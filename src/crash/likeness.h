/* Recognises a bug on another build, where its code may have moved, been renamed or edited. */
#pragma once

#include "crash/testcase.h"

/* Could one have become the other by new names, a new layout or a small edit? Unknown ones could.
 */
bool statements_are_alike(const char *one, const char *other);
/* For the crashes of one input on two builds. `survives` says that the later build has the earlier
 * statement besides. */
bool crashes_are_one_bug(const Testcase *earlier, const Testcase *later, bool survives);
