#include "source/unit.h"

#include "base/files.h"
#include "base/text.h"
#include "source/flags.h"
#include "source/inputs.h"
#include "source/measure.h"
#include "source/preamble.h"
#include "source/repair.h"

#include <string.h>

Unit *unit_new(const char *file, GPtrArray *flags)
{
    Unit *unit = g_new0(Unit, 1);
    unit->file = g_strdup(file);
    unit->flags = flags;
    return unit;
}

void unit_free(Unit *unit)
{
    g_free(unit->file);
    g_ptr_array_unref(unit->flags);
    g_strfreev(unit->inputs);
    g_free(unit->failure);
    g_free(unit);
}

typedef struct {
    Symbols *symbols;
    Tree tree;
    GVariantBuilder functions;
    GHashTable *code_files; /* the CXFiles that define functions */
    GPtrArray *inputs;
} Collecting;

static bool is_scope(enum CXCursorKind kind)
{
    return kind == CXCursor_Namespace || kind == CXCursor_LinkageSpec ||
           kind == CXCursor_ClassDecl || kind == CXCursor_StructDecl ||
           kind == CXCursor_UnionDecl || kind == CXCursor_ClassTemplate ||
           kind == CXCursor_ClassTemplatePartialSpecialization || kind == CXCursor_FriendDecl;
}

/* Tables of numbers can be huge, and can lead to no function. */
static bool may_hold_addresses(CXCursor variable)
{
    CXType type = cursor_type(variable);
    while (kind_is_array(type.kind))
        type = clang_getArrayElementType(type);
    return (type.kind > CXType_LastBuiltin || type.kind < CXType_FirstBuiltin) &&
           !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable));
}

static bool has_body(const Tree *tree)
{
    const Node *last = tree_child(tree, tree->nodes, -1);
    return last && clang_isStatement(last->kind);
}

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, void *data)
{
    Collecting *c = data;
    bool is_function = kind_is_function(cursor.kind);
    bool wanted = is_function ? clang_isCursorDefinition(cursor)
                              : is_scope(cursor.kind) ||
                                    (cursor.kind == CXCursor_VarDecl && may_hold_addresses(cursor));
    if (!wanted || !symbols_file_of(c->symbols, cursor))
        return CXChildVisit_Continue;
    if (is_scope(cursor.kind))
        return CXChildVisit_Recurse;

    tree_build(&c->tree, cursor);
    if (is_function && !has_body(&c->tree))
        return CXChildVisit_Continue;
    g_autoptr(Function) function = measure_declaration(&c->tree, c->symbols);
    if (is_function || *function->references || *function->callees)
        g_variant_builder_add_value(&c->functions, function_to_variant(function));
    CXFile file;
    location_line(clang_getCursorLocation(cursor), &file);
    if (is_function)
        g_hash_table_add(c->code_files, file);
    return CXChildVisit_Continue;
}

static GVariant *skipped_ranges(CXTranslationUnit parsed, const Collecting *c)
{
    GVariantBuilder files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayau)"));
    GHashTableIter iter;
    void *file;
    for (g_hash_table_iter_init(&iter, c->code_files);
         g_hash_table_iter_next(&iter, &file, NULL);) {
        if (!symbols_file(c->symbols, file))
            continue;
        GVariantBuilder lines = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("au"));
        CXSourceRangeList *ranges = clang_getSkippedRanges(parsed, file);
        for (unsigned i = 0; i < ranges->count; i++) {
            g_variant_builder_add(&lines, "u",
                                  location_line(clang_getRangeStart(ranges->ranges[i]), NULL));
            g_variant_builder_add(&lines, "u",
                                  location_line(clang_getRangeEnd(ranges->ranges[i]), NULL));
        }
        clang_disposeSourceRangeList(ranges);
        g_variant_builder_add(&files, "(^ayau)", symbols_file(c->symbols, file), &lines);
    }
    return g_variant_builder_end(&files);
}

/* `prelude` is text to read first, or NULL. NULL when libclang gives no tree. */
static CXTranslationUnit parse(CXIndex index, const char *path, const char *const *flags,
                               bool portable_only, const char *prelude, enum CXErrorCode *status)
{
    g_autoptr(GPtrArray) args = flags_for_clang(flags, path, portable_only);
    strings_add(args, "-resource-dir=" CLANG_RESOURCE_DIR);
    struct CXUnsavedFile unsaved = {REPAIR_PRELUDE_PATH, prelude, prelude ? strlen(prelude) : 0};
    if (prelude)
        strings_add(args, "-include" REPAIR_PRELUDE_PATH);
    CXTranslationUnit parsed = NULL;
    *status = clang_parseTranslationUnit2(
        index, path, (const char **)args->pdata, (int)args->len, &unsaved, prelude != NULL,
        CXTranslationUnit_KeepGoing | CXTranslationUnit_DetailedPreprocessingRecord, &parsed);
    return parsed;
}

static void *copy_text(const void *text, void *data G_GNUC_UNUSED)
{
    return g_strdup(text);
}

static GVariant *strings_variant(const GPtrArray *strings)
{
    return g_variant_new_bytestring_array((const char *const *)strings->pdata, strings->len);
}

GVariant *unit_parse(const char *root, const char *file, const char *const *flags,
                     Preamble *preamble)
{
    g_autofree char *path = g_canonicalize_filename(file, root);
    g_autoptr(Symbols) symbols = symbols_new(root, flags_mean_cpp(flags, path));
    g_autoptr(GHashTable) code_files = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) inputs = strings_new();
    Collecting c = {symbols,
                    {0},
                    G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" FUNCTION_VARIANT)),
                    code_files,
                    inputs};

    /* The flag hides a preamble's declarations from visitors. */
    CXIndex index = clang_createIndex(true, false);
    CXTranslationUnit parsed = preamble ? preamble_parse(preamble, index, path) : NULL;
    if (parsed)
        g_ptr_array_extend(inputs, (GPtrArray *)preamble_inputs(preamble), copy_text, NULL);

    enum CXErrorCode status = CXError_Success;
    bool portable_only = false;
    if (!parsed)
        parsed = parse(index, path, flags, portable_only, NULL, &status);
    /* An unknown -march or -std gives no tree and no diagnostic. */
    if (!parsed && status != CXError_Crashed)
        parsed = parse(index, path, flags, portable_only = true, NULL, &status);
    g_autoptr(Diagnosis) diagnosis = diagnose(parsed);
    if (preamble && parsed && !diagnosis->errors)
        preamble_learn(preamble, parsed);
    if (diagnosis->prelude->len) {
        clang_disposeTranslationUnit(parsed);
        parsed = parse(index, path, flags, portable_only, diagnosis->prelude->str, &status);
    }

    const char *failure =
        status == CXError_Crashed ? "libclang crashed" : "libclang could not read it";
    if (parsed) {
        failure = "";
        g_hash_table_add(code_files, clang_getFile(parsed, path));
        clang_visitChildren(clang_getTranslationUnitCursor(parsed), collect, &c);
        inputs_list(parsed, diagnosis, root, flags, inputs);
    }
    GVariant *result = g_variant_new("(^ay@a" FUNCTION_VARIANT "@a(ayau)@aay@aayu)", failure,
                                     g_variant_builder_end(&c.functions),
                                     skipped_ranges(parsed, &c), strings_variant(inputs),
                                     strings_variant(diagnosis->missing), diagnosis->errors);
    g_free(c.tree.nodes);
    clang_disposeTranslationUnit(parsed);
    clang_disposeIndex(index);
    return g_variant_ref_sink(result);
}
