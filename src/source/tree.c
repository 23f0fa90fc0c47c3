#include "source/tree.h"

static void append(Tree *tree, CXCursor cursor, guint32 parent)
{
    if (tree->size == tree->capacity)
        tree->nodes = g_renew(Node, tree->nodes, tree->capacity = 2 * tree->capacity + 256);
    Node *node = &tree->nodes[tree->size++];
    *node = (Node){.cursor = cursor, .kind = cursor.kind, .parent = parent};
    if (node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator)
        node->op = (int)clang_getCursorBinaryOperatorKind(cursor);
    else if (node->kind == CXCursor_UnaryOperator)
        node->op = (int)clang_getCursorUnaryOperatorKind(cursor);
}

typedef struct {
    Tree *tree;
    guint32 parent;
} Filling;

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, void *data)
{
    Filling *filling = data;
    if (!clang_isReference(cursor.kind) && !clang_isAttribute(cursor.kind))
        append(filling->tree, cursor, filling->parent);
    return CXChildVisit_Continue;
}

/* libclang shows a ?: b as an unexposed node with the children a, a, a and b. */
static void fold_elvis(Tree *tree, Node *node)
{
    Node *children = &tree->nodes[node->first_child];
    if (node->kind != CXCursor_UnexposedExpr || node->n_children != 4 ||
        !clang_equalRanges(clang_getCursorExtent(children[0].cursor),
                           clang_getCursorExtent(children[1].cursor)))
        return;
    children[1] = children[3];
    node->is_elvis = true;
    node->n_children = 2;
    tree->size -= 2;
}

static bool has_evaluated_children(const Node *node)
{
    switch (node->kind) {
    case CXCursor_DeclRefExpr:
    case CXCursor_IntegerLiteral:
    case CXCursor_StringLiteral:
    case CXCursor_UnaryExpr:
    case CXCursor_StaticAssert:
    case CXCursor_TypedefDecl:
    case CXCursor_EnumDecl:
    case CXCursor_ParmDecl:
        return false;
    default:
        return true;
    }
}

void tree_build(Tree *tree, CXCursor declaration)
{
    tree->size = 0;
    append(tree, declaration, 0);
    for (guint32 i = 0; i < tree->size; i++) {
        guint32 first = tree->size;
        if (has_evaluated_children(&tree->nodes[i]))
            clang_visitChildren(tree->nodes[i].cursor, add_child, &(Filling){tree, i});
        tree->nodes[i].first_child = first;
        tree->nodes[i].n_children = tree->size - first;
        fold_elvis(tree, &tree->nodes[i]);
    }
}

const Node *tree_child(const Tree *tree, const Node *node, int position)
{
    gint64 at = position < 0 ? (gint64)node->n_children + position : position;
    return at >= 0 && at < node->n_children ? &tree->nodes[node->first_child + at] : NULL;
}

const Node *tree_unwrap(const Tree *tree, const Node *node)
{
    while (node && node->n_children == 1 &&
           (node->kind == CXCursor_ParenExpr || node->kind == CXCursor_UnexposedExpr))
        node = &tree->nodes[node->first_child];
    return node;
}

const Node *tree_user(const Tree *tree, const Node *node)
{
    do
        node = &tree->nodes[node->parent];
    while (node->kind == CXCursor_ParenExpr);
    return node;
}

bool node_is_unary(const Node *node, enum CXUnaryOperatorKind op)
{
    return node->kind == CXCursor_UnaryOperator && node->op == (int)op;
}

bool node_is_binary(const Node *node, enum CXBinaryOperatorKind op)
{
    return node->kind == CXCursor_BinaryOperator && node->op == (int)op;
}

bool tree_is_loop(const Tree *tree, const Node *node)
{
    if (node->kind != CXCursor_DoStmt)
        return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt ||
               node->kind == CXCursor_CXXForRangeStmt;
    const Node *condition = tree_unwrap(tree, tree_child(tree, node, -1));
    if (!condition || (condition->kind != CXCursor_IntegerLiteral &&
                       condition->kind != CXCursor_CXXBoolLiteralExpr))
        return true;
    CXEvalResult value = clang_Cursor_Evaluate(condition->cursor);
    bool repeats = !value || clang_EvalResult_getAsLongLong(value) != 0;
    clang_EvalResult_dispose(value);
    return repeats;
}

const Node *tree_callee(const Tree *tree, const Node *call)
{
    const Node *node = tree_unwrap(tree, tree_child(tree, call, 0));
    while (node && (node_is_unary(node, CXUnaryOperator_Deref) ||
                    node_is_unary(node, CXUnaryOperator_AddrOf)))
        node = tree_unwrap(tree, tree_child(tree, node, 0));
    return node && (node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr) &&
                   kind_is_function(clang_getCursorReferenced(node->cursor).kind)
               ? node
               : NULL;
}

bool kind_is_function(enum CXCursorKind kind)
{
    return kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod ||
           kind == CXCursor_Constructor || kind == CXCursor_Destructor ||
           kind == CXCursor_ConversionFunction || kind == CXCursor_FunctionTemplate;
}

bool kind_is_array(enum CXTypeKind kind)
{
    return kind == CXType_ConstantArray || kind == CXType_IncompleteArray ||
           kind == CXType_VariableArray || kind == CXType_DependentSizedArray;
}

CXType cursor_type(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

char *take_string(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = g_strdup(text ? text : "");
    clang_disposeString(string);
    return copy;
}

guint32 location_line(CXSourceLocation location, CXFile *file)
{
    unsigned line;
    clang_getExpansionLocation(location, file, &line, NULL, NULL);
    return line;
}
