#include "program/function_index.h"

#include "base/text.h"
#include "program/paths.h"

#include <string.h>

/* More rows than this that fit a name and path equally well are not told apart by their lines. */
#define MAX_RIVALS 256

/* The fields of a match_score, above the 32 bits of a line number. */
#define EXACT_NAME_BIT ((guint64)1 << 32)
#define PATH_SCORE_SHIFT 33

typedef struct {
    const char *file, *name;
    unsigned line;
} Entry;

/* The rows are found through a trie: first the plain name, then the path's parts from the right. So
 * a static name that every file repeats costs no more than any other. */
typedef struct Node {
    const struct Node *parent;
    const char *part;
    GSList *rows_below;  /* the first MAX_RIVALS rows whose paths lead through here or end here */
    size_t n_below;      /* how many such rows there are in all */
    GSList *rows_ending; /* the rows whose paths end here */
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
    const Node *left = a;
    const Node *right = b;

    return left->parent == right->parent && g_str_equal(left->part, right->part);
}

static void node_free(void *data)
{
    Node *node = data;
    g_slist_free(node->rows_below);
    g_slist_free(node->rows_ending);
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

/* Does the keyword `operator` start at this place in `name`? */
static bool is_operator_keyword(const char *name, const char *at)
{
    bool starts_word = at == name || at[-1] == ':' || at[-1] == ' ';
    if (!starts_word || !g_str_has_prefix(at, "operator"))
        return false;

    char next = at[strlen("operator")];
    return !g_ascii_isalnum(next) && next != '_';
}

/* The length of an operator's name, up to its parameter list. */
static size_t operator_length(const char *text)
{
    if (g_str_has_prefix(text, "operator()"))
        return strlen("operator()");
    return strcspn(text, "(");
}

char *function_plain_name(const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    GString *plain = g_string_new(NULL);
    size_t template_depth = 0;

    for (const char *at = name; *at; at++) {
        if (*at == '(' && g_str_has_prefix(at, anonymous)) {
            at += strlen(anonymous) - 1;
        } else if (*at == '<') {
            template_depth++;
        } else if (template_depth > 0) {
            if (*at == '>')
                template_depth--;
        } else if (is_operator_keyword(name, at)) {
            g_string_append_len(plain, at, (gssize)operator_length(at));
            break;
        } else if (*at == '(' || *at == '.') {
            /* The parameters start here, or a clone suffix such as .part.0. */
            break;
        } else if (*at == ' ') {
            /* When a name follows, what came so far was the return type. */
            if (at[1] && at[1] != '(')
                g_string_truncate(plain, 0);
        } else {
            g_string_append_c(plain, *at);
        }
    }
    return g_string_free(plain, false);
}

static Node *node_find(const FunctionIndex *index, const Node *parent, const char *part)
{
    Node wanted = {.parent = parent, .part = part};
    return g_hash_table_lookup(index->nodes, &wanted);
}

static Node *node_add(FunctionIndex *index, const Node *parent, const char *part, size_t row)
{
    Node *node = node_find(index, parent, part);
    if (!node) {
        node = g_new(Node, 1);
        *node = (Node){.parent = parent, .part = g_string_chunk_insert_const(index->strings, part)};
        g_hash_table_add(index->nodes, node);
    }

    if (node->n_below < MAX_RIVALS)
        node->rows_below = g_slist_prepend(node->rows_below, GSIZE_TO_POINTER(row));
    node->n_below++;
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

static char *normalize_if_known(const char *file)
{
    if (!*file)
        return g_strdup("");
    return path_normalize(file);
}

void function_index_add(FunctionIndex *index, const char *file, const char *name, unsigned line)
{
    g_autofree char *plain = function_plain_name(name);
    g_autofree char *path = normalize_if_known(file);

    size_t row = index->entries->len;
    Entry entry = {
        .file = g_string_chunk_insert_const(index->strings, path),
        .name = g_string_chunk_insert_const(index->strings, name),
        .line = line,
    };
    g_array_append_val(index->entries, entry);

    Node *node = node_add(index, NULL, plain, row);
    char *rest = path;
    const char *part;
    while ((part = cut_last_part(&rest)))
        node = node_add(index, node, part, row);
    node->rows_ending = g_slist_prepend(node->rows_ending, GSIZE_TO_POINTER(row));
}

const char *function_index_file(const FunctionIndex *index, size_t row)
{
    return g_array_index(index->entries, Entry, row).file;
}

unsigned function_index_line(const FunctionIndex *index, size_t row)
{
    return g_array_index(index->entries, Entry, row).line;
}

const char *function_index_name(const FunctionIndex *index, size_t row)
{
    return g_array_index(index->entries, Entry, row).name;
}

/* 0 when the entry cannot be the one. The path counts most, then the exact spelling of the name,
 * then starting nearest above the line. So each takes higher bits than the next. */
static guint64 match_score(const Entry *entry, const char *path, const char *name, unsigned line)
{
    /* An unknown path fits every file, but less than any that is known. */
    guint64 fit = *path && *entry->file ? path_fit(entry->file, path) : 1;
    guint64 score = fit << PATH_SCORE_SHIFT;
    if (score == 0)
        return 0;

    if (g_str_equal(entry->name, name))
        score |= EXACT_NAME_BIT;

    bool is_overload = strchr(entry->name, '(') != NULL;
    if (*path && is_overload && entry->line <= line)
        score |= entry->line;
    return score;
}

/* Follows the parts of `path` down from a name's node, as far as the trie has them. */
static const Node *deepest_node(const FunctionIndex *index, const Node *named, const char *path)
{
    g_autofree char *copy = g_strdup(path);
    char *rest = copy;
    const Node *node = named;

    const char *part;
    while ((part = cut_last_part(&rest))) {
        const Node *child = node_find(index, node, part);
        if (!child)
            break;
        node = child;
    }
    return node;
}

static gssize best_row(const FunctionIndex *index, const GSList *rows, const char *path,
                       const char *name, unsigned line)
{
    gssize found = FUNCTION_ABSENT;
    guint64 best_score = 0;

    for (const GSList *link = rows; link; link = link->next) {
        size_t row = GPOINTER_TO_SIZE(link->data);
        guint64 score = match_score(&g_array_index(index->entries, Entry, row), path, name, line);

        if (score > best_score) {
            found = (gssize)row;
            best_score = score;
        } else if (score == best_score && score > 0) {
            found = FUNCTION_AMBIGUOUS;
        }
    }
    return found;
}

gssize function_index_find(const FunctionIndex *index, const char *file, const char *name,
                           unsigned line)
{
    g_autofree char *plain = function_plain_name(name);
    const Node *named = node_find(index, NULL, plain);
    if (!named)
        return FUNCTION_ABSENT;

    g_autofree char *path = normalize_if_known(file);
    const Node *node = deepest_node(index, named, path);

    /* Rows whose whole path agrees come before the rest. When not even the file's name agrees,
     * those are the rows without a file, and no other can be meant. */
    if (*path && (node == named || node->rows_ending))
        return best_row(index, node->rows_ending, path, name, line);

    if (node->n_below > MAX_RIVALS)
        return FUNCTION_AMBIGUOUS;
    return best_row(index, node->rows_below, path, name, line);
}
