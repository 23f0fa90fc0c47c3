#include "base/waiting.h"

#include <glib.h>
#include <signal.h>
#include <time.h>

#define LONGEST_PAUSE_S 0.5

static volatile sig_atomic_t is_interrupted;

static void on_signal(int number G_GNUC_UNUSED)
{
    is_interrupted = true;
}

void interrupts_catch(void)
{
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);

    /* Under nohup it stays ignored. */
    if (signal(SIGHUP, on_signal) == SIG_IGN)
        signal(SIGHUP, SIG_IGN);
}

bool interrupts_take(void)
{
    if (!is_interrupted)
        return false;

    is_interrupted = false;
    return true;
}

bool interrupts_pending(void)
{
    return is_interrupted;
}

double steady_time_s(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void pause_for(double seconds)
{
    struct timespec duration = {.tv_nsec = (long)(MIN(seconds, LONGEST_PAUSE_S) * 1e9)};
    nanosleep(&duration, NULL);
}
