#include "predict/features/fixes.h"

#include "base/parallel.h"
#include "base/table.h"
#include "base/text.h"
#include "program/changes.h"
#include "program/git.h"

#include <string.h>

typedef struct {
    char *commit;
    char *place;       /* where the list names it, for messages */
    GArray *functions; /* ChangedFunction; NULL after an error */
    GError *error;
} Fix;

typedef struct {
    const char *repository;
    GArray *fixes;
} FixList;

static void fix_clear(void *data)
{
    Fix *fix = data;
    g_free(fix->commit);
    g_free(fix->place);
    g_clear_pointer(&fix->functions, g_array_unref);
    g_clear_error(&fix->error);
}

static void find_changed_functions(size_t index, size_t worker G_GNUC_UNUSED, void *data)
{
    const FixList *list = data;
    Fix *fix = &g_array_index(list->fixes, Fix, index);

    g_autofree char *parent = g_strconcat(fix->commit, "^", NULL);
    fix->functions = changes_between(list->repository, parent, fix->commit, &fix->error);
}

/* Takes the first word of a line or cell, unless it is empty or a comment. */
static void add_fix(GArray *fixes, const char *path, size_t line, const char *text)
{
    text += strspn(text, " \t\"");
    if (!*text || strchr("#,;", *text))
        return;

    /* A link to a commit ends in the commit. */
    g_autofree char *word = g_strndup(text, strcspn(text, " \t\",;"));
    const char *commit = word;
    if (strstr(word, "://"))
        commit = strrchr(word, '/') + 1;

    Fix fix = {
        .commit = g_strdup(commit),
        .place = g_strdup_printf("%s:%zu: %s", path, line, commit),
    };
    g_array_append_val(fixes, fix);
}

static bool read_table(const char *path, Input *input, GArray *fixes, GError **error)
{
    g_autoptr(TableReader) table = table_start(input, "commit", error);
    if (!table)
        return false;

    int commit_column = table_column(table, "commit");
    while (table_next(table, error))
        add_fix(fixes, path, table_line(table), table_text(table, commit_column));
    return !table_failed(table);
}

static bool read_lines(const char *path, Input *input, GArray *fixes, GError **error)
{
    g_autoptr(GPtrArray) lines = input_lines(input, error);
    if (!lines)
        return false;

    for (guint i = 0; i < lines->len; i++)
        add_fix(fixes, path, i + 1, lines->pdata[i]);
    return true;
}

static bool read_list(const char *path, GArray *fixes, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return false;
    if (!input_check_text(input, error))
        return false;

    if (table_has_header(input, "commit"))
        return read_table(path, input, fixes, error);
    return read_lines(path, input, fixes, error);
}

/* NULL for a fix that can be used. */
static char *reason_to_skip(const Fix *fix, size_t max_functions)
{
    if (fix->error)
        return g_strconcat("cannot be compared with its parent: ", fix->error->message, NULL);
    if (fix->functions->len == 0)
        return g_strdup("changes no function");
    if (fix->functions->len > max_functions)
        return g_strdup_printf("changes %u functions, more than --max-functions",
                               fix->functions->len);
    return NULL;
}

static void mark_fix(Labelling *labelling, const Fix *fix, size_t max_functions)
{
    g_autofree char *reason = reason_to_skip(fix, max_functions);
    if (reason) {
        labelling_skip(labelling, fix->place, reason);
        return;
    }

    for (guint i = 0; i < fix->functions->len; i++) {
        const ChangedFunction *function = &g_array_index(fix->functions, ChangedFunction, i);
        gssize row = function_index_find(labelling->index, function->file, function->name,
                                         function->last_line);
        g_autofree char *label =
            g_strdup_printf("%s: %s:%s", fix->place, function->file, function->name);
        labelling_mark(labelling, row, label);
    }
}

static bool check_repository(const char *repository, GError **error)
{
    const char *args[] = {"rev-parse", "--git-dir", NULL};
    g_autoptr(GString) git_folder = git_run(repository, args, error);
    if (!git_folder) {
        g_prefix_error(error, "%s: ", repository);
        return false;
    }
    return true;
}

bool label_from_fixes(Labelling *labelling, const char *path, const char *repository,
                      size_t max_functions, size_t jobs, GError **error)
{
    if (!check_repository(repository, error))
        return false;

    g_autoptr(GArray) fixes = g_array_new(false, false, sizeof(Fix));
    g_array_set_clear_func(fixes, fix_clear);
    if (!read_list(path, fixes, error))
        return false;

    FixList list = {.repository = repository, .fixes = fixes};
    parallel_for("Reading fixes", fixes->len, jobs, find_changed_functions, &list);

    for (guint i = 0; i < fixes->len; i++)
        mark_fix(labelling, &g_array_index(fixes, Fix, i), max_functions);
    return true;
}
