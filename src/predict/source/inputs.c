#include "predict/source/inputs.h"

#include "base/files.h"
#include "base/text.h"
#include "predict/source/flags.h"
#include "program/c_text.h"

#include <string.h>

#define HAS_INCLUDE "__has_include"

typedef struct {
    CXTranslationUnit parsed;
    const char *const *flags;
    GPtrArray *inputs;
} InputList;

/* A header that is missing today changes the result on the day it appears. With the name "", any
 * header of those folders does. */
static void add_places_searched(const InputList *list, const char *includer_folder,
                                const char *name)
{
    g_ptr_array_add(list->inputs, g_build_filename(includer_folder, name, NULL));
    g_ptr_array_add(list->inputs, g_build_filename("/usr/include", name, NULL));
    g_ptr_array_add(list->inputs, g_build_filename("/usr/local/include", name, NULL));

    for (const char *const *flag = list->flags; *flag; flag++) {
        const char *folder = flag_include_folder(*flag);
        if (folder)
            g_ptr_array_add(list->inputs, g_build_filename(folder, name, NULL));
    }
}

/* The header that the text after "__has_include" asks for. It is "" when a macro names the header,
 * and NULL when there is no argument, as in defined(__has_include). */
static char *header_asked_for(const char *text)
{
    const char *at = text + identifier_length(text);
    at += strspn(at, " \t");
    if (*at != '(')
        return NULL;

    at++;
    at += strspn(at, " \t");
    if (*at != '"' && *at != '<')
        return g_strdup("");

    const char *name = at + 1;
    return g_strndup(name, strcspn(name, "\">\n"));
}

static void add_file(CXFile file, CXSourceLocation *stack G_GNUC_UNUSED,
                     unsigned depth G_GNUC_UNUSED, void *data)
{
    const InputList *list = data;
    char *path = take_string(clang_getFileName(file));
    g_ptr_array_add(list->inputs, path);

    /* The system's own headers ask for each other, and are replaced together. */
    if (g_str_has_prefix(path, "/usr/include/") || g_str_has_prefix(path, CLANG_RESOURCE_DIR))
        return;

    const char *text = clang_getFileContents(list->parsed, file, NULL);
    if (!text)
        return;

    for (const char *at = strstr(text, HAS_INCLUDE); at; at = strstr(at + 1, HAS_INCLUDE)) {
        g_autofree char *folder = g_path_get_dirname(path);
        g_autofree char *header = header_asked_for(at + strlen(HAS_INCLUDE));
        if (header)
            add_places_searched(list, folder, header);
    }
}

void inputs_list(CXTranslationUnit parsed, const Diagnosis *diagnosis, const char *root,
                 const char *const *flags, GPtrArray *inputs)
{
    InputList list = {.parsed = parsed, .flags = flags, .inputs = inputs};
    clang_getInclusions(parsed, add_file, &list);

    for (guint i = 0; i < diagnosis->missing->len; i++)
        add_places_searched(&list, diagnosis->missing_from->pdata[i], diagnosis->missing->pdata[i]);

    /* A new header can hide an old one. The cache sees that by itself within the project. */
    for (const char *const *flag = flags; *flag; flag++) {
        const char *folder = flag_include_folder(*flag);
        if (folder && !path_below(folder, root) && !g_str_has_prefix(folder, "/usr/"))
            strings_add(inputs, folder);
    }
}
