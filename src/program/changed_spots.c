/* git compares only the lines that have code, without their comments and white space. */
#include "program/changed_spots.h"

#include "base/text.h"
#include "program/c_text.h"
#include "program/changes.h"
#include "program/git.h"
#include "program/includes.h"
#include "program/outline.h"

#include <string.h>

#define FILE_MODE "100"
#define SUBMODULE_MODE "160000"

static const char *const units[] = {"*.c", "*.cc", "*.cpp", "*.cxx", NULL};

typedef struct {
    Focus *focus;
    char *base, *head;
    Includes *includes; /* NULL until a change needs them */
} Range;

/* A file's lines with code, which count from 1. */
typedef struct {
    GString *text;
    GArray *numbers; /* guint32: the line in the file of each, between 0 and one past its last */
    GArray *starts;  /* size_t: where each starts in the text */
} Code;

typedef struct {
    const char *path;
    Code now, before;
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

static void add_line(Code *code, guint32 number)
{
    g_array_append_val(code->numbers, number);
    g_array_append_val(code->starts, code->text->len);
}

static Code code_of(const char *source)
{
    Code code = {.text = g_string_new(NULL),
                 .numbers = g_array_new(false, false, sizeof(guint32)),
                 .starts = g_array_new(false, false, sizeof(size_t))};
    g_autoptr(GString) bare = c_text_bare(source);
    guint32 number = 0;

    add_line(&code, number++);
    for (size_t at = 0; at < bare->len; number++) {
        size_t length = strcspn(bare->str + at, "\n");
        if (length) {
            add_line(&code, number);
            g_string_append_c(g_string_append_len(code.text, bare->str + at, (gssize)length), '\n');
        }
        at += length + 1;
    }

    add_line(&code, number);
    return code;
}

static void code_clear(Code *code)
{
    g_string_free(code->text, true);
    g_array_unref(code->numbers);
    g_array_unref(code->starts);
}

static void changed_file_clear(ChangedFile *file)
{
    code_clear(&file->now);
    code_clear(&file->before);
    g_array_unref(file->functions);
    g_clear_pointer(&file->includers, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChangedFile, changed_file_clear)

static guint32 number_of(const Code *code, guint32 line)
{
    return g_array_index(code->numbers, guint32, MIN(line, code->numbers->len - 1));
}

static GString *join_lines(const Code *code, guint32 first, guint32 count)
{
    size_t start = g_array_index(code->starts, size_t, MIN(first, code->starts->len - 1));
    size_t end = g_array_index(code->starts, size_t, MIN(first + count, code->starts->len - 1));
    GString *text = g_string_new(NULL);

    for (size_t i = start; i < end; i++)
        if (code->text->str[i] != '\n')
            g_string_append_c(text, code->text->str[i]);
    return text;
}

static bool only_breaks_lines(const ChangedFile *file, const Hunk *hunk)
{
    g_autoptr(GString) before = join_lines(&file->before, hunk->old_first, hunk->old_count);
    g_autoptr(GString) now = join_lines(&file->now, hunk->new_first, hunk->new_count);
    return g_string_equal(now, before);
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

/* From here on, positions count a file's lines with code. */
static const char *text_at(const Code *code, guint32 position)
{
    return code->text->str +
           g_array_index(code->starts, size_t, MIN(position, code->starts->len - 1));
}

/* Bare text has no space after a directive's name. */
static bool opens_if(const char *line)
{
    return g_str_has_prefix(line, "#if");
}

static bool ends_if(const char *line)
{
    return g_str_has_prefix(line, "#endif");
}

static bool starts_later_arm(const char *line)
{
    return g_str_has_prefix(line, "#el");
}

/* The directive that ends the #if arm in which `from` lies, or with a step of -1 starts it. It is 0
 * when the function has none. */
static guint32 find_arm_end(const Code *code, guint32 from, int step, const OutlineEntry *function)
{
    size_t depth = 0;

    for (guint32 at = from;
         at > 0 && at < code->numbers->len && number_of(code, at) >= function->first_line &&
         number_of(code, at) <= function->last_line;
         at += step) {
        const char *line = text_at(code, at);
        bool closes = step > 0 ? ends_if(line) : opens_if(line);
        if (!depth && (closes || starts_later_arm(line)))
            return at;

        depth += step > 0 ? opens_if(line) : ends_if(line);
        depth -= closes;
    }
    return 0;
}

/* A changed condition of an #if changes the lines that it governs. */
static guint32 last_governed(const Code *code, guint32 first, guint32 last,
                             const OutlineEntry *function)
{
    guint32 end = last;

    for (guint32 at = first; at <= last; at++)
        for (guint32 arm = at;
             arm && (opens_if(text_at(code, arm)) || starts_later_arm(text_at(code, arm)));
             end = MAX(end, arm))
            arm = find_arm_end(code, arm + 1, 1, function);
    return end;
}

static Lean lean_between(const Code *code, guint32 above, guint32 below)
{
    const char *end_above = strchr(text_at(code, above), '\n');
    if (end_above && *text_at(code, above) != '#' && !strchr(";{}:", end_above[-1]))
        return LEAN_BACK;
    return *text_at(code, below) == '}' ? LEAN_NEITHER : LEAN_FORWARD;
}

static void note_surroundings(Spot *spot, const Code *code, guint32 first, guint32 last,
                              const OutlineEntry *function)
{
    if (!spot->is_deletion)
        last = last_governed(code, first, last, function);

    guint32 above = spot->is_deletion ? first : first - 1;
    guint32 below = spot->is_deletion ? last : last + 1;
    guint32 arm_start = find_arm_end(code, above, -1, function);
    guint32 arm_end = find_arm_end(code, below, 1, function);

    spot->last_line = number_of(code, last);
    spot->function_first = function->first_line;
    spot->function_last = function->last_line;
    spot->arm_first = arm_start && arm_end ? number_of(code, arm_start) : function->first_line;
    spot->arm_last = arm_start && arm_end ? number_of(code, arm_end) : function->last_line;
    spot->lean = number_of(code, above) < function->first_line ? LEAN_FORWARD
                                                               : lean_between(code, above, below);
}

/* A deletion lies between its two positions. */
static void add_spot(Range *range, ChangedFile *file, guint32 from, guint32 to, bool is_deletion)
{
    guint32 first = number_of(&file->now, from);
    guint32 last = number_of(&file->now, to);
    const OutlineEntry *function = function_around(file, first, last);
    Spot spot = {.kind = function ? SPOT_CHANGED : SPOT_TOP_LEVEL,
                 .file = (char *)file->path,
                 .function = function ? function->name : "",
                 .first_line = first,
                 .last_line = last,
                 .is_deletion = is_deletion,
                 .score = 1};

    if (function) {
        note_surroundings(&spot, &file->now, from, to, function);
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
    guint32 first = hunk->new_first;
    if (!hunk->new_count)
        add_spot(range, file, first, first + 1, true);

    for (guint32 i = 0; i < hunk->new_count; i++) {
        guint32 line = number_of(&file->now, hunk->new_first + i);
        guint32 next = number_of(&file->now, hunk->new_first + i + 1);

        if (i + 1 == hunk->new_count ||
            function_around(file, line, line) != function_around(file, next, next)) {
            add_spot(range, file, first, hunk->new_first + i, false);
            first = hunk->new_first + i + 1;
        }
    }
}

/* `old_path` is NULL for a new file. */
static bool add_file(Range *range, const char *old_path, const char *path, GError **error)
{
    const char *root = range->focus->root;
    g_autoptr(GString) now = git_read_file(root, range->head, path, error);
    if (!now)
        return false;

    g_autoptr(GString) before =
        old_path ? git_read_file(root, range->base, old_path, error) : g_string_new(NULL);
    if (!before)
        return false;

    focus_note_versions(range->focus, path, now, old_path ? before : NULL);
    g_auto(ChangedFile) file = {.path = path,
                                .now = code_of(now->str),
                                .before = code_of(before->str),
                                .functions = outline_functions(now->str)};
    g_autoptr(GArray) hunks = git_compare_texts(file.before.text, file.now.text, error);

    for (guint i = 0; hunks && i < hunks->len; i++)
        if (!only_breaks_lines(&file, &g_array_index(hunks, Hunk, i)))
            add_hunk(range, &file, &g_array_index(hunks, Hunk, i));
    return hunks != NULL;
}

/* What has changed in a submodule is not known, so it may be in any target. */
static void add_submodule(const Range *range, const char *path)
{
    g_autoptr(GPtrArray) none = strings_new();
    focus_add(range->focus, (Spot){.kind = SPOT_TOP_LEVEL,
                                   .file = (char *)path,
                                   .function = "",
                                   .score = 1,
                                   .includers = none});
}

/* Each record is ":MODE MODE ID ID STATUS" and a path, or two for a rename. Each ends in a NUL. */
static bool add_records(Range *range, const GString *records, GError **error)
{
    static const char *const compiled[] = {GIT_COMPILED_FILES, NULL};
    const char *end = records->str + records->len;

    for (const char *record = records->str, *path; record + strlen(record) + 1 < end;
         record = path + strlen(path) + 1) {
        char status = strrchr(record, ' ')[1];
        const char *old_path = record + strlen(record) + 1;
        const char *mode = strchr(record, ' ') + 1;
        path = status == 'R' ? old_path + strlen(old_path) + 1 : old_path;

        if (g_str_has_prefix(mode, SUBMODULE_MODE))
            add_submodule(range, path);
        else if (g_str_has_prefix(mode, FILE_MODE) && text_matches_any(path, compiled) &&
                 !add_file(range, status == 'M' || status == 'R' ? old_path : NULL, path, error))
            return false;
    }
    return true;
}

bool focus_add_changes(Focus *focus, const char *text, GError **error)
{
    g_auto(Range) range = {.focus = focus};
    if (!changes_resolve_range(focus->root, text, &range.base, &range.head, error))
        return false;

    const char *args[] = {
        "diff-tree", "-r",       "-M", "-z", "--raw", "--relative", "--ignore-submodules=none",
        range.base,  range.head, NULL};
    g_autoptr(GString) records = git_run(focus->root, args, error);
    return records && add_records(&range, records, error);
}
