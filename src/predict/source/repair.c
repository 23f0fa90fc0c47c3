#include "predict/source/repair.h"

#include "base/text.h"

#include <string.h>

/* How much of the text after an unknown name is looked at, in bytes and in tokens. */
#define LOOKAHEAD_BYTES 80
#define SHAPE_TOKENS 4

#define FIRST_CONSTANT_VALUE 1000

/* In rising order of evidence: one use as a type outweighs any number of uses as a value. */
typedef enum {
    STAND_IN_NONE,
    STAND_IN_VARIABLE,
    STAND_IN_CONSTANT,
    STAND_IN_TYPE,
    STAND_IN_ATTRIBUTE
} StandIn;

static bool has_lower_case(const char *name)
{
    return strpbrk(name, "abcdefghijklmnopqrstuvwxyz") != NULL;
}

/* The source that follows `name` at the place of a diagnostic, inside a macro's body too. */
static char *text_after(CXTranslationUnit parsed, CXSourceLocation location, const char *name)
{
    CXFile file;
    unsigned offset;
    clang_getSpellingLocation(location, &file, NULL, NULL, &offset);
    if (!file)
        return g_strdup("");

    size_t size = 0;
    const char *text = clang_getFileContents(parsed, file, &size);
    size_t name_end = offset + strlen(name);
    if (!text || name_end >= size || memcmp(text + offset, name, strlen(name)) != 0)
        return g_strdup("");

    return g_strndup(text + name_end, MIN(size - name_end, LOOKAHEAD_BYTES));
}

/* The first tokens of `text`, with each word as w and no blanks: " *p = q" gives "*w=w". */
static char *shape_of(const char *text)
{
    GString *shape = g_string_new(NULL);
    bool was_in_word = false;

    for (const char *at = text; *at && shape->len < SHAPE_TOKENS; at++) {
        bool in_word = g_ascii_isalpha(*at) || *at == '_' || (was_in_word && g_ascii_isdigit(*at));
        if (in_word && !was_in_word)
            g_string_append_c(shape, 'w');
        else if (!in_word && !g_ascii_isspace(*at))
            g_string_append_c(shape, *at);
        was_in_word = in_word;
    }
    return g_string_free(shape, false);
}

/* A name in capitals with the real type after it is an attribute: EXPORT int f(void). */
static StandIn stand_in_for_unknown_type(const char *name, const char *after)
{
    g_autofree char *shape = shape_of(after);
    bool type_follows = g_str_has_prefix(shape, "ww") || g_str_has_prefix(shape, "w*");

    if (type_follows && !has_lower_case(name) && !strstr(after, "const "))
        return STAND_IN_ATTRIBUTE;
    return STAND_IN_TYPE;
}

/* clang took the name for a value, but its spelling or what follows it may show a type. */
static bool looks_like_type(const char *name, const char *after)
{
    if (g_str_has_suffix(name, "_t"))
        return true;

    /* These are "T x", "(T *)", "T **", "T *x =" and "(T)x". */
    static const char *const type_shapes[] = {"w", "*)", "**", "*w=", ")w"};
    g_autofree char *shape = shape_of(after);
    for (size_t i = 0; i < G_N_ELEMENTS(type_shapes); i++)
        if (g_str_has_prefix(shape, type_shapes[i]))
            return true;

    /* "T *x" could be a product, so it takes a name like Buffer. */
    bool is_capitalized = has_lower_case(name) && !g_ascii_islower(*name);
    return is_capitalized && g_str_has_prefix(shape, "*w");
}

static StandIn stand_in_for_undeclared(const char *name, const char *after)
{
    if (looks_like_type(name, after))
        return STAND_IN_TYPE;
    return has_lower_case(name) ? STAND_IN_VARIABLE : STAND_IN_CONSTANT;
}

static StandIn stand_in_of(GHashTable *stand_ins, const char *name)
{
    return (StandIn)GPOINTER_TO_INT(g_hash_table_lookup(stand_ins, name));
}

static void propose_stand_in(GHashTable *stand_ins, const char *name, StandIn stand_in)
{
    if (stand_in > stand_in_of(stand_ins, name))
        g_hash_table_insert(stand_ins, g_strdup(name), GINT_TO_POINTER(stand_in));
}

static const char *underlying_type(const char *name)
{
    bool is_byte = strchr(name, '8') || strcasestr(name, "char");
    return is_byte ? "char" : "int";
}

static void write_prelude(GString *prelude, GHashTable *stand_ins)
{
    g_autoptr(GPtrArray) names = string_map_keys(stand_ins);

    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];

        switch (stand_in_of(stand_ins, name)) {
        case STAND_IN_ATTRIBUTE:
            g_string_append_printf(prelude, "#define %s\n", name);
            break;
        case STAND_IN_TYPE:
            g_string_append_printf(prelude, "typedef %s %s;\n", underlying_type(name), name);
            break;
        case STAND_IN_CONSTANT:
            /* The values are distinct, since they may label the cases of one switch. */
            g_string_append_printf(prelude, "enum { %s = %u };\n", name, FIRST_CONSTANT_VALUE + i);
            break;
        default:
            g_string_append_printf(prelude, "static int %s;\n", name);
        }
    }
}

static void add_missing_header(Diagnosis *diagnosis, const char *name, CXSourceLocation location)
{
    CXFile file;
    location_line(location, &file);
    g_autofree char *includer = take_string(clang_getFileName(file));

    strings_add(diagnosis->missing, name);
    g_ptr_array_add(diagnosis->missing_from, g_path_get_dirname(includer));
}

static void read_error(CXTranslationUnit parsed, CXDiagnostic diagnostic, Diagnosis *diagnosis,
                       GHashTable *stand_ins)
{
    g_autofree char *message = take_string(clang_getDiagnosticSpelling(diagnostic));
    const char *quote = strchr(message, '\'');
    if (!quote)
        return;

    g_autofree char *name = g_strndup(quote + 1, strcspn(quote + 1, "'"));
    CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);

    if (g_str_has_suffix(message, "file not found") && strings_find(diagnosis->missing, name) < 0) {
        add_missing_header(diagnosis, name, location);
    } else if (g_str_has_prefix(message, "unknown type name")) {
        g_autofree char *after = text_after(parsed, location, name);
        propose_stand_in(stand_ins, name, stand_in_for_unknown_type(name, after));
    } else if (g_str_has_prefix(message, "use of undeclared identifier")) {
        g_autofree char *after = text_after(parsed, location, name);
        propose_stand_in(stand_ins, name, stand_in_for_undeclared(name, after));
    }
}

Diagnosis *diagnosis_new(CXTranslationUnit parsed)
{
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis = (Diagnosis){
        .missing = strings_new(),
        .missing_from = strings_new(),
        .prelude = g_string_new(NULL),
    };
    if (!parsed)
        return diagnosis;

    g_autoptr(GHashTable) stand_ins = string_map_new(NULL);
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(parsed);
    unsigned count = clang_getNumDiagnosticsInSet(diagnostics);
    for (unsigned i = 0; i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            diagnosis->errors++;
            read_error(parsed, diagnostic, diagnosis, stand_ins);
        }
    }

    write_prelude(diagnosis->prelude, stand_ins);
    return diagnosis;
}

void diagnosis_free(Diagnosis *diagnosis)
{
    if (!diagnosis)
        return;

    g_ptr_array_unref(diagnosis->missing);
    g_ptr_array_unref(diagnosis->missing_from);
    g_string_free(diagnosis->prelude, true);
    g_free(diagnosis);
}
