#include "fuzz/steer/line_watch.h"

#include "fuzz/steer/approach.h"

/* The way to a line is watched for the first line of this many spots. */
#define MAX_APPROACHES 256
/* Lines share this many sightings. One that has its share of inputs is no longer watched. */
#define MAX_SIGHTINGS 4096

/* A line of the focus in one binary. Its WatchedLine lasts only for one series of runs. */
typedef struct {
    guint32 spot, number;
    bool is_stand_in;
    WatchedLine *line;
} Goal;

typedef struct {
    guint32 goal, distance;
} Lead;

/* A breakpoint, and the lines that it tells of. */
typedef struct {
    Probe probe;
    GArray *leads;
} Mark;

struct LineWatch {
    const Focus *focus;
    CoverageMap *functions;
    Breakpoints *breakpoints;
    GArray *goals;
    GHashTable *marks; /* a set */
    guint8 *facts;     /* SpotFact bits, for each spot */
    bool has_lines, has_run_empty;

    Sightings *sightings;
    bool has_no_harness; /* so each input gets a process of its own */
};

/* The marks of one binary. */
typedef struct {
    LineWatch *watch;
    Sites *sites;
    GHashTable *by_address;
} Marker;

static void mark_free(Mark *mark)
{
    g_array_unref(mark->leads);
    g_free(mark);
}

static void add_lead(const Marker *marker, guint64 address, guint32 distance)
{
    Mark *mark = g_hash_table_lookup(marker->by_address, GSIZE_TO_POINTER(address));
    if (!mark) {
        mark = g_new(Mark, 1);
        *mark = (Mark){.leads = g_array_new(false, false, sizeof(Lead))};
        g_hash_table_insert(marker->by_address, GSIZE_TO_POINTER(address), mark);
        g_hash_table_add(marker->watch->marks, mark);
        sites_add(marker->sites, address, &mark->probe);
    }

    Lead lead = {.goal = marker->watch->goals->len - 1, .distance = distance};
    g_array_append_val(mark->leads, lead);
}

/* Tells the sightings what the binaries hold, which they may know already. */
static void note_goals(const LineWatch *watch)
{
    for (guint i = 0; i < watch->goals->len; i++) {
        Goal *goal = &g_array_index(watch->goals, Goal, i);
        goal->line = sightings_line(watch->sightings, goal->spot, goal->number, goal->is_stand_in);
    }
    for (guint i = 0; i < watch->focus->spots->len; i++)
        sightings_note_fact(watch->sightings, i, watch->facts[i]);
}

static void add_marks(DebugInfo *info, Sites *sites, void *data)
{
    LineWatch *watch = data;
    g_auto(Placing) placing = placing_make(info, sites, watch->focus, watch->functions);
    g_autoptr(Approaches) approaches =
        placing.lines->len ? approaches_new(info, placing.table) : NULL;
    g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
    Marker marker = {.watch = watch, .sites = sites, .by_address = by_address};
    size_t approached = 0;

    for (guint i = 0; i < placing.lines->len; i++) {
        const PlacedLine *line = &g_array_index(placing.lines, PlacedLine, i);
        Goal goal = {.spot = line->spot, .number = line->line, .is_stand_in = line->is_stand_in};
        g_array_append_val(watch->goals, goal);
        for (guint j = 0; j < line->rows->len; j++)
            add_lead(&marker,
                     line_table_row(placing.table, g_array_index(line->rows, guint32, j))->address,
                     0);

        if ((i > 0 && line[-1].spot == line->spot) || approached++ >= MAX_APPROACHES)
            continue;

        g_autoptr(GArray) steps = approach_to(approaches, line);
        for (guint j = 0; j < steps->len; j++)
            add_lead(&marker, g_array_index(steps, Step, j).address,
                     g_array_index(steps, Step, j).distance);
    }

    for (guint i = 0; i < watch->focus->spots->len; i++)
        watch->facts[i] |= placing.facts[i];
    if (placing.table->rows->len)
        watch->has_lines = true;
    note_goals(watch);
}

LineWatch *line_watch_new(const Focus *focus)
{
    LineWatch *watch = g_new(LineWatch, 1);
    *watch =
        (LineWatch){.focus = focus,
                    .functions = coverage_map_new(),
                    .goals = g_array_new(false, false, sizeof(Goal)),
                    .marks = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)mark_free, NULL),
                    .facts = g_new0(guint8, focus->spots->len + 1)};
    watch->breakpoints = breakpoints_new(watch->functions, add_marks, watch);
    return watch;
}

void line_watch_free(LineWatch *watch)
{
    breakpoints_unref(watch->breakpoints);
    coverage_map_free(watch->functions);
    g_array_unref(watch->goals);
    g_hash_table_unref(watch->marks);
    g_free(watch->facts);
    g_free(watch);
}

const CoverageMap *line_watch_functions(const LineWatch *watch)
{
    return watch->functions;
}

bool line_watch_has_lines(const LineWatch *watch)
{
    return watch->has_lines;
}

static WatchedLine *line_of(const LineWatch *watch, Lead lead)
{
    return g_array_index(watch->goals, Goal, lead.goal).line;
}

/* A probe that counts as reached gets no breakpoint. */
static void watch_if_wanted(const LineWatch *watch, Mark *mark)
{
    size_t most_inputs = MAX(MAX_SIGHTINGS / watch->goals->len, 1);
    mark->probe.inputs = 1;

    for (guint i = 0; i < mark->leads->len; i++) {
        Lead lead = g_array_index(mark->leads, Lead, i);
        const WatchedLine *line = line_of(watch, lead);
        if (lead.distance < line->distance ||
            (lead.distance == line->distance && line->inputs->len < most_inputs))
            mark->probe.inputs = 0;
    }
}

Tracer *line_watch_start(LineWatch *watch, Sightings *sightings, Invocation *invocation,
                         const char *scratch, double limit_s)
{
    watch->sightings = sightings;
    note_goals(watch);

    GHashTableIter marks;
    void *mark;
    g_hash_table_iter_init(&marks, watch->marks);
    while (g_hash_table_iter_next(&marks, &mark, NULL))
        watch_if_wanted(watch, mark);

    return tracer_new(invocation, scratch, limit_s, breakpoints_ref(watch->breakpoints));
}

static bool run_and_note(LineWatch *watch, Tracer *tracer, const char *name, const GString *input,
                         bool is_crash, GError **error)
{
    TraceEnd end;
    if (!tracer_run(tracer, input, is_crash, &end, error))
        return false;

    g_autoptr(GPtrArray) reached = breakpoints_take_reached(watch->breakpoints);
    g_autoptr(GArray) seen = g_array_new(false, false, sizeof(Sighting));
    for (guint i = reached->len; i-- > 0;) {
        const Mark *mark = g_hash_table_lookup(watch->marks, reached->pdata[i]);
        if (!mark)
            g_ptr_array_remove_index_fast(reached, i);

        for (guint j = 0; mark && j < mark->leads->len; j++) {
            Lead lead = g_array_index(mark->leads, Lead, j);
            Sighting sighting = {.line = line_of(watch, lead), .distance = lead.distance};
            g_array_append_val(seen, sighting);
        }
    }

    sightings_note_input(watch->sightings, name, seen);
    for (guint i = 0; i < reached->len; i++)
        watch_if_wanted(watch, reached->pdata[i]);
    return true;
}

/* A new process first gets an input that is never fuzzed. What a harness runs only once, to set
 * itself up, would else seem to need whichever input came first. libFuzzer runs the empty input at
 * each start, and stores it nowhere. */
bool line_watch_run(LineWatch *watch, Tracer *tracer, const char *name, const GString *input,
                    bool is_crash, GError **error)
{
    g_autoptr(GString) empty = g_string_new(NULL);
    if (!watch->has_run_empty && !run_and_note(watch, tracer, "", empty, false, error))
        return false;
    watch->has_run_empty = true;

    if (!is_crash && !watch->has_no_harness && !tracer_is_in_harness(tracer)) {
        g_autoptr(GString) line_end = g_string_new("\n");
        if (!run_and_note(watch, tracer, "", line_end, false, error))
            return false;
        watch->has_no_harness = !tracer_is_in_harness(tracer);
    }
    return run_and_note(watch, tracer, name, input, is_crash, error);
}
