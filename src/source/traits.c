#include "source/traits.h"

#include "program/vocabulary.h"

#include <string.h>

/* Values flow along assignments in any order, for this many rounds. */
#define FLOW_ROUNDS 3

enum {
    FROM_PARAMETER = 1,
    FROM_INPUT = 2 /* a byte in memory, or a call's result */
};

typedef enum {
    VALUE_OTHER,
    VALUE_BYTE,
    VALUE_INTEGER,
    VALUE_FLOAT,
    VALUE_POINTER,
    VALUE_ARRAY
} ValueKind;

/* What is known of each node. */
typedef struct {
    const void *variable; /* that it names or declares */
    guint32 loop_depth, nesting;
    ValueKind value;
    guint8 origins;
    bool in_condition, in_argument, takes_size;
} Facts;

typedef struct {
    const Tree *tree;
    Symbols *symbols;
    Facts *facts;
    guint32 *counts;
    GHashTable *in_conditions, *in_arguments; /* variables */
} Counting;

static Facts *facts_of(const Counting *c, const Node *node)
{
    return &c->facts[node - c->tree->nodes];
}

static ValueKind value_kind(CXType type)
{
    if (type.kind == CXType_Char_S || type.kind == CXType_Char_U || type.kind == CXType_UChar ||
        type.kind == CXType_SChar)
        return VALUE_BYTE;
    if (type.kind >= CXType_Char16 && type.kind <= CXType_Int128)
        return VALUE_INTEGER;
    if (type.kind >= CXType_Float && type.kind <= CXType_LongDouble)
        return VALUE_FLOAT;
    return type.kind == CXType_Pointer ? VALUE_POINTER
           : kind_is_array(type.kind)  ? VALUE_ARRAY
                                       : VALUE_OTHER;
}

static ValueKind child_value(const Counting *c, const Node *node, int position)
{
    const Node *child = tree_child(c->tree, node, position);
    return child ? value_kind(cursor_type(child->cursor)) : VALUE_OTHER;
}

static void count_parameter(const Counting *c, const Node *node)
{
    CXType type = cursor_type(node->cursor);
    ValueKind value = value_kind(type);
    CXType target =
        value == VALUE_ARRAY ? clang_getArrayElementType(type) : clang_getPointeeType(type);
    c->counts[COUNT_PARAMETERS]++;
    c->counts[COUNT_POINTER_PARAMETERS] += value == VALUE_POINTER || value == VALUE_ARRAY;
    c->counts[COUNT_BYTE_PARAMETERS] +=
        target.kind == CXType_Void || value_kind(target) == VALUE_BYTE;
    c->counts[COUNT_INTEGER_PARAMETERS] += value == VALUE_INTEGER;
}

static void count_call(const Counting *c, const Node *node)
{
    const Node *callee = tree_callee(c->tree, node);
    c->counts[COUNT_INDIRECT_CALLS] += !callee;
    if (!callee)
        return;
    unsigned topics = symbols_topics(c->symbols, clang_getCursorReferenced(callee->cursor));
    c->counts[COUNT_COPY_CALLS] += !!(topics & TOPIC_COPY);
    c->counts[COUNT_SCAN_CALLS] += !!(topics & TOPIC_SCAN);
    c->counts[COUNT_ALLOCATIONS] += !!(topics & TOPIC_ALLOCATE);
    c->counts[COUNT_RELEASES] += !!(topics & TOPIC_RELEASE);
    c->counts[COUNT_READ_CALLS] += !!(topics & TOPIC_READ);
    facts_of(c, node)->takes_size = topics & (TOPIC_COPY | TOPIC_ALLOCATE);
}

static bool is_additive(int op)
{
    return op == CXBinaryOperator_Add || op == CXBinaryOperator_Sub ||
           op == CXBinaryOperator_AddAssign || op == CXBinaryOperator_SubAssign;
}

static void count_binary(const Counting *c, const Node *node)
{
    int op = node->op;
    const Node *left = tree_unwrap(c->tree, tree_child(c->tree, node, 0));
    c->counts[COUNT_UPDATES] += node->kind == CXCursor_CompoundAssignOperator;
    c->counts[COUNT_ORDERINGS] += op >= CXBinaryOperator_LT && op <= CXBinaryOperator_GE;
    c->counts[COUNT_MEMBER_WRITES] += op >= CXBinaryOperator_Assign &&
                                      op <= CXBinaryOperator_OrAssign && left &&
                                      left->kind == CXCursor_MemberRefExpr;
    c->counts[COUNT_BIT_OPERATIONS] +=
        op == CXBinaryOperator_Shl || op == CXBinaryOperator_Shr ||
        (op >= CXBinaryOperator_And && op <= CXBinaryOperator_Or) ||
        (op >= CXBinaryOperator_ShlAssign && op <= CXBinaryOperator_OrAssign);
    if (!(op >= CXBinaryOperator_Mul && op <= CXBinaryOperator_Sub) &&
        !(op >= CXBinaryOperator_MulAssign && op <= CXBinaryOperator_SubAssign))
        return;
    ValueKind value = facts_of(c, node)->value = value_kind(cursor_type(node->cursor));
    bool on_pointer =
        is_additive(op) && (value == VALUE_POINTER || child_value(c, node, 0) == VALUE_POINTER);
    c->counts[on_pointer             ? COUNT_POINTER_ARITHMETIC
              : value == VALUE_FLOAT ? COUNT_FLOATS
                                     : COUNT_ARITHMETIC]++;
}

static void count_access(const Counting *c, const Node *node)
{
    bool is_byte = value_kind(cursor_type(node->cursor)) == VALUE_BYTE;
    const Node *index = tree_unwrap(c->tree, tree_child(c->tree, node, 1));
    c->counts[COUNT_BYTE_ACCESSES] += is_byte;
    c->counts[COUNT_DEREFERENCES] += !index;
    c->counts[COUNT_SUBSCRIPTS] += index && index->kind != CXCursor_IntegerLiteral;
    facts_of(c, node)->origins = is_byte ? FROM_INPUT : 0;
}

static void count_variable(const Counting *c, const Node *node)
{
    CXCursor target = clang_getCursorReferenced(node->cursor);
    if (target.kind != CXCursor_VarDecl && target.kind != CXCursor_ParmDecl)
        return;
    Facts *facts = facts_of(c, node);
    facts->variable = target.data[0];
    facts->origins = target.kind == CXCursor_ParmDecl ? FROM_PARAMETER : 0;
    if (facts->in_condition)
        g_hash_table_add(c->in_conditions, (void *)facts->variable);
    if (facts->in_argument)
        g_hash_table_add(c->in_arguments, (void *)facts->variable);
}

static void count_node(const Counting *c, const Node *node)
{
    guint32 *counts = c->counts;
    switch (node->kind) {
    case CXCursor_ParmDecl:
        if (node->parent == 0)
            count_parameter(c, node);
        break;
    case CXCursor_VarDecl:
        facts_of(c, node)->variable = node->cursor.data[0];
        counts[COUNT_LOCALS]++;
        counts[COUNT_LOCAL_ARRAYS] += kind_is_array(cursor_type(node->cursor).kind);
        break;
    case CXCursor_DeclRefExpr:
        count_variable(c, node);
        break;
    case CXCursor_CallExpr:
        facts_of(c, node)->origins = FROM_INPUT;
        count_call(c, node);
        break;
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        count_binary(c, node);
        break;
    case CXCursor_UnaryOperator:
        if (node->op == CXUnaryOperator_Deref)
            count_access(c, node);
        if (node->op >= CXUnaryOperator_PostInc && node->op <= CXUnaryOperator_PreDec) {
            counts[COUNT_UPDATES]++;
            counts[COUNT_POINTER_ARITHMETIC] += child_value(c, node, 0) == VALUE_POINTER;
        }
        break;
    case CXCursor_ArraySubscriptExpr:
        count_access(c, node);
        break;
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXReinterpretCastExpr: {
        /* NULL and (void) are casts only in form. */
        const Node *operand = tree_unwrap(c->tree, tree_child(c->tree, node, -1));
        ValueKind value = operand && operand->kind != CXCursor_IntegerLiteral
                              ? value_kind(cursor_type(node->cursor))
                              : VALUE_OTHER;
        counts[COUNT_CASTS] += value != VALUE_OTHER;
        counts[COUNT_POINTER_CASTS] += value == VALUE_POINTER;
        break;
    }
    default:
        counts[COUNT_IFS_WITHOUT_ELSE] += node->kind == CXCursor_IfStmt && node->n_children < 3;
        counts[COUNT_CASES] += node->kind == CXCursor_CaseStmt;
        counts[COUNT_JUMPS] += node->kind >= CXCursor_GotoStmt && node->kind <= CXCursor_BreakStmt;
        counts[COUNT_RETURNS] += node->kind == CXCursor_ReturnStmt;
        counts[COUNT_MEMBERS] += node->kind == CXCursor_MemberRefExpr;
        counts[COUNT_CHARACTERS] += node->kind == CXCursor_CharacterLiteral;
        counts[COUNT_STRINGS] += node->kind == CXCursor_StringLiteral;
    }
}

/* Hands a node's surroundings down to its children. */
static void pass_down(const Counting *c, const Node *node)
{
    const Facts *own = facts_of(c, node);
    bool is_loop = tree_is_loop(c->tree, node);
    bool is_branch = node->kind == CXCursor_IfStmt || node->kind == CXCursor_SwitchStmt;
    c->counts[COUNT_LOOPS] += is_loop;
    c->counts[COUNT_OPEN_LOOPS] += is_loop && node->kind != CXCursor_ForStmt;
    c->counts[COUNT_LOOP_DEPTH] = MAX(c->counts[COUNT_LOOP_DEPTH], own->loop_depth);
    c->counts[COUNT_NESTING] = MAX(c->counts[COUNT_NESTING], own->nesting);
    for (guint32 i = 0; i < node->n_children; i++) {
        Facts *child = &c->facts[node->first_child + i];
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

/* Children come after their parents, so going backwards carries origins up each expression. */
static void flow(const Counting *c, GHashTable *variable_origins)
{
    for (guint32 i = c->tree->size; i-- > 1;) {
        const Node *node = &c->tree->nodes[i];
        Facts *facts = &c->facts[i];
        const void *assigned = node->kind == CXCursor_VarDecl ? facts->variable : NULL;
        if (node->n_children == 2 && (node->kind == CXCursor_CompoundAssignOperator ||
                                      node_is_binary(node, CXBinaryOperator_Assign)))
            assigned = c->facts[node->first_child].variable;
        if (facts->variable || assigned)
            facts->origins |= GPOINTER_TO_UINT(
                g_hash_table_lookup(variable_origins, assigned ? assigned : facts->variable));
        if (assigned && facts->origins)
            g_hash_table_insert(variable_origins, (void *)assigned,
                                GUINT_TO_POINTER(facts->origins));
        c->facts[node->parent].origins |= facts->origins;
    }
}

static void count_flows(const Counting *c, const Node *node)
{
    const Facts *facts = facts_of(c, node);
    bool is_offset = node->kind == CXCursor_ArraySubscriptExpr || facts->value == VALUE_POINTER;
    unsigned origins = 0;
    for (guint32 i = 1; (is_offset || facts->takes_size) && i < node->n_children; i++)
        if (is_offset || child_value(c, node, (int)i) == VALUE_INTEGER)
            origins |= c->facts[node->first_child + i].origins;
    c->counts[is_offset ? COUNT_PARAMETER_INDICES : COUNT_PARAMETER_SIZES] +=
        !!(origins & FROM_PARAMETER);
    c->counts[COUNT_LOADED_INDICES] += !!(origins & FROM_INPUT);
}

void traits_count(const Tree *tree, Symbols *symbols, guint32 counts[N_COUNTS])
{
    g_autofree Facts *facts = g_new0(Facts, tree->size);
    g_autoptr(GHashTable) in_conditions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) in_arguments = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) variable_origins = g_hash_table_new(NULL, NULL);
    Counting counting = {tree, symbols, facts, counts, in_conditions, in_arguments};
    for (guint32 i = 0; i < tree->size; i++) {
        count_node(&counting, &tree->nodes[i]);
        pass_down(&counting, &tree->nodes[i]);
    }
    for (int round = 0; round < FLOW_ROUNDS; round++)
        flow(&counting, variable_origins);
    for (guint32 i = 0; i < tree->size; i++)
        count_flows(&counting, &tree->nodes[i]);
    counts[COUNT_CONDITION_VARIABLES] = g_hash_table_size(in_conditions);
    counts[COUNT_ARGUMENT_VARIABLES] = g_hash_table_size(in_arguments);
    counts[COUNT_IS_STATIC] = clang_getCursorLinkage(tree->nodes[0].cursor) == CXLinkage_Internal;
}
