#include "stop/compare.h"
#include "base/table.h"
#include "cli/stopsim/commands.h"
#include "cli/stopsim/loading.h"

#include <math.h>

static void contender_clear(void *contender)
{
    g_ptr_array_unref(((Contender *)contender)->trials);
}

static void subject_free(void *contenders)
{
    g_array_unref(contenders);
}

static void enter(GHashTable *subjects, const char *group, Trial *trial)
{
    GArray *contenders = g_hash_table_lookup(subjects, trial->subject);
    if (!contenders) {
        g_hash_table_insert(subjects, g_strdup(trial->subject),
                            contenders = g_array_new(false, false, sizeof(Contender)));
        g_array_set_clear_func(contenders, contender_clear);
    }
    if (!contenders->len ||
        !g_str_equal(g_array_index(contenders, Contender, contenders->len - 1).name, group))
        g_array_append_vals(contenders, &(Contender){group, .trials = g_ptr_array_new()}, 1);
    g_ptr_array_add(g_array_index(contenders, Contender, contenders->len - 1).trials, trial);
}

static void put_row(GString *out, const char *subject, const Contender *c, const char *measure,
                    double value, RankTest test)
{
    table_put_text(out, subject);
    table_put_text(out, c->name);
    table_put_number(out, c->trials->len);
    table_put_text(out, measure);
    table_put_number(out, value);
    table_put_number(out, test.a12);
    table_put_number(out, test.p);
    table_end_row(out);
}

static void report_subject(Cli *cli, const char *subject, const GArray *contenders, GString *table)
{
    g_autoptr(Grid) grid = grid_new("<group|>trials|>targets covered|>inputs on a target "
                                    "(%)|>bugs|>time to error (s)|>distinct bugs|>exclusive");
    for (const Contender *c = (Contender *)contenders->data, *end = c + contenders->len; c < end;
         c++) {
        grid_add(grid, "%s", c->name);
        grid_add(grid, "%u", c->trials->len);
        for (Score score = 0; score < N_SCORES; score++) {
            double shown = c->means[score] * (score == SCORE_TARGET_SHARE ? 100 : 1);
            if (isnan(c->tests[score].a12))
                grid_add_number(grid, shown, 1, score < SCORE_BUGS ? "" : "unknown");
            else
                grid_add(grid, "%.1f (%.2f, p %.2g)", shown, c->tests[score].a12,
                         c->tests[score].p);
            put_row(table, subject, c, score_names[score], c->means[score], c->tests[score]);
        }
        grid_add_number(grid, c->distinct_bugs, 0, "unknown");
        grid_add_number(grid, c->exclusive_bugs, 0, "unknown");
        put_row(table, subject, c, "distinct_bugs", c->distinct_bugs, (RankTest){NAN, NAN});
        put_row(table, subject, c, "exclusive_bugs", c->exclusive_bugs, (RankTest){NAN, NAN});
    }
    cli_say(cli, "%s: means of a trial, with A12 and Mann-Whitney's p against %s", subject,
            g_array_index(contenders, Contender, 0).name);
    cli_show(cli, grid);
}

static bool report(Cli *cli, GHashTable *subjects, const char *target, GError **error)
{
    g_autoptr(GString) table = g_string_new("subject,group,trials,measure,value,a12,p\n");
    g_autoptr(GPtrArray) names = string_map_keys(subjects);
    bool any_compared = false, has_target = !target;
    for (guint i = 0; i < names->len; i++) {
        GArray *contenders = g_hash_table_lookup(subjects, names->pdata[i]);
        if (contenders->len < 2) {
            warning_add(cli->warnings, "%s: is in one group only, and is left out",
                        (char *)names->pdata[i]);
            continue;
        }
        compare_contenders((Contender *)contenders->data, contenders->len, target);
        report_subject(cli, names->pdata[i], contenders, table);
        any_compared = true;
        for (guint c = 0; c < contenders->len; c++)
            has_target |= !isnan(g_array_index(contenders, Contender, c).means[SCORE_TARGETS]);
    }
    if (!any_compared)
        return fail(error, "no subject is in two groups; lay trials out as SUBJECT/GROUP/TRIAL, or "
                           "record them with one --subject");
    return has_target ? cli_write(cli, cli->output, g_steal_pointer(&table), error)
                      : fail(error, "--target %s: no trial records it; name it as in schedule.csv",
                             target);
}

bool run_compare(Cli *cli, GError **error)
{
    LoadingOptions loading = {0};
    char *target = NULL;
    const GOptionEntry entries[] = {
        OPTION_TEXT("target", &target, "FILE:LINE", "Count only this target"),
        BUG_RULE_OPTIONS(&loading), G_OPTION_ENTRY_NULL};
    CampaignOptions options = {.cutoff = NAN};
    if (!cli_parse(cli,
                   &(Syntax){entries, NULL, "compare.csv",
                             "Write the figures here (default: compare.csv)", 1,
                             .max_operands = G_MAXSIZE},
                   error) ||
        !loading_bug_rule(&loading, &options.bug_rule, error))
        return false;
    options.jobs = cli->jobs;
    g_autoptr(GPtrArray) loaded = g_ptr_array_new_with_free_func((GDestroyNotify)campaigns_free);
    g_autoptr(GHashTable) subjects = string_map_new(subject_free);
    for (guint i = 0; i < cli->operands->len; i++) {
        Campaigns *campaigns = campaigns_load(&(GPtrArray){cli->operands->pdata + i, 1}, &options,
                                              cli->warnings, error);
        if (!campaigns)
            return false;
        g_ptr_array_add(loaded, campaigns);
        for (guint t = 0; t < campaigns->trials->len; t++) {
            Trial *trial = campaigns->trials->pdata[t];
            enter(subjects, cli->operands->len > 1 ? cli->operands->pdata[i] : trial->fuzzer,
                  trial);
        }
    }
    return report(cli, subjects, target, error);
}
