/* A target is named after its binary. Builds of one harness in several folders are told apart as
 * NAME@FOLDER, and each keeps the name that it had in earlier calls. */
#pragma once

#include "fuzz/fleet/target.h"

/* `earlier` has the KeptTarget of each target that the fleet has had. */
void target_names_assign(GPtrArray *targets, const GPtrArray *earlier);
