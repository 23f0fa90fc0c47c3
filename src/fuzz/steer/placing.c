#include "fuzz/steer/placing.h"

#include "fuzz/binary/addresses.h"
#include "fuzz/binary/symbols.h"
#include "fuzz/steer/source_files.h"
#include "stats/summary.h"

/* Where a function's bounds are not known, a line without code stands for one this near. After a
 * function's name, its parameters and variables come before any code. */
#define NEAR_LINES 3
#define LINES_TO_FIRST_CODE 30
/* A ranking flags much of a project, and steering at all of that would be none. */
#define RISKIEST_FUNCTIONS 50

/* These are sorted and searched by their line, as if that were an address. */
typedef struct {
    guint64 line;
    guint32 row;
} RowOfLine;

typedef struct {
    DebugInfo *info;
    const Focus *focus;
    const CoverageMap *functions;
    FunctionIndex *index; /* of those */
    SourceFiles *files;
    GPtrArray *rows_by_file;     /* RowOfLine, for each of the table's files that a spot is in */
    const FileVersions *checked; /* the last, since a file's spots come in a row */
    SpotFact version_fact;
    Placing placing;
} Placer;

static void placed_line_clear(void *line)
{
    g_array_unref(((PlacedLine *)line)->rows);
}

static void free_rows(void *rows)
{
    if (rows)
        g_array_unref(rows);
}

static bool *choose_files(const GPtrArray *paths, void *data)
{
    Placer *placer = data;
    bool *matters = g_new0(bool, paths->len + 1);
    placer->files = source_files_new(placer->focus, paths, placer->index);
    g_ptr_array_set_size(placer->rows_by_file, (int)paths->len);

    for (guint i = 0; i < placer->focus->spots->len; i++) {
        const Spot *spot = focus_spot(placer->focus, i);
        g_autoptr(GArray) numbers = source_files_find(placer->files, spot->file, spot->function);

        for (guint j = 0; j < numbers->len; j++) {
            guint32 file = g_array_index(numbers, guint32, j);
            if (!matters[file])
                placer->rows_by_file->pdata[file] = g_array_new(false, false, sizeof(RowOfLine));
            matters[file] = true;
        }
    }
    return matters;
}

static void sort_rows_by_line(const Placer *placer)
{
    const LineTable *table = placer->placing.table;

    for (guint32 i = 0; i < table->rows->len; i++) {
        GArray *rows = placer->rows_by_file->pdata[line_table_row(table, i)->file];
        RowOfLine entry = {.line = line_table_row(table, i)->line, .row = i};
        if (rows)
            g_array_append_val(rows, entry);
    }

    for (guint i = 0; i < placer->rows_by_file->len; i++)
        if (placer->rows_by_file->pdata[i])
            addresses_sort(placer->rows_by_file->pdata[i]);
}

static guint32 line_at(const GArray *rows, size_t index)
{
    return g_array_index(rows, RowOfLine, index).line;
}

static void add_lines(Placer *placer, guint32 spot, const GArray *rows, guint32 first, guint32 last,
                      bool is_stand_in)
{
    for (size_t i = addresses_find(rows, first); i < rows->len && line_at(rows, i) <= last;) {
        PlacedLine placed = {.spot = spot,
                             .line = line_at(rows, i),
                             .is_stand_in = is_stand_in,
                             .rows = g_array_new(false, false, sizeof(guint32))};

        for (; i < rows->len && line_at(rows, i) == placed.line; i++)
            g_array_append_val(placed.rows, g_array_index(rows, RowOfLine, i).row);
        g_array_append_val(placer->placing.lines, placed);
    }
}

/* The line with code that is nearest to a spot, from `lowest` to `highest`; or 0. Between two that
 * are as near it takes the later, which runs in place of what was removed. */
static guint32 nearest_line(const GArray *rows, const Spot *spot, guint32 lowest, guint32 highest)
{
    size_t next = addresses_find(rows, spot->last_line);
    size_t previous = addresses_find(rows, (guint64)spot->first_line + 1);
    guint32 after = next < rows->len && line_at(rows, next) <= highest ? line_at(rows, next) : 0;
    guint32 before =
        previous && line_at(rows, previous - 1) >= lowest ? line_at(rows, previous - 1) : 0;

    if (before && after && spot->lean != LEAN_NEITHER)
        return spot->lean == LEAN_BACK ? before : after;
    if (!before || (after && after - spot->last_line <= spot->first_line - before))
        return after;
    return before;
}

static guint32 stand_in_for(const GArray *rows, const Spot *spot, bool is_function)
{
    guint32 line = spot->first_line;

    if (spot->kind == SPOT_TOP_LEVEL)
        return 0;
    if (spot->kind == SPOT_CHANGED)
        return nearest_line(rows, spot, spot->arm_first, spot->arm_last);
    if (is_function)
        return nearest_line(rows, spot, line, line + LINES_TO_FIRST_CODE);
    return nearest_line(rows, spot, line - MIN(line, NEAR_LINES), line + NEAR_LINES);
}

/* A function's name tells where it starts better than a line does, which may be of an older
 * revision or of code that is not compiled. Returns false when the binary has no such function. */
static bool find_start(const Placer *placer, const char *path, Spot *spot)
{
    gssize row = function_index_find(placer->index, path, spot->function, spot->first_line);
    if (row >= 0)
        spot->first_line = spot->last_line = ((Probe *)placer->functions->probes->pdata[row])->line;
    return row != FUNCTION_ABSENT && spot->first_line;
}

static void place_in_file(Placer *placer, guint32 index, guint32 file)
{
    Spot spot = *focus_spot(placer->focus, index);
    const GArray *rows = placer->rows_by_file->pdata[file];
    guint lines_before = placer->placing.lines->len;

    bool is_function = spot.kind == SPOT_RANKED || (spot.kind == SPOT_NAMED && !spot.first_line);
    if (is_function && !find_start(placer, placer->placing.table->files->pdata[file], &spot))
        return;

    if (!spot.is_deletion)
        add_lines(placer, index, rows, spot.first_line, spot.last_line, false);
    if (placer->placing.lines->len > lines_before)
        return;

    guint32 stand_in = stand_in_for(rows, &spot, is_function);
    add_lines(placer, index, rows, stand_in, stand_in, true);
}

static bool has_any_includer(const Placer *placer, const Spot *spot)
{
    for (guint i = 0; i < spot->includers->len; i++) {
        g_autoptr(GArray) numbers = source_files_find(placer->files, spot->includers->pdata[i], "");
        if (numbers->len)
            return true;
    }
    return false;
}

/* Only a sum of another version is evidence, since gcc records none. */
static SpotFact check_version(Placer *placer, const char *file)
{
    const FileVersions *versions = g_hash_table_lookup(placer->focus->versions, file);
    if (versions == placer->checked)
        return placer->version_fact;

    placer->checked = versions;
    placer->version_fact = 0;
    if (!versions || debug_info_has_checksum(placer->info, versions->wanted))
        return 0;

    if (versions->before && debug_info_has_checksum(placer->info, versions->before))
        placer->version_fact = SPOT_STALE;
    else if (versions->checked_out && debug_info_has_checksum(placer->info, versions->checked_out))
        placer->version_fact = SPOT_OTHER_VERSION;
    return placer->version_fact;
}

/* Of a change in a function, for which the binary has no line. */
static SpotFact explain_absence(const Placer *placer, const Spot *spot, bool has_file)
{
    if (has_file && spot->arm_first != spot->function_first)
        return SPOT_BUILT_IN;

    /* A linker that folds equal functions, or drops large ones, can cost a function its rows. */
    if ((has_file || source_files_is_in_doubt(placer->files, spot->file)) &&
        symbols_address(placer->info, spot->function))
        return SPOT_WITHOUT_LINES | SPOT_BUILT_IN;
    return 0;
}

static void place_spot(Placer *placer, guint32 index)
{
    const Spot *spot = focus_spot(placer->focus, index);
    g_autoptr(GArray) numbers = source_files_find(placer->files, spot->file, spot->function);
    guint8 *facts = &placer->placing.facts[index];
    guint lines_before = placer->placing.lines->len;

    if (numbers->len && spot_is_changed(spot) && check_version(placer, spot->file)) {
        *facts = placer->version_fact | SPOT_WITHOUT_LINES | SPOT_BUILT_IN;
        return;
    }

    for (guint i = 0; i < numbers->len; i++)
        place_in_file(placer, index, g_array_index(numbers, guint32, i));
    if (spot->kind == SPOT_TOP_LEVEL && (numbers->len || has_any_includer(placer, spot)))
        *facts = SPOT_BUILT_IN;
    if (spot->kind == SPOT_CHANGED && placer->placing.lines->len == lines_before)
        *facts = explain_absence(placer, spot, numbers->len > 0);
}

static void place_all(Placer *placer)
{
    guint count = placer->focus->spots->len;
    g_autofree double *scores = g_new(double, count + 1);
    for (guint i = 0; i < count; i++)
        scores[i] = focus_spot(placer->focus, i)->score;

    g_autofree guint32 *order = doubles_ranking(scores, count);
    size_t ranked = 0;
    for (guint i = 0; i < count; i++) {
        bool is_ranked = focus_spot(placer->focus, order[i])->kind == SPOT_RANKED;
        guint lines_before = placer->placing.lines->len;

        if (!is_ranked || ranked < RISKIEST_FUNCTIONS)
            place_spot(placer, order[i]);
        ranked += is_ranked && placer->placing.lines->len > lines_before;
    }
}

Placing placing_make(DebugInfo *info, const Sites *sites, const Focus *focus,
                     const CoverageMap *functions)
{
    g_autoptr(FunctionIndex) index = function_index_new();
    for (guint i = 0; i < functions->probes->len; i++) {
        const Probe *function = functions->probes->pdata[i];
        function_index_add(index, function->file, function->function, function->line);
    }

    g_autoptr(GPtrArray) rows_by_file = g_ptr_array_new_with_free_func(free_rows);
    Placer placer = {.info = info,
                     .focus = focus,
                     .functions = functions,
                     .index = index,
                     .rows_by_file = rows_by_file,
                     .placing = {.lines = g_array_new(false, false, sizeof(PlacedLine)),
                                 .facts = g_new0(guint8, focus->spots->len + 1)}};
    g_array_set_clear_func(placer.placing.lines, placed_line_clear);

    placer.placing.table = line_table_read(info, sites, choose_files, &placer);
    sort_rows_by_line(&placer);
    place_all(&placer);
    source_files_free(placer.files);
    return placer.placing;
}

void placing_clear(Placing *placing)
{
    line_table_free(placing->table);
    g_array_unref(placing->lines);
    g_free(placing->facts);
}
