#include "predict/source/operations.h"

#include <string.h>

#define MAX_NAME_SIZE 128

/* These are endings, since projects wrap the functions under names like XMEMCPY and g_strlcpy. */
static const char *const copiers[] = {"memcpy",  "memmove", "strcpy",  "strncpy",
                                      "strlcpy", "strcat",  "strncat", "strlcat",
                                      "stpcpy",  "sprintf", "bcopy",   NULL};
static const char *const allocators[] = {"malloc", "calloc",  "realloc", "_alloc",
                                         "strdup", "strndup", NULL};

static bool ends_in_any(const char *name, const char *const *endings)
{
    for (const char *const *ending = endings; *ending; ending++)
        if (g_str_has_suffix(name, *ending))
            return true;
    return false;
}

/* The name in a function's key, in lower case, and without the ending of a checked variant such as
 * __memcpy_chk or strcpy_s. */
static void plain_name(const char *key, char name[MAX_NAME_SIZE])
{
    const char *colon = strrchr(key, ':');
    g_strlcpy(name, colon ? colon + 1 : key, MAX_NAME_SIZE);

    for (size_t i = 0; name[i]; i++)
        name[i] = g_ascii_tolower(name[i]);

    if (g_str_has_suffix(name, "_chk") || g_str_has_suffix(name, "_s"))
        *strrchr(name, '_') = '\0';
}

static void count_call(const Tree *tree, const Node *call, bool in_loop, Symbols *symbols,
                       guint32 counts[N_COUNTS])
{
    const Node *callee = tree_callee(tree, call);
    if (!callee) {
        counts[COUNT_INDIRECT_CALLS]++;
        return;
    }

    char name[MAX_NAME_SIZE];
    plain_name(symbols_key(symbols, clang_getCursorReferenced(callee->cursor)), name);

    if (ends_in_any(name, copiers) && !g_str_has_suffix(name, "asprintf")) {
        counts[COUNT_COPIES]++;
        if (in_loop)
            counts[COUNT_LOOP_COPIES]++;
    }
    if (ends_in_any(name, allocators))
        counts[COUNT_ALLOCATIONS]++;
    if (g_str_has_suffix(name, "free"))
        counts[COUNT_FREES]++;
}

static bool is_increment_or_decrement(const Node *node)
{
    return node->kind == CXCursor_UnaryOperator && node->op >= CXUnaryOperator_PostInc &&
           node->op <= CXUnaryOperator_PreDec;
}

static bool is_sum_or_difference(const Node *node)
{
    return node_is_binary(node, CXBinaryOperator_Add) || node_is_binary(node, CXBinaryOperator_Sub);
}

static bool can_be_folded(const Node *node)
{
    CXEvalResult value = clang_Cursor_Evaluate(node->cursor);
    bool has_value = value != NULL;

    clang_EvalResult_dispose(value);
    return has_value;
}

/* A literal, an enumerator, a sizeof, or an operator or cast that clang can fold. A missing operand
 * counts as constant. */
static bool is_constant(const Tree *tree, const Node *operand)
{
    const Node *node = tree_unwrap(tree, operand);
    if (!node)
        return true;

    switch (node->kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_UnaryExpr:
        return true;
    case CXCursor_DeclRefExpr:
        return clang_getCursorReferenced(node->cursor).kind == CXCursor_EnumConstantDecl;
    case CXCursor_BinaryOperator:
    case CXCursor_UnaryOperator:
    case CXCursor_CStyleCastExpr:
        return can_be_folded(node);
    default:
        return false;
    }
}

/* An element whose address is computed at run time: a[i], *p++ or *(p + i). */
static bool is_computed_element(const Tree *tree, const Node *operand)
{
    const Node *node = tree_unwrap(tree, operand);
    if (!node)
        return false;
    if (node->kind == CXCursor_ArraySubscriptExpr)
        return !is_constant(tree, tree_child(tree, node, 1));
    if (!node_is_unary(node, CXUnaryOperator_Deref))
        return false;

    const Node *address = tree_unwrap(tree, tree_child(tree, node, 0));
    return address && (is_increment_or_decrement(address) || is_sum_or_difference(address));
}

static bool is_byte(const Node *node)
{
    return kind_is_char(cursor_type(node->cursor).kind);
}

static bool is_pointer(const Node *node)
{
    return cursor_type(node->cursor).kind == CXType_Pointer;
}

static void count_binary_operator(const Tree *tree, const Node *node, bool in_loop,
                                  guint32 counts[N_COUNTS])
{
    const Node *left = tree_child(tree, node, 0);
    const Node *right = tree_child(tree, node, 1);

    switch (node->op) {
    case CXBinaryOperator_Assign:
        if (in_loop && is_computed_element(tree, left)) {
            counts[COUNT_LOOP_STORES]++;
            if (is_computed_element(tree, right))
                counts[COUNT_LOOP_COPIES]++;
        }
        break;
    case CXBinaryOperator_Add:
    case CXBinaryOperator_Sub:
    case CXBinaryOperator_AddAssign:
    case CXBinaryOperator_SubAssign:
        if (is_pointer(node))
            counts[COUNT_POINTER_STEPS]++;
        break;
    case CXBinaryOperator_Div:
    case CXBinaryOperator_Rem:
    case CXBinaryOperator_DivAssign:
    case CXBinaryOperator_RemAssign:
        if (!is_constant(tree, right))
            counts[COUNT_DIVISIONS]++;
        break;
    default:
        break;
    }
}

void operations_count(const Tree *tree, const Node *node, bool in_loop, Symbols *symbols,
                      guint32 counts[N_COUNTS])
{
    switch (node->kind) {
    case CXCursor_CallExpr:
        count_call(tree, node, in_loop, symbols, counts);
        break;
    case CXCursor_ArraySubscriptExpr:
        if (is_computed_element(tree, node))
            counts[COUNT_INDEXINGS]++;
        if (is_byte(node))
            counts[COUNT_BYTE_ACCESSES]++;
        break;
    case CXCursor_UnaryOperator:
        if (node->op == CXUnaryOperator_Deref && is_byte(node))
            counts[COUNT_BYTE_ACCESSES]++;
        if (is_increment_or_decrement(node) && is_pointer(node))
            counts[COUNT_POINTER_STEPS]++;
        break;
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        count_binary_operator(tree, node, in_loop, counts);
        break;
    default:
        break;
    }
}
