#include "program/includes.h"

#include "base/files.h"
#include "program/git.h"
#include "program/paths.h"

#include <string.h>

#define DIRECTIVE "^[[:space:]]*#[[:space:]]*include[[:space:]]*[\"<][^\">]+"

struct Includes {
    /* An included file's base name -> strings in pairs: a file, and the path that it includes. */
    GHashTable *by_name;
};

static void add_directive(Includes *includes, const char *file, const char *directive)
{
    const char *quote = strpbrk(directive, "\"<");
    g_autofree char *path = path_normalize(quote ? quote + 1 : "");

    GPtrArray *pairs = g_hash_table_lookup(includes->by_name, path_name(path));
    if (!pairs) {
        pairs = strings_new();
        g_hash_table_insert(includes->by_name, g_strdup(path_name(path)), pairs);
    }
    strings_add(pairs, file);
    strings_add(pairs, path);
}

/* git fails when nothing matches, and then no file is included. */
Includes *includes_read(const char *folder, const char *revision)
{
    Includes *includes = g_new(Includes, 1);
    includes->by_name = string_map_new((GDestroyNotify)g_ptr_array_unref);

    const char *args[] = {"grep",
                          "-z",
                          "-o",
                          "--text",
                          "--no-line-number",
                          "--no-column",
                          "--no-color",
                          "--no-full-name",
                          "--no-textconv",
                          "-E",
                          "-e",
                          DIRECTIVE,
                          revision,
                          "--",
                          GIT_COMPILED_FILES,
                          NULL};
    g_autoptr(GString) found = git_run(folder, args, NULL);

    /* Each match is "REVISION:FILE", a NUL, and a line. */
    for (size_t at = 0; found && at + strlen(found->str + at) < found->len;) {
        const char *file = found->str + at;
        char *directive = found->str + at + strlen(file) + 1;
        char *end = strchrnul(directive, '\n');

        *end = '\0';
        if (strlen(file) > strlen(revision))
            add_directive(includes, file + strlen(revision) + strlen(":"), directive);
        at = MIN((size_t)(end + 1 - found->str), found->len);
    }
    return includes;
}

void includes_free(Includes *includes)
{
    if (!includes)
        return;

    g_hash_table_unref(includes->by_name);
    g_free(includes);
}

static void add_direct_users(const Includes *includes, const char *file, GPtrArray *users,
                             GHashTable *seen)
{
    const GPtrArray *pairs = g_hash_table_lookup(includes->by_name, path_name(file));

    for (guint i = 0; pairs && i < pairs->len; i += 2) {
        const char *path = pairs->pdata[i + 1];
        bool fits = g_str_has_suffix(file, path) || g_str_has_suffix(path, file);
        if (fits && g_hash_table_add(seen, pairs->pdata[i]))
            strings_add(users, pairs->pdata[i]);
    }
}

GPtrArray *includes_find_users(const Includes *includes, const char *file)
{
    GPtrArray *users = strings_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    add_direct_users(includes, file, users, seen);
    for (guint i = 0; i < users->len; i++)
        add_direct_users(includes, users->pdata[i], users, seen);
    return users;
}
