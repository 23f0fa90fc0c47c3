#include "predict/findings/analysis.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "predict/findings/formats.h"
#include "program/function.h"
#include "program/paths.h"

#include <string.h>

/* How many names a list shows before "and 4 more". */
#define FILES_SHOWN 3
#define TOOLS_SHOWN 8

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
    *analysis = (Analysis){
        .root = root,
        .files = files,
        .functions = functions,
        .ignored_rules = ignored_rules,
        .tools = strings_new(),
        .findings = g_array_new(false, false, sizeof(PlacedFinding)),
        .tallies = g_array_new(false, false, sizeof(ReportTally)),
        .unanalyzed = string_map_new(NULL),
        .scanned = string_map_new(NULL),
        .last_report = string_map_new(NULL),
        .strings = g_string_chunk_new(4096),
    };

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
    g_hash_table_unref(analysis->last_report);
    g_string_chunk_free(analysis->strings);
    g_free(analysis);
}

/* A key of the sets `unanalyzed` and `scanned`. */
static char *tool_and_file(const char *tool, const char *file)
{
    return g_strconcat(tool, "\n", file, NULL);
}

static void count_finding(ReportTally *tally, const char *file, gssize function)
{
    if (!file)
        tally->in_no_file++;
    else if (function < 0)
        tally->outside_function++;
    else
        tally->in_function++;
}

/* `file` is the project's file that the finding lies in, or NULL. Each report counts a tool, file
 * and line once, and only the first report that has them adds a finding. */
static void place_finding(Analysis *analysis, const Finding *finding, const char *file,
                          ReportTally *tally)
{
    gssize function = -1;
    if (file)
        function = functions_find_line(analysis->functions, file, finding->line);

    char *identity =
        g_strdup_printf("%s\n%s\n%u", finding->tool, file ? file : finding->file, finding->line);
    size_t last_report = tally_get(analysis->last_report, identity);
    size_t this_report = analysis->tallies->len + 1;
    g_hash_table_insert(analysis->last_report, identity, GSIZE_TO_POINTER(this_report));

    if (last_report != this_report)
        count_finding(tally, file, function);
    if (!file || last_report != 0)
        return;

    PlacedFinding placed = {
        .tool = g_string_chunk_insert_const(analysis->strings, finding->tool),
        .file = g_string_chunk_insert_const(analysis->strings, file),
        .rule = g_string_chunk_insert_const(analysis->strings, finding->rule),
        .line = finding->line,
        .function = function,
    };
    g_array_append_val(analysis->findings, placed);
}

static bool is_ignored(const Analysis *analysis, const char *rule)
{
    return analysis->ignored_rules &&
           g_strv_contains((const char *const *)analysis->ignored_rules, rule);
}

static void place_findings(Analysis *analysis, const Report *report, const PathMatches *matches)
{
    ReportTally tally = {
        .name = g_strdup(report->name),
        .tools = strings_summary(report->tools, TOOLS_SHOWN),
        .without_position = report->without_position,
    };

    for (guint i = 0; i < report->findings->len; i++) {
        const Finding *finding = &g_array_index(report->findings, Finding, i);
        if (is_ignored(analysis, finding->rule))
            continue;

        const char *file = g_hash_table_lookup(matches->files, finding->file);
        if (!file && finding->raw_file)
            file = g_hash_table_lookup(matches->files, finding->raw_file);
        place_finding(analysis, finding, file, &tally);
    }

    g_array_append_val(analysis->tallies, tally);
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

static void note_tools(Analysis *analysis, const Report *report, GPtrArray *warnings)
{
    for (guint i = 0; i < report->tools->len; i++)
        if (strings_find(analysis->tools, report->tools->pdata[i]) < 0)
            strings_add(analysis->tools, report->tools->pdata[i]);
    strings_sort(analysis->tools);

    if (report->tools->len == 0)
        warning_add(warnings, "%s: an empty list names no tool, so it fills no column",
                    report->name);
}

static void note_failures(Analysis *analysis, const Report *report, const PathMatches *matches,
                          GPtrArray *warnings)
{
    g_autoptr(GPtrArray) failed = strings_new();
    for (guint i = 0; i < report->failures->len; i++) {
        const Finding *failure = &g_array_index(report->failures, Finding, i);
        const char *file = g_hash_table_lookup(matches->files, failure->file);
        if (!file)
            continue;

        bool is_new = g_hash_table_add(analysis->unanalyzed, tool_and_file(failure->tool, file));
        if (is_new)
            strings_add(failed, file);
    }

    if (failed->len > 0) {
        g_autofree char *names = strings_summary(failed, FILES_SHOWN);
        warning_add(warnings,
                    "%s: could not analyze %s; where it flags nothing there, its cells stay empty",
                    report->name, names);
    }
}

static void note_scanned(Analysis *analysis, const Report *report, const PathMatches *matches)
{
    for (guint i = 0; i < report->tools->len; i++) {
        const char *tool = report->tools->pdata[i];
        if (report->scanned->len == 0)
            g_hash_table_add(analysis->scanned, g_strdup(tool));

        for (guint j = 0; j < report->scanned->len; j++) {
            const char *file = g_hash_table_lookup(matches->files, report->scanned->pdata[j]);
            if (file)
                g_hash_table_add(analysis->scanned, tool_and_file(tool, file));
        }
    }
}

void analysis_add(Analysis *analysis, const Report *report, GPtrArray *warnings)
{
    g_autoptr(PathMatches) matches = match_report_paths(analysis, report);

    place_findings(analysis, report, matches);
    note_tools(analysis, report, warnings);
    note_failures(analysis, report, matches, warnings);
    note_scanned(analysis, report, matches);

    if (matches->ambiguous->len > 0) {
        g_autofree char *names = strings_summary(matches->ambiguous, FILES_SHOWN);
        warning_add(warnings, "%s: left out, since each fits several files of the project: %s",
                    report->name, names);
    }
}

/* Fails when the reports from `first_tally` on have findings, and none is in the project. */
static bool check_placed(const Analysis *analysis, guint first_tally, const char *path,
                         GError **error)
{
    size_t placed = 0;
    size_t unplaced = 0;
    for (guint i = first_tally; i < analysis->tallies->len; i++) {
        const ReportTally *tally = &g_array_index(analysis->tallies, ReportTally, i);
        placed += tally->in_function + tally->outside_function;
        unplaced += tally->in_no_file;
    }

    if (placed == 0 && unplaced > 0)
        return fail(
            error,
            "%s: none of its %zu findings is in exactly one file of %s; is it a report on this "
            "project?",
            path, unplaced, analysis->root);
    return true;
}

bool analysis_add_path(Analysis *analysis, const char *path, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) files = path_files(path, error);
    if (!files)
        return false;

    guint first_tally = analysis->tallies->len;
    g_autoptr(GPtrArray) passed_over = strings_new();
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        bool is_in_folder = !g_str_equal(path, file);
        g_autoptr(GError) cause = NULL;
        g_autoptr(Report) report = report_read(file, &cause);

        if (report)
            analysis_add(analysis, report, warnings);
        else if (is_in_folder && cause->domain == REPORT_UNKNOWN_FORMAT)
            strings_add(passed_over, path_name(file));
        else
            return fail(error, "%s", cause->message);
    }

    if (passed_over->len == files->len)
        return fail(error, "%s: holds no report in a format that we read", path);
    if (passed_over->len > 0) {
        g_autofree char *names = strings_summary(passed_over, FILES_SHOWN);
        warning_add(warnings, "%s: passed over as no reports: %s", path, names);
    }
    return check_placed(analysis, first_tally, path, error);
}

bool analysis_covers(const Analysis *analysis, const char *tool, const char *file)
{
    g_autofree char *key = tool_and_file(tool, file);
    bool was_scanned = g_hash_table_contains(analysis->scanned, tool) ||
                       g_hash_table_contains(analysis->scanned, key);
    return was_scanned && !g_hash_table_contains(analysis->unanalyzed, key);
}

static int compare_findings(const void *a, const void *b)
{
    const PlacedFinding *left = a;
    const PlacedFinding *right = b;

    int order = strcmp(left->tool, right->tool);
    if (order == 0)
        order = strcmp(left->file, right->file);
    if (order == 0)
        order = (int)left->line - (int)right->line;
    return order;
}

static const char *function_name(const Analysis *analysis, const PlacedFinding *finding)
{
    if (finding->function < 0)
        return "";

    const Function *function = analysis->functions->pdata[finding->function];
    return function->name;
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
        table_put_text(out, function_name(analysis, finding));
        table_put_text(out, finding->rule);
        table_end_row(out);
    }
    return out;
}
