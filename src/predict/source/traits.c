#include "predict/source/traits.h"

#include "predict/source/operations.h"

/* What a node inherits from the statements and calls around it. */
typedef struct {
    guint32 loop_depth, nesting;
    bool in_condition, in_argument;
} NodeContext;

typedef struct {
    const Tree *tree;
    NodeContext *contexts; /* one for each node of the tree */
    guint32 *counts;
    GHashTable *condition_variables, *argument_variables;
} TraitCounter;

static bool is_byte_or_void(CXType type)
{
    return kind_is_char(type.kind) || type.kind == CXType_Void;
}

static bool is_integer_but_no_byte(CXType type)
{
    return type.kind >= CXType_Char16 && type.kind <= CXType_Int128 && !kind_is_char(type.kind);
}

static void count_parameter(guint32 counts[N_COUNTS], const Node *parameter)
{
    CXType type = cursor_type(parameter->cursor);
    bool is_array = kind_is_array(type.kind);
    CXType pointee = is_array ? clang_getArrayElementType(type) : clang_getPointeeType(type);

    counts[COUNT_PARAMETERS]++;
    if (is_array || type.kind == CXType_Pointer)
        counts[COUNT_POINTER_PARAMETERS]++;
    if (is_byte_or_void(pointee))
        counts[COUNT_BYTE_PARAMETERS]++;
    if (is_integer_but_no_byte(type))
        counts[COUNT_INTEGER_PARAMETERS]++;
}

static void note_variable(const TraitCounter *counter, const Node *use, const NodeContext *context)
{
    if (!context->in_condition && !context->in_argument)
        return;

    CXCursor target = clang_getCursorReferenced(use->cursor);
    if (!kind_is_variable(target.kind))
        return;

    if (context->in_condition)
        g_hash_table_add(counter->condition_variables, cursor_identity(target));
    if (context->in_argument)
        g_hash_table_add(counter->argument_variables, cursor_identity(target));
}

/* One of <, >, <= and >=. */
static bool is_ordering(const Node *node)
{
    return node->kind == CXCursor_BinaryOperator && node->op >= CXBinaryOperator_LT &&
           node->op <= CXBinaryOperator_GE;
}

static void count_node(const TraitCounter *counter, const Node *node, const NodeContext *context)
{
    guint32 *counts = counter->counts;

    if (node->kind == CXCursor_ParmDecl && node->parent == TREE_ROOT)
        count_parameter(counts, node);
    else if (node->kind == CXCursor_DeclRefExpr)
        note_variable(counter, node, context);
    else if (node->kind == CXCursor_StringLiteral)
        counts[COUNT_STRINGS]++;
    else if (is_ordering(node))
        counts[COUNT_ORDERINGS]++;
    else if (tree_is_loop(counter->tree, node))
        counts[COUNT_LOOPS]++;

    counts[COUNT_LOOP_DEPTH] = MAX(counts[COUNT_LOOP_DEPTH], context->loop_depth);
    counts[COUNT_NESTING] = MAX(counts[COUNT_NESTING], context->nesting);
}

static bool is_branch(const Node *node)
{
    return node->kind == CXCursor_IfStmt || node->kind == CXCursor_SwitchStmt;
}

/* Is the child at `position` of a branch or loop its condition? All of a for's head counts. */
static bool is_condition(const Tree *tree, const Node *statement, guint32 position)
{
    if (is_branch(statement))
        return position <= tree_condition_position(tree, statement);

    bool is_last = position + 1 == statement->n_children;
    if (statement->kind == CXCursor_DoStmt)
        return is_last;
    return !is_last;
}

static bool is_else_if(const Tree *tree, const Node *statement, guint32 position)
{
    const Node *child = tree_child(tree, statement, position);
    return statement->kind == CXCursor_IfStmt && child == tree_else(tree, statement) &&
           child->kind == CXCursor_IfStmt;
}

static void set_child_contexts(const TraitCounter *counter, const Node *node,
                               const NodeContext *context)
{
    bool is_loop = tree_is_loop(counter->tree, node);
    bool is_control = is_loop || is_branch(node);

    for (guint32 i = 0; i < node->n_children; i++) {
        NodeContext *child = &counter->contexts[node->first_child + i];
        *child = *context;

        if (is_loop)
            child->loop_depth++;
        if (is_control && !is_else_if(counter->tree, node, i))
            child->nesting++;
        if (is_control && is_condition(counter->tree, node, i))
            child->in_condition = true;
        if (node->kind == CXCursor_CallExpr && i > 0)
            child->in_argument = true;
    }
}

void traits_count(const Tree *tree, Symbols *symbols, guint32 counts[N_COUNTS])
{
    g_autofree NodeContext *contexts = g_new0(NodeContext, tree->size);
    g_autoptr(GHashTable) condition_variables = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) argument_variables = g_hash_table_new(NULL, NULL);
    TraitCounter counter = {
        .tree = tree,
        .contexts = contexts,
        .counts = counts,
        .condition_variables = condition_variables,
        .argument_variables = argument_variables,
    };

    /* A parent comes before its children, so each context is set before it is read. */
    for (guint32 i = 0; i < tree->size; i++) {
        const Node *node = &tree->nodes[i];
        const NodeContext *context = &contexts[i];

        count_node(&counter, node, context);
        operations_count(tree, node, context->loop_depth > 0, symbols, counts);
        set_child_contexts(&counter, node, context);
    }

    counts[COUNT_CONDITION_VARIABLES] = g_hash_table_size(condition_variables);
    counts[COUNT_ARGUMENT_VARIABLES] = g_hash_table_size(argument_variables);
}
