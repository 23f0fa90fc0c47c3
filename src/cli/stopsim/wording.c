#include "cli/stopsim/wording.h"

#define MINUTE_S 60
#define HOUR_S 3600

TimeUnit time_unit_for(const GPtrArray *trials)
{
    double length_s = trials_longest_s(trials);

    if (length_s >= 2 * HOUR_S)
        return (TimeUnit){.name = "h", .seconds = HOUR_S, .decimals = 1};
    if (length_s >= 8 * MINUTE_S)
        return (TimeUnit){.name = "min", .seconds = MINUTE_S, .decimals = 1};
    return (TimeUnit){.name = "s", .seconds = 1, .decimals = 0};
}

ShortText time_text(TimeUnit unit, double seconds)
{
    ShortText text;
    g_snprintf(text.text, sizeof text.text, "%.*f %s", unit.decimals, seconds / unit.seconds,
               unit.name);
    return text;
}

char *evaluation_text(const Evaluation *evaluation, const char *budget_name, TimeUnit unit)
{
    const CostPoint *cost = &evaluation->cost;
    return g_strdup_printf(
        "keeps %.1f%% of the bugs in %s a trial; %s needs %s for as many (ratio %.3f)",
        100 * cost->kept, time_text(unit, cost->mean_s).text, budget_name,
        time_text(unit, evaluation->budget_s).text, cost->mean_s / evaluation->budget_s);
}
