/* The patch leads from the range's end to its base, so a hunk's old lines are those that exist. */
#include "program/changed_spots.h"

#include "base/text.h"
#include "program/c_text.h"
#include "program/changes.h"
#include "program/git.h"
#include "program/includes.h"
#include "program/outline.h"

#include <string.h>

static const char *const units[] = {"*.c", "*.cc", "*.cpp", "*.cxx", NULL};

typedef struct {
    Focus *focus;
    char *base, *head;
    Includes *includes; /* NULL until a change needs them */
} Range;

/* One file. Its lines are without comments and white space, and line 0 is empty. */
typedef struct {
    const char *path;
    GPtrArray *lines, *base_lines;
    GArray *functions;    /* OutlineEntry */
    GPtrArray *includers; /* NULL until a change needs them */
} ChangedFile;

static void range_clear(Range *range)
{
    g_free(range->base);
    g_free(range->head);
    includes_free(range->includes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Range, range_clear)

static void changed_file_clear(ChangedFile *file)
{
    g_ptr_array_unref(file->lines);
    g_ptr_array_unref(file->base_lines);
    g_array_unref(file->functions);
    g_clear_pointer(&file->includers, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChangedFile, changed_file_clear)

static bool is_blank(const ChangedFile *file, guint32 line)
{
    return line >= file->lines->len || !*(char *)file->lines->pdata[line];
}

/* A hunk without lines on one side comes after the line that it names. */
static guint32 start_of(guint32 first, guint32 count)
{
    return count ? first : first + 1;
}

static GString *join_lines(const GPtrArray *lines, guint32 first, guint32 end)
{
    GString *text = g_string_new(NULL);
    for (guint32 line = first; line < MIN(end, lines->len); line++)
        g_string_append(text, lines->pdata[line]);
    return text;
}

/* Compares up to the next hunk, since a comment that a hunk opens can swallow the lines after it.
 */
static bool changes_code(const ChangedFile *file, const Hunk *hunk, const Hunk *next)
{
    g_autoptr(GString) now =
        join_lines(file->lines, start_of(hunk->old_first, hunk->old_count),
                   next ? start_of(next->old_first, next->old_count) : G_MAXUINT32);
    g_autoptr(GString) before =
        join_lines(file->base_lines, start_of(hunk->new_first, hunk->new_count),
                   next ? start_of(next->new_first, next->new_count) : G_MAXUINT32);
    return !g_string_equal(now, before);
}

/* NULL when the lines are not all in one function. */
static const OutlineEntry *function_around(const ChangedFile *file, guint32 first, guint32 last)
{
    size_t low = 0;
    size_t high = file->functions->len;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const OutlineEntry *function = &g_array_index(file->functions, OutlineEntry, middle);
        if (function->last_line < last)
            low = middle + 1;
        else if (function->first_line > first)
            high = middle;
        else
            return function;
    }
    return NULL;
}

static void add_spot(Range *range, ChangedFile *file, guint32 first, guint32 last, bool is_deletion)
{
    const OutlineEntry *function = function_around(file, first, last);
    Spot spot = {.kind = function ? SPOT_CHANGED : SPOT_TOP_LEVEL,
                 .file = (char *)file->path,
                 .function = function ? function->name : "",
                 .first_line = first,
                 .last_line = last,
                 .is_deletion = is_deletion,
                 .score = 1};

    if (function) {
        spot.function_first = function->first_line;
        spot.function_last = function->last_line;
    } else {
        if (!range->includes)
            range->includes = includes_read(range->focus->root, range->head);
        if (!file->includers)
            file->includers = includes_find_users(range->includes, file->path);

        spot.includers = file->includers;
        spot.is_in_unit =
            file->functions->len && !file->includers->len && text_matches_any(file->path, units);
    }
    focus_add(range->focus, spot);
}

/* Makes a spot of each part of the hunk that lies in one function, or between two. */
static void add_hunk(Range *range, ChangedFile *file, const Hunk *hunk)
{
    guint32 start = start_of(hunk->old_first, hunk->old_count);
    guint32 first = 0;
    guint32 last = 0;

    for (guint32 line = start; line < start + hunk->old_count; line++) {
        if (is_blank(file, line))
            continue;

        if (first && function_around(file, line, line) != function_around(file, last, last)) {
            add_spot(range, file, first, last, false);
            first = 0;
        }
        first = first ? first : line;
        last = line;
    }

    if (first)
        add_spot(range, file, first, last, false);
    else
        add_spot(range, file, start - 1, start + hunk->old_count, true);
}

static bool add_file(Range *range, const FileChange *change, GError **error)
{
    const char *root = range->focus->root;
    g_autoptr(GString) now = git_read_file(root, range->head, change->old_path, error);
    if (!now)
        return false;

    g_autoptr(GString) before = change->new_path
                                    ? git_read_file(root, range->base, change->new_path, error)
                                    : g_string_new(NULL);
    if (!before)
        return false;

    g_auto(ChangedFile) file = {.path = change->old_path,
                                .lines = c_text_bare_lines(now->str),
                                .base_lines = c_text_bare_lines(before->str),
                                .functions = outline_functions(now->str)};
    for (guint i = 0; i < change->hunks->len; i++) {
        const Hunk *hunk = &g_array_index(change->hunks, Hunk, i);
        if (changes_code(&file, hunk, i + 1 < change->hunks->len ? hunk + 1 : NULL))
            add_hunk(range, &file, hunk);
    }
    return true;
}

bool focus_add_changes(Focus *focus, const char *text, GError **error)
{
    g_auto(Range) range = {.focus = focus};
    if (!changes_resolve_range(focus->root, text, &range.base, &range.head, error))
        return false;

    static const char *const patterns[] = {GIT_COMPILED_FILES, NULL};
    g_autoptr(GPtrArray) files = git_compare(focus->root, range.head, range.base, patterns, error);

    for (guint i = 0; files && i < files->len; i++) {
        const FileChange *change = files->pdata[i];
        if (change->old_path && !add_file(&range, change, error))
            return false;
    }
    return files != NULL;
}
