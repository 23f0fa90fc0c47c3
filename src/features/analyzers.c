#include "features/analyzers.h"

#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"
#include "findings/formats.h"
#include "source/flags.h"

#include <glib/gstdio.h>

/* The findings (file, line, rule), then the files that could not be analyzed. */
#define RESULT_VARIANT "(a(ayuay)aay)"
/* Flawfinder takes longer to start than to read a file. */
#define FLAWFINDER_BATCH 24

typedef struct {
    const char *name, *package;
    const char *programs[3];
    bool reads_units; /* with their flags and headers; otherwise it reads plain files */
    void (*add_arguments)(GPtrArray *argv, const Unit *unit, const char *report_path);
} Analyzer;

static void add_words(GPtrArray *argv, const char *words)
{
    g_ptr_array_extend_and_steal(argv, flags_split(words));
}

/* The paper's flags. */
static void flawfinder_arguments(GPtrArray *argv, const Unit *unit G_GNUC_UNUSED,
                                 const char *report_path G_GNUC_UNUSED)
{
    add_words(argv, "--csv --dataonly --neverignore --minlevel=2 --falsepositive --allowlink --");
}

/* The paper's --force tries every #if, at over 20 times the cost; we check the configuration that
 * was parsed. Any -D makes Cppcheck keep to one. */
static void cppcheck_arguments(GPtrArray *argv, const Unit *unit, const char *report_path)
{
    add_words(argv, "--xml --quiet --enable=warning -D__linux__");
    g_ptr_array_add(argv, g_strconcat("--output-file=", report_path, NULL));
    for (guint i = 0; i < unit->flags->len; i++) {
        const char *flag = unit->flags->pdata[i];
        if (flag_include_folder(flag) &&
            !g_str_has_prefix(flag_include_folder(flag), "/usr/include"))
            g_ptr_array_add(argv, g_strconcat("-I", flag_include_folder(flag), NULL));
        else if (g_str_has_prefix(flag, "-D") || g_str_has_prefix(flag, "-U"))
            strings_add(argv, flag);
        else if (g_str_has_prefix(flag, "-include"))
            g_ptr_array_add(argv, g_strconcat("--include=", flag_path(flag), NULL));
    }
}

static void clang_arguments(GPtrArray *argv, const Unit *unit, const char *report_path)
{
    add_words(argv, "--analyze --analyzer-output sarif -fno-crash-diagnostics -o");
    strings_add(argv, report_path);
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    g_ptr_array_extend(flags, unit->flags, NULL, NULL);
    g_ptr_array_add(flags, NULL);
    g_ptr_array_extend_and_steal(argv,
                                 flags_for_clang((const char **)flags->pdata, unit->file, false));
}

static const Analyzer known[] = {
    {"flawfinder", "flawfinder", {"flawfinder"}, false, flawfinder_arguments},
    {"cppcheck", "cppcheck", {"cppcheck"}, true, cppcheck_arguments},
    {"clang", "clang-" CLANG_VERSION, {"clang-" CLANG_VERSION, "clang"}, true, clang_arguments},
};

static char *find_program(const Analyzer *analyzer)
{
    char *path = NULL;
    for (const char *const *name = analyzer->programs; *name && !path; name++)
        path = g_find_program_in_path(*name);
    return path;
}

GPtrArray *analyzers_choose(const char *list, GError **error)
{
    g_autofree char *words =
        g_strdelimit(g_ascii_strdown(list ? list : "flawfinder", -1), ",", ' ');
    g_auto(GStrv) names = g_strsplit(words, " ", -1);
    for (char **name = names; *name; name++)
        if (**name && !text_in(*name, "flawfinder cppcheck clang all none")) {
            error_set(error, G_OPTION_ERROR,
                      "--analyzers: expected flawfinder, cppcheck, clang, all or none; got '%s'. "
                      "Pass other tools' results with --report",
                      *name);
            return NULL;
        }
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (const Analyzer *analyzer = known; analyzer < known + G_N_ELEMENTS(known); analyzer++) {
        if (!text_in(analyzer->name, words) && !text_in("all", words))
            continue;
        g_autofree char *program = find_program(analyzer);
        if (program)
            g_ptr_array_add(chosen, (void *)analyzer);
        else if (list)
            return fail_null(error, "--analyzers: %s is not installed; on Debian, apt install %s",
                             analyzer->name, analyzer->package);
    }
    return g_steal_pointer(&chosen);
}

/* One analyzer on one file. */
typedef struct {
    const Analyzer *analyzer;
    const char *program;
    const Unit *unit;
    char *path;
    GPtrArray *recipe;
    GVariant *result;
    char *failure;
} Item;

typedef struct {
    const Project *project;
    double timeout_s;
    GPtrArray *batches; /* lists of Item */
} Running;

static void item_free(Item *item)
{
    g_free(item->path);
    g_ptr_array_unref(item->recipe);
    g_clear_pointer(&item->result, g_variant_unref);
    g_free(item->failure);
    g_free(item);
}

static char *item_slot(const Item *item)
{
    return g_strconcat(item->analyzer->name, "\n", item->path, NULL);
}

static char *copy_path(const Running *running, const Item *item)
{
    return g_build_filename(running->project->scratch->path, ".utf8", item->path, NULL);
}

/* Flawfinder gives up on a file that is not UTF-8, as many with an author's name in them are. */
static char *readable_path(const Running *running, const Item *item)
{
    g_autofree char *text = NULL;
    if (item->unit || !g_file_get_contents(item->path, &text, NULL, NULL) ||
        g_utf8_validate(text, -1, NULL))
        return g_strdup(item->path);
    g_autofree char *copy = copy_path(running, item);
    g_autofree char *folder = g_path_get_dirname(copy);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_mkdir_with_parents(folder, 0700);
    return g_strdup(g_file_set_contents(copy, valid, -1, NULL) ? copy : item->path);
}

static void keep_result(const Running *running, Item *item, const Report *report)
{
    g_autofree char *copy = copy_path(running, item);
    GVariantBuilder findings = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayuay)"));
    for (guint i = 0; i < report->findings->len; i++) {
        const Finding *finding = &g_array_index(report->findings, Finding, i);
        if (item->unit || g_str_equal(finding->file, item->path) ||
            g_str_equal(finding->file, copy))
            g_variant_builder_add(&findings, "(^ayu^ay)", item->unit ? finding->file : item->path,
                                  finding->line, finding->rule);
    }

    GVariantBuilder failures = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aay"));
    for (guint i = 0; i < report->failures->len; i++)
        g_variant_builder_add(&failures, "^ay", g_array_index(report->failures, Finding, i).file);

    item->result = g_variant_ref_sink(g_variant_new(RESULT_VARIANT, &findings, &failures));
    g_autofree char *slot = item_slot(item);
    const char *alone[] = {item->path, NULL};
    cache_put(running->project->cache, slot, item->recipe,
              item->unit ? (const char **)item->unit->inputs : alone, item->result);
}

static void run_items(const Running *running, Item **items, size_t count, size_t worker)
{
    const Item *first = items[0];
    g_autofree char *report_path =
        g_strdup_printf("%s/.report-%zu", running->project->scratch->path, worker);
    g_autoptr(GPtrArray) argv = strings_new();
    strings_add(argv, first->program);
    first->analyzer->add_arguments(argv, first->unit, report_path);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(argv, readable_path(running, items[i]));
    g_ptr_array_add(argv, NULL);
    g_unlink(report_path);

    g_autoptr(GError) error = NULL;
    g_autoptr(GString) output = process_run(
        (const char **)argv->pdata, running->project->scratch->path, running->timeout_s, &error);
    g_autoptr(Report) report = !output ? NULL
                               : first->unit
                                   ? report_read(report_path, &error)
                                   : report_parse(first->program, output->str, output->len, &error);
    for (size_t i = 0; i < count; i++)
        if (report)
            keep_result(running, items[i], report);
        else
            items[i]->failure = g_strdup(error->message);
}

static void run_batch(size_t index, size_t worker, void *data)
{
    const Running *running = data;
    const GPtrArray *batch = running->batches->pdata[index];
    Item **items = (Item **)batch->pdata;
    run_items(running, items, batch->len, worker);
    /* One bad file must not cost the others of its batch. */
    for (guint i = 0; batch->len > 1 && i < batch->len; i++)
        if (items[i]->failure) {
            g_clear_pointer(&items[i]->failure, g_free);
            run_items(running, &items[i], 1, worker);
        }
}

static void add_item(Running *running, GPtrArray *items, const Analyzer *analyzer,
                     const char *program, const char *file, const Unit *unit)
{
    Item *item = g_new(Item, 1);
    *item =
        (Item){analyzer,      program, unit, g_canonicalize_filename(file, running->project->root),
               strings_new(), NULL,    NULL};
    g_ptr_array_add(items, item);
    GStatBuf installed = {0};
    g_stat(program, &installed);
    g_ptr_array_add(item->recipe, g_strdup_printf("%s %ld", program, (long)installed.st_mtime));
    analyzer->add_arguments(item->recipe, unit, "");
    if (unit && unit->failure) {
        item->failure = g_strdup("the file could not be parsed");
        return;
    }
    g_autofree char *slot = item_slot(item);
    if ((item->result = cache_get(running->project->cache, slot, item->recipe, RESULT_VARIANT)))
        return;
    GPtrArray *batch =
        running->batches->len ? running->batches->pdata[running->batches->len - 1] : NULL;
    if (unit || !batch || batch->len == FLAWFINDER_BATCH ||
        ((Item *)batch->pdata[0])->analyzer != analyzer)
        g_ptr_array_add(running->batches, batch = g_ptr_array_new());
    g_ptr_array_add(batch, item);
}

static GPtrArray *plan_items(Running *running, const Analyzer *analyzer, const char *program)
{
    const Project *project = running->project;
    GPtrArray *items = g_ptr_array_new_with_free_func((GDestroyNotify)item_free);
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < project->units->len; i++) {
        const Unit *unit = project->units->pdata[i];
        if (analyzer->reads_units)
            add_item(running, items, analyzer, program, unit->file, unit);
        else if (!g_path_is_absolute(unit->file) && selection_keeps(project->selection, unit->file))
            g_hash_table_add(files, unit->file);
    }
    for (guint i = 0; !analyzer->reads_units && i < project->functions->len; i++)
        if (((const Function *)project->functions->pdata[i])->listed)
            g_hash_table_add(files, ((const Function *)project->functions->pdata[i])->file);
    g_autoptr(GPtrArray) sorted = string_map_keys(files);
    for (guint i = 0; i < sorted->len; i++)
        add_item(running, items, analyzer, program, sorted->pdata[i], NULL);
    return items;
}

static void add_result(Report *report, const char *tool, GVariant *result)
{
    g_autoptr(GVariantIter) findings = NULL;
    g_autofree const char **unanalyzed = NULL;
    g_variant_get(result, "(a(ayuay)^a&ay)", &findings, &unanalyzed);
    const char *file, *rule;
    for (guint32 line; g_variant_iter_next(findings, "(^&ayu^&ay)", &file, &line, &rule);)
        report_add(report, tool, file, line, rule);
    for (const char **path = unanalyzed; *path; path++)
        report_add_failure(report, tool, *path);
}

/* What a failed unit would have covered, unless a unit that succeeded read it too. */
static void add_unanalyzed(Report *report, const GPtrArray *items, const Project *project)
{
    g_autoptr(GHashTable) lost = string_map_new(NULL);
    for (int succeeded = 0; succeeded < 2; succeeded++)
        for (guint i = 0; i < items->len; i++) {
            const Item *item = items->pdata[i];
            char *alone[] = {item->path, NULL};
            bool is_clean = item->result != NULL;
            for (char **input = item->unit && item->unit->inputs ? item->unit->inputs : alone;
                 is_clean == succeeded && *input; input++) {
                g_autofree char *path = g_canonicalize_filename(*input, NULL);
                if (succeeded)
                    g_hash_table_remove(lost, path);
                else if (path_below(path, project->root))
                    g_hash_table_add(lost, g_steal_pointer(&path));
            }
        }

    g_autoptr(GPtrArray) files = string_map_keys(lost);
    for (guint i = 0; i < files->len; i++)
        report_add_failure(report, report->tools->pdata[0], files->pdata[i]);
}

static bool report_items(const Analyzer *analyzer, const GPtrArray *items, const Project *project,
                         Analysis *analysis, GPtrArray *warnings, GError **error)
{
    g_autofree char *name = g_strconcat("run of ", analyzer->name, NULL);
    g_autoptr(Report) report = report_new(name);
    const char *tool = report_add_tool(report, analyzer->name);
    const Item *first_failed = NULL;
    size_t failed = 0;
    for (guint i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        if (item->result)
            add_result(report, tool, item->result);
        else if (failed++ == 0)
            first_failed = item;
    }
    if (first_failed && failed == items->len)
        return fail(
            error,
            "%s failed on every file, first on %s: %s; mend that, or leave it out with --analyzers",
            tool, first_failed->path, first_failed->failure);
    if (first_failed) {
        warning_add(warnings, "%s failed on %zu of %u files, first on %s: %s", tool, failed,
                    items->len, first_failed->path, first_failed->failure);
        add_unanalyzed(report, items, project);
    }
    analysis_add(analysis, report, warnings);
    return true;
}

bool analyzers_run(const GPtrArray *analyzers, const Project *project,
                   const ProjectOptions *options, Analysis *analysis, GPtrArray *warnings,
                   GError **error)
{
    g_autoptr(GPtrArray) programs = strings_new();
    g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) batches =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    Running running = {project, options->timeout_s, batches};
    for (guint i = 0; i < analyzers->len; i++) {
        g_ptr_array_add(programs, find_program(analyzers->pdata[i]));
        g_ptr_array_add(plans, plan_items(&running, analyzers->pdata[i], programs->pdata[i]));
    }
    parallel_for("Running analyzers", batches->len, options->jobs, run_batch, &running);
    for (guint i = 0; i < analyzers->len; i++)
        if (!report_items(analyzers->pdata[i], plans->pdata[i], project, analysis, warnings, error))
            return false;
    return true;
}
