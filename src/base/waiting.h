/* The real clock, sleeping and interrupts. A campaign touches none of these; its caller does. */
#pragma once

#include <stdbool.h>

/* From now on SIGINT, SIGTERM and SIGHUP are only noted. */
void interrupts_catch(void);
/* Did one come since the last call? */
bool interrupts_take(void);
/* The same, but it leaves the interrupt to be taken. */
bool interrupts_pending(void);

double steady_time_s(void);
/* Sleeps that long, but half a second at most. An interrupt cuts it short. */
void pause_for(double seconds);
