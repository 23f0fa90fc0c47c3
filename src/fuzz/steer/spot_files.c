#include "fuzz/steer/spot_files.h"

#include "base/files.h"
#include "base/table.h"
#include "crash/report.h"

#include <math.h>

#define CRASH_FRAMES 5
#define RANKING_COLUMNS "prob_vuln|flagged"

enum {
    FILE_NAME,
    LINE,
    N_REQUIRED
};

void focus_add_predictions(Focus *focus, const Predictions *predictions)
{
    const SubjectPredictions *all = &predictions->all;

    for (guint row = 0; row < all->rows->len; row++) {
        const Prediction *prediction = &g_array_index(all->rows, Prediction, row);
        guint32 line = function_index_line(all->index, row);

        if (prediction->flagged)
            focus_add(
                focus,
                (Spot){.kind = SPOT_RANKED,
                       .file = (char *)function_index_file(all->index, row),
                       .function = (char *)function_index_name(all->index, row),
                       .first_line = line,
                       .last_line = line,
                       .score = isnan(prediction->probability) ? 1 : prediction->probability});
    }
}

/* Frames that name no file are passed over. */
static void add_top_frames(Focus *focus, const Crash *crash)
{
    for (guint i = 0; i < MIN(crash->frames->len, CRASH_FRAMES); i++) {
        const Frame *frame = &g_array_index(crash->frames, Frame, i);

        if (*frame->file)
            focus_add(focus, (Spot){.kind = SPOT_NAMED,
                                    .file = frame->file,
                                    .function = frame->function,
                                    .first_line = frame->line,
                                    .last_line = frame->line,
                                    .score = 1});
    }
}

bool focus_add_crashes(Focus *focus, const char *path, GError **error)
{
    g_autoptr(GPtrArray) logs = path_files(path, error);
    if (!logs)
        return false;

    guint spots_before = focus->spots->len;
    for (guint i = 0; i < logs->len; i++) {
        g_autoptr(Crash) crash = crash_read(logs->pdata[i], error);
        if (!crash)
            return false;
        add_top_frames(focus, crash);
    }

    if (focus->spots->len == spots_before)
        return fail(error,
                    "%s: holds no sanitizer report with files and lines; build with -g, and "
                    "symbolize it",
                    path);
    return true;
}

/* Where the function is not known, each line stands alone. */
static char *function_key(const Spot *spot)
{
    return g_strdup_printf("%s\n%s\n%u", spot->file, spot->function,
                           *spot->function ? 0 : spot->first_line);
}

typedef struct {
    GHashTable *tools;       /* the set of their names, in lower case */
    GHashTable *flags;       /* the set of a tool's name with a function's key */
    GHashTable *by_function; /* a tally of the tools that flag it */
} Consensus;

static void note_tool(const Consensus *consensus, const Spot *spot, const char *name)
{
    g_autofree char *key = function_key(spot);
    char *tool = g_ascii_strdown(name, -1);

    if (g_hash_table_add(consensus->flags, g_strconcat(tool, "\n", key, NULL)))
        tally_add(consensus->by_function, key, 1);
    g_hash_table_add(consensus->tools, tool);
}

static bool read_spot(const TableReader *table, const int *columns, Spot *spot, GError **error)
{
    int score_column = table_column(table, "score");
    double line;
    *spot = (Spot){.kind = SPOT_NAMED,
                   .file = (char *)table_text(table, columns[FILE_NAME]),
                   .function = (char *)table_text(table, table_column(table, "function"))};

    if (!table_required_count(table, columns[LINE], &line, error) ||
        !table_number(table, score_column, &spot->score, error))
        return false;
    if (spot->score < 0 || spot->score > 1)
        return table_bad_cell(table, score_column, "a score from 0 to 1", error);
    if (!*spot->file)
        return table_bad_cell(table, columns[FILE_NAME], "the path of a source file", error);

    spot->first_line = spot->last_line = (guint32)MIN(line, G_MAXINT);
    return true;
}

/* A row without a score gets SASTFuzz's Heuristic 1: the share of the tools that flag its function.
 * A table that names no tools thus scores 1 throughout. */
static bool add_lines(Focus *focus, TableReader *table, GError **error)
{
    int columns[N_REQUIRED];
    if (!table_require(table, "file line", columns, error))
        return false;

    g_autoptr(GHashTable) tools = string_map_new(NULL);
    g_autoptr(GHashTable) flags = string_map_new(NULL);
    g_autoptr(GHashTable) by_function = string_map_new(NULL);
    g_autoptr(GHashTable) lines = string_map_new(NULL);
    Consensus consensus = {.tools = tools, .flags = flags, .by_function = by_function};
    guint first = focus->spots->len;

    while (table_next(table, error)) {
        Spot spot;
        if (!read_spot(table, columns, &spot, error))
            return false;

        note_tool(&consensus, &spot, table_text(table, table_column(table, "tool")));
        if (g_hash_table_add(lines, g_strdup_printf("%s\n%u\n%s", spot.file, spot.first_line,
                                                    spot.first_line ? "" : spot.function)))
            focus_add(focus, spot);
    }

    for (guint i = first; i < focus->spots->len; i++) {
        Spot *spot = focus->spots->pdata[i];
        g_autofree char *key = function_key(spot);
        if (isnan(spot->score))
            spot->score = (double)tally_get(by_function, key) / g_hash_table_size(tools);
    }
    return !table_failed(table);
}

bool focus_add_file(Focus *focus, const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return focus_add_crashes(focus, path, error);

    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return false;

    if (table_has_header(input, RANKING_COLUMNS)) {
        g_autoptr(Predictions) predictions = predictions_load(path, error);
        if (predictions)
            focus_add_predictions(focus, predictions);
        return predictions != NULL;
    }
    if (table_has_header(input, "line|file")) {
        g_autoptr(TableReader) table = table_start(input, "line|file", error);
        return table && add_lines(focus, table, error);
    }

    return focus_add_crashes(focus, path, NULL) ||
           fail(error,
                "%s: is neither a table with the columns file and line, nor a sanitizer's report "
                "whose frames have them",
                path);
}
