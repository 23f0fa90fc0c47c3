#include "cli/vpfuzz/corpus_words.h"

#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/slow.h"

#include <math.h>

static const char *const source_words[N_TRIED_SOURCES] = {
    [SOURCE_PROJECT] = "the project",        [SOURCE_SEEDS] = "--seeds",
    [SOURCE_SHIFTED] = "shifted seeds",      [SOURCE_OTHER_BUILD] = "other builds",
    [SOURCE_OTHER_TARGET] = "other targets",
};

static const char *const shelf_words[SHELF_SPARE] = {
    [SHELF_CRASH] = "crashing",
    [SHELF_TIMEOUT] = "hanging",
    [SHELF_OOM] = "out of memory",
    [SHELF_SLOW] = "slow",
    [SHELF_CUT] = "ended early, and not yet run to the end",
};

static void add_gains(GPtrArray *sentences, const FleetResult *result)
{
    g_autoptr(GPtrArray) parts = strings_new();
    size_t untried = 0;

    for (Source source = 0; source < N_TRIED_SOURCES; source++) {
        SourceGain sum = {0};
        for (guint i = 0; i < result->targets->len; i++) {
            const SourceGains *gains = &((TargetResult *)result->targets->pdata[i])->figures.gains;
            sum.inputs += gains->of[source].inputs;
            sum.edges += gains->of[source].edges;
            untried = MAX(untried, gains->untried);
        }

        if (sum.edges)
            strings_add_printf(parts, "%s from %s (+%s)", count_text(sum.inputs, "input").text,
                               source_words[source], count_text(sum.edges, "edge").text);
        else if (sum.inputs)
            strings_add_printf(parts, "%s from %s", count_text(sum.inputs, "input").text,
                               source_words[source]);
    }

    g_autofree char *list = strings_summary(parts, G_MAXSIZE);
    if (parts->len)
        strings_add_printf(sentences, "The corpora gained %s.", list);
    if (untried)
        strings_add_printf(
            sentences,
            "The time did not last to try up to %s as seeds. The next call on this build goes on.",
            count_text(untried, "file").text);
}

static const char *reason_words(const SetAside *input)
{
    for (Shelf shelf = 0; shelf < SHELF_SPARE; shelf++)
        if (g_str_equal(input->reason, shelf_names[shelf]))
            return shelf_words[shelf];
    return input->reason;
}

static void add_set_aside(GPtrArray *sentences, const FleetResult *result)
{
    g_autoptr(GPtrArray) parts = strings_new();

    for (Shelf shelf = 0; shelf < SHELF_SPARE; shelf++) {
        const SetAside *first = NULL;
        size_t count = 0;
        for (guint i = 0; i < result->set_aside_list->len; i++) {
            const SetAside *input = result->set_aside_list->pdata[i];
            if (g_str_equal(input->reason, shelf_names[shelf]) && count++ == 0)
                first = input;
        }

        if (first && shelf == SHELF_SLOW)
            strings_add_printf(parts, "%zu slow (%s%s)", count, count > 1 ? "such as " : "",
                               *first->origin ? first->origin : first->input);
        else if (first)
            strings_add_printf(parts, "%zu %s", count, shelf_words[shelf]);
    }

    g_ptr_array_add(parts, NULL);
    g_autofree char *list = g_strjoinv("; ", (GStrv)parts->pdata);
    if (*list)
        strings_add_printf(sentences, "Inputs that are set aside: %s.", list);
}

static void add_full_shelves(GPtrArray *sentences, const FleetResult *result)
{
    g_autoptr(GHashTable) waiting = string_map_new(NULL);

    for (guint i = 0; i < result->set_aside_list->len; i++) {
        const SetAside *input = result->set_aside_list->pdata[i];
        if (g_str_equal(input->reason, shelf_names[SHELF_CUT]) &&
            tally_add(waiting, input->target, 1) == MAX_CUT_INPUTS)
            strings_add_printf(sentences,
                               "%s has more slow inputs than can be run to their end, so some are "
                               "passed over; --fail-on timeout lets every input end.",
                               input->target);
    }
}

void corpus_add_remarks(GPtrArray *sentences, const FleetResult *result)
{
    add_gains(sentences, result);
    add_set_aside(sentences, result);
    add_full_shelves(sentences, result);
}

Grid *corpus_gain_grid(const FleetResult *result, size_t most)
{
    Grid *grid = grid_new("<target|<from|>inputs|>new edges");

    for (guint i = 0; i < MIN(result->targets->len, most); i++) {
        const TargetResult *target = result->targets->pdata[i];

        for (Source source = 0; source < N_TRIED_SOURCES; source++) {
            SourceGain gain = target->figures.gains.of[source];
            if (!gain.inputs)
                continue;

            grid_add(grid, "%s", target->name);
            grid_add(grid, "%s", source_words[source]);
            grid_add(grid, "%zu", gain.inputs);
            grid_add_number(grid, gain.edges ? (double)gain.edges : NAN, 0, "");
        }
    }
    return grid;
}

Grid *corpus_set_aside_grid(const FleetResult *result, size_t most)
{
    Grid *grid = grid_new("<target|<why|<input|<came from");

    for (guint i = 0; i < MIN(result->set_aside_list->len, most); i++) {
        const SetAside *input = result->set_aside_list->pdata[i];
        grid_add(grid, "%s", input->target);
        grid_add(grid, "%s", reason_words(input));
        grid_add(grid, "%s", input->input);
        grid_add(grid, "%s", input->origin);
    }
    return grid;
}
