#include "program/changes.h"

#include "program/git.h"
#include "program/outline.h"

#include <string.h>

static void changed_function_clear(void *data)
{
    ChangedFunction *function = data;
    g_free(function->file);
    g_free(function->name);
}

/* A hunk that only adds lines has a count of 0, and comes after its line. */
static bool hunk_touches(const OutlineEntry *function, const Hunk *hunk)
{
    if (hunk->old_count == 0)
        return hunk->old_first >= function->first_line && hunk->old_first < function->last_line;

    return hunk->old_first <= function->last_line &&
           hunk->old_first + hunk->old_count > function->first_line;
}

static bool is_touched(const OutlineEntry *function, const FileChange *change)
{
    for (guint i = 0; i < change->hunks->len; i++)
        if (hunk_touches(function, &g_array_index(change->hunks, Hunk, i)))
            return true;
    return false;
}

static bool add_touched(GArray *changed, const char *folder, const char *revision,
                        const FileChange *change, GError **error)
{
    g_autofree char *blob = g_strconcat(revision, ":./", change->old_path, NULL);
    const char *args[] = {"cat-file", "blob", blob, NULL};
    g_autoptr(GString) text = git_run(folder, args, error);
    if (!text)
        return false;

    g_autoptr(GArray) functions = outline_functions(text->str);
    for (guint i = 0; i < functions->len; i++) {
        const OutlineEntry *function = &g_array_index(functions, OutlineEntry, i);
        if (!is_touched(function, change))
            continue;

        ChangedFunction entry = {
            .file = g_strdup(change->old_path),
            .name = g_strdup(function->name),
            .first_line = function->first_line,
            .last_line = function->last_line,
        };
        g_array_append_val(changed, entry);
    }
    return true;
}

GArray *changes_between(const char *folder, const char *revision, const char *other, GError **error)
{
    const char *args[] = {
        "diff-tree",        "-r",     "-M",  "-w", "--relative",     GIT_PATCH_FLAGS,
        "--end-of-options", revision, other, "--", GIT_SOURCE_FILES, NULL};
    g_autoptr(GString) patch = git_run(folder, args, error);
    if (!patch)
        return NULL;

    g_autoptr(GPtrArray) files = git_parse_patch(patch->str);
    g_autoptr(GArray) changed = g_array_new(false, false, sizeof(ChangedFunction));
    g_array_set_clear_func(changed, changed_function_clear);

    for (guint i = 0; i < files->len; i++) {
        const FileChange *file = files->pdata[i];
        if (!file->old_path)
            continue;
        if (!add_touched(changed, folder, revision, file, error))
            return NULL;
    }
    return g_steal_pointer(&changed);
}

/* Runs a git command that prints one commit. `range` is only for the message. */
static char *ask_for_commit(const char *folder, const char *const *args, const char *range,
                            GError **error)
{
    g_autoptr(GError) cause = NULL;
    GString *commit = git_run(folder, args, &cause);
    if (!commit)
        return fail_null(error,
                         "--diff %s: is no range of commits in %s (a shallow clone may lack "
                         "the base): %s",
                         range, folder, cause->message);

    return g_strchomp(g_string_free(commit, false));
}

/* An empty name means HEAD, as in git's own ranges. */
static char *resolve_commit(const char *folder, const char *name, const char *range, GError **error)
{
    g_autofree char *peeled = g_strconcat(*name ? name : "HEAD", "^{commit}", NULL);
    const char *args[] = {"rev-parse", "--verify", "--end-of-options", peeled, NULL};
    return ask_for_commit(folder, args, range, error);
}

GArray *changes_of_range(const char *folder, const char *range, GError **error)
{
    const char *dots = strstr(range, "..");
    bool has_three_dots = dots && dots[2] == '.';
    g_autofree char *base_name = g_strdup(range);
    const char *head_name = "";
    if (dots) {
        base_name[dots - range] = '\0';
        head_name = dots + strlen(has_three_dots ? "..." : "..");
    }

    g_autofree char *base = resolve_commit(folder, base_name, range, error);
    if (!base)
        return NULL;
    g_autofree char *head = resolve_commit(folder, head_name, range, error);
    if (!head)
        return NULL;

    if (!has_three_dots)
        return changes_between(folder, head, base, error);

    const char *args[] = {"merge-base", base, head, NULL};
    g_autofree char *merge_base = ask_for_commit(folder, args, range, error);
    if (!merge_base)
        return NULL;
    return changes_between(folder, head, merge_base, error);
}
