#include "crash/dedup.h"

#include "base/table.h"
#include "base/text.h"

#define MIN_FRAME_COLUMNS 3

static void unique_bug_clear(void *data)
{
    UniqueBug *bug = data;
    crash_free(bug->first_report);
}

Dedup *dedup_new(BugRule rule)
{
    Dedup *dedup = g_new(Dedup, 1);
    *dedup = (Dedup){.rule = rule,
                     .bugs = g_array_new(false, false, sizeof(UniqueBug)),
                     .positions = string_map_new(NULL),
                     .without_report = strings_new(),
                     .rows = g_string_new(NULL)};
    g_array_set_clear_func(dedup->bugs, unique_bug_clear);
    return dedup;
}

void dedup_free(Dedup *dedup)
{
    if (!dedup)
        return;

    g_array_unref(dedup->bugs);
    g_hash_table_unref(dedup->positions);
    g_ptr_array_unref(dedup->without_report);
    g_string_free(dedup->rows, true);
    g_free(dedup);
}

const char *dedup_frame_name(const Crash *crash, size_t depth)
{
    if (depth >= crash->frames->len)
        return "";
    return g_array_index(crash->frames, Frame, depth).function;
}

static size_t frame_columns(const Dedup *dedup)
{
    return MAX(dedup->rule.frames, MIN_FRAME_COLUMNS);
}

static void add_row(Dedup *dedup, const char *path, size_t position, const Crash *crash)
{
    table_put_text(dedup->rows, path);
    table_put_number(dedup->rows, position + 1);
    table_put_text(dedup->rows, crash->kind);
    for (size_t depth = 0; depth < frame_columns(dedup); depth++)
        table_put_text(dedup->rows, dedup_frame_name(crash, depth));
    table_end_row(dedup->rows);
}

bool dedup_add_log(Dedup *dedup, const char *path, GError **error)
{
    g_autoptr(Crash) crash = crash_read(path, error);
    if (!crash)
        return false;

    g_autofree char *key = crash_bug_key(crash, dedup->rule);
    if (!key) {
        strings_add(dedup->without_report, path);
        return true;
    }

    size_t position = string_number(dedup->positions, key);
    add_row(dedup, path, position, crash);

    bool is_new = position == dedup->bugs->len;
    if (is_new) {
        UniqueBug bug = {.first_report = g_steal_pointer(&crash)};
        g_array_append_val(dedup->bugs, bug);
    }

    g_array_index(dedup->bugs, UniqueBug, position).reports++;
    dedup->reports++;
    return true;
}

GString *dedup_table(const Dedup *dedup)
{
    GString *out = g_string_new("report,bug,kind,");
    for (size_t depth = 0; depth < frame_columns(dedup); depth++)
        g_string_append_printf(out, "frame%zu,", depth + 1);
    table_end_row(out);

    g_string_append_len(out, dedup->rows->str, (gssize)dedup->rows->len);
    return out;
}
