#include "fuzz/campaign/run_loop.h"

#include "base/waiting.h"

#include <math.h>

#define USUAL_SAMPLE_S 60
/* A campaign that can end within the usual time between samples gets this many. */
#define SAMPLES_IN_SHORT_RUN 4
/* A target that shows nothing is stopped after about this share of a bug's worth. */
#define SHORTEST_SHARE_OF_WORTH 0.1

double run_default_sample_s(const RunOptions *options, double window_s)
{
    double shortest_run_s = MIN(window_s, options->max_time_s);
    if (options->worth_s > 0)
        shortest_run_s = MIN(shortest_run_s, SHORTEST_SHARE_OF_WORTH * options->worth_s);

    if (shortest_run_s > USUAL_SAMPLE_S)
        return USUAL_SAMPLE_S;
    return MAX(shortest_run_s / SAMPLES_IN_SHORT_RUN, RUN_SHORTEST_SAMPLE_S);
}

void run_until_end(Campaign *campaign)
{
    interrupts_catch();

    while (!campaign_has_ended(campaign)) {
        if (interrupts_take())
            campaign_interrupt(campaign);

        double pause_s = campaign_step(campaign, steady_time_s());
        pause_for(pause_s);
    }
}

double run_saved_cpu_s(const RunOptions *options, const Status *result)
{
    if (result->reason != END_SATURATED && result->reason != END_NOT_WORTH_IT)
        return NAN;

    double stop_s = result->stop_s;
    if (!(stop_s > 0) || stop_s >= options->max_time_s)
        return NAN;

    /* The rest would have gone on at the same number of cores. */
    return (options->max_time_s / stop_s - 1) * result->cpu_s;
}
