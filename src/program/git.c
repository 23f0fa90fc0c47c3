#include "program/git.h"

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

/* A NUL would hide all that comes after it. `text` may be NULL. */
static GString *without_nuls(GString *text)
{
    for (size_t i = 0; text && i < text->len; i++)
        if (!text->str[i])
            text->str[i] = ' ';
    return text;
}

GString *git_read_file(const char *folder, const char *revision, const char *path, GError **error)
{
    g_autofree char *blob = g_strconcat(revision, ":./", path, NULL);
    const char *args[] = {"cat-file", "blob", blob, NULL};
    return without_nuls(git_run(folder, args, error));
}

static void file_change_free(FileChange *change)
{
    g_free(change->old_path);
    g_free(change->new_path);
    g_array_unref(change->hunks);
    g_free(change);
}

/* "a/path" or "b/path", in quotes when it holds odd characters; or /dev/null, which gives NULL. */
static char *parse_path(const char *text)
{
    bool is_quoted = *text == '"';
    if (is_quoted)
        text++;
    if (!*text || text[1] != '/')
        return NULL;

    const char *path = text + strlen("a/");
    size_t length = strcspn(path, "\t\n");
    if (!is_quoted)
        return g_strndup(path, length);

    if (length == 0)
        return NULL;

    g_autofree char *without_closing_quote = g_strndup(path, length - 1);
    return g_strcompress(without_closing_quote);
}

/* "12,3", or "12" for a single line. Returns what follows. */
static const char *parse_range(const char *text, guint32 *first, guint32 *count)
{
    char *end;
    *first = (guint32)g_ascii_strtoull(text, &end, 10);
    *count = *end == ',' ? (guint32)g_ascii_strtoull(end + 1, &end, 10) : 1;
    return end;
}

/* g_str_has_prefix can measure all the rest of the patch, on every line. */
static bool starts_with(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return *end ? end + 1 : end;
}

static void parse_line(FileChange *change, const char *line)
{
    /* After the first hunk has begun, "--- " is a removed line that starts with two dashes. */
    bool awaits_paths = change->hunks->len == 0;

    if (awaits_paths && !change->old_path && starts_with(line, "--- ")) {
        change->old_path = parse_path(line + strlen("--- "));
    } else if (awaits_paths && !change->new_path && starts_with(line, "+++ ")) {
        change->new_path = parse_path(line + strlen("+++ "));
    } else if (starts_with(line, "@@ -")) {
        Hunk hunk = {0};
        const char *rest = parse_range(line + strlen("@@ -"), &hunk.old_first, &hunk.old_count);
        if (starts_with(rest, " +"))
            parse_range(rest + strlen(" +"), &hunk.new_first, &hunk.new_count);
        g_array_append_val(change->hunks, hunk);
    }
}

GPtrArray *git_parse_patch(const char *patch)
{
    GPtrArray *changes = g_ptr_array_new_with_free_func((GDestroyNotify)file_change_free);
    FileChange *change = NULL;

    for (const char *line = patch; *line; line = next_line(line)) {
        if (starts_with(line, "diff --git ")) {
            change = g_new(FileChange, 1);
            *change = (FileChange){.hunks = g_array_new(false, false, sizeof(Hunk))};
            g_ptr_array_add(changes, change);
        } else if (change) {
            parse_line(change, line);
        }
    }
    return changes;
}

GPtrArray *git_compare(const char *folder, const char *from, const char *to,
                       const char *const *patterns, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "diff-tree", "-r", "-M", "-w", "--relative", GIT_PATCH_FLAGS,
                            "--end-of-options", from, to, "--", NULL);
    g_strv_builder_addv(builder, (const char **)patterns);

    g_auto(GStrv) args = g_strv_builder_end(builder);
    g_autoptr(GString) patch = without_nuls(git_run(folder, (const char *const *)args, error));
    return patch ? git_parse_patch(patch->str) : NULL;
}
