#include "program/paths.h"

#include "base/files.h"
#include "base/text.h"

#include <string.h>

char *path_normalize(const char *path)
{
    g_autofree char *slashed = g_strdelimit(g_strdup(path), "\\", '/');
    bool has_drive = g_ascii_isalpha(slashed[0]) && slashed[1] == ':';
    if (has_drive)
        slashed[0] = g_ascii_tolower(slashed[0]);
    g_autofree char *folded = g_canonicalize_filename(slashed + strspn(slashed, "/"), "/");
    return g_strdup(folded + (slashed[0] != '/' && !has_drive));
}

size_t path_shared_tail(const char *a, const char *b)
{
    const char *left = a + strlen(a), *right = b + strlen(b);
    size_t shared = 0;
    while (left > a && right > b && left[-1] == right[-1]) {
        left--, right--;
        shared +=
            *left != '/' && (left == a || left[-1] == '/') && (right == b || right[-1] == '/');
    }
    return shared;
}

GHashTable *paths_by_name(const GPtrArray *paths)
{
    GHashTable *names =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < paths->len; i++) {
        const char *name = path_name(paths->pdata[i]);
        GPtrArray *same = g_hash_table_lookup(names, name);
        if (!same)
            g_hash_table_insert(names, (char *)name, same = g_ptr_array_new());
        g_ptr_array_add(same, paths->pdata[i]);
    }
    return names;
}

/* What stands before `tail` in `path`, with its slash, or NULL when `path` ends otherwise. */
static char *head_before(const char *path, const char *tail)
{
    if (!g_str_has_suffix(path, tail))
        return NULL;
    size_t length = strlen(path) - strlen(tail);
    return length == 0 || path[length - 1] == '/' ? g_strndup(path, length) : NULL;
}

/* The roots that one kind of path, absolute or relative, could lie under. */
typedef struct {
    GHashTable *votes;
    size_t most_votes, winners;
} Roots;

static void vote(Roots *roots, const char *path, const GPtrArray *same_name, const char *local_root)
{
    g_autofree char *local = g_strconcat(local_root, "/", NULL);
    g_autofree char *folder = g_strconcat(path_name(local_root), "/", NULL);
    for (size_t i = 0; same_name && i < same_name->len; i++) {
        g_autofree char *root = head_before(path, same_name->pdata[i]);
        if (!root)
            continue;
        /* A longer match weighs more. The project's own place beats any count, and its folder's
         * name breaks a tie. */
        g_autofree char *above = head_before(root, folder);
        size_t weight = 4 * path_shared_tail(path, same_name->pdata[i]) + (above != NULL) +
                        2 * !*root + (g_str_equal(root, local) ? G_MAXINT : 0);
        size_t votes = tally_add(roots->votes, root, weight);
        if (votes >= roots->most_votes) {
            roots->winners = votes == roots->most_votes ? roots->winners + 1 : 1;
            roots->most_votes = votes;
        }
    }
}

/* Sets `ambiguous` instead of guessing. */
static const char *choose(const Roots *roots, const char *path, const GPtrArray *same_name,
                          bool *ambiguous)
{
    const char *deeper = NULL;
    size_t deeper_count = 0;
    for (size_t i = 0; same_name && i < same_name->len; i++) {
        const char *file = same_name->pdata[i];
        g_autofree char *root = head_before(path, file);
        if (root && tally_get(roots->votes, root) == roots->most_votes) {
            *ambiguous = roots->winners > 1;
            return *ambiguous ? NULL : file;
        }
        /* The tool may have run in a subfolder of the project. */
        g_autofree char *subfolder = head_before(file, path + (*path == '/'));
        if (subfolder) {
            deeper = file;
            deeper_count++;
        }
    }
    *ambiguous = deeper_count > 1;
    return *ambiguous ? NULL : deeper;
}

PathMatches *paths_match(const GPtrArray *foreign_paths, const GPtrArray *project_files,
                         const char *root)
{
    PathMatches *matches = g_new(PathMatches, 1);
    *matches = (PathMatches){string_map_new(g_free), strings_new()};
    g_autoptr(GHashTable) names = paths_by_name(project_files);
    g_autoptr(GPtrArray) paths = strings_new();
    Roots roots[2] = {{.votes = string_map_new(NULL)}, {.votes = string_map_new(NULL)}};
    for (size_t i = 0; i < foreign_paths->len; i++) {
        char *path = path_normalize(foreign_paths->pdata[i]);
        g_ptr_array_add(paths, path);
        vote(&roots[*path == '/'], path, g_hash_table_lookup(names, path_name(path)), root);
    }
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        bool ambiguous;
        const char *file = choose(&roots[*path == '/'], path,
                                  g_hash_table_lookup(names, path_name(path)), &ambiguous);
        if (file)
            g_hash_table_insert(matches->files, g_strdup(foreign_paths->pdata[i]), g_strdup(file));
        else if (ambiguous)
            strings_add(matches->ambiguous, foreign_paths->pdata[i]);
    }
    g_hash_table_unref(roots[0].votes);
    g_hash_table_unref(roots[1].votes);
    return matches;
}

void path_matches_free(PathMatches *matches)
{
    if (!matches)
        return;
    g_hash_table_unref(matches->files);
    g_ptr_array_unref(matches->ambiguous);
    g_free(matches);
}
