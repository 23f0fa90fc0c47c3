#include "predict/source/opening.h"

#include "base/text.h"

typedef struct {
    CXTranslationUnit parsed;
    Opening *opening;
} OpeningReader;

static char *cursor_text(CXTranslationUnit parsed, CXCursor cursor)
{
    CXSourceRange extent = clang_getCursorExtent(cursor);
    CXFile file;
    unsigned start, end;
    clang_getFileLocation(clang_getRangeStart(extent), &file, NULL, NULL, &start);
    clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);

    size_t size = 0;
    const char *text = clang_getFileContents(parsed, file, &size);
    if (start > end || end > size)
        return g_strdup("");
    return g_strndup(text + start, end - start);
}

static void add_include(const OpeningReader *reader, CXCursor cursor)
{
    GPtrArray *includes = reader->opening->includes;
    CXFile header = clang_getIncludedFile(cursor);
    if (!header)
        return;
    if (includes->len && !clang_isFileMultipleIncludeGuarded(reader->parsed, header))
        return;

    g_autofree char *directive = cursor_text(reader->parsed, cursor);
    if (g_str_has_suffix(directive, ">")) {
        g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
        strings_add_printf(includes, "#include <%s>\n", name);
    } else {
        g_autofree char *path = take_string(clang_getFileName(header));
        strings_add_printf(includes, "#include \"%s\"\n", path);
    }
}

static void add_define(const OpeningReader *reader, CXCursor cursor)
{
    g_autofree char *definition = cursor_text(reader->parsed, cursor);
    g_string_append_printf(reader->opening->defines, "#define %s\n", definition);
}

static enum CXChildVisitResult visit_directive(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                               void *data)
{
    const OpeningReader *reader = data;
    bool is_before_includes = reader->opening->includes->len == 0;

    if (cursor.kind == CXCursor_MacroDefinition && is_before_includes &&
        cursor_is_in_main_file(cursor))
        add_define(reader, cursor);
    else if (cursor.kind == CXCursor_InclusionDirective && cursor_is_in_main_file(cursor))
        add_include(reader, cursor);
    return CXChildVisit_Continue;
}

Opening *opening_read(CXTranslationUnit parsed)
{
    Opening *opening = g_new(Opening, 1);
    *opening = (Opening){.defines = g_string_new(NULL), .includes = strings_new()};

    OpeningReader reader = {.parsed = parsed, .opening = opening};
    clang_visitChildren(clang_getTranslationUnitCursor(parsed), visit_directive, &reader);
    return opening;
}

void opening_free(Opening *opening)
{
    if (!opening)
        return;

    g_string_free(opening->defines, true);
    g_ptr_array_unref(opening->includes);
    g_free(opening);
}
