#include "source/operations.h"

#include <string.h>

/* Projects wrap these under names such as XMEMCPY and g_strlcpy. */
static const char *const copiers[] = {"memcpy",  "memmove", "strcpy",  "strncpy",
                                      "strlcpy", "strcat",  "strncat", "strlcat",
                                      "stpcpy",  "sprintf", "bcopy",   NULL};
static const char *const allocators[] = {"malloc", "calloc",  "realloc", "_alloc",
                                         "strdup", "strndup", NULL};

static bool ends_in_any(const char *name, const char *const *endings)
{
    for (; *endings; endings++)
        if (g_str_has_suffix(name, *endings))
            return true;
    return false;
}

static void count_call(const Tree *tree, const Node *call, bool in_loop, Symbols *symbols,
                       guint32 counts[N_COUNTS])
{
    const Node *callee = tree_callee(tree, call);
    if (!callee) {
        counts[COUNT_INDIRECT_CALLS]++;
        return;
    }

    const char *key = symbols_key(symbols, clang_getCursorReferenced(callee->cursor));
    const char *colon = strrchr(key, ':');
    char name[128];
    g_strlcpy(name, colon ? colon + 1 : key, sizeof name);
    for (char *c = name; *c; c++)
        *c = g_ascii_tolower(*c);
    if (g_str_has_suffix(name, "_chk") || g_str_has_suffix(name, "_s"))
        *strrchr(name, '_') = '\0';

    bool copies = ends_in_any(name, copiers) && !g_str_has_suffix(name, "asprintf");
    counts[COUNT_COPIES] += copies;
    counts[COUNT_LOOP_COPIES] += copies && in_loop;
    counts[COUNT_ALLOCATIONS] += ends_in_any(name, allocators);
    counts[COUNT_FREES] += g_str_has_suffix(name, "free");
}

static bool is_step(const Node *node)
{
    return node->kind == CXCursor_UnaryOperator && node->op >= CXUnaryOperator_PostInc &&
           node->op <= CXUnaryOperator_PreDec;
}

static bool is_sum(const Node *node)
{
    return node_is_binary(node, CXBinaryOperator_Add) || node_is_binary(node, CXBinaryOperator_Sub);
}

/* Made of literals and enumerators alone, as far as a look at the top tells. */
static bool is_constant(const Tree *tree, const Node *node)
{
    for (int depth = 0; (node = tree_unwrap(tree, node)) && depth < 8; depth++) {
        if (node->kind == CXCursor_DeclRefExpr)
            return clang_getCursorReferenced(node->cursor).kind == CXCursor_EnumConstantDecl;
        if (node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_UnaryOperator ||
            node->kind == CXCursor_CStyleCastExpr)
            break;
        return node->kind == CXCursor_IntegerLiteral || node->kind == CXCursor_CharacterLiteral ||
               node->kind == CXCursor_FloatingLiteral || node->kind == CXCursor_UnaryExpr;
    }
    if (!node)
        return true;

    CXEvalResult value = clang_Cursor_Evaluate(node->cursor);
    clang_EvalResult_dispose(value);
    return value != NULL;
}

/* a[i], *p++ or *(p + i): an element whose place can change. */
static bool is_element(const Tree *tree, const Node *node)
{
    node = tree_unwrap(tree, node);
    if (node && node->kind == CXCursor_ArraySubscriptExpr)
        return !is_constant(tree, tree_child(tree, node, 1));
    if (!node || !node_is_unary(node, CXUnaryOperator_Deref))
        return false;

    const Node *address = tree_unwrap(tree, tree_child(tree, node, 0));
    return address && (is_step(address) || is_sum(address));
}

static bool is_byte(const Node *node)
{
    enum CXTypeKind kind = cursor_type(node->cursor).kind;
    return kind == CXType_Char_S || kind == CXType_Char_U || kind == CXType_UChar ||
           kind == CXType_SChar;
}

static void count_operator(const Tree *tree, const Node *node, bool in_loop,
                           guint32 counts[N_COUNTS])
{
    const Node *left = tree_child(tree, node, 0), *right = tree_child(tree, node, 1);

    switch (node->op) {
    case CXBinaryOperator_Assign:
        counts[COUNT_LOOP_COPIES] += in_loop && is_element(tree, left) && is_element(tree, right);
        counts[COUNT_LOOP_STORES] += in_loop && is_element(tree, left);
        break;
    case CXBinaryOperator_Add:
    case CXBinaryOperator_Sub:
    case CXBinaryOperator_AddAssign:
    case CXBinaryOperator_SubAssign:
        counts[COUNT_POINTER_STEPS] += cursor_type(node->cursor).kind == CXType_Pointer;
        break;
    case CXBinaryOperator_Div:
    case CXBinaryOperator_Rem:
    case CXBinaryOperator_DivAssign:
    case CXBinaryOperator_RemAssign:
        counts[COUNT_DIVISIONS] += !is_constant(tree, right);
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
        counts[COUNT_INDEXINGS] += is_element(tree, node);
        counts[COUNT_BYTE_ACCESSES] += is_byte(node);
        break;
    case CXCursor_UnaryOperator:
        counts[COUNT_BYTE_ACCESSES] += node->op == CXUnaryOperator_Deref && is_byte(node);
        counts[COUNT_POINTER_STEPS] +=
            is_step(node) && cursor_type(node->cursor).kind == CXType_Pointer;
        break;
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        count_operator(tree, node, in_loop, counts);
        break;
    default:
        break;
    }
}
