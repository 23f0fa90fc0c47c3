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

static void changed_lines_clear(void *data)
{
    ChangedLines *lines = data;
    g_free(lines->file);
}

/* We compare from the revision that was asked to the other, so its lines are the hunk's old ones.
 * A hunk that has none comes after its line. */
static ChangedLines lines_of_hunk(const Hunk *hunk)
{
    bool is_deletion = hunk->old_count == 0;
    guint32 count = is_deletion ? 2 : hunk->old_count;

    return (ChangedLines){
        .first_line = hunk->old_first,
        .last_line = hunk->old_first + count - 1,
        .is_deletion = is_deletion,
    };
}

bool changed_lines_touch(const ChangedLines *lines, guint32 first_line, guint32 last_line)
{
    if (lines->is_deletion)
        return lines->first_line >= first_line && lines->last_line <= last_line;
    return lines->first_line <= last_line && lines->last_line >= first_line;
}

static bool is_touched(const OutlineEntry *function, const FileChange *change)
{
    for (guint i = 0; i < change->hunks->len; i++) {
        ChangedLines lines = lines_of_hunk(&g_array_index(change->hunks, Hunk, i));
        if (changed_lines_touch(&lines, function->first_line, function->last_line))
            return true;
    }
    return false;
}

static bool add_touched(GArray *changed, const char *folder, const char *revision,
                        const FileChange *change, GError **error)
{
    g_autoptr(GString) text = git_read_file(folder, revision, change->old_path, error);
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

/* A list of FileChange. */
static GPtrArray *compare_revisions(const char *folder, const char *revision, const char *other,
                                    GError **error)
{
    const char *args[] = {
        "diff-tree",        "-r",     "-M",  "-w", "--relative",     GIT_PATCH_FLAGS,
        "--end-of-options", revision, other, "--", GIT_SOURCE_FILES, NULL};
    g_autoptr(GString) patch = git_run_for_text(folder, args, error);
    return patch ? git_parse_patch(patch->str) : NULL;
}

GArray *changes_between(const char *folder, const char *revision, const char *other, GError **error)
{
    g_autoptr(GPtrArray) files = compare_revisions(folder, revision, other, error);
    if (!files)
        return NULL;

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

bool changes_resolve_range(const char *folder, const char *range, char **base, char **head,
                           GError **error)
{
    const char *dots = strstr(range, "..");
    bool has_three_dots = dots && dots[2] == '.';
    g_autofree char *base_name = g_strdup(range);
    const char *head_name = "";
    if (dots) {
        base_name[dots - range] = '\0';
        head_name = dots + strlen(has_three_dots ? "..." : "..");
    }

    *base = resolve_commit(folder, base_name, range, error);
    if (!*base)
        return false;
    *head = resolve_commit(folder, head_name, range, error);
    if (!*head)
        return false;
    if (!has_three_dots)
        return true;

    g_autofree char *named_base = *base;
    const char *args[] = {"merge-base", named_base, *head, NULL};
    *base = ask_for_commit(folder, args, range, error);
    return *base != NULL;
}

GArray *changes_of_range(const char *folder, const char *range, GError **error)
{
    g_autofree char *base = NULL;
    g_autofree char *head = NULL;
    if (!changes_resolve_range(folder, range, &base, &head, error))
        return NULL;

    return changes_between(folder, head, base, error);
}

static void add_lines(GArray *changed, const FileChange *file)
{
    for (guint i = 0; i < file->hunks->len; i++) {
        ChangedLines lines = lines_of_hunk(&g_array_index(file->hunks, Hunk, i));
        lines.file = g_strdup(file->old_path);
        g_array_append_val(changed, lines);
    }
}

char *changes_base_commit(const char *folder, const char *range)
{
    g_autofree char *base = NULL;
    g_autofree char *head = NULL;
    return changes_resolve_range(folder, range, &base, &head, NULL) ? g_steal_pointer(&base) : NULL;
}

char *changes_head_commit(const char *folder)
{
    return resolve_commit(folder, "HEAD", "HEAD", NULL);
}

GArray *changed_lines(const char *folder, const char *range, GError **error)
{
    g_autofree char *base = NULL;
    g_autofree char *head = NULL;
    if (!changes_resolve_range(folder, range, &base, &head, error))
        return NULL;

    g_autoptr(GPtrArray) files = compare_revisions(folder, head, base, error);
    if (!files)
        return NULL;

    GArray *changed = g_array_new(false, false, sizeof(ChangedLines));
    g_array_set_clear_func(changed, changed_lines_clear);
    for (guint i = 0; i < files->len; i++) {
        const FileChange *file = files->pdata[i];
        if (file->old_path)
            add_lines(changed, file);
    }
    return changed;
}
