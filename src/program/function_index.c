#include "program/function_index.h"

#include "base/text.h"
#include "program/paths.h"

#include <string.h>

/* More rows than this that fit a name and path equally well are not told apart by their lines. */
#define MAX_RIVALS 256

typedef struct {
    const char *file, *name;
    unsigned line;
} Entry;

/* The rows are found through a trie: first the plain name, then the path's parts from the right. So
 * a static name that every file repeats costs no more than any other. */
typedef struct Node {
    const struct Node *parent;
    const char *part;
    GSList *below, *ending; /* rows whose paths lead through here, and those that end here */
    size_t count;           /* of `below` */
} Node;

struct FunctionIndex {
    GStringChunk *strings;
    GArray *entries;
    GHashTable *nodes;
};

static guint node_hash(const void *data)
{
    const Node *node = data;
    return g_str_hash(node->part) * 31 + g_direct_hash(node->parent);
}

static gboolean node_equal(const void *a, const void *b)
{
    const Node *left = a, *right = b;
    return left->parent == right->parent && g_str_equal(left->part, right->part);
}

static void node_free(void *data)
{
    Node *node = data;
    g_slist_free(node->below);
    g_slist_free(node->ending);
    g_free(node);
}

FunctionIndex *function_index_new(void)
{
    FunctionIndex *index = g_new(FunctionIndex, 1);
    *index = (FunctionIndex){
        .strings = g_string_chunk_new(65536),
        .entries = g_array_new(false, false, sizeof(Entry)),
        .nodes = g_hash_table_new_full(node_hash, node_equal, node_free, NULL),
    };
    return index;
}

void function_index_free(FunctionIndex *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->nodes);
    g_string_chunk_free(index->strings);
    g_array_unref(index->entries);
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

static Node *node_find(const FunctionIndex *index, const Node *parent, const char *part)
{
    return g_hash_table_lookup(index->nodes, &(Node){.parent = parent, .part = part});
}

static Node *node_add(FunctionIndex *index, const Node *parent, const char *part, size_t row)
{
    Node *node = node_find(index, parent, part);
    if (!node) {
        node = g_new(Node, 1);
        *node = (Node){.parent = parent, .part = g_string_chunk_insert_const(index->strings, part)};
        g_hash_table_add(index->nodes, node);
    }

    if (node->count++ < MAX_RIVALS)
        node->below = g_slist_prepend(node->below, GSIZE_TO_POINTER(row));
    return node;
}

/* Cuts the last part off a path, and returns it; NULL when none is left. */
static const char *cut_last_part(char **path)
{
    if (!*path || !**path)
        return NULL;

    char *slash = strrchr(*path, '/');
    if (!slash)
        return g_steal_pointer(path);
    *slash = '\0';
    return slash + 1;
}

void function_index_add(FunctionIndex *index, const char *file, const char *name, unsigned line)
{
    g_autofree char *plain = function_plain_name(name);
    g_autofree char *path = *file ? path_normalize(file) : g_strdup("");
    size_t row = index->entries->len;
    Entry entry = {.file = g_string_chunk_insert_const(index->strings, path),
                   .name = g_string_chunk_insert_const(index->strings, name),
                   .line = line};
    g_array_append_val(index->entries, entry);

    Node *node = node_add(index, NULL, plain, row);
    char *rest = path;
    for (const char *part; (part = cut_last_part(&rest));)
        node = node_add(index, node, part, row);
    node->ending = g_slist_prepend(node->ending, GSIZE_TO_POINTER(row));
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

/* The rows that share the longest tail with `path`; NULL when they are too many to tell apart. */
static const GSList *rivals(const FunctionIndex *index, const Node *named, const char *path,
                            bool *is_crowded)
{
    g_autofree char *copy = g_strdup(path);
    char *rest = copy;
    const Node *node = named;
    for (const char *part; (part = cut_last_part(&rest)) && node_find(index, node, part);)
        node = node_find(index, node, part);

    /* When not even the file's name agrees, only rows without a file are left. */
    if (*path && (node == named || node->ending))
        return node->ending;
    *is_crowded = node->count > MAX_RIVALS;
    return *is_crowded ? NULL : node->below;
}

gssize function_index_find(const FunctionIndex *index, const char *file, const char *name,
                           unsigned line)
{
    g_autofree char *plain = function_plain_name(name);
    const Node *named = node_find(index, NULL, plain);
    if (!named)
        return FUNCTION_ABSENT;

    g_autofree char *path = *file ? path_normalize(file) : g_strdup("");
    bool is_crowded = false;
    const GSList *rows = rivals(index, named, path, &is_crowded);
    gssize found = is_crowded ? FUNCTION_AMBIGUOUS : FUNCTION_ABSENT;

    for (guint64 best = 0; rows; rows = rows->next) {
        size_t row = GPOINTER_TO_SIZE(rows->data);
        guint64 score = fit(&g_array_index(index->entries, Entry, row), path, name, line);
        if (score && score >= best) {
            found = score == best ? FUNCTION_AMBIGUOUS : (gssize)row;
            best = score;
        }
    }
    return found;
}
