#include "features/fixes.h"

#include "base/parallel.h"
#include "base/table.h"
#include "base/text.h"
#include "features/changes.h"
#include "features/git.h"

#include <string.h>

typedef struct {
    char *commit, *place;
    GArray *functions; /* ChangedFunction; NULL after an error */
    GError *error;
} Fix;

typedef struct {
    const char *repository;
    GArray *fixes;
} Reading;

static void fix_clear(void *data)
{
    Fix *fix = data;
    g_free(fix->commit);
    g_free(fix->place);
    g_clear_pointer(&fix->functions, g_array_unref);
    g_clear_error(&fix->error);
}

static void read_fix(size_t index, size_t worker G_GNUC_UNUSED, void *data)
{
    const Reading *reading = data;
    Fix *fix = &g_array_index(reading->fixes, Fix, index);
    g_autofree char *parent = g_strconcat(fix->commit, "^", NULL);
    fix->functions = changes_between(reading->repository, parent, fix->commit, &fix->error);
}

static void add_fix(GArray *fixes, const char *path, size_t line, const char *text)
{
    text += strspn(text, " \t\"");
    if (strchr("#,;", *text))
        return;
    /* A link to a commit ends in the commit. */
    g_autofree char *word = g_strndup(text, strcspn(text, " \t\",;"));
    const char *commit = strstr(word, "://") ? strrchr(word, '/') + 1 : word;
    Fix fix = {.commit = g_strdup(commit),
               .place = g_strdup_printf("%s:%zu: %s", path, line, commit)};
    g_array_append_val(fixes, fix);
}

static bool read_list(const char *path, GArray *fixes, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input || !input_check_text(input, error))
        return false;
    if (table_has_header(input, "commit")) {
        g_autoptr(TableReader) table = table_start(input, "commit", error);
        while (table && table_next(table, error))
            add_fix(fixes, path, table_line(table),
                    table_text(table, table_column(table, "commit")));
        return table && !table_failed(table);
    }
    g_autoptr(GPtrArray) lines = input_lines(input, error);
    for (guint i = 0; lines && i < lines->len; i++)
        add_fix(fixes, path, i + 1, lines->pdata[i]);
    return lines != NULL;
}

static void mark_fix(Labelling *labelling, const Fix *fix, size_t max_functions)
{
    g_autofree char *reason = NULL;
    if (fix->error)
        reason = g_strconcat("cannot be compared with its parent: ", fix->error->message, NULL);
    else if (!fix->functions->len)
        reason = g_strdup("changes no function");
    else if (fix->functions->len > max_functions)
        reason =
            g_strdup_printf("changes %u functions, more than --max-functions", fix->functions->len);
    if (reason)
        labelling_skip(labelling, fix->place, reason);
    for (guint i = 0; !reason && i < fix->functions->len; i++) {
        const ChangedFunction *function = &g_array_index(fix->functions, ChangedFunction, i);
        g_autofree char *label =
            g_strdup_printf("%s: %s:%s", fix->place, function->file, function->name);
        labelling_mark(labelling,
                       function_index_find(labelling->index, function->file, function->name,
                                           function->last_line),
                       label);
    }
}

bool label_from_fixes(Labelling *labelling, const char *path, const char *repository,
                      size_t max_functions, size_t jobs, GError **error)
{
    g_autoptr(GString) probe =
        git_run(repository, (const char *[]){"rev-parse", "--git-dir", NULL}, error);
    if (!probe) {
        g_prefix_error(error, "%s: ", repository);
        return false;
    }
    g_autoptr(GArray) fixes = g_array_new(false, false, sizeof(Fix));
    g_array_set_clear_func(fixes, fix_clear);
    if (!read_list(path, fixes, error))
        return false;
    parallel_for("Reading fixes", fixes->len, jobs, read_fix, &(Reading){repository, fixes});
    for (guint i = 0; i < fixes->len; i++)
        mark_fix(labelling, &g_array_index(fixes, Fix, i), max_functions);
    return true;
}
