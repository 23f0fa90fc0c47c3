#include "predict/source/header_graph.h"

#include "base/files.h"
#include "base/text.h"
#include "predict/source/directives.h"
#include "program/c_text.h"

#include <string.h>

/* Headers are numbered in the order in which they are met, after the preamble's own text. */
#define PREAMBLE_TEXT 0
#define NOT_IN_GRAPH (-1)

/* A header tests a macro that another header defines. */
typedef struct {
    guint32 definer;
    bool comes_first; /* in the preamble, the definer is entered before the testing header ends */
} Dependence;

typedef struct {
    char *path, *text;
    bool is_system, has_code;
    Directives *directives;
    GArray *included;    /* guint32: numbers of headers */
    GArray *dependences; /* Dependence */
} Header;

struct HeaderGraph {
    char *root;
    GPtrArray *headers;    /* by number */
    GHashTable *numbers;   /* a file's identity -> its number, plus one */
    GHashTable *mentioned; /* every word of every header */
};

static void header_free(Header *header)
{
    g_free(header->path);
    g_free(header->text);
    directives_free(header->directives);
    g_array_unref(header->included);
    g_array_unref(header->dependences);
    g_free(header);
}

static Header *header_at(const HeaderGraph *graph, size_t number)
{
    return graph->headers->pdata[number];
}

static CXFile cursor_file(CXCursor cursor, unsigned *offset)
{
    CXFile file;
    clang_getFileLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, offset);
    return file;
}

/* The same in every parse, however the path is spelled. */
static void *file_identity(CXFile file)
{
    CXFileUniqueID id = {{0}};
    clang_getFileUniqueID(file, &id);

    guint64 device = id.data[0];
    guint64 inode = id.data[1];
    return GSIZE_TO_POINTER(inode ^ (device << 48));
}

/* The tables hold numbers plus one, so that an absent key gives NOT_IN_GRAPH. */
static gssize look_up_number(GHashTable *table, const void *key)
{
    return (gssize)g_hash_table_lookup(table, key) - 1;
}

static gssize header_number(const HeaderGraph *graph, CXFile file)
{
    if (!file)
        return NOT_IN_GRAPH;
    return look_up_number(graph->numbers, file_identity(file));
}

static bool is_system_file(const HeaderGraph *graph, CXFile file)
{
    g_autofree char *path = take_string(clang_getFileName(file));
    return g_str_has_prefix(path, "/usr/") && !path_below(path, graph->root);
}

/* Returns the header's number, also when it is known already. */
static guint32 add_header(HeaderGraph *graph, CXFile file)
{
    gssize known = header_number(graph, file);
    if (known != NOT_IN_GRAPH)
        return known;

    Header *header = g_new(Header, 1);
    *header = (Header){
        .path = take_string(clang_getFileName(file)),
        .is_system = is_system_file(graph, file),
        .included = g_array_new(false, false, sizeof(guint32)),
        .dependences = g_array_new(false, false, sizeof(Dependence)),
    };
    if (!g_file_get_contents(header->path, &header->text, NULL, NULL))
        header->text = g_strdup("");
    header->directives = directives_scan(header->text);

    guint32 number = graph->headers->len;
    g_ptr_array_add(graph->headers, header);
    g_hash_table_insert(graph->numbers, file_identity(file), GUINT_TO_POINTER(number + 1));
    return number;
}

static void add_words(HeaderGraph *graph, const char *text)
{
    g_autoptr(GString) word = g_string_new(NULL);

    const char *at = text;
    while (*at) {
        size_t length = identifier_length(at);
        if (!length) {
            at++;
            continue;
        }

        g_string_truncate(word, 0);
        g_string_append_len(word, at, (gssize)length);
        if (!g_hash_table_contains(graph->mentioned, word->str))
            g_hash_table_add(graph->mentioned, g_strdup(word->str));
        at += length;
    }
}

typedef struct {
    HeaderGraph *graph;
    GHashTable *definers; /* a macro -> the number of the header that defines it last, plus one */
} GraphBuilder;

static bool is_code(CXCursor cursor)
{
    if (cursor.kind == CXCursor_VarDecl)
        return cursor_has_initializer(cursor);
    return kind_is_function(cursor.kind) && clang_isCursorDefinition(cursor);
}

static enum CXChildVisitResult add_cursor(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          void *data)
{
    const GraphBuilder *builder = data;
    HeaderGraph *graph = builder->graph;
    bool is_include = cursor.kind == CXCursor_InclusionDirective;
    bool is_define = cursor.kind == CXCursor_MacroDefinition;
    if (!is_include && !is_define && !is_code(cursor))
        return CXChildVisit_Continue;

    CXFile file = cursor_file(cursor, NULL);
    if (!file)
        return CXChildVisit_Continue;

    guint32 number = add_header(graph, file);
    Header *header = header_at(graph, number);
    if (is_include) {
        guint32 included = add_header(graph, clang_getIncludedFile(cursor));
        g_array_append_val(header->included, included);
    } else if (is_define) {
        char *macro = take_string(clang_getCursorSpelling(cursor));
        g_hash_table_insert(builder->definers, macro, GUINT_TO_POINTER(number + 1));
    } else {
        header->has_code = !header->is_system;
    }
    return CXChildVisit_Continue;
}

static void add_dependences(const GraphBuilder *builder, guint32 number)
{
    Header *header = header_at(builder->graph, number);
    const GPtrArray *tested = header->directives->tested;

    for (guint i = 0; i < tested->len; i++) {
        const char *macro = tested->pdata[i];
        gssize definer = look_up_number(builder->definers, macro);
        if (definer == NOT_IN_GRAPH || definer == PREAMBLE_TEXT || definer == number)
            continue;

        const Header *defining = header_at(builder->graph, definer);
        if (header->is_system && defining->is_system)
            continue;

        /* A macro that its header undefines again is meant only for what that header includes. */
        if (strings_find(defining->directives->undefined, macro) >= 0)
            continue;

        Dependence dependence = {.definer = definer};
        g_array_append_val(header->dependences, dependence);
    }
}

/* Walks the includes depth first, as the preprocessor did, to set each Dependence.comes_first. */
static void record_order(const HeaderGraph *graph, guint32 number, bool *is_read)
{
    if (is_read[number])
        return;
    is_read[number] = true;

    const Header *header = header_at(graph, number);
    for (guint i = 0; i < header->included->len; i++)
        record_order(graph, g_array_index(header->included, guint32, i), is_read);

    for (guint i = 0; i < header->dependences->len; i++) {
        Dependence *dependence = &g_array_index(header->dependences, Dependence, i);
        dependence->comes_first = is_read[dependence->definer];
    }
}

HeaderGraph *header_graph_new(CXTranslationUnit preamble, const char *root)
{
    HeaderGraph *graph = g_new(HeaderGraph, 1);
    *graph = (HeaderGraph){
        .root = g_strdup(root),
        .headers = g_ptr_array_new_with_free_func((GDestroyNotify)header_free),
        .numbers = g_hash_table_new(NULL, NULL),
        .mentioned = string_map_new(NULL),
    };

    g_autofree char *path = take_string(clang_getTranslationUnitSpelling(preamble));
    add_header(graph, clang_getFile(preamble, path));

    g_autoptr(GHashTable) definers = string_map_new(NULL);
    GraphBuilder builder = {.graph = graph, .definers = definers};
    clang_visitChildren(clang_getTranslationUnitCursor(preamble), add_cursor, &builder);

    for (guint32 number = PREAMBLE_TEXT + 1; number < graph->headers->len; number++) {
        add_words(graph, header_at(graph, number)->text);
        add_dependences(&builder, number);
    }

    g_autofree bool *is_read = g_new0(bool, graph->headers->len);
    record_order(graph, PREAMBLE_TEXT, is_read);
    return graph;
}

void header_graph_free(HeaderGraph *graph)
{
    if (!graph)
        return;

    g_free(graph->root);
    g_ptr_array_unref(graph->headers);
    g_hash_table_unref(graph->numbers);
    g_hash_table_unref(graph->mentioned);
    g_free(graph);
}

static bool leads_to_code(const HeaderGraph *graph, guint32 number, bool *is_read)
{
    if (is_read[number])
        return false;
    is_read[number] = true;

    const Header *header = header_at(graph, number);
    for (guint i = 0; i < header->included->len; i++)
        if (leads_to_code(graph, g_array_index(header->included, guint32, i), is_read))
            return true;
    return header->has_code;
}

bool header_graph_has_code(const HeaderGraph *graph, size_t position)
{
    const GArray *included = header_at(graph, PREAMBLE_TEXT)->included;
    if (position >= included->len)
        return true;

    g_autofree bool *is_read = g_new0(bool, graph->headers->len);
    return leads_to_code(graph, g_array_index(included, guint32, position), is_read);
}

/* Replays a unit's directives in order, as if there were no preamble. */
typedef struct {
    const HeaderGraph *graph;
    CXTranslationUnit parsed;
    bool *is_read;              /* by number: has the unit included that header by now? */
    GHashTable *visible_macros; /* clang's records of used macros whose headers are read */
    GPtrArray *own_macros;      /* those that the unit set or unset, and some header mentions */
    bool has_included;
    bool fits;
} Replay;

static void note_own_macro(Replay *replay, const char *name)
{
    if (!g_hash_table_contains(replay->graph->mentioned, name))
        return;

    if (strings_find(replay->own_macros, name) < 0)
        strings_add(replay->own_macros, name);
}

/* clang keeps no record of an #undef, so this searches the file's first `limit` bytes. */
static void note_undefs(Replay *replay, CXFile file, size_t limit)
{
    static const char keyword[] = "undef";
    size_t size = 0;
    const char *text = clang_getFileContents(replay->parsed, file, &size);
    if (!text)
        return;

    const char *end = text + MIN(size, limit);
    const char *at = text;
    while ((at = memmem(at, end - at, keyword, strlen(keyword)))) {
        at += strlen(keyword);
        size_t blanks = strspn(at, " \t");
        if (!blanks)
            continue;

        g_autofree char *name = g_strndup(at + blanks, identifier_length(at + blanks));
        note_own_macro(replay, name);
    }
}

/* The walk of record_order, from one of the unit's includes. False when a header mentions a macro
 * of the unit's own, or meets a header that it depends on in another order. */
static bool replay_header(Replay *replay, guint32 number)
{
    if (replay->is_read[number])
        return true;
    replay->is_read[number] = true;

    const Header *header = header_at(replay->graph, number);
    for (guint i = 0; i < replay->own_macros->len; i++)
        if (strstr(header->text, replay->own_macros->pdata[i]))
            return false;

    for (guint i = 0; i < header->included->len; i++)
        if (!replay_header(replay, g_array_index(header->included, guint32, i)))
            return false;

    for (guint i = 0; i < header->dependences->len; i++) {
        const Dependence *dependence = &g_array_index(header->dependences, Dependence, i);
        if (dependence->comes_first != replay->is_read[dependence->definer])
            return false;
    }
    return true;
}

static bool replay_include(Replay *replay, CXCursor cursor)
{
    replay->has_included = true;

    if (cursor_is_in_main_file(cursor)) {
        unsigned offset;
        CXFile includer = cursor_file(cursor, &offset);
        note_undefs(replay, includer, offset);
    }

    CXFile included = clang_getIncludedFile(cursor);
    gssize number = header_number(replay->graph, included);
    if (number != NOT_IN_GRAPH)
        return replay_header(replay, number);

    if (!is_system_file(replay->graph, included))
        note_undefs(replay, included, G_MAXSIZE);
    return true;
}

/* Macros before the first include do not count, since the preamble starts with the same ones. */
static void replay_define(Replay *replay, CXCursor cursor)
{
    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
    if (!replay->has_included || !g_hash_table_contains(replay->graph->mentioned, name))
        return;

    CXFile file = cursor_file(cursor, NULL);
    if (header_number(replay->graph, file) == NOT_IN_GRAPH && !is_system_file(replay->graph, file))
        note_own_macro(replay, name);
}

/* False when only the preamble makes the macro known here. */
static bool replay_expansion(Replay *replay, CXCursor cursor)
{
    const HeaderGraph *graph = replay->graph;
    CXCursor definition = clang_getCursorReferenced(cursor);
    if (clang_Cursor_isNull(definition))
        return true;
    if (g_hash_table_contains(replay->visible_macros, cursor_identity(definition)))
        return true;

    gssize definer = header_number(graph, cursor_file(definition, NULL));
    bool is_from_header = definer != NOT_IN_GRAPH && definer != PREAMBLE_TEXT;
    if (is_from_header && !replay->is_read[definer])
        return header_at(graph, definer)->is_system &&
               is_system_file(graph, cursor_file(cursor, NULL));

    g_hash_table_add(replay->visible_macros, cursor_identity(definition));
    return true;
}

static enum CXChildVisitResult replay_cursor(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                             void *data)
{
    Replay *replay = data;

    bool fits = true;
    if (cursor.kind == CXCursor_InclusionDirective)
        fits = replay_include(replay, cursor);
    else if (cursor.kind == CXCursor_MacroExpansion)
        fits = replay_expansion(replay, cursor);
    else if (cursor.kind == CXCursor_MacroDefinition)
        replay_define(replay, cursor);

    if (!fits)
        replay->fits = false;
    return replay->fits ? CXChildVisit_Continue : CXChildVisit_Break;
}

bool header_graph_fits(const HeaderGraph *graph, CXTranslationUnit parsed)
{
    g_autofree bool *is_read = g_new0(bool, graph->headers->len);
    g_autoptr(GHashTable) visible_macros = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) own_macros = strings_new();
    Replay replay = {
        .graph = graph,
        .parsed = parsed,
        .is_read = is_read,
        .visible_macros = visible_macros,
        .own_macros = own_macros,
        .fits = true,
    };

    clang_visitChildren(clang_getTranslationUnitCursor(parsed), replay_cursor, &replay);
    return replay.fits;
}
