#include "source/inputs.h"

#include "base/files.h"
#include "base/text.h"
#include "source/directives.h"
#include "source/flags.h"

#include <string.h>

typedef struct {
    CXTranslationUnit parsed;
    const char *const *flags;
    GPtrArray *inputs;
} Listing;

/* A header that is missing today changes the result on the day it appears. With the name "", any
 * header of those folders does. */
static void add_places_searched(const Listing *listing, const char *beside, const char *name)
{
    g_ptr_array_add(listing->inputs, g_build_filename(beside, name, NULL));
    g_ptr_array_add(listing->inputs, g_build_filename("/usr/include", name, NULL));
    g_ptr_array_add(listing->inputs, g_build_filename("/usr/local/include", name, NULL));

    for (const char *const *flag = listing->flags; *flag; flag++)
        if (flag_include_folder(*flag))
            g_ptr_array_add(listing->inputs,
                            g_build_filename(flag_include_folder(*flag), name, NULL));
}

/* The header that the text after "__has_include" asks for: "" when a macro names it, and NULL when
 * this is no question, as in defined(__has_include). */
static char *header_asked_for(const char *text)
{
    const char *at = text + identifier_length(text);
    at += strspn(at, " \t");
    if (*at++ != '(')
        return NULL;

    at += strspn(at, " \t");
    if (*at != '"' && *at != '<')
        return g_strdup("");
    return g_strndup(at + 1, strcspn(at + 1, "\">\n"));
}

static void add_file(CXFile file, CXSourceLocation *stack G_GNUC_UNUSED,
                     unsigned depth G_GNUC_UNUSED, void *data)
{
    static const char question[] = "__has_include";
    const Listing *listing = data;
    char *path = take_string(clang_getFileName(file));
    g_ptr_array_add(listing->inputs, path);

    /* The system's own headers ask for each other, and are replaced together. */
    if (g_str_has_prefix(path, "/usr/include/") || g_str_has_prefix(path, CLANG_RESOURCE_DIR))
        return;

    const char *text = clang_getFileContents(listing->parsed, file, NULL);
    for (const char *at = text; at && (at = strstr(at, question)); at++) {
        g_autofree char *folder = g_path_get_dirname(path);
        g_autofree char *header = header_asked_for(at + strlen(question));
        if (header)
            add_places_searched(listing, folder, header);
    }
}

void inputs_list(CXTranslationUnit parsed, const Diagnosis *diagnosis, const char *root,
                 const char *const *flags, GPtrArray *inputs)
{
    Listing listing = {.parsed = parsed, .flags = flags, .inputs = inputs};
    clang_getInclusions(parsed, add_file, &listing);

    for (guint i = 0; i < diagnosis->missing->len; i++)
        add_places_searched(&listing, diagnosis->missing_from->pdata[i],
                            diagnosis->missing->pdata[i]);

    /* A new header can hide an old one. The cache sees that by itself within the project. */
    for (; *flags; flags++) {
        const char *folder = flag_include_folder(*flags);
        if (folder && !path_below(folder, root) && !g_str_has_prefix(folder, "/usr/"))
            strings_add(inputs, folder);
    }
}
