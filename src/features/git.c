#include "features/git.h"

#include "base/process.h"

#include <string.h>

#define GIT_LIMIT_S 300

GString *git_run(const char *repository, const char *const *args, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "-C", repository, "-c", "core.quotePath=false", "-c",
                            "core.fsmonitor=false", "-c", "log.showSignature=false", "-c",
                            "protocol.allow=never", NULL);
    g_strv_builder_addv(builder, (const char **)args);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return process_run((const char *const *)argv, NULL, GIT_LIMIT_S, error);
}

static void file_change_free(FileChange *change)
{
    g_free(change->old_path);
    g_array_unref(change->hunks);
    g_free(change);
}

/* "a/path", in quotes when it holds odd characters; or /dev/null. */
static char *parse_path(const char *text)
{
    bool quoted = *text == '"';
    if (!g_str_has_prefix(text + quoted, "a/"))
        return NULL;
    g_autofree char *path =
        g_strndup(text + quoted + 2, strcspn(text + quoted + 2, "\t\n") - quoted);
    return quoted ? g_strcompress(path) : g_steal_pointer(&path);
}

GPtrArray *git_parse_patch(const char *patch)
{
    GPtrArray *changes = g_ptr_array_new_with_free_func((GDestroyNotify)file_change_free);
    FileChange *change = NULL;
    for (const char *line = patch; *line; line = strchrnul(line, '\n'), line += *line == '\n') {
        if (strncmp(line, "diff --git ", 11) == 0) {
            g_ptr_array_add(changes, change = g_new(FileChange, 1));
            *change = (FileChange){NULL, g_array_new(false, false, sizeof(Hunk))};
        } else if (change && !change->hunks->len && !change->old_path &&
                   strncmp(line, "--- ", 4) == 0) {
            change->old_path = parse_path(line + 4);
        } else if (change && strncmp(line, "@@ -", 4) == 0) {
            char *end;
            Hunk hunk = {(guint32)g_ascii_strtoull(line + 4, &end, 10), 1};
            if (*end == ',')
                hunk.old_count = (guint32)g_ascii_strtoull(end + 1, NULL, 10);
            g_array_append_val(change->hunks, hunk);
        }
    }
    return changes;
}
