#include "fuzz/fleet/history.h"

/* Of older samples whose ages are closer than this ratio, one is enough. */
#define THINNING_RATIO 1.05
#define LAST_QUARTER_START 0.75
#define LEAST_GROWTH_RATIO 1.01

HistorySample history_sample(const json_t *history, size_t index)
{
    const json_t *numbers = json_array_get(history, index);
    return (HistorySample){.age_s = json_number_value(json_array_get(numbers, 0)),
                           .bugs = json_number_value(json_array_get(numbers, 1)),
                           .edges = json_number_value(json_array_get(numbers, 2))};
}

HistorySample history_last(const json_t *history)
{
    return history_sample(history, json_array_size(history) - 1);
}

static bool last_adds_little(const json_t *history)
{
    size_t count = json_array_size(history);
    if (count <= 2)
        return false;

    HistorySample last = history_sample(history, count - 1);
    HistorySample before = history_sample(history, count - 2);
    return last.bugs == before.bugs && last.age_s < THINNING_RATIO * before.age_s;
}

void history_add(json_t *history, HistorySample sample, bool may_thin)
{
    if (may_thin && last_adds_little(history))
        json_array_remove(history, json_array_size(history) - 1);
    json_array_append_new(history, json_pack("[fff]", sample.age_s, sample.bugs, sample.edges));
}

bool history_still_grows(const json_t *history)
{
    if (!json_array_size(history))
        return false;

    HistorySample last = history_last(history);
    size_t before = json_array_size(history) - 1;
    while (before > 0 && history_sample(history, before).age_s > LAST_QUARTER_START * last.age_s)
        before--;

    return last.edges > LEAST_GROWTH_RATIO * history_sample(history, before).edges;
}
