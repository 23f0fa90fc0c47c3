#include "source/measure.h"

#include "base/text.h"
#include "source/traits.h"

#include <string.h>

/* Lines of a file that is included inside a body must not be taken for the function's own. */
#define OTHER_FILE_LINES (1u << 30)

typedef struct {
    const Tree *tree;
    Symbols *symbols;
    Function *function;
    CXFile file;
    GArray *code_lines;
    GHashTable *callees, *references; /* borrowed keys */
    GHashTable *callee_nodes;
    GHashTable *escaped; /* locals whose address is taken */
    guint32 returns;
} Measuring;

static void add_line(const Measuring *m, GArray *lines, CXSourceLocation location)
{
    CXFile file;
    guint32 line = location_line(location, &file);
    if (file != m->file)
        line += OTHER_FILE_LINES;
    if (file && (!lines->len || g_array_index(lines, guint32, lines->len - 1) != line))
        g_array_append_val(lines, line);
}

static void add_code_line(const Measuring *m, const Node *node)
{
    add_line(m, m->code_lines, clang_getCursorLocation(node->cursor));
}

static void add_closing_line(const Measuring *m, const Node *block)
{
    add_line(m, m->code_lines, clang_getRangeEnd(clang_getCursorExtent(block->cursor)));
}

static bool is_noreturn_call(const Measuring *m, const Node *node)
{
    const Node *callee = node->kind == CXCursor_CallExpr ? tree_callee(m->tree, node) : NULL;
    if (!callee)
        return false;
    CXCursor function = clang_getCursorReferenced(callee->cursor);
    g_autofree char *type = take_string(clang_getTypeSpelling(cursor_type(function)));
    return g_str_has_suffix(type, "__attribute__((noreturn))");
}

static const Node *last_statement(const Tree *tree, const Node *node)
{
    while (node->n_children &&
           (node->kind == CXCursor_CompoundStmt || node->kind == CXCursor_LabelStmt ||
            node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt))
        node = tree_child(tree, node, -1);
    return node;
}

static bool is_jump(const Node *node)
{
    return node->kind == CXCursor_ReturnStmt || node->kind == CXCursor_BreakStmt ||
           node->kind == CXCursor_ContinueStmt || node->kind == CXCursor_GotoStmt ||
           node->kind == CXCursor_IndirectGotoStmt;
}

static bool leaves(const Measuring *m, const Node *statement)
{
    const Node *last = last_statement(m->tree, statement);
    return is_jump(last) || is_noreturn_call(m, last);
}

/* The branch out of a block stands on the line of its closing brace. */
static void add_block_end(const Measuring *m, const Node *block)
{
    if (!block || block->kind != CXCursor_CompoundStmt)
        return;
    const Node *last = last_statement(m->tree, block);
    bool both_arms_leave = last->kind == CXCursor_IfStmt && last->n_children == 3 &&
                           leaves(m, tree_child(m->tree, last, 1)) &&
                           leaves(m, tree_child(m->tree, last, 2));
    if (!leaves(m, last) && !both_arms_leave)
        add_closing_line(m, block);
}

static void add_function_end(const Measuring *m)
{
    const Node *body = tree_child(m->tree, m->tree->nodes, -1);
    if (!body)
        return;
    const Node *last = last_statement(m->tree, body);
    bool ends_in_only_return = last->kind == CXCursor_ReturnStmt && m->returns == 1;
    if (!ends_in_only_return && !(m->returns == 0 && is_noreturn_call(m, last)))
        add_closing_line(m, body);
}

static bool becomes_instructions(const char *callee)
{
    return g_str_has_prefix(callee, "__builtin_") || g_str_has_prefix(callee, "__sync_") ||
           text_in(callee, "memcpy memset memmove alloca floor floorf ceil ceilf fabs fabsf trunc "
                           "truncf round roundf rint rintf copysign fmin fminf fmax fmaxf");
}

static void add_call(Measuring *m, const Node *call)
{
    const Node *callee = tree_callee(m->tree, call);
    /* Constructors and overloaded operators have no child that names them first. */
    CXCursor function = clang_getCursorReferenced(call->cursor);
    if (!kind_is_function(function.kind) && callee)
        function = clang_getCursorReferenced(callee->cursor);
    if (!kind_is_function(function.kind))
        return;
    g_hash_table_add(m->callee_nodes, (void *)callee);
    const char *key = symbols_key(m->symbols, function);
    if (!becomes_instructions(key))
        g_hash_table_add(m->callees, (char *)key);
}

static void add_reference(Measuring *m, const Node *node)
{
    CXCursor target = clang_getCursorReferenced(node->cursor);
    if (target.kind == CXCursor_VarDecl || target.kind == CXCursor_ParmDecl) {
        /* A global array's address is a constant. */
        if (clang_Cursor_hasVarDeclGlobalStorage(target) != 1 ||
            !kind_is_array(cursor_type(target).kind))
            add_code_line(m, node);
        if (target.kind == CXCursor_VarDecl && clang_getCursorLinkage(target) > CXLinkage_NoLinkage)
            g_hash_table_add(m->references, (char *)symbols_key(m->symbols, target));
        else if (node_is_unary(tree_user(m->tree, node), CXUnaryOperator_AddrOf))
            g_hash_table_add(m->escaped, (void *)target.data[0]);
    } else if (kind_is_function(target.kind) && !g_hash_table_contains(m->callee_nodes, node)) {
        g_hash_table_add(m->references, (char *)symbols_key(m->symbols, target));
    }
}

static bool is_decision(const Tree *tree, const Node *node)
{
    return node->kind == CXCursor_IfStmt || node->kind == CXCursor_CaseStmt ||
           node->kind == CXCursor_ConditionalOperator || node->kind == CXCursor_CXXCatchStmt ||
           node->is_elvis || node_is_binary(node, CXBinaryOperator_LAnd) ||
           node_is_binary(node, CXBinaryOperator_LOr) || tree_is_loop(tree, node);
}

static void measure_node(Measuring *m, const Node *node)
{
    m->function->counts[COUNT_CCN] += is_decision(m->tree, node);
    m->returns += node->kind == CXCursor_ReturnStmt;
    switch (node->kind) {
    case CXCursor_DeclRefExpr:
        add_reference(m, node);
        return;
    case CXCursor_VarDecl:
        if (clang_Cursor_hasVarDeclGlobalStorage(node->cursor) == 1)
            return;
        break;
    case CXCursor_ParmDecl:
        if (node->parent != 0)
            return;
        break;
    case CXCursor_CallExpr:
        add_call(m, node);
        break;
    case CXCursor_IfStmt:
        add_block_end(m, tree_child(m->tree, node, 1));
        break;
    case CXCursor_DoStmt:
        add_block_end(m, tree_child(m->tree, node, 0));
        break;
    case CXCursor_ForStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_SwitchStmt:
        add_block_end(m, tree_child(m->tree, node, -1));
        break;
    case CXCursor_BinaryOperator:
        /* A comparison stands on its operator's line, which as a rule is a constant operand's. */
        if (node->op >= CXBinaryOperator_LT && node->op <= CXBinaryOperator_NE &&
            node->n_children == 2 &&
            tree_unwrap(m->tree, tree_child(m->tree, node, 1))->kind == CXCursor_IntegerLiteral)
            add_code_line(m, tree_child(m->tree, node, 1));
        return;
    case CXCursor_WhileStmt:
    case CXCursor_MemberRefExpr:
    case CXCursor_LabelStmt:
        break;
    default:
        if (!is_jump(node))
            return;
    }
    add_code_line(m, node);
}

static bool is_checked_variable(const Measuring *m, CXCursor variable)
{
    if (g_hash_table_contains(m->escaped, variable.data[0]))
        return true;
    return variable.kind == CXCursor_VarDecl &&
           clang_Cursor_hasVarDeclExternalStorage(variable) == 1 &&
           clang_Cursor_isNull(clang_getCursorDefinition(variable));
}

/* Would AddressSanitizer put a check here? */
static bool is_access(const Measuring *m, const Node *node)
{
    if (node->kind == CXCursor_VarDecl || node->kind == CXCursor_ParmDecl)
        return g_hash_table_contains(m->escaped, node->cursor.data[0]) &&
               (node->kind == CXCursor_ParmDecl ||
                !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(node->cursor)));
    if (node->kind == CXCursor_DeclRefExpr) {
        if (!is_checked_variable(m, clang_getCursorReferenced(node->cursor)))
            return false;
    } else if (node->kind != CXCursor_MemberRefExpr && node->kind != CXCursor_ArraySubscriptExpr &&
               !node_is_unary(node, CXUnaryOperator_Deref)) {
        return false;
    }
    /* A whole structure is copied by memcpy, or is only the left side of a dot. */
    enum CXTypeKind type = cursor_type(node->cursor).kind;
    return !kind_is_array(type) && type != CXType_Record && type != CXType_FunctionProto &&
           type != CXType_FunctionNoProto && !g_hash_table_contains(m->callee_nodes, node) &&
           !node_is_unary(tree_user(m->tree, node), CXUnaryOperator_AddrOf);
}

static GStrv sorted_keys(GHashTable *set)
{
    GPtrArray *keys = string_map_keys(set);
    g_ptr_array_add(keys, NULL);
    return (GStrv)g_ptr_array_free(keys, false);
}

static Function *function_at(CXCursor cursor, Symbols *symbols, CXFile *file)
{
    Function *function = g_new0(Function, 1);
    CXSourceRange extent = clang_getCursorExtent(cursor);
    CXFile first_file, last_file;
    function->line = location_line(clang_getCursorLocation(cursor), file);
    guint32 first = location_line(clang_getRangeStart(extent), &first_file);
    guint32 last = location_line(clang_getRangeEnd(extent), &last_file);
    function->first_line = first_file == *file ? MIN(first, function->line) : function->line;
    function->end_line = last_file == *file ? MAX(last, function->line) : function->line;
    function->key = g_strdup(symbols_key(symbols, cursor));
    function->file = g_strdup(symbols_file(symbols, *file));
    function->name = symbols_name(cursor);
    function->parameters = symbols_parameters(symbols, cursor);
    function->is_global = cursor.kind == CXCursor_VarDecl;
    function->access_lines = g_array_new(false, false, sizeof(guint32));
    return function;
}

Function *measure_declaration(const Tree *tree, Symbols *symbols)
{
    g_autoptr(GArray) code_lines = g_array_new(false, false, sizeof(guint32));
    g_autoptr(GHashTable) callees = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) references = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) callee_nodes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) escaped = g_hash_table_new(NULL, NULL);
    Measuring m = {tree,    symbols,    NULL,         NULL,    code_lines,
                   callees, references, callee_nodes, escaped, 0};
    Function *function = m.function = function_at(tree->nodes[0].cursor, symbols, &m.file);

    function->counts[COUNT_CCN] = 1;
    for (guint32 i = 1; i < tree->size; i++)
        measure_node(&m, &tree->nodes[i]);
    function->callees = sorted_keys(callees);
    function->references = sorted_keys(references);
    if (function->is_global)
        return function;

    for (guint32 i = 1; i < tree->size; i++)
        if (is_access(&m, &tree->nodes[i]))
            add_line(&m, function->access_lines, clang_getCursorLocation(tree->nodes[i].cursor));
    add_function_end(&m);
    traits_count(tree, symbols, function->counts);
    numbers_make_set(code_lines);
    numbers_make_set(function->access_lines);
    function->counts[COUNT_LOC] = MAX(code_lines->len, 1);
    function->counts[COUNT_OUT_CALLS] = g_hash_table_size(callees);
    return function;
}
