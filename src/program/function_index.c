#include "program/function_index.h"

#include "base/text.h"
#include "program/paths.h"

#include <string.h>

typedef struct {
    const char *file, *name;
    unsigned line;
    guint previous; /* 1 + the row before this one with the same plain name, or 0 */
} Entry;

struct FunctionIndex {
    GStringChunk *strings;
    GArray *entries;
    GHashTable *last_by_name; /* plain name -> 1 + row */
};

FunctionIndex *function_index_new(void)
{
    FunctionIndex *index = g_new(FunctionIndex, 1);
    *index = (FunctionIndex){g_string_chunk_new(65536), g_array_new(false, false, sizeof(Entry)),
                             string_map_new(NULL)};
    return index;
}

void function_index_free(FunctionIndex *index)
{
    if (!index)
        return;
    g_string_chunk_free(index->strings);
    g_array_unref(index->entries);
    g_hash_table_unref(index->last_by_name);
    g_free(index);
}

char *function_plain_name(const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    GString *plain = g_string_new(NULL);
    size_t depth = 0;
    for (const char *c = name; *c; c++) {
        if (*c == '(' && g_str_has_prefix(c, anonymous)) {
            c += strlen(anonymous) - 1;
        } else if (!depth && (c == name || c[-1] == ':' || c[-1] == ' ') &&
                   g_str_has_prefix(c, "operator") && !g_ascii_isalnum(c[8]) && c[8] != '_') {
            size_t length = g_str_has_prefix(c, "operator()") ? 10 : strcspn(c, "(");
            g_string_append_len(plain, c, (gssize)length);
            break;
        } else if (*c == '<' || (*c == '>' && depth)) {
            depth += *c == '<' ? 1 : -1;
        } else if (!depth && (*c == '(' || *c == '.')) {
            break;
        } else if (!depth && *c == ' ') {
            if (c[1] && c[1] != '(')
                g_string_truncate(plain, 0);
        } else if (!depth) {
            g_string_append_c(plain, *c);
        }
    }
    return g_string_free(plain, false);
}

void function_index_add(FunctionIndex *index, const char *file, const char *name, unsigned line)
{
    char *plain = function_plain_name(name);
    g_autofree char *path = *file ? path_normalize(file) : g_strdup("");
    Entry entry = {g_string_chunk_insert_const(index->strings, path),
                   g_string_chunk_insert(index->strings, name), line,
                   GPOINTER_TO_UINT(g_hash_table_lookup(index->last_by_name, plain))};
    g_array_append_val(index->entries, entry);
    g_hash_table_insert(index->last_by_name, plain, GUINT_TO_POINTER(index->entries->len));
}

const char *function_index_file(const FunctionIndex *index, size_t row)
{
    return g_array_index(index->entries, Entry, row).file;
}

const char *function_index_name(const FunctionIndex *index, size_t row)
{
    return g_array_index(index->entries, Entry, row).name;
}

/* 0 when the entry cannot be the one. The path counts most, then the exact spelling of the name,
 * then starting nearest above the line. */
static guint64 fit(const Entry *entry, const char *path, const char *name, unsigned line)
{
    guint64 shared = 1;
    if (*path && *entry->file)
        shared = 2 * path_shared_tail(entry->file, path) + g_str_has_suffix(path, entry->file);
    if (shared < 2 && *path && *entry->file)
        return 0;
    return shared << 33 | (guint64)g_str_equal(entry->name, name) << 32 |
           (*path && strchr(entry->name, '(') && entry->line <= line ? entry->line : 0);
}

gssize function_index_find(const FunctionIndex *index, const char *file, const char *name,
                           unsigned line)
{
    g_autofree char *plain = function_plain_name(name);
    guint next = GPOINTER_TO_UINT(g_hash_table_lookup(index->last_by_name, plain));
    if (!next)
        return FUNCTION_ABSENT;
    g_autofree char *path = *file ? path_normalize(file) : g_strdup("");
    gssize found = FUNCTION_ABSENT;
    for (guint64 best = 0; next;) {
        const Entry *entry = &g_array_index(index->entries, Entry, next - 1);
        guint64 score = fit(entry, path, name, line);
        if (score && score >= best) {
            found = score == best ? FUNCTION_AMBIGUOUS : (gssize)next - 1;
            best = score;
        }
        next = entry->previous;
    }
    return found;
}
