/* Writes a campaign of vpfuzz in FuzzTastic's format, for other tools and for older releases. */
#pragma once

#include "stopping/timeline/discover.h"

/* Writes `tree`/SUBJECT/FUZZER/TRIAL, which must not exist, and returns that path. */
char *campaign_export(const Source *source, const char *tree, GError **error);
