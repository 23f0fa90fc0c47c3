#include "fuzz/bugs/ledger.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define COLUMNS "time_s report input report_s repeats command"
#define REQUIRED_COLUMNS "time_s report input"
#define N_REQUIRED_COLUMNS 3

static char *key_of(FindingClass class, const char *id)
{
    return g_strconcat(class_files[class].name, " ", id, NULL);
}

const Finding *ledger_find(const Ledger *ledger, FindingClass class, const char *id)
{
    g_autofree char *key = key_of(class, id);
    return g_hash_table_lookup(ledger->by_key, key);
}

static Finding *add_finding(Ledger *ledger, FindingClass class, const char *id)
{
    Finding *finding = finding_new(class, id);

    g_ptr_array_add(ledger->findings, finding);
    g_hash_table_insert(ledger->by_key, key_of(class, id), finding);
    return finding;
}

static bool set_report(Ledger *ledger, Finding *finding, const char *report, GError **error)
{
    bool is_crash_report = *report && finding->class == FINDING_CRASH;
    if (is_crash_report && !g_hash_table_contains(ledger->reports, report)) {
        g_autofree char *path = g_build_filename(ledger->campaign, report, NULL);
        Crash *crash = crash_read(path, error);
        if (!crash)
            return false;
        g_hash_table_insert(ledger->reports, g_strdup(report), crash);
    }

    text_set(&finding->report, report);
    return true;
}

static const char *cell(const TableReader *table, const char *name)
{
    return table_text(table, table_column(table, name));
}

/* Version 1 had only the first three columns, and a report only for a crash that repeats. */
static bool read_row(Ledger *ledger, FindingClass class, const TableReader *table, GError **error)
{
    if (!finding_is_id(cell(table, "input")))
        return table_bad_cell(table, table_column(table, "input"), "16 hexadecimal digits", error);

    Finding *finding = add_finding(ledger, class, cell(table, "input"));
    if (!table_amount(table, table_column(table, "time_s"), &finding->time_s, error))
        return false;
    if (!table_number(table, table_column(table, "report_s"), &finding->report_s, error))
        return false;
    finding->report_s = fmax(finding->report_s, finding->time_s);

    if (!set_report(ledger, finding, cell(table, "report"), error)) {
        g_prefix_error(error, "%s/%s:%zu: ", ledger->campaign, class_files[class].table,
                       table_line(table));
        return false;
    }

    if (!repeat_from_name(cell(table, "repeats"), &finding->repeat))
        finding->repeat = *finding->report ? REPEAT_YES : REPEAT_NO;
    text_set(&finding->command, cell(table, "command"));
    return true;
}

static bool check_columns(TableReader *table, const char *path, GError **error)
{
    int columns[N_REQUIRED_COLUMNS];
    if (!table_require(table, REQUIRED_COLUMNS, columns, error))
        return false;

    const GPtrArray *header = table_header(table);
    for (guint i = 0; i < header->len; i++) {
        const char *name = header->pdata[i];
        if (!text_is_one_of(name, COLUMNS))
            return fail(error,
                        "%s: has a column '%s' that writing it again would lose; move that column "
                        "to a file of its own",
                        path, name);
    }
    return true;
}

static bool read_table(Ledger *ledger, FindingClass class, GError **error)
{
    g_autofree char *path = g_build_filename(ledger->campaign, class_files[class].table, NULL);
    g_autofree char *found = folder_find(ledger->campaign, class_files[class].table);
    if (found && !g_str_equal(path_name(found), path_name(path)))
        return fail(error, "%s: is compressed; unpack it", found);
    if (file_size(path) == 0)
        return true;

    g_autoptr(TableReader) table = table_open(path, "time_s", error);
    if (!table)
        return false;
    if (!check_columns(table, path, error))
        return false;

    while (table_next(table, error))
        if (!read_row(ledger, class, table, error))
            return false;
    return !table_failed(table);
}

Ledger *ledger_load(const char *campaign, GError **error)
{
    g_autoptr(Ledger) ledger = g_new(Ledger, 1);
    *ledger = (Ledger){.campaign = g_strdup(campaign),
                       .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
                       .by_key = string_map_new(NULL),
                       .reports = string_map_new((GDestroyNotify)crash_free)};

    for (FindingClass class = 0; class < N_FINDING_CLASSES; class ++)
        if (!read_table(ledger, class, error))
            return NULL;
    return g_steal_pointer(&ledger);
}

void ledger_free(Ledger *ledger)
{
    if (!ledger)
        return;

    g_hash_table_unref(ledger->reports);
    g_hash_table_unref(ledger->by_key);
    g_ptr_array_unref(ledger->findings);
    g_free(ledger->campaign);
    g_free(ledger);
}

static void put_row(GString *out, const Finding *finding)
{
    g_string_append_printf(out, "%.3f,", finding->time_s);
    table_put_text(out, finding->report);
    table_put_text(out, finding->id);

    if (*finding->report)
        g_string_append_printf(out, "%.3f", finding->report_s);
    g_string_append_c(out, ',');

    table_put_text(out, repeat_names[finding->repeat]);
    table_put_text(out, finding->command);
    table_end_row(out);
}

static bool write_table(const Ledger *ledger, FindingClass class, GError **error)
{
    g_autoptr(GString) table = g_string_new(NULL);

    table_put_header(table, COLUMNS);
    for (guint i = 0; i < ledger->findings->len; i++) {
        const Finding *finding = ledger->findings->pdata[i];
        if (finding->class == class && finding->is_claimed)
            put_row(table, finding);
    }

    return file_write_below(ledger->campaign, class_files[class].table, table, error);
}

bool ledger_save(Ledger *ledger, GError **error)
{
    for (FindingClass class = 0; class < N_FINDING_CLASSES; class ++) {
        /* Only the table of crashes is written even when it is empty. */
        if (class != FINDING_CRASH && !ledger_count(ledger, class, INFINITY))
            continue;
        if (!write_table(ledger, class, error))
            return false;
    }

    ledger->has_changed = false;
    return true;
}

void ledger_note(Ledger *ledger, const Finding *entry, double time_s)
{
    Finding *finding = (Finding *)ledger_find(ledger, entry->class, entry->id);
    if (finding && finding->is_claimed && !entry->is_claimed)
        return;

    /* A finding dates from its first entry, or from the one that claims it. */
    bool is_new = !finding;
    if (is_new)
        finding = add_finding(ledger, entry->class, entry->id);
    if (is_new || finding->is_claimed != entry->is_claimed) {
        finding->is_claimed = entry->is_claimed;
        finding->repeat = entry->repeat;
        finding->time_s = time_s;
    }

    if (!*finding->report) {
        bool is_readable = set_report(ledger, finding, entry->report, NULL);
        if (is_readable)
            finding->report_s = time_s;
    }

    if (*entry->fuzzers)
        text_set(&finding->fuzzers, entry->fuzzers);
    if (*entry->command && (!*finding->command || entry->repeat == REPEAT_YES))
        text_set(&finding->command, entry->command);

    /* One that has no report yet gets another replay whenever it is found again. */
    bool is_settled =
        finding->repeat == REPEAT_YES || (entry->repeat == REPEAT_PENDING && *finding->report);
    if (!is_settled)
        finding->repeat = entry->repeat;

    ledger->has_changed = true;
}

const Crash *ledger_crash(const Ledger *ledger, const Finding *finding)
{
    const Crash *crash = g_hash_table_lookup(ledger->reports, finding->report);
    if (!crash || !crash->kind || finding->class != FINDING_CRASH)
        return NULL;
    return crash;
}

char *ledger_bug_id(const Ledger *ledger, const Finding *finding)
{
    const Crash *crash = ledger_crash(ledger, finding);
    if (!crash)
        return NULL;

    g_autofree char *key = crash_bug_key(crash, DEFAULT_BUG_RULE);
    return text_digest(key, strlen(key));
}

size_t ledger_count(const Ledger *ledger, FindingClass class, double time_s)
{
    size_t count = 0;

    for (guint i = 0; i < ledger->findings->len; i++) {
        const Finding *finding = ledger->findings->pdata[i];
        if (finding->class == class && finding->is_claimed && finding->time_s <= time_s)
            count++;
    }
    return count;
}

size_t ledger_count_bugs(const Ledger *ledger, BugRule rule, double time_s)
{
    g_autoptr(GHashTable) reports = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) bugs = string_map_new(NULL);

    for (guint i = 0; i < ledger->findings->len; i++) {
        const Finding *finding = ledger->findings->pdata[i];
        const Crash *crash = ledger_crash(ledger, finding);
        bool was_reported = crash && finding->report_s <= time_s;
        if (!was_reported)
            continue;

        bool is_new_report = g_hash_table_add(reports, finding->report);
        if (is_new_report)
            g_hash_table_add(bugs, crash_bug_key(crash, rule));
    }
    return g_hash_table_size(bugs);
}
