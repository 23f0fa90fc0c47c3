#include "source/header_graph.h"

#include "base/files.h"
#include "base/text.h"
#include "source/directives.h"

#include <string.h>

/* A header tests a macro of `other`. */
typedef struct {
    guint32 other;
    bool comes_first; /* in the preamble, `other` is read before that header ends */
} Dependence;

typedef struct {
    char *path, *text;
    bool is_system, has_code;
    Directives *directives;
    GArray *included; /* guint32 */
    GArray *dependences;
} Header;

struct HeaderGraph {
    char *root;
    GPtrArray *headers;    /* the first is the preamble's own text */
    GHashTable *numbers;   /* a file's identity -> its position, plus one */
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

static CXFile file_of(CXCursor cursor, unsigned *offset)
{
    CXFile file;
    clang_getFileLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, offset);
    return file;
}

/* The same in every parse, however the path is spelled. */
static void *identity_of(CXFile file)
{
    CXFileUniqueID id = {{0}};
    clang_getFileUniqueID(file, &id);
    return GSIZE_TO_POINTER(id.data[1] ^ id.data[0] << 48);
}

static gssize number_of(const HeaderGraph *graph, CXFile file)
{
    return file ? (gssize)g_hash_table_lookup(graph->numbers, identity_of(file)) - 1 : -1;
}

static bool is_system_file(const HeaderGraph *graph, CXFile file)
{
    g_autofree char *path = take_string(clang_getFileName(file));
    return g_str_has_prefix(path, "/usr/") && !path_below(path, graph->root);
}

static guint32 add_header(HeaderGraph *graph, CXFile file)
{
    if (number_of(graph, file) >= 0)
        return number_of(graph, file);

    Header *header = g_new(Header, 1);
    *header = (Header){.path = take_string(clang_getFileName(file)),
                       .included = g_array_new(false, false, sizeof(guint32)),
                       .dependences = g_array_new(false, false, sizeof(Dependence))};
    if (!g_file_get_contents(header->path, &header->text, NULL, NULL))
        header->text = g_strdup("");
    header->directives = directives_scan(header->text);
    header->is_system = is_system_file(graph, file);

    g_ptr_array_add(graph->headers, header);
    g_hash_table_insert(graph->numbers, identity_of(file), GUINT_TO_POINTER(graph->headers->len));
    return graph->headers->len - 1;
}

static void add_words(HeaderGraph *graph, const char *text)
{
    g_autoptr(GString) word = g_string_new(NULL);

    for (size_t length; text && *text; text += MAX(length, 1)) {
        length = identifier_length(text);
        g_string_append_len(g_string_truncate(word, 0), text, (gssize)length);
        if (length && !g_hash_table_contains(graph->mentioned, word->str))
            g_hash_table_add(graph->mentioned, g_strdup(word->str));
    }
}

typedef struct {
    HeaderGraph *graph;
    GHashTable *definers; /* a macro -> its header's position, plus one */
} Building;

static bool is_code(CXCursor cursor)
{
    if (cursor.kind == CXCursor_VarDecl)
        return !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor));
    return kind_is_function(cursor.kind) && clang_isCursorDefinition(cursor);
}

static enum CXChildVisitResult build(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, void *data)
{
    const Building *building = data;
    HeaderGraph *graph = building->graph;
    bool is_include = cursor.kind == CXCursor_InclusionDirective;
    bool is_define = cursor.kind == CXCursor_MacroDefinition;
    CXFile file = is_include || is_define || is_code(cursor) ? file_of(cursor, NULL) : NULL;
    if (!file)
        return CXChildVisit_Continue;

    guint32 number = add_header(graph, file);
    Header *header = graph->headers->pdata[number];
    if (is_include) {
        guint32 included = add_header(graph, clang_getIncludedFile(cursor));
        g_array_append_val(header->included, included);
    } else if (is_define) {
        g_hash_table_insert(building->definers, take_string(clang_getCursorSpelling(cursor)),
                            GUINT_TO_POINTER(number + 1));
    } else {
        header->has_code = !header->is_system;
    }
    return CXChildVisit_Continue;
}

static void add_dependences(const Building *building, guint32 number)
{
    const GPtrArray *headers = building->graph->headers;
    Header *header = headers->pdata[number];
    const GPtrArray *tested = header->directives->tested;

    for (guint i = 0; i < tested->len; i++) {
        size_t definer = tally_get(building->definers, tested->pdata[i]);
        if (definer <= 1 || definer - 1 == number)
            continue;

        /* A macro that its header takes back is a word to the headers that it includes. */
        const Header *other = headers->pdata[definer - 1];
        if ((header->is_system && other->is_system) ||
            strings_find(other->directives->undefined, tested->pdata[i]) >= 0)
            continue;

        Dependence dependence = {.other = definer - 1};
        g_array_append_val(header->dependences, dependence);
    }
}

/* Reads a header as the preprocessor would, with `macros` of the unit's own. Without those, it
 * notes the order in place of checking it. */
static bool enter(const HeaderGraph *graph, guint32 number, bool *is_read, const GPtrArray *macros)
{
    if (is_read[number])
        return true;
    is_read[number] = true;

    const Header *header = graph->headers->pdata[number];
    for (guint i = 0; macros && i < macros->len; i++)
        if (strstr(header->text, macros->pdata[i]))
            return false;
    for (guint i = 0; i < header->included->len; i++)
        if (!enter(graph, g_array_index(header->included, guint32, i), is_read, macros))
            return false;

    for (guint i = 0; i < header->dependences->len; i++) {
        Dependence *dependence = &g_array_index(header->dependences, Dependence, i);
        if (!macros)
            dependence->comes_first = is_read[dependence->other];
        if (dependence->comes_first != is_read[dependence->other])
            return false;
    }
    return true;
}

HeaderGraph *header_graph_new(CXTranslationUnit preamble, const char *root)
{
    HeaderGraph *graph = g_new(HeaderGraph, 1);
    *graph = (HeaderGraph){.root = g_strdup(root),
                           .headers = g_ptr_array_new_with_free_func((GDestroyNotify)header_free),
                           .numbers = g_hash_table_new(NULL, NULL),
                           .mentioned = string_map_new(NULL)};
    g_autofree char *path = take_string(clang_getTranslationUnitSpelling(preamble));
    add_header(graph, clang_getFile(preamble, path));

    g_autoptr(GHashTable) definers = string_map_new(NULL);
    Building building = {.graph = graph, .definers = definers};
    clang_visitChildren(clang_getTranslationUnitCursor(preamble), build, &building);
    for (guint32 number = 1; number < graph->headers->len; number++) {
        add_words(graph, ((Header *)graph->headers->pdata[number])->text);
        add_dependences(&building, number);
    }

    g_autofree bool *is_read = g_new0(bool, graph->headers->len);
    enter(graph, 0, is_read, NULL);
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
    const Header *header = graph->headers->pdata[number];
    if (is_read[number])
        return false;
    is_read[number] = true;

    for (guint i = 0; i < header->included->len; i++)
        if (leads_to_code(graph, g_array_index(header->included, guint32, i), is_read))
            return true;
    return header->has_code;
}

bool header_graph_has_code(const HeaderGraph *graph, size_t position)
{
    const GArray *included = ((Header *)graph->headers->pdata[0])->included;
    g_autofree bool *is_read = g_new0(bool, graph->headers->len);
    return position >= included->len ||
           leads_to_code(graph, g_array_index(included, guint32, position), is_read);
}

typedef struct {
    const HeaderGraph *graph;
    CXTranslationUnit parsed;
    bool *is_read;
    GHashTable *in_sight; /* clang's records of macros whose headers are read */
    bool has_included;
    GPtrArray *macros; /* that the unit has set or unset, and some header mentions */
    bool fits;
} Checking;

static void note_macro(Checking *c, const char *name)
{
    if (g_hash_table_contains(c->graph->mentioned, name) && strings_find(c->macros, name) < 0)
        strings_add(c->macros, name);
}

/* clang keeps no record of an #undef. */
static void note_undefs(Checking *c, CXFile file, size_t limit)
{
    size_t size = 0;
    const char *text = clang_getFileContents(c->parsed, file, &size);
    const char *end = text + MIN(size, limit);

    for (const char *at = text; text && (at = memmem(at, end - at, "undef", 5));) {
        at += strlen("undef");
        size_t blanks = strspn(at, " \t");
        g_autofree char *name = g_strndup(at + blanks, identifier_length(at + blanks));
        if (blanks)
            note_macro(c, name);
    }
}

static bool check_include(Checking *c, CXCursor cursor)
{
    CXFile included = clang_getIncludedFile(cursor);
    gssize number = number_of(c->graph, included);
    c->has_included = true;

    if (clang_Location_isFromMainFile(clang_getCursorLocation(cursor))) {
        unsigned offset;
        CXFile includer = file_of(cursor, &offset);
        note_undefs(c, includer, offset);
    }
    if (number >= 0)
        return enter(c->graph, number, c->is_read, c->macros);

    if (!is_system_file(c->graph, included))
        note_undefs(c, included, G_MAXSIZE);
    return true;
}

static void check_define(Checking *c, CXCursor cursor)
{
    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
    if (!c->has_included || !g_hash_table_contains(c->graph->mentioned, name))
        return;

    CXFile file = file_of(cursor, NULL);
    if (number_of(c->graph, file) < 0 && !is_system_file(c->graph, file))
        note_macro(c, name);
}

static bool check_use(Checking *c, CXCursor cursor)
{
    CXCursor definition = clang_getCursorReferenced(cursor);
    if (clang_Cursor_isNull(definition) || g_hash_table_contains(c->in_sight, definition.data[0]))
        return true;

    gssize number = number_of(c->graph, file_of(definition, NULL));
    if (number > 0 && !c->is_read[number])
        return ((Header *)c->graph->headers->pdata[number])->is_system &&
               is_system_file(c->graph, file_of(cursor, NULL));

    g_hash_table_add(c->in_sight, (void *)definition.data[0]);
    return true;
}

static enum CXChildVisitResult check(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, void *data)
{
    Checking *c = data;

    if (cursor.kind == CXCursor_InclusionDirective)
        c->fits &= check_include(c, cursor);
    else if (cursor.kind == CXCursor_MacroExpansion)
        c->fits &= check_use(c, cursor);
    else if (cursor.kind == CXCursor_MacroDefinition)
        check_define(c, cursor);
    return c->fits ? CXChildVisit_Continue : CXChildVisit_Break;
}

bool header_graph_fits(const HeaderGraph *graph, CXTranslationUnit parsed)
{
    g_autofree bool *is_read = g_new0(bool, graph->headers->len);
    g_autoptr(GHashTable) in_sight = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) macros = strings_new();
    Checking checking = {.graph = graph,
                         .parsed = parsed,
                         .is_read = is_read,
                         .in_sight = in_sight,
                         .macros = macros,
                         .fits = true};

    clang_visitChildren(clang_getTranslationUnitCursor(parsed), check, &checking);
    return checking.fits;
}
