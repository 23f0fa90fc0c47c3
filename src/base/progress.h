/* One line on standard error that each next one replaces. Shown only on a terminal, and never in
 * colour. */
#pragma once

void progress_enable(void);
/* "" clears it. */
void progress_show(const char *text);
