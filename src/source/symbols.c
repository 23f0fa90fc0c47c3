#include "source/symbols.h"

#include "base/files.h"
#include "base/text.h"

#include <string.h>

struct Symbols {
    const char *root;
    bool is_cpp;
    GHashTable *files; /* CXFile -> relative path, or NULL */
    GHashTable *keys;  /* clang's declaration node -> key */
};

Symbols *symbols_new(const char *project_root, bool is_cpp)
{
    Symbols *symbols = g_new(Symbols, 1);
    *symbols = (Symbols){project_root, is_cpp, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    if (!symbols)
        return;
    g_hash_table_unref(symbols->files);
    g_hash_table_unref(symbols->keys);

    g_free(symbols);
}

/* A worker meets the same headers in every unit, and resolving one takes many system calls. */
static const char *real_path(const char *path)
{
    static GHashTable *known;
    if (!known)
        known = string_map_new(g_free);
    if (!g_hash_table_contains(known, path))
        g_hash_table_insert(known, g_strdup(path), path_resolve(path, NULL));
    return g_hash_table_lookup(known, path);
}

const char *symbols_file(Symbols *symbols, CXFile file)
{
    void *relative = NULL;
    if (!file || g_hash_table_lookup_extended(symbols->files, file, NULL, &relative))
        return relative;
    g_autofree char *spelled = take_string(clang_getFileName(file));
    const char *real = real_path(spelled);
    g_autofree char *folded = g_canonicalize_filename(spelled, NULL);
    /* A link inside the project to a file outside it still belongs to the project. */
    const char *below = path_below(real, symbols->root);
    relative = g_strdup(below ? below : path_below(folded, symbols->root));
    g_hash_table_insert(symbols->files, file, relative);
    return relative;
}

const char *symbols_file_of(Symbols *symbols, CXCursor declaration)
{
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, NULL);
    return symbols_file(symbols, file);
}

/* The USR tells overloads apart. Without its prefix, an extern "C" function's is its C name. */
static char *cpp_identity(CXCursor declaration)
{
    g_autofree char *usr = take_string(clang_getCursorUSR(declaration));
    const char *scoped = strchr(usr, '@');
    if (!scoped)
        return take_string(clang_getCursorSpelling(declaration));
    const char *last = strrchr(usr, '@');
    bool is_c =
        !strchr(scoped, '#') && (last == scoped || (last == scoped + 2 && scoped[1] == 'F'));
    return g_strdup(is_c ? last + 1 : scoped);
}

static char *make_key(Symbols *symbols, CXCursor declaration)
{
    /* A call names a template's instance, and the definition is the template's. */
    for (int level = 0; symbols->is_cpp && level < 4; level++) {
        CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
        if (clang_Cursor_isNull(pattern) ||
            (clang_isCursorDefinition(declaration) &&
             !clang_equalLocations(clang_getCursorLocation(declaration),
                                   clang_getCursorLocation(clang_getCursorDefinition(pattern)))))
            break;
        declaration = pattern;
    }
    g_autofree char *identity = symbols->is_cpp ? cpp_identity(declaration)
                                                : take_string(clang_getCursorSpelling(declaration));
    if (clang_getCursorLinkage(declaration) == CXLinkage_External)
        return g_steal_pointer(&identity);
    /* USRs hold only a file's base name, so a/util.c and b/util.c would collide. */
    CXCursor definition = clang_getCursorDefinition(declaration);
    const char *file =
        symbols_file_of(symbols, clang_Cursor_isNull(definition) ? declaration : definition);
    return file ? g_strconcat(file, ":", identity, NULL) : g_steal_pointer(&identity);
}

const char *symbols_key(Symbols *symbols, CXCursor declaration)
{
    char *key = g_hash_table_lookup(symbols->keys, declaration.data[0]);
    if (!key)
        g_hash_table_insert(symbols->keys, (void *)declaration.data[0],
                            key = make_key(symbols, declaration));
    return key;
}

char *symbols_name(CXCursor declaration)
{
    GString *name = g_string_new(NULL);
    for (CXCursor at = declaration; clang_isDeclaration(at.kind);
         at = clang_getCursorSemanticParent(at)) {
        g_autofree char *part = take_string(clang_getCursorSpelling(at));
        if (at.kind == CXCursor_Constructor || at.kind == CXCursor_Destructor)
            part[strcspn(part, "<")] = '\0';
        if (!*part || *part == '(')
            continue;
        if (name->len)
            g_string_prepend(name, "::");
        g_string_prepend(name, part);
    }
    return g_string_free(name, false);
}

char *symbols_parameters(const Symbols *symbols, CXCursor function)
{
    if (!symbols->is_cpp)
        return g_strdup("");
    g_autofree char *name = take_string(clang_getCursorSpelling(function));
    g_autofree char *display = take_string(clang_getCursorDisplayName(function));
    return g_strconcat(g_str_has_prefix(display, name) ? display + strlen(name) : "",
                       clang_CXXMethod_isConst(function) ? " const" : "", NULL);
}
