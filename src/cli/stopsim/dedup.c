#include "base/table.h"
#include "campaign/fuzztastic.h"
#include "campaign/settings.h"
#include "cli/stopsim/commands.h"
#include "cli/stopsim/loading.h"

#define MIN_FRAME_COLUMNS 3
#define BUGS_SHOWN 30
/* What a campaign folder holds beside its logs. */
#define RECORD_FILES "crashes.csv blocks.json"

typedef struct {
    BugRule rule;
    GString *table;
    GHashTable *numbers, *counts; /* by bug key */
    GPtrArray *examples;          /* the first Crash of each bug */
    GPtrArray *without_report;
    size_t reports;
} Grouping;

static const char *frame_name(const Crash *crash, size_t index)
{
    return index < crash->frames->len ? g_array_index(crash->frames, Frame, index).function : "";
}

static bool add_log(Grouping *g, const char *path, GError **error)
{
    g_autoptr(Crash) crash = crash_read(path, error);
    g_autofree char *key = crash ? crash_bug_key(crash, g->rule) : NULL;
    if (!key) {
        strings_add(g->without_report, path);
        return crash != NULL;
    }
    table_put_text(g->table, path);
    table_put_number(g->table, string_number(g->numbers, key) + 1);
    table_put_text(g->table, crash->kind);
    for (size_t i = 0; i < MAX(g->rule.frames, MIN_FRAME_COLUMNS); i++)
        table_put_text(g->table, frame_name(crash, i));
    table_end_row(g->table);
    g->reports++;
    if (tally_add(g->counts, key, 1) == 1)
        g_ptr_array_add(g->examples, g_steal_pointer(&crash));
    return true;
}

static void show_bugs(Cli *cli, const Grouping *g)
{
    g_autoptr(Grid) grid = grid_new(">bug|>reports|<kind|<in|<called from");
    for (guint i = 0; i < MIN(g->examples->len, BUGS_SHOWN); i++) {
        const Crash *crash = g->examples->pdata[i];
        g_autofree char *key = crash_bug_key(crash, g->rule);
        grid_add(grid, "%u", i + 1);
        grid_add(grid, "%zu", tally_get(g->counts, key));
        grid_add(grid, "%s", crash->kind);
        grid_add(grid, "%s", frame_name(crash, 0));
        grid_add(grid, "%s", frame_name(crash, 1));
    }
    cli_say(cli, "Read %zu reports: %u bugs by %stop %zu frames", g->reports, g->examples->len,
            g->rule.by_kind ? "kind and " : "", g->rule.frames);
    cli_show(cli, grid);
    for (guint i = 0; i < g->without_report->len; i++)
        cli_say(cli, "No report in %s", (char *)g->without_report->pdata[i]);
}

/* In a folder of vpfuzz, only crashes/ holds logs. */
static void drop_campaign_files(GPtrArray *paths)
{
    g_autoptr(GHashTable) campaigns = string_map_new(NULL);
    for (guint i = 0; i < paths->len; i++)
        if (g_str_equal(path_name(paths->pdata[i]), SETTINGS_FILE))
            g_hash_table_add(campaigns, g_path_get_dirname(paths->pdata[i]));
    for (guint i = paths->len; i-- > 0;) {
        g_autofree char *above = g_strdup(paths->pdata[i]);
        for (char *slash; (slash = strrchr(above, '/'));) {
            *slash = '\0';
            if (g_hash_table_contains(campaigns, above) &&
                !g_str_has_prefix((char *)paths->pdata[i] + strlen(above), "/crashes/")) {
                g_ptr_array_remove_index(paths, i);
                break;
            }
        }
    }
}

bool run_dedup(Cli *cli, GError **error)
{
    LoadingOptions o = {0};
    const GOptionEntry entries[] = {BUG_RULE_OPTIONS(&o), G_OPTION_ENTRY_NULL};
    BugRule rule;
    if (!cli_parse(cli,
                   &(Syntax){entries, NULL, "bugs.csv",
                             "Write each report's bug here (default: bugs.csv)", 1,
                             .max_operands = G_MAXSIZE},
                   error) ||
        !loading_bug_rule(&o, &rule, error))
        return false;
    g_autoptr(GString) table = g_string_new("report,bug,kind,");
    for (size_t i = 0; i < MAX(rule.frames, MIN_FRAME_COLUMNS); i++)
        g_string_append_printf(table, "frame%zu,", i + 1);
    table_end_row(table);
    g_autoptr(GHashTable) numbers = string_map_new(NULL);
    g_autoptr(GHashTable) counts = string_map_new(NULL);
    g_autoptr(GHashTable) seen = string_map_new(NULL);
    g_autoptr(GPtrArray) examples = g_ptr_array_new_with_free_func((GDestroyNotify)crash_free);
    g_autoptr(GPtrArray) without_report = strings_new();
    Grouping grouping = {rule, table, numbers, counts, examples, without_report, 0};
    for (guint i = 0; i < cli->operands->len; i++) {
        g_autoptr(GPtrArray) logs = path_files(cli->operands->pdata[i], error);
        if (logs)
            drop_campaign_files(logs);
        if (!logs)
            return false;
        for (guint j = 0; j < logs->len; j++) {
            const char *name = path_name(logs->pdata[j]);
            if (fuzztastic_epoch(name) < 0 && !text_in(name, RECORD_FILES) &&
                g_hash_table_add(seen, path_resolve(logs->pdata[j], NULL)) &&
                !add_log(&grouping, logs->pdata[j], error))
                return false;
        }
    }
    if (!grouping.reports)
        return fail(error,
                    "%s: holds no sanitizer or libFuzzer report; pass the logs of crashes, not "
                    "their inputs",
                    (char *)cli->operands->pdata[0]);
    show_bugs(cli, &grouping);
    return cli_write(cli, cli->output, g_steal_pointer(&table), error);
}
