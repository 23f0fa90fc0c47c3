#include "features/fixes.h"

#include "base/parallel.h"
#include "base/table.h"
#include "base/text.h"
#include "features/git.h"
#include "source/outline.h"

#include <string.h>

typedef struct {
    char *commit, *place;
    GPtrArray *files, *names; /* of the changed functions */
    GArray *lines;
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
    g_ptr_array_unref(fix->files);
    g_ptr_array_unref(fix->names);
    g_array_unref(fix->lines);
    g_clear_error(&fix->error);
}

/* A hunk that only adds lines has a count of 0, and comes after its line. */
static bool touches(const OutlineEntry *function, const Hunk *hunk)
{
    if (hunk->old_count == 0)
        return hunk->old_first >= function->first_line && hunk->old_first < function->last_line;
    return hunk->old_first <= function->last_line &&
           hunk->old_first + hunk->old_count > function->first_line;
}

static bool add_changed_functions(Fix *fix, const char *repository, const FileChange *change)
{
    g_autofree char *before = g_strconcat(fix->commit, "^:", change->old_path, NULL);
    g_autoptr(GString) text =
        git_run(repository, (const char *[]){"cat-file", "blob", before, NULL}, &fix->error);
    g_autoptr(GArray) functions = text ? outline_functions(text->str) : NULL;
    for (guint i = 0; functions && i < functions->len; i++) {
        const OutlineEntry *function = &g_array_index(functions, OutlineEntry, i);
        bool touched = false;
        for (guint j = 0; j < change->hunks->len; j++)
            touched |= touches(function, &g_array_index(change->hunks, Hunk, j));
        if (!touched)
            continue;
        strings_add(fix->files, change->old_path);
        strings_add(fix->names, function->name);
        g_array_append_val(fix->lines, function->last_line);
    }
    return text != NULL;
}

static void read_fix(size_t index, size_t worker G_GNUC_UNUSED, void *data)
{
    const Reading *reading = data;
    Fix *fix = &g_array_index(reading->fixes, Fix, index);
    g_autofree char *parent = g_strconcat(fix->commit, "^", NULL);
    g_autoptr(GString) patch =
        git_run(reading->repository,
                (const char *[]){"diff-tree", "-r", "-M", "-w", GIT_PATCH_FLAGS, "--end-of-options",
                                 parent, fix->commit, "--", GIT_SOURCE_FILES, NULL},
                &fix->error);
    g_autoptr(GPtrArray) changes = patch ? git_parse_patch(patch->str) : NULL;
    for (guint i = 0; changes && i < changes->len; i++) {
        const FileChange *change = changes->pdata[i];
        if (change->old_path && !add_changed_functions(fix, reading->repository, change))
            return;
    }
}

static void add_fix(GArray *fixes, const char *path, size_t line, const char *text)
{
    text += strspn(text, " \t\"");
    if (strchr("#,;", *text))
        return;
    /* A link to a commit ends in the commit. */
    g_autofree char *word = g_strndup(text, strcspn(text, " \t\",;"));
    const char *commit = strstr(word, "://") ? strrchr(word, '/') + 1 : word;
    Fix fix = {g_strdup(commit), g_strdup_printf("%s:%zu: %s", path, line, commit), strings_new(),
               strings_new(),    g_array_new(false, false, sizeof(guint32)),        NULL};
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
    else if (!fix->names->len)
        reason = g_strdup("changes no function");
    else if (fix->names->len > max_functions)
        reason =
            g_strdup_printf("changes %u functions, more than --max-functions", fix->names->len);
    if (reason)
        labelling_skip(labelling, fix->place, reason);
    for (guint i = 0; !reason && i < fix->names->len; i++) {
        g_autofree char *label = g_strdup_printf(
            "%s: %s:%s", fix->place, (char *)fix->files->pdata[i], (char *)fix->names->pdata[i]);
        labelling_mark(labelling,
                       function_index_find(labelling->index, fix->files->pdata[i],
                                           fix->names->pdata[i],
                                           g_array_index(fix->lines, guint32, i)),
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
