#include "program/paths.h"

#include "base/files.h"
#include "base/text.h"

#include <string.h>

/* The weights of a vote for a root. A longer match outweighs both hints together, and the project's
 * place on this machine beats any count of other votes. */
enum {
    VOTE_ENDS_IN_PROJECT_NAME = 1,
    VOTE_EMPTY_ROOT = 2,
    VOTE_PER_SHARED_COMPONENT = 4,
    VOTE_LOCAL_ROOT = G_MAXINT
};

/* The roots that one kind of path, absolute or relative, could lie under. */
typedef struct {
    GHashTable *votes; /* a tally, by root */
    size_t most_votes;
    size_t winners; /* how many roots have that many */
} Roots;

char *path_normalize(const char *path)
{
    g_autofree char *slashed = g_strdelimit(g_strdup(path), "\\", '/');
    bool has_drive = g_ascii_isalpha(slashed[0]) && slashed[1] == ':';
    if (has_drive)
        slashed[0] = g_ascii_tolower(slashed[0]);

    /* Folding makes every path absolute, so a relative one loses its first slash again. */
    g_autofree char *folded = g_canonicalize_filename(slashed + strspn(slashed, "/"), "/");
    bool is_absolute = slashed[0] == '/' || has_drive;
    return g_strdup(is_absolute ? folded : folded + 1);
}

static bool starts_component(const char *path, size_t at)
{
    return path[at] != '/' && (at == 0 || path[at - 1] == '/');
}

size_t path_shared_tail(const char *a, const char *b)
{
    size_t in_a = strlen(a);
    size_t in_b = strlen(b);
    size_t shared = 0;

    while (in_a > 0 && in_b > 0 && a[in_a - 1] == b[in_b - 1]) {
        in_a--;
        in_b--;
        if (starts_component(a, in_a) && starts_component(b, in_b))
            shared++;
    }
    return shared;
}

size_t path_fit(const char *known, const char *foreign)
{
    size_t shared = path_shared_tail(known, foreign);
    if (shared > 0 && g_str_has_suffix(foreign, known))
        return 2 * shared + 1;
    return 2 * shared;
}

static size_t count_components(const char *path)
{
    return path_shared_tail(path, path);
}

/* Higher is better, and 0 is no fit. */
static size_t fit_below_root(const char *known, const char *relative)
{
    if (path_shared_tail(known, relative) < count_components(relative))
        return 0;
    return G_MAXSIZE - count_components(known);
}

GPtrArray *paths_fitting_best(const GPtrArray *known, const char *foreign)
{
    GPtrArray *best = g_ptr_array_new();
    size_t best_fit = 1;

    for (guint i = 0; i < known->len; i++) {
        char *path = known->pdata[i];
        size_t fit = *foreign == '/' ? path_fit(path, foreign) : fit_below_root(path, foreign);
        if (fit > best_fit) {
            best_fit = fit;
            g_ptr_array_set_size(best, 0);
        }
        if (fit == best_fit)
            g_ptr_array_add(best, path);
    }
    return best;
}

GHashTable *paths_by_name(const GPtrArray *paths)
{
    GHashTable *by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);

    for (size_t i = 0; i < paths->len; i++) {
        const char *name = path_name(paths->pdata[i]);
        GPtrArray *same_name = g_hash_table_lookup(by_name, name);
        if (!same_name) {
            same_name = g_ptr_array_new();
            g_hash_table_insert(by_name, (char *)name, same_name);
        }
        g_ptr_array_add(same_name, paths->pdata[i]);
    }
    return by_name;
}

/* What stands before `tail` in `path`, with its slash, or NULL when `path` ends otherwise. */
static char *head_before(const char *path, const char *tail)
{
    if (!g_str_has_suffix(path, tail))
        return NULL;

    size_t length = strlen(path) - strlen(tail);
    if (length > 0 && path[length - 1] != '/')
        return NULL;
    return g_strndup(path, length);
}

/* How strongly it speaks for `root` that `path` is that root followed by the project's `file`. */
static size_t vote_weight(const char *path, const char *file, const char *root,
                          const char *local_root)
{
    g_autofree char *local_prefix = g_strconcat(local_root, "/", NULL);
    g_autofree char *project_name = g_strconcat(path_name(local_root), "/", NULL);
    g_autofree char *above_project = head_before(root, project_name);

    size_t weight = VOTE_PER_SHARED_COMPONENT * path_shared_tail(path, file);
    if (above_project)
        weight += VOTE_ENDS_IN_PROJECT_NAME;
    if (!*root)
        weight += VOTE_EMPTY_ROOT;
    if (g_str_equal(root, local_prefix))
        weight += VOTE_LOCAL_ROOT;
    return weight;
}

/* `path` votes for each root under which it would be one of the project's files. */
static void vote_for_roots(Roots *roots, const char *path, const GPtrArray *same_name,
                           const char *local_root)
{
    for (size_t i = 0; i < same_name->len; i++) {
        const char *file = same_name->pdata[i];
        g_autofree char *root = head_before(path, file);
        if (!root)
            continue;

        size_t votes = tally_add(roots->votes, root, vote_weight(path, file, root, local_root));
        if (votes > roots->most_votes) {
            roots->most_votes = votes;
            roots->winners = 1;
        } else if (votes == roots->most_votes) {
            roots->winners++;
        }
    }
}

/* The project's file that `path` means, or NULL. It sets `is_ambiguous` instead of guessing. */
static const char *choose_file(const Roots *roots, const char *path, const GPtrArray *same_name,
                               bool *is_ambiguous)
{
    for (size_t i = 0; i < same_name->len; i++) {
        const char *file = same_name->pdata[i];
        g_autofree char *root = head_before(path, file);
        if (root && tally_get(roots->votes, root) == roots->most_votes) {
            *is_ambiguous = roots->winners > 1;
            return *is_ambiguous ? NULL : file;
        }
    }

    /* The tool may have run in a subfolder of the project. */
    const char *relative = *path == '/' ? path + 1 : path;
    const char *found = NULL;
    size_t n_found = 0;
    for (size_t i = 0; i < same_name->len; i++) {
        g_autofree char *subfolder = head_before(same_name->pdata[i], relative);
        if (subfolder) {
            found = same_name->pdata[i];
            n_found++;
        }
    }

    *is_ambiguous = n_found > 1;
    return *is_ambiguous ? NULL : found;
}

PathMatches *paths_match(const GPtrArray *foreign_paths, const GPtrArray *project_files,
                         const char *root)
{
    g_autoptr(GHashTable) by_name = paths_by_name(project_files);
    g_autoptr(GHashTable) absolute_votes = string_map_new(NULL);
    g_autoptr(GHashTable) relative_votes = string_map_new(NULL);
    Roots absolute_roots = {.votes = absolute_votes};
    Roots relative_roots = {.votes = relative_votes};

    g_autoptr(GPtrArray) paths = strings_new();
    for (size_t i = 0; i < foreign_paths->len; i++) {
        char *path = path_normalize(foreign_paths->pdata[i]);
        g_ptr_array_add(paths, path);

        Roots *roots = *path == '/' ? &absolute_roots : &relative_roots;
        const GPtrArray *same_name = g_hash_table_lookup(by_name, path_name(path));
        if (same_name)
            vote_for_roots(roots, path, same_name, root);
    }

    PathMatches *matches = g_new(PathMatches, 1);
    *matches = (PathMatches){.files = string_map_new(g_free), .ambiguous = strings_new()};
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const GPtrArray *same_name = g_hash_table_lookup(by_name, path_name(path));
        if (!same_name)
            continue;

        const Roots *roots = *path == '/' ? &absolute_roots : &relative_roots;
        bool is_ambiguous;
        const char *file = choose_file(roots, path, same_name, &is_ambiguous);
        if (file)
            g_hash_table_insert(matches->files, g_strdup(foreign_paths->pdata[i]), g_strdup(file));
        else if (is_ambiguous)
            strings_add(matches->ambiguous, foreign_paths->pdata[i]);
    }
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

/* A program may have been built in another folder, so the longest tail that exists is taken. */
const char *path_in_project(const char *root, const char *file)
{
    for (const char *tail = file; tail; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        if (*tail && !strstr(tail, "../") && file_exists_below(root, tail))
            return g_str_has_prefix(tail, "./") ? tail + strlen("./") : tail;
    }
    return file;
}
