#include "source/traits.h"

#include "source/operations.h"

/* What surrounds each node. */
typedef struct {
    guint32 loop_depth, nesting;
    bool in_condition, in_argument;
} Surroundings;

typedef struct {
    const Tree *tree;
    Surroundings *around;
    guint32 *counts;
    GHashTable *in_conditions, *in_arguments; /* variables */
} Counting;

static bool is_byte(CXType type)
{
    return type.kind == CXType_Char_S || type.kind == CXType_Char_U || type.kind == CXType_UChar ||
           type.kind == CXType_SChar || type.kind == CXType_Void;
}

static void count_parameter(const Counting *c, const Node *node)
{
    CXType type = cursor_type(node->cursor);
    bool is_array = kind_is_array(type.kind);
    c->counts[COUNT_PARAMETERS]++;
    c->counts[COUNT_POINTER_PARAMETERS] += is_array || type.kind == CXType_Pointer;
    c->counts[COUNT_BYTE_PARAMETERS] +=
        is_byte(is_array ? clang_getArrayElementType(type) : clang_getPointeeType(type));
    c->counts[COUNT_INTEGER_PARAMETERS] +=
        type.kind >= CXType_Char16 && type.kind <= CXType_Int128 && !is_byte(type);
}

static void count_variable(const Counting *c, const Node *node, const Surroundings *around)
{
    CXCursor target = clang_getCursorReferenced(node->cursor);
    if (target.kind != CXCursor_VarDecl && target.kind != CXCursor_ParmDecl)
        return;
    if (around->in_condition)
        g_hash_table_add(c->in_conditions, (void *)target.data[0]);
    if (around->in_argument)
        g_hash_table_add(c->in_arguments, (void *)target.data[0]);
}

static void count_node(const Counting *c, const Node *node, const Surroundings *around)
{
    if (node->kind == CXCursor_ParmDecl && node->parent == 0)
        count_parameter(c, node);
    if (node->kind == CXCursor_DeclRefExpr && (around->in_condition || around->in_argument))
        count_variable(c, node, around);
    c->counts[COUNT_ORDERINGS] += node->kind == CXCursor_BinaryOperator &&
                                  node->op >= CXBinaryOperator_LT &&
                                  node->op <= CXBinaryOperator_GE;
    c->counts[COUNT_STRINGS] += node->kind == CXCursor_StringLiteral;
    c->counts[COUNT_LOOP_DEPTH] = MAX(c->counts[COUNT_LOOP_DEPTH], around->loop_depth);
    c->counts[COUNT_NESTING] = MAX(c->counts[COUNT_NESTING], around->nesting);
}

/* Hands a node's surroundings down to its children. */
static void pass_down(const Counting *c, const Node *node, const Surroundings *own)
{
    bool is_loop = tree_is_loop(c->tree, node);
    bool is_branch = node->kind == CXCursor_IfStmt || node->kind == CXCursor_SwitchStmt;
    c->counts[COUNT_LOOPS] += is_loop;
    for (guint32 i = 0; i < node->n_children; i++) {
        Surroundings *child = &c->around[node->first_child + i];
        bool is_else_if = i == 2 && node->kind == CXCursor_IfStmt &&
                          c->tree->nodes[node->first_child + i].kind == CXCursor_IfStmt;
        bool is_condition =
            is_branch ? i == 0
                      : is_loop && (i + 1 < node->n_children) != (node->kind == CXCursor_DoStmt);
        child->loop_depth = own->loop_depth + is_loop;
        child->nesting = own->nesting + ((is_loop || is_branch) && !is_else_if);
        child->in_condition = own->in_condition || is_condition;
        child->in_argument = own->in_argument || (node->kind == CXCursor_CallExpr && i > 0);
    }
}

void traits_count(const Tree *tree, Symbols *symbols, guint32 counts[N_COUNTS])
{
    g_autofree Surroundings *around = g_new0(Surroundings, tree->size);
    g_autoptr(GHashTable) in_conditions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) in_arguments = g_hash_table_new(NULL, NULL);
    Counting counting = {tree, around, counts, in_conditions, in_arguments};
    for (guint32 i = 0; i < tree->size; i++) {
        count_node(&counting, &tree->nodes[i], &around[i]);
        operations_count(tree, &tree->nodes[i], around[i].loop_depth > 0, symbols, counts);
        pass_down(&counting, &tree->nodes[i], &around[i]);
    }
    counts[COUNT_CONDITION_VARIABLES] = g_hash_table_size(in_conditions);
    counts[COUNT_ARGUMENT_VARIABLES] = g_hash_table_size(in_arguments);
}
