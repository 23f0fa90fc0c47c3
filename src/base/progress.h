/* A progress line on standard error, which each next one replaces. It is shown only on a terminal,
 * and never in colour. */
#pragma once

void progress_enable(void);
/* "" clears it. */
void progress_show(const char *text);
