#include "predict/source/cursor.h"

bool kind_is_function(enum CXCursorKind kind)
{
    return kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod ||
           kind == CXCursor_Constructor || kind == CXCursor_Destructor ||
           kind == CXCursor_ConversionFunction || kind == CXCursor_FunctionTemplate;
}

bool kind_is_variable(enum CXCursorKind kind)
{
    return kind == CXCursor_VarDecl || kind == CXCursor_ParmDecl;
}

bool kind_is_array(enum CXTypeKind kind)
{
    return kind == CXType_ConstantArray || kind == CXType_IncompleteArray ||
           kind == CXType_VariableArray || kind == CXType_DependentSizedArray;
}

bool kind_is_char(enum CXTypeKind kind)
{
    return kind == CXType_Char_S || kind == CXType_Char_U || kind == CXType_UChar ||
           kind == CXType_SChar;
}

CXType cursor_type(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

void *cursor_identity(CXCursor cursor)
{
    return (void *)cursor.data[0];
}

bool cursor_has_initializer(CXCursor variable)
{
    return !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable));
}

bool cursor_is_in_main_file(CXCursor cursor)
{
    return clang_Location_isFromMainFile(clang_getCursorLocation(cursor));
}

char *take_string(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = g_strdup(text ? text : "");

    clang_disposeString(string);
    return copy;
}

guint32 location_line(CXSourceLocation location, CXFile *file)
{
    unsigned line;
    clang_getExpansionLocation(location, file, &line, NULL, NULL);
    return line;
}
