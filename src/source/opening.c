#include "source/opening.h"

#include "base/text.h"

typedef struct {
    CXTranslationUnit parsed;
    Opening *opening;
} Reading;

static char *text_of(CXTranslationUnit parsed, CXCursor cursor)
{
    CXSourceRange extent = clang_getCursorExtent(cursor);
    CXFile file;
    unsigned start, end;
    clang_getFileLocation(clang_getRangeStart(extent), &file, NULL, NULL, &start);
    clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);

    size_t size = 0;
    const char *text = clang_getFileContents(parsed, file, &size);
    return start <= end && end <= size ? g_strndup(text + start, end - start) : g_strdup("");
}

static void add_include(const Reading *reading, CXCursor cursor)
{
    GPtrArray *includes = reading->opening->includes;
    CXFile header = clang_getIncludedFile(cursor);
    if (!header || (includes->len && !clang_isFileMultipleIncludeGuarded(reading->parsed, header)))
        return;

    g_autofree char *typed = text_of(reading->parsed, cursor);
    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
    g_autofree char *path = take_string(clang_getFileName(header));
    g_ptr_array_add(includes, g_str_has_suffix(typed, ">")
                                  ? g_strdup_printf("#include <%s>\n", name)
                                  : g_strdup_printf("#include \"%s\"\n", path));
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, void *data)
{
    const Reading *reading = data;
    bool is_define = cursor.kind == CXCursor_MacroDefinition && !reading->opening->includes->len;
    if ((!is_define && cursor.kind != CXCursor_InclusionDirective) ||
        !clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;

    if (is_define) {
        g_autofree char *definition = text_of(reading->parsed, cursor);
        g_string_append_printf(reading->opening->defines, "#define %s\n", definition);
    } else {
        add_include(reading, cursor);
    }
    return CXChildVisit_Continue;
}

Opening *opening_read(CXTranslationUnit parsed)
{
    Opening *opening = g_new(Opening, 1);
    *opening = (Opening){.defines = g_string_new(NULL), .includes = strings_new()};

    clang_visitChildren(clang_getTranslationUnitCursor(parsed), visit,
                        &(Reading){.parsed = parsed, .opening = opening});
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
