#include "findings/analysis.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "program/function.h"
#include "program/paths.h"

#include <string.h>

static void tally_clear(void *data)
{
    ReportTally *tally = data;
    g_free(tally->name);
    g_free(tally->tools);
}

Analysis *analysis_new(const char *root, const GPtrArray *files, const GPtrArray *functions,
                       GStrv ignored_rules)
{
    Analysis *analysis = g_new(Analysis, 1);
    *analysis = (Analysis){.root = root,
                           .files = files,
                           .functions = functions,
                           .ignored_rules = ignored_rules,
                           .tools = strings_new(),
                           .findings = g_array_new(false, false, sizeof(PlacedFinding)),
                           .tallies = g_array_new(false, false, sizeof(ReportTally)),
                           .unanalyzed = string_map_new(NULL),
                           .scanned = string_map_new(NULL),
                           .seen = string_map_new(NULL),
                           .strings = g_string_chunk_new(4096)};
    g_array_set_clear_func(analysis->tallies, tally_clear);
    return analysis;
}

void analysis_free(Analysis *analysis)
{
    if (!analysis)
        return;
    g_ptr_array_unref(analysis->tools);
    g_array_unref(analysis->findings);
    g_array_unref(analysis->tallies);
    g_hash_table_unref(analysis->unanalyzed);
    g_hash_table_unref(analysis->scanned);
    g_hash_table_unref(analysis->seen);
    g_string_chunk_free(analysis->strings);
    g_free(analysis);
}

static void place(Analysis *analysis, const Finding *finding, const char *file, ReportTally *tally)
{
    gssize function = file ? functions_find_line(analysis->functions, file, finding->line) : -1;
    char *identity =
        g_strdup_printf("%s\n%s\n%u", finding->tool, file ? file : finding->file, finding->line);
    /* The number of the last report that had this finding: each counts it once. */
    size_t last_report = tally_get(analysis->seen, identity),
           this_report = analysis->tallies->len + 1;
    g_hash_table_insert(analysis->seen, identity, GSIZE_TO_POINTER(this_report));
    if (last_report != this_report)
        ++*(!file          ? &tally->in_no_file
            : function < 0 ? &tally->outside_function
                           : &tally->in_function);
    if (!file || last_report)
        return;
    GStringChunk *strings = analysis->strings;
    PlacedFinding placed = {g_string_chunk_insert_const(strings, finding->tool),
                            g_string_chunk_insert_const(strings, file),
                            g_string_chunk_insert_const(strings, finding->rule), finding->line,
                            function};
    g_array_append_val(analysis->findings, placed);
}

static PathMatches *match_report_paths(const Analysis *analysis, const Report *report)
{
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < report->findings->len; i++) {
        const Finding *finding = &g_array_index(report->findings, Finding, i);
        g_hash_table_add(distinct, (char *)finding->file);
        if (finding->raw_file)
            g_hash_table_add(distinct, (char *)finding->raw_file);
    }
    for (guint i = 0; i < report->failures->len; i++)
        g_hash_table_add(distinct, (char *)g_array_index(report->failures, Finding, i).file);
    for (guint i = 0; i < report->scanned->len; i++)
        g_hash_table_add(distinct, report->scanned->pdata[i]);
    g_autoptr(GPtrArray) paths = string_map_keys(distinct);
    return paths_match(paths, analysis->files, analysis->root);
}

static void note_scanned(Analysis *analysis, const Report *report, const PathMatches *matches)
{
    for (guint i = 0; i < report->tools->len; i++) {
        const char *tool = report->tools->pdata[i];
        if (!report->scanned->len)
            g_hash_table_add(analysis->scanned, g_strdup(tool));

        for (guint j = 0; j < report->scanned->len; j++) {
            const char *file = g_hash_table_lookup(matches->files, report->scanned->pdata[j]);
            if (file)
                g_hash_table_add(analysis->scanned, g_strconcat(tool, "\n", file, NULL));
        }
    }
}

static void note_tools(Analysis *analysis, const Report *report, const PathMatches *matches,
                       GPtrArray *warnings)
{
    for (guint i = 0; i < report->tools->len; i++)
        if (strings_find(analysis->tools, report->tools->pdata[i]) < 0)
            strings_add(analysis->tools, report->tools->pdata[i]);
    strings_sort(analysis->tools);
    if (!report->tools->len)
        warning_add(warnings, "%s: an empty list names no tool, so it fills no column",
                    report->name);

    g_autoptr(GPtrArray) failed = strings_new();
    for (guint i = 0; i < report->failures->len; i++) {
        const Finding *failure = &g_array_index(report->failures, Finding, i);
        const char *file = g_hash_table_lookup(matches->files, failure->file);
        if (file &&
            g_hash_table_add(analysis->unanalyzed, g_strconcat(failure->tool, "\n", file, NULL)))
            strings_add(failed, file);
    }
    g_autofree char *names = strings_summary(failed, 3);
    if (failed->len)
        warning_add(warnings,
                    "%s: could not analyze %s; where it flags nothing there, its cells stay empty",
                    report->name, names);
}

void analysis_add(Analysis *analysis, const Report *report, GPtrArray *warnings)
{
    g_autoptr(PathMatches) matches = match_report_paths(analysis, report);
    ReportTally tally = {g_strdup(report->name), strings_summary(report->tools, 8),
                         .without_position = report->without_position};
    for (guint i = 0; i < report->findings->len; i++) {
        const Finding *finding = &g_array_index(report->findings, Finding, i);
        const char *file = g_hash_table_lookup(matches->files, finding->file);
        if (!file && finding->raw_file)
            file = g_hash_table_lookup(matches->files, finding->raw_file);
        if (!analysis->ignored_rules ||
            !g_strv_contains((const char *const *)analysis->ignored_rules, finding->rule))
            place(analysis, finding, file, &tally);
    }
    g_array_append_val(analysis->tallies, tally);
    note_tools(analysis, report, matches, warnings);
    note_scanned(analysis, report, matches);
    g_autofree char *ambiguous = strings_summary(matches->ambiguous, 3);
    if (matches->ambiguous->len)
        warning_add(warnings, "%s: left out, since each fits several files of the project: %s",
                    report->name, ambiguous);
}

bool analysis_add_path(Analysis *analysis, const char *path, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) files = path_files(path, error);
    if (!files)
        return false;
    g_autoptr(GPtrArray) others = strings_new();
    size_t placed = 0, unplaced = 0;
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(Report) report = report_read(files->pdata[i], &cause);
        if (!report &&
            (cause->domain != REPORT_UNKNOWN_FORMAT || g_str_equal(path, files->pdata[i])))
            return fail(error, "%s", cause->message);
        if (!report) {
            strings_add(others, path_name(files->pdata[i]));
            continue;
        }
        analysis_add(analysis, report, warnings);
        const ReportTally *tally =
            &g_array_index(analysis->tallies, ReportTally, analysis->tallies->len - 1);
        placed += tally->in_function + tally->outside_function;
        unplaced += tally->in_no_file;
    }
    if (others->len == files->len)
        return fail(error, "%s: holds no report in a format that we read", path);
    g_autofree char *names = strings_summary(others, 3);
    if (others->len)
        warning_add(warnings, "%s: passed over as no reports: %s", path, names);
    return placed || !unplaced ||
           fail(error,
                "%s: none of its %zu findings is in exactly one file of %s; is it a report on this "
                "project?",
                path, unplaced, analysis->root);
}

bool analysis_covers(const Analysis *analysis, const char *tool, const char *file)
{
    g_autofree char *identity = g_strconcat(tool, "\n", file, NULL);
    bool was_scanned = g_hash_table_contains(analysis->scanned, tool) ||
                       g_hash_table_contains(analysis->scanned, identity);
    return was_scanned && !g_hash_table_contains(analysis->unanalyzed, identity);
}

static int compare_findings(const void *a, const void *b)
{
    const PlacedFinding *left = a, *right = b;
    int order = strcmp(left->tool, right->tool);
    order = order ? order : strcmp(left->file, right->file);
    return order ? order : (int)left->line - (int)right->line;
}

GString *analysis_table(Analysis *analysis)
{
    g_array_sort(analysis->findings, compare_findings);
    GString *out = g_string_new(NULL);
    table_put_header(out, "tool file line function rule");
    for (guint i = 0; i < analysis->findings->len; i++) {
        const PlacedFinding *finding = &g_array_index(analysis->findings, PlacedFinding, i);
        table_put_text(out, finding->tool);
        table_put_text(out, finding->file);
        table_put_number(out, finding->line);
        table_put_text(out,
                       finding->function < 0
                           ? ""
                           : ((Function *)analysis->functions->pdata[finding->function])->name);
        table_put_text(out, finding->rule);
        table_end_row(out);
    }
    return out;
}
