#include "predict/features/analyzer_runs.h"

#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"
#include "predict/findings/formats.h"

#include <glib/gstdio.h>

/* The findings (file, line, rule), then the files that could not be analyzed. */
#define RESULT_VARIANT "(a(ayuay)aay)"
/* Flawfinder takes longer to start than to read a file, so one run gets this many. */
#define FLAWFINDER_BATCH 24

/* One analyzer on one file. It ends with either a result or a failure. */
typedef struct {
    const Analyzer *analyzer;
    const char *program;
    const Unit *unit;  /* NULL for an analyzer that reads plain files */
    char *path;        /* absolute */
    GPtrArray *recipe; /* what must be the same for a cached result to hold */
    GVariant *result;  /* a RESULT_VARIANT */
    char *failure;
} Task;

typedef struct {
    const Project *project;
    double timeout_s;
    GPtrArray *batches; /* for each process to run, a list of its borrowed tasks */
} Runner;

static void task_free(Task *task)
{
    g_free(task->path);
    g_ptr_array_unref(task->recipe);
    g_clear_pointer(&task->result, g_variant_unref);
    g_free(task->failure);
    g_free(task);
}

static char *cache_slot(const Task *task)
{
    return g_strconcat(task->analyzer->name, "\n", task->path, NULL);
}

static char *utf8_copy_path(const Runner *runner, const Task *task)
{
    return g_build_filename(runner->project->scratch->path, ".utf8", task->path, NULL);
}

/* The path to hand to the analyzer. Flawfinder gives up on a file that is not UTF-8, which an
 * author's name often causes, so it gets a repaired copy of such a file. */
static char *readable_path(const Runner *runner, const Task *task)
{
    if (task->unit)
        return g_strdup(task->path);

    g_autofree char *text = NULL;
    bool was_read = g_file_get_contents(task->path, &text, NULL, NULL);
    if (!was_read || g_utf8_validate(text, -1, NULL))
        return g_strdup(task->path);

    g_autofree char *copy = utf8_copy_path(runner, task);
    g_autofree char *folder = g_path_get_dirname(copy);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_mkdir_with_parents(folder, 0700);
    if (!g_file_set_contents(copy, valid, -1, NULL))
        return g_strdup(task->path);
    return g_steal_pointer(&copy);
}

/* A unit owns its whole report. A plain file takes its own findings from its batch's report. */
static GVariant *result_from_report(const Runner *runner, const Task *task, const Report *report)
{
    g_autofree char *copy = utf8_copy_path(runner, task);
    GVariantBuilder findings = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayuay)"));
    for (guint i = 0; i < report->findings->len; i++) {
        const Finding *finding = &g_array_index(report->findings, Finding, i);
        if (task->unit)
            g_variant_builder_add(&findings, "(^ayu^ay)", finding->file, finding->line,
                                  finding->rule);
        else if (g_str_equal(finding->file, task->path) || g_str_equal(finding->file, copy))
            g_variant_builder_add(&findings, "(^ayu^ay)", task->path, finding->line, finding->rule);
    }

    GVariantBuilder failures = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aay"));
    for (guint i = 0; i < report->failures->len; i++)
        g_variant_builder_add(&failures, "^ay", g_array_index(report->failures, Finding, i).file);

    return g_variant_ref_sink(g_variant_new(RESULT_VARIANT, &findings, &failures));
}

static void keep_result(const Runner *runner, Task *task, const Report *report)
{
    task->result = result_from_report(runner, task, report);

    g_autofree char *slot = cache_slot(task);
    const char *only_its_file[] = {task->path, NULL};
    const char **inputs = task->unit ? (const char **)task->unit->inputs : only_its_file;
    cache_put(runner->project->cache, slot, task->recipe, inputs, task->result);
}

/* Runs one process for all these tasks, which share their analyzer. */
static Report *run_analyzer(const Runner *runner, Task **tasks, size_t count, size_t worker,
                            GError **error)
{
    const Task *first = tasks[0];
    const char *scratch = runner->project->scratch->path;
    g_autofree char *report_path = g_strdup_printf("%s/.report-%zu", scratch, worker);

    g_autoptr(GPtrArray) argv = strings_new();
    strings_add(argv, first->program);
    first->analyzer->add_arguments(argv, first->unit, report_path);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(argv, readable_path(runner, tasks[i]));
    g_ptr_array_add(argv, NULL);

    /* This worker's last report must not pass for the new one. */
    g_unlink(report_path);
    g_autoptr(GString) output =
        process_run((const char **)argv->pdata, scratch, runner->timeout_s, error);
    if (!output)
        return NULL;

    if (first->unit)
        return report_read(report_path, error);
    return report_parse(first->program, output->str, output->len, error);
}

static void run_tasks(const Runner *runner, Task **tasks, size_t count, size_t worker)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Report) report = run_analyzer(runner, tasks, count, worker, &error);

    for (size_t i = 0; i < count; i++) {
        if (report)
            keep_result(runner, tasks[i], report);
        else
            tasks[i]->failure = g_strdup(error->message);
    }
}

static void run_batch(size_t index, size_t worker, void *data)
{
    const Runner *runner = data;
    const GPtrArray *batch = runner->batches->pdata[index];
    Task **tasks = (Task **)batch->pdata;

    run_tasks(runner, tasks, batch->len, worker);
    if (batch->len == 1)
        return;

    /* One bad file must not cost the others of its batch, so each is tried again alone. */
    for (guint i = 0; i < batch->len; i++) {
        if (!tasks[i]->failure)
            continue;
        g_clear_pointer(&tasks[i]->failure, g_free);
        run_tasks(runner, &tasks[i], 1, worker);
    }
}

/* The program's path and age stand for its version. */
static GPtrArray *recipe_new(const Analyzer *analyzer, const char *program, const Unit *unit)
{
    GStatBuf installed = {0};
    g_stat(program, &installed);

    GPtrArray *recipe = strings_new();
    strings_add_printf(recipe, "%s %ld", program, (long)installed.st_mtime);
    analyzer->add_arguments(recipe, unit, "");
    return recipe;
}

static bool can_join(const GPtrArray *batch, const Task *task)
{
    const Task *first = batch->pdata[0];
    return !task->unit && first->analyzer == task->analyzer && batch->len < FLAWFINDER_BATCH;
}

static void add_to_batch(GPtrArray *batches, Task *task)
{
    if (batches->len == 0 || !can_join(batches->pdata[batches->len - 1], task))
        g_ptr_array_add(batches, g_ptr_array_new());

    GPtrArray *last = batches->pdata[batches->len - 1];
    g_ptr_array_add(last, task);
}

/* A new task, which joins a batch unless its outcome is known already. */
static Task *plan_task(Runner *runner, const Analyzer *analyzer, const char *program,
                       const char *file, const Unit *unit)
{
    Task *task = g_new(Task, 1);
    *task = (Task){
        .analyzer = analyzer,
        .program = program,
        .unit = unit,
        .path = g_canonicalize_filename(file, runner->project->root),
        .recipe = recipe_new(analyzer, program, unit),
    };

    if (unit && unit->failure) {
        task->failure = g_strdup("the file could not be parsed");
        return task;
    }

    g_autofree char *slot = cache_slot(task);
    task->result = cache_get(runner->project->cache, slot, task->recipe, RESULT_VARIANT);
    if (!task->result)
        add_to_batch(runner->batches, task);
    return task;
}

/* The project's own source files, and the headers that define its functions; sorted. */
static GPtrArray *plain_files(const Project *project)
{
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < project->units->len; i++) {
        const Unit *unit = project->units->pdata[i];
        if (!g_path_is_absolute(unit->file) && selection_keeps(project->selection, unit->file))
            g_hash_table_add(files, unit->file);
    }

    for (guint i = 0; i < project->functions->len; i++) {
        const Function *function = project->functions->pdata[i];
        if (function->listed)
            g_hash_table_add(files, function->file);
    }
    return string_map_keys(files);
}

static GPtrArray *plan_tasks(Runner *runner, const Analyzer *analyzer, const char *program)
{
    const Project *project = runner->project;
    GPtrArray *tasks = g_ptr_array_new_with_free_func((GDestroyNotify)task_free);

    if (analyzer->reads_units) {
        for (guint i = 0; i < project->units->len; i++) {
            const Unit *unit = project->units->pdata[i];
            g_ptr_array_add(tasks, plan_task(runner, analyzer, program, unit->file, unit));
        }
    } else {
        g_autoptr(GPtrArray) files = plain_files(project);
        for (guint i = 0; i < files->len; i++)
            g_ptr_array_add(tasks, plan_task(runner, analyzer, program, files->pdata[i], NULL));
    }
    return tasks;
}

static void add_result(Report *report, const char *tool, GVariant *result)
{
    g_autoptr(GVariantIter) findings = NULL;
    g_autofree const char **unanalyzed = NULL;
    g_variant_get(result, "(a(ayuay)^a&ay)", &findings, &unanalyzed);

    const char *file, *rule;
    guint32 line;
    while (g_variant_iter_next(findings, "(^&ayu^&ay)", &file, &line, &rule))
        report_add(report, tool, file, line, rule);

    for (size_t i = 0; unanalyzed[i]; i++)
        report_add_failure(report, tool, unanalyzed[i]);
}

/* Adds the files that a task reads to a set. */
static void add_inputs(GHashTable *paths, const Task *task)
{
    char *only_its_file[] = {task->path, NULL};
    char **inputs = only_its_file;
    if (task->unit && task->unit->inputs)
        inputs = task->unit->inputs;

    for (size_t i = 0; inputs[i]; i++)
        g_hash_table_add(paths, g_canonicalize_filename(inputs[i], NULL));
}

/* Notes the project's files that a failed task would have covered, unless a task that succeeded
 * read them too. */
static void add_unanalyzed(Report *report, const char *tool, const GPtrArray *tasks,
                           const Project *project)
{
    g_autoptr(GHashTable) covered = string_map_new(NULL);
    g_autoptr(GHashTable) missed = string_map_new(NULL);
    for (guint i = 0; i < tasks->len; i++) {
        const Task *task = tasks->pdata[i];
        if (task->result)
            add_inputs(covered, task);
        else
            add_inputs(missed, task);
    }

    g_autoptr(GPtrArray) paths = string_map_keys(missed);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (path_below(path, project->root) && !g_hash_table_contains(covered, path))
            report_add_failure(report, tool, path);
    }
}

/* Joins the outcomes of one analyzer's tasks into a report, and adds that to the analysis. */
static bool add_outcomes(const Analyzer *analyzer, const GPtrArray *tasks, const Project *project,
                         Analysis *analysis, GPtrArray *warnings, GError **error)
{
    g_autofree char *name = g_strconcat("run of ", analyzer->name, NULL);
    g_autoptr(Report) report = report_new(name);
    const char *tool = report_add_tool(report, analyzer->name);

    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    for (guint i = 0; i < tasks->len; i++) {
        Task *task = tasks->pdata[i];
        if (task->result)
            add_result(report, tool, task->result);
        else
            g_ptr_array_add(failed, task);
    }

    if (failed->len > 0) {
        const Task *first = failed->pdata[0];
        if (failed->len == tasks->len)
            return fail(error,
                        "%s failed on every file, first on %s: %s; mend that, or leave it out with "
                        "--analyzers",
                        tool, first->path, first->failure);

        warning_add(warnings, "%s failed on %u of %u files, first on %s: %s", tool, failed->len,
                    tasks->len, first->path, first->failure);
        add_unanalyzed(report, tool, tasks, project);
    }

    analysis_add(analysis, report, warnings);
    return true;
}

bool analyzers_run(const GPtrArray *analyzers, const Project *project,
                   const ProjectOptions *options, Analysis *analysis, GPtrArray *warnings,
                   GError **error)
{
    g_autoptr(GPtrArray) programs = strings_new();
    g_autoptr(GPtrArray) tasks_by_analyzer =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) batches =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    Runner runner = {.project = project, .timeout_s = options->timeout_s, .batches = batches};

    for (guint i = 0; i < analyzers->len; i++) {
        const Analyzer *analyzer = analyzers->pdata[i];
        char *program = analyzer_find_program(analyzer);
        g_ptr_array_add(programs, program);
        g_ptr_array_add(tasks_by_analyzer, plan_tasks(&runner, analyzer, program));
    }

    parallel_for("Running analyzers", batches->len, options->jobs, run_batch, &runner);

    for (guint i = 0; i < analyzers->len; i++)
        if (!add_outcomes(analyzers->pdata[i], tasks_by_analyzer->pdata[i], project, analysis,
                          warnings, error))
            return false;
    return true;
}
