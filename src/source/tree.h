/* A declaration's syntax tree as a flat array, so that no depth of code can overflow our stack.
 * Node 0 is the declaration. A parent comes before its children, and siblings are adjacent. */
#pragma once

#include "base/error.h"

#include <clang-c/Index.h>

typedef struct {
    CXCursor cursor;
    enum CXCursorKind kind;
    int op; /* the CXBinaryOperatorKind or CXUnaryOperatorKind of an operator */
    guint32 parent, first_child, n_children;
    bool is_elvis; /* a ?: b */
} Node;

typedef struct {
    Node *nodes;
    guint32 size, capacity;
} Tree;

/* Refills `tree`, leaving out operands that are never evaluated, such as sizeof's. */
void tree_build(Tree *tree, CXCursor declaration);

/* NULL when there is no such child. A negative position counts from the last. */
const Node *tree_child(const Tree *tree, const Node *node, int position);
/* Down through parentheses and implicit conversions; NULL stays NULL. */
const Node *tree_unwrap(const Tree *tree, const Node *node);
/* Up through parentheses. */
const Node *tree_user(const Tree *tree, const Node *node);

bool node_is_unary(const Node *node, enum CXUnaryOperatorKind op);
bool node_is_binary(const Node *node, enum CXBinaryOperatorKind op);
/* A for, while or do that can repeat: not do ... while (0). */
bool tree_is_loop(const Tree *tree, const Node *node);
/* The node that names the function of a direct call, also in (*f)(); else NULL. */
const Node *tree_callee(const Tree *tree, const Node *call);

bool kind_is_function(enum CXCursorKind kind);
bool kind_is_array(enum CXTypeKind kind);
CXType cursor_type(CXCursor cursor);
/* Copies and disposes of `string`. */
char *take_string(CXString string);
/* Where macro expansion puts this location. `file` may be NULL. */
guint32 location_line(CXSourceLocation location, CXFile *file);
