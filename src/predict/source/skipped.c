#include "predict/source/skipped.h"

#include "base/text.h"
#include "program/function.h"

#include <string.h>

#define CONDITIONS_SHOWN 3
#define MAX_CONDITION_LENGTH 60

struct Skipped {
    GHashTable *files; /* path -> GByteArray by line number, 1 for each line that is lost */
};

Skipped *skipped_new(void)
{
    Skipped *skipped = g_new(Skipped, 1);
    skipped->files = string_map_new((GDestroyNotify)g_byte_array_unref);
    return skipped;
}

void skipped_free(Skipped *skipped)
{
    if (!skipped)
        return;

    g_hash_table_unref(skipped->files);
    g_free(skipped);
}

static bool is_lost(const GByteArray *lost, guint line)
{
    return line < lost->len && lost->data[line];
}

static GByteArray *mark_ranges(const guint32 *bounds, size_t count)
{
    guint32 size = 0;
    for (size_t i = 0; i < count; i++)
        size = MAX(size, bounds[i] + 1);

    GByteArray *lost = g_byte_array_new_take(g_malloc0(size), size);
    for (size_t i = 0; i + 1 < count; i += 2) {
        guint32 first = bounds[i];
        guint32 last = bounds[i + 1];
        if (first <= last)
            memset(lost->data + first, 1, last - first + 1);
    }
    return lost;
}

void skipped_add(Skipped *skipped, const char *file, const guint32 *bounds, size_t count)
{
    GByteArray *lost = mark_ranges(bounds, count);

    const GByteArray *lost_before = g_hash_table_lookup(skipped->files, file);
    if (lost_before) {
        for (guint line = 0; line < lost->len; line++)
            if (!is_lost(lost_before, line))
                lost->data[line] = 0;
    }

    g_hash_table_insert(skipped->files, g_strdup(file), lost);
}

/* A guarded header that is included twice is skipped whole the second time, although its functions
 * were read. */
static void unmark_functions(const Skipped *skipped, const GPtrArray *functions)
{
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        GByteArray *lost = g_hash_table_lookup(skipped->files, function->file);
        if (!lost || !is_lost(lost, function->line))
            continue;

        guint32 end = MIN(function->end_line + 1, lost->len);
        memset(lost->data + function->first_line, 0, end - function->first_line);
    }
}

/* Counts one lost line against the directive at `condition`, which is cut at any comment. */
static void blame_condition(GHashTable *costs, const char *condition)
{
    size_t length = strcspn(condition, "/\\\r\n");
    g_autofree char *key = g_strndup(condition, MIN(length, MAX_CONDITION_LENGTH));
    tally_add(costs, g_strchomp(key), 1);
}

static void measure_file(const char *text, const GByteArray *lost, SkippedLines *loss,
                         GHashTable *costs)
{
    /* The directive that began the latest run of lost lines. */
    const char *condition = NULL;

    for (guint line = 1; *text; line++) {
        const char *start = text + strspn(text, " \t\r");
        bool is_directive = *start == '#';
        bool is_code = !is_directive && *start != '\n' && *start != '\0';

        if (is_directive && is_lost(lost, line) && !is_lost(lost, line - 1))
            condition = start;

        if (is_code)
            loss->lines++;
        if (is_code && is_lost(lost, line)) {
            loss->lost_lines++;
            if (condition)
                blame_condition(costs, condition);
        }

        text = strchrnul(text, '\n');
        if (*text)
            text++;
    }
}

static GPtrArray *describe_costliest(GHashTable *costs)
{
    g_autoptr(GPtrArray) ranking = tally_ranking(costs);
    GPtrArray *descriptions = strings_new();

    for (guint i = 0; i < MIN(ranking->len, CONDITIONS_SHOWN); i++) {
        const char *condition = ranking->pdata[i];
        size_t lines = tally_get(costs, condition);
        strings_add_printf(descriptions, "%s (%zu lines)", condition, lines);
    }
    return descriptions;
}

SkippedLines skipped_measure(const Skipped *skipped, const char *root, const GPtrArray *functions)
{
    unmark_functions(skipped, functions);

    SkippedLines loss = {0};
    g_autoptr(GHashTable) costs = string_map_new(NULL);
    g_autoptr(GPtrArray) files = string_map_keys(skipped->files);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *path = g_build_filename(root, file, NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            measure_file(text, g_hash_table_lookup(skipped->files, file), &loss, costs);
    }

    /* An #else names no macro that a user could set. */
    g_hash_table_remove(costs, "#else");
    loss.conditions = describe_costliest(costs);
    return loss;
}
