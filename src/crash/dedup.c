#include "crash/dedup.h"

#include "base/table.h"
#include "base/text.h"

#include <math.h>

#define MIN_FRAME_COLUMNS 3

Dedup *dedup_new(BugRule rule)
{
    Dedup *dedup = g_new(Dedup, 1);
    *dedup = (Dedup){.rule = rule,
                     .store = bug_store_new(),
                     .numbers = string_map_new(NULL),
                     .without_report = strings_new(),
                     .rows = g_string_new(NULL)};

    return dedup;
}

void dedup_free(Dedup *dedup)
{
    if (!dedup)
        return;

    bug_store_free(dedup->store);
    g_hash_table_unref(dedup->numbers);
    g_ptr_array_unref(dedup->without_report);
    g_string_free(dedup->rows, true);
    g_free(dedup);
}

static size_t frame_columns(const Dedup *dedup)
{
    return MAX(dedup->rule.frames, MIN_FRAME_COLUMNS);
}

static void add_row(Dedup *dedup, const char *path, size_t position, const Crash *crash,
                    const Testcase *testcase)
{
    g_autoptr(GPtrArray) frames = crash_bug_frames(crash, dedup->rule);
    table_put_text(dedup->rows, path);
    table_put_number(dedup->rows, position + 1);
    table_put_text(dedup->rows, crash->kind);

    for (size_t depth = 0; depth < frame_columns(dedup); depth++) {
        const Frame *frame = depth < frames->len ? frames->pdata[depth] : NULL;
        table_put_text(dedup->rows, frame ? frame->function : "");
    }

    table_put_text(dedup->rows, testcase->file);
    table_put_number(dedup->rows, testcase->line ? (double)testcase->line : NAN);
    table_put_text(dedup->rows, access_names[testcase->access]);
    table_put_text(dedup->rows, severity_names[testcase->severity]);
    table_end_row(dedup->rows);
}

bool dedup_add_log(Dedup *dedup, const char *path, GError **error)
{
    g_autoptr(Crash) crash = crash_read(path, error);
    if (!crash)
        return false;

    if (!crash->kind) {
        strings_add(dedup->without_report, path);
        return true;
    }

    g_autoptr(Testcase) testcase = testcase_of_crash(crash, dedup->rule);
    const Bug *bug = bug_store_add(dedup->store, testcase, "");
    add_row(dedup, path, string_number(dedup->numbers, bug->id), crash, testcase);
    dedup->reports++;
    return true;
}

GString *dedup_table(const Dedup *dedup)
{
    GString *out = g_string_new("report,bug,kind,");
    for (size_t depth = 0; depth < frame_columns(dedup); depth++)
        g_string_append_printf(out, "frame%zu,", depth + 1);
    table_put_header(out, "file line access severity");

    g_string_append_len(out, dedup->rows->str, (gssize)dedup->rows->len);
    return out;
}
