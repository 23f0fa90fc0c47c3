#include "features/changes.h"

#include "features/git.h"
#include "source/outline.h"

#include <string.h>

static void changed_function_clear(void *data)
{
    ChangedFunction *function = data;
    g_free(function->file);
    g_free(function->name);
}

/* A hunk that only adds lines has a count of 0, and comes after its line. */
static bool touches(const OutlineEntry *function, const Hunk *hunk)
{
    if (hunk->old_count == 0)
        return hunk->old_first >= function->first_line && hunk->old_first < function->last_line;
    return hunk->old_first <= function->last_line &&
           hunk->old_first + hunk->old_count > function->first_line;
}

static bool add_touched(GArray *changed, const char *folder, const char *revision,
                        const FileChange *change, GError **error)
{
    g_autofree char *blob = g_strconcat(revision, ":./", change->old_path, NULL);
    g_autoptr(GString) text =
        git_run(folder, (const char *[]){"cat-file", "blob", blob, NULL}, error);
    g_autoptr(GArray) functions = text ? outline_functions(text->str) : NULL;

    for (guint i = 0; functions && i < functions->len; i++) {
        const OutlineEntry *function = &g_array_index(functions, OutlineEntry, i);
        bool is_touched = false;
        for (guint j = 0; j < change->hunks->len; j++)
            is_touched |= touches(function, &g_array_index(change->hunks, Hunk, j));
        if (!is_touched)
            continue;

        ChangedFunction entry = {.file = g_strdup(change->old_path),
                                 .name = g_strdup(function->name),
                                 .first_line = function->first_line,
                                 .last_line = function->last_line};
        g_array_append_val(changed, entry);
    }
    return text != NULL;
}

GArray *changes_between(const char *folder, const char *revision, const char *other, GError **error)
{
    const char *words[] = {
        "diff-tree",        "-r",     "-M",  "-w", "--relative",     GIT_PATCH_FLAGS,
        "--end-of-options", revision, other, "--", GIT_SOURCE_FILES, NULL};
    g_autoptr(GString) patch = git_run(folder, words, error);
    if (!patch)
        return NULL;

    g_autoptr(GPtrArray) files = git_parse_patch(patch->str);
    g_autoptr(GArray) changed = g_array_new(false, false, sizeof(ChangedFunction));
    g_array_set_clear_func(changed, changed_function_clear);
    for (guint i = 0; i < files->len; i++) {
        const FileChange *file = files->pdata[i];
        if (file->old_path && !add_touched(changed, folder, revision, file, error))
            return NULL;
    }
    return g_steal_pointer(&changed);
}

static char *commit_of(const char *folder, const char *const *words, const char *range,
                       GError **error)
{
    g_autoptr(GError) cause = NULL;
    GString *commit = git_run(folder, words, &cause);
    if (!commit)
        return fail_null(error,
                         "--diff %s: is no range of commits in %s (a shallow clone may lack "
                         "the base): %s",
                         range, folder, cause->message);
    return g_strchomp(g_string_free(commit, false));
}

static char *resolve(const char *folder, const char *name, const char *range, GError **error)
{
    g_autofree char *peeled = g_strconcat(*name ? name : "HEAD", "^{commit}", NULL);
    return commit_of(folder,
                     (const char *[]){"rev-parse", "--verify", "--end-of-options", peeled, NULL},
                     range, error);
}

GArray *changes_of_range(const char *folder, const char *range, GError **error)
{
    const char *dots = strstr(range, "..");
    bool is_from_fork = dots && dots[2] == '.';
    g_autofree char *base_name = dots ? g_strndup(range, dots - range) : g_strdup(range);

    g_autofree char *base = resolve(folder, base_name, range, error);
    g_autofree char *head =
        base ? resolve(folder, dots ? dots + 2 + is_from_fork : "", range, error) : NULL;
    if (!head)
        return NULL;
    if (!is_from_fork)
        return changes_between(folder, head, base, error);

    g_autofree char *fork =
        commit_of(folder, (const char *[]){"merge-base", base, head, NULL}, range, error);
    return fork ? changes_between(folder, head, fork, error) : NULL;
}
