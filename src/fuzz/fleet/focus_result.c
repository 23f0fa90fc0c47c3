#include "fuzz/fleet/focus_result.h"

#include "base/text.h"
#include "fuzz/fleet/following.h"
#include "program/function.h"

#include <math.h>

/* What all targets together know of a spot. */
typedef struct {
    GArray *own, *own_run; /* guint32: its lines that have code, and those that ran */
    guint32 stand_in;      /* for a spot without any; else 0 */
    bool has_run_stand_in;
    bool is_compiled;
    GPtrArray *reached_by;
} SpotTotal;

static void spot_total_clear(void *data)
{
    SpotTotal *total = data;
    g_array_unref(total->own);
    g_array_unref(total->own_run);
    g_ptr_array_unref(total->reached_by);
}

static void add_name(GPtrArray *names, const char *name)
{
    if (strings_find(names, name) < 0)
        strings_add(names, name);
}

static void add_line(SpotTotal *total, const WatchedLine *line, const char *target)
{
    total->is_compiled = true;
    if (line->distance == 0)
        add_name(total->reached_by, target);

    if (line->is_stand_in) {
        total->stand_in = line->line;
        total->has_run_stand_in = total->has_run_stand_in || line->distance == 0;
        return;
    }

    g_array_append_val(total->own, line->line);
    if (line->distance == 0)
        g_array_append_val(total->own_run, line->line);
}

static char *explain_missing_lines(const Spot *spot, guint8 facts)
{
    if (facts & SPOT_STALE)
        return g_strdup_printf("it was built before the change to %s; build it again", spot->file);
    if (facts & SPOT_OTHER_VERSION)
        return g_strdup_printf(
            "its %s is not that of the range's end; commit it, or name another end", spot->file);
    return g_strdup("a function has no lines; build all with -g or -gline-tables-only and whole "
                    "paths, and link without --icf and --gc-sections");
}

static void add_target(FleetResult *result, GArray *totals, const Fleet *fleet, const char *name)
{
    g_autofree char *folder = fleet_target_folder(fleet, name);
    g_autoptr(Sightings) sightings = following_load(fleet, folder);
    g_autofree char *obstacle = g_strdup(sightings->obstacle);
    bool is_stale = false;

    for (guint i = 0; i < sightings->lines->len; i++) {
        const WatchedLine *line = sightings->lines->pdata[i];
        add_line(&g_array_index(totals, SpotTotal, line->spot), line, name);
    }

    for (guint i = 0; i < totals->len; i++) {
        SpotTotal *total = &g_array_index(totals, SpotTotal, i);
        if (!(sightings->facts[i] & SPOT_WITHOUT_LINES))
            continue;

        total->is_compiled = true;
        if (sightings->facts[i] & SPOT_ENTERED)
            add_name(total->reached_by, name);
        if (!obstacle || (sightings->facts[i] & SPOT_STALE)) {
            g_free(obstacle);
            obstacle = explain_missing_lines(focus_spot(fleet->focus, i), sightings->facts[i]);
        }
        is_stale = is_stale || (sightings->facts[i] & SPOT_STALE);
    }

    /* The first is named as the cause of a failure. */
    if (obstacle)
        g_ptr_array_insert(result->without_lines, is_stale ? 0 : -1,
                           g_strdup_printf("%s (%s)", name, obstacle));
    result->has_stale_target = result->has_stale_target || is_stale;
}

static void count_lines(ListedFunction *listed, SpotTotal *total)
{
    if (!total->own->len && total->stand_in) {
        g_array_append_val(total->own, total->stand_in);
        if (total->has_run_stand_in)
            g_array_append_val(total->own_run, total->stand_in);
    }

    for (guint i = 0; i < total->reached_by->len; i++)
        add_name(listed->reached_by, total->reached_by->pdata[i]);
}

/* The spots from `first` to before `end` are those of one row. */
static ListedFunction *list_spots(const Focus *focus, GArray *totals, guint first, guint end)
{
    const Spot *spot = focus_spot(focus, first);
    ListedFunction *listed = listed_function_new();
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(guint32));
    g_autoptr(GArray) run = g_array_new(false, false, sizeof(guint32));
    text_set(&listed->file, spot->file);
    text_set(&listed->function, spot->function);
    listed->line = spot->function_first ? spot->function_first : spot->first_line;

    for (guint i = first; i < end; i++) {
        SpotTotal *total = &g_array_index(totals, SpotTotal, i);
        count_lines(listed, total);
        listed->is_in_binary = listed->is_in_binary || total->is_compiled;
        g_array_append_vals(lines, total->own->data, total->own->len);
        g_array_append_vals(run, total->own_run->data, total->own_run->len);
    }

    numbers_make_set(lines);
    numbers_make_set(run);
    listed->lines = lines->len;
    listed->lines_run = run->len;

    for (guint i = 0, j = 0; i < lines->len; i++) {
        if (j < run->len && g_array_index(run, guint32, j) == g_array_index(lines, guint32, i))
            j++;
        else
            strings_add_printf(listed->lines_not_run, "%u", g_array_index(lines, guint32, i));
    }
    return listed;
}

static bool are_of_one_function(const Spot *one, const Spot *other)
{
    return one->kind == SPOT_CHANGED && other->kind == SPOT_CHANGED &&
           one->function_first == other->function_first && g_str_equal(one->file, other->file);
}

static double risk_of(const ListedFunction *listed, const Predictions *predictions)
{
    gssize row = predictions ? function_index_find(predictions->all.index, listed->file,
                                                   listed->function, listed->line)
                             : FUNCTION_ABSENT;
    return row >= 0 ? g_array_index(predictions->all.rows, Prediction, row).probability : NAN;
}

static int unreached_and_riskiest_first(const void *left, const void *right)
{
    const ListedFunction *one = *(ListedFunction *const *)left;
    const ListedFunction *other = *(ListedFunction *const *)right;
    int by_reach = (one->reached_by->len > 0) - (other->reached_by->len > 0);
    int by_lines = (other->lines_not_run->len > 0) - (one->lines_not_run->len > 0);
    double lead = fmax(one->risk, 0) - fmax(other->risk, 0);

    if (by_reach || by_lines)
        return by_reach ? by_reach : by_lines;
    return (lead < 0) - (lead > 0);
}

/* A ranking's other functions, and top-level lines without code, would only be noise in a table. */
static void add_row(FleetResult *result, const Spot *spot, ListedFunction *listed,
                    const Predictions *predictions)
{
    if (!spot_is_changed(spot))
        result->has_focus = true;
    if (spot->kind == SPOT_TOP_LEVEL && !listed->is_in_binary)
        add_name(result->top_level_files, spot->file);
    if ((spot->kind == SPOT_TOP_LEVEL || spot->kind == SPOT_RANKED) && !listed->is_in_binary) {
        listed_function_free(listed);
        return;
    }

    listed->risk = spot_is_changed(spot) ? risk_of(listed, predictions) : spot->score;
    g_ptr_array_add(spot_is_changed(spot) ? result->changes : result->focus, listed);
    if (spot_is_changed(spot))
        result->failing.unreached_lines += listed->lines_not_run->len;
}

void focus_result_add(FleetResult *result, const Fleet *fleet, const FleetState *state,
                      const Predictions *predictions)
{
    const Focus *focus = fleet->focus;
    g_autoptr(GArray) totals = g_array_new(false, false, sizeof(SpotTotal));
    g_array_set_clear_func(totals, spot_total_clear);
    for (guint i = 0; i < focus->spots->len; i++) {
        SpotTotal total = {.own = g_array_new(false, false, sizeof(guint32)),
                           .own_run = g_array_new(false, false, sizeof(guint32)),
                           .reached_by = strings_new()};
        g_array_append_val(totals, total);
    }

    for (guint i = 0; i < state->call.targets->len; i++) {
        const CallTarget *target = state->call.targets->pdata[i];
        if (target->is_followed)
            add_target(result, totals, fleet, target->name);
    }

    for (guint first = 0, end = 1; first < focus->spots->len; first = end++) {
        while (end < focus->spots->len &&
               are_of_one_function(focus_spot(focus, first), focus_spot(focus, end)))
            end++;
        add_row(result, focus_spot(focus, first), list_spots(focus, totals, first, end),
                predictions);
    }

    g_ptr_array_sort(result->changes, unreached_and_riskiest_first);
    g_ptr_array_sort(result->focus, unreached_and_riskiest_first);
}
