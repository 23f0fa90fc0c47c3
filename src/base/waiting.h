/* The real clock and the signals, which campaigns leave to their caller. */
#pragma once

#include <stdbool.h>

/* From now on SIGINT, SIGTERM and SIGHUP are only noted. */
void interrupts_catch(void);
/* Did one come since the last call? */
bool interrupts_take(void);

double steady_time_s(void);
/* An interrupt cuts it short. */
void pause_for(double seconds);
