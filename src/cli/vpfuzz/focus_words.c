#include "cli/vpfuzz/focus_words.h"

#include "base/text.h"

#define NAMES_IN_SENTENCE 3
#define LINES_IN_CELL 12

GPtrArray *unreached_line_names(const FleetResult *result)
{
    GPtrArray *names = strings_new();

    for (guint i = 0; i < result->changes->len; i++) {
        const ListedFunction *function = result->changes->pdata[i];
        for (guint j = 0; j < function->lines_not_run->len; j++)
            strings_add_printf(names, "%s:%s", function->file,
                               (char *)function->lines_not_run->pdata[j]);
    }
    return names;
}

/* Adds the opening with a few of the names, if there are any. */
static void add_names(GPtrArray *sentences, const char *opening, const GPtrArray *names)
{
    g_autofree char *list = strings_summary(names, NAMES_IN_SENTENCE);
    if (names->len)
        strings_add_printf(sentences, "%s: %s.", opening, list);
}

static void add_change(GPtrArray *sentences, const FleetResult *result)
{
    g_autoptr(GPtrArray) absent = strings_new();
    size_t reached = 0, lines = 0, lines_run = 0;

    for (guint i = 0; i < result->changes->len; i++) {
        const ListedFunction *function = result->changes->pdata[i];
        reached += function->reached_by->len > 0;
        lines += function->lines;
        lines_run += function->lines_run;
        if (!function->is_in_binary && !function->reached_by->len)
            strings_add(absent, function->function);
    }

    if (lines)
        strings_add_printf(sentences,
                           "Fuzzing ran %zu of the %s with code that %s changes, in %zu of %s.",
                           lines_run, count_text(lines, "line").text, result->diff, reached,
                           count_text(result->changes->len, "function").text);
    else if (result->changes->len)
        strings_add_printf(sentences, "Fuzzing reached %zu of the %s that %s changes.", reached,
                           count_text(result->changes->len, "function").text, result->diff);

    g_autoptr(GPtrArray) missed = unreached_line_names(result);
    add_names(sentences, "Changed lines that need a seed or a harness", missed);
    if (!result->without_lines->len)
        add_names(sentences, "Functions whose change is in no target", absent);
    add_names(sentences,
              "Changed outside any function, which counts for each target that may use it",
              result->top_level_files);
}

static void add_focus(GPtrArray *sentences, const FleetResult *result)
{
    size_t compiled = 0, reached = 0;
    for (guint i = 0; i < result->focus->len; i++) {
        const ListedFunction *place = result->focus->pdata[i];
        compiled += place->is_in_binary;
        reached += place->reached_by->len > 0;
    }

    if (!compiled)
        strings_add(sentences,
                    "No target has any of the places in focus, so nothing was steered at them.");
    else if (compiled == result->focus->len)
        strings_add_printf(sentences, "Fuzzing reached %zu of the %s in focus.", reached,
                           count_text(compiled, "place").text);
    else
        strings_add_printf(
            sentences, "Fuzzing reached %zu of the %s in focus; %zu more are in no target.",
            reached, count_text(compiled, "place").text, result->focus->len - compiled);
}

void focus_add_remarks(GPtrArray *sentences, const FleetResult *result)
{
    if (*result->diff)
        add_change(sentences, result);
    if (result->has_focus)
        add_focus(sentences, result);
    add_names(sentences, "Not steered, since their lines are not known", result->without_lines);

    if (result->steered_s > 0)
        strings_add_printf(sentences, "Steered turns took %.0f%% of the time.",
                           100 * result->steered_s / MAX(result->cpu_s, result->steered_s));
}

Grid *unreached_change_grid(const FleetResult *result, size_t most)
{
    Grid *grid = grid_new(">risk|<function|<file|>lines run|<not run");

    for (guint i = 0; i < MIN(result->changes->len, most); i++) {
        const ListedFunction *function = result->changes->pdata[i];
        g_autofree char *lines = strings_summary(function->lines_not_run, LINES_IN_CELL);
        if (function->reached_by->len && !function->lines_not_run->len)
            continue;

        grid_add_number(grid, function->risk, 2, "");
        grid_add(grid, "%s", function->function);
        grid_add(grid, "%s", function->file);
        grid_add(grid, "%zu of %zu", function->lines_run, function->lines);
        grid_add(grid, "%s", function->is_in_binary ? lines : "it is in no target");
    }
    return grid;
}

Grid *unreached_focus_grid(const FleetResult *result, size_t most)
{
    Grid *grid = grid_new(">score|<function|<place");

    for (guint i = 0; i < MIN(result->focus->len, most); i++) {
        const ListedFunction *place = result->focus->pdata[i];
        if (!place->lines_not_run->len)
            continue;

        grid_add_number(grid, place->risk, 2, "");
        grid_add(grid, "%s", place->function);
        grid_add(grid, "%s:%zu", place->file, place->line);
    }
    return grid;
}
