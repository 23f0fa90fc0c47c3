#include "source/repair.h"

#include "base/text.h"

#include <string.h>

/* In rising order of evidence: one use as a type outweighs any number as a value. */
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
    size_t size = 0;
    clang_getSpellingLocation(location, &file, NULL, NULL, &offset);
    const char *text = file ? clang_getFileContents(parsed, file, &size) : NULL;
    size_t after = offset + strlen(name);
    if (!text || after >= size || memcmp(text + offset, name, strlen(name)) != 0)
        return g_strdup("");
    return g_strndup(text + after, MIN(size - after, 80));
}

/* The shape of what follows, with each word as w and no blanks: " *p = q" gives "*w=w". */
static char *shape_of(const char *text)
{
    GString *shape = g_string_new(NULL);
    for (bool in_word = false; *text && shape->len < 4; text++) {
        bool word = g_ascii_isalpha(*text) || *text == '_' || (in_word && g_ascii_isdigit(*text));
        if (word ? !in_word : !g_ascii_isspace(*text))
            g_string_append_c(shape, word ? 'w' : *text);
        in_word = word;
    }
    return g_string_free(shape, false);
}

static StandIn stand_in_for(const char *name, bool used_as_type, const char *after)
{
    g_autofree char *shape = shape_of(after);
    if (used_as_type) {
        /* EXPORT int f(void) */
        bool type_follows = g_str_has_prefix(shape, "ww") || g_str_has_prefix(shape, "w*");
        return type_follows && !has_lower_case(name) && !strstr(after, "const ")
                   ? STAND_IN_ATTRIBUTE
                   : STAND_IN_TYPE;
    }
    if (*shape == 'w' || g_str_has_prefix(shape, "*)") || g_str_has_prefix(shape, "**") ||
        g_str_has_prefix(shape, "*w=") || g_str_has_prefix(shape, ")w") ||
        g_str_has_suffix(name, "_t") ||
        (has_lower_case(name) && !g_ascii_islower(*name) && g_str_has_prefix(shape, "*w")))
        return STAND_IN_TYPE;
    return has_lower_case(name) ? STAND_IN_VARIABLE : STAND_IN_CONSTANT;
}

static void write_prelude(GString *prelude, GHashTable *stand_ins)
{
    g_autoptr(GPtrArray) names = string_map_keys(stand_ins);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        switch ((StandIn)GPOINTER_TO_INT(g_hash_table_lookup(stand_ins, name))) {
        case STAND_IN_ATTRIBUTE:
            g_string_append_printf(prelude, "#define %s\n", name);
            break;
        case STAND_IN_TYPE:
            g_string_append_printf(prelude, "typedef %s %s;\n",
                                   strchr(name, '8') || strcasestr(name, "char") ? "char" : "int",
                                   name);
            break;
        case STAND_IN_CONSTANT: /* distinct, since they may label the cases of one switch */
            g_string_append_printf(prelude, "enum { %s = %u };\n", name, 1000 + i);
            break;
        default:
            g_string_append_printf(prelude, "static int %s;\n", name);
        }
    }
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
    bool as_type = g_str_has_prefix(message, "unknown type name");
    if (g_str_has_suffix(message, "file not found") && strings_find(diagnosis->missing, name) < 0) {
        CXFile file;
        location_line(location, &file);
        g_autofree char *includer = take_string(clang_getFileName(file));
        strings_add(diagnosis->missing, name);
        g_ptr_array_add(diagnosis->missing_from, g_path_get_dirname(includer));
    } else if (as_type || g_str_has_prefix(message, "use of undeclared identifier")) {
        g_autofree char *after = text_after(parsed, location, name);
        StandIn stand_in = stand_in_for(name, as_type, after);
        if ((int)stand_in > GPOINTER_TO_INT(g_hash_table_lookup(stand_ins, name)))
            g_hash_table_insert(stand_ins, g_steal_pointer(&name), GINT_TO_POINTER(stand_in));
    }
}

Diagnosis *diagnose(CXTranslationUnit parsed)
{
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis = (Diagnosis){0, strings_new(), strings_new(), g_string_new(NULL)};
    g_autoptr(GHashTable) stand_ins = string_map_new(NULL);
    CXDiagnosticSet all = parsed ? clang_getDiagnosticSetFromTU(parsed) : NULL;
    for (unsigned i = 0, count = clang_getNumDiagnosticsInSet(all); i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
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
