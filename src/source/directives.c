#include "source/directives.h"

#include "base/text.h"

#include <string.h>

size_t identifier_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    return length;
}

const char *directive_argument(const char *line, const char *name)
{
    line += strspn(line, " \t");
    if (*line++ != '#')
        return NULL;
    line += strspn(line, " \t");
    size_t length = strlen(name);
    if (identifier_length(line) != length || strncmp(line, name, length) != 0)
        return NULL;
    return line + length + strspn(line + length, " \t");
}

static void add_tested_names(GPtrArray *tested, const char *at)
{
    for (; *at && *at != '\n' && *at != '/'; at++) {
        size_t length = identifier_length(at);
        if (length) {
            g_ptr_array_add(tested, g_strndup(at, length));
            at += length - 1;
        } else if (*at == '\\' && at[1] == '\n') {
            at++;
        }
    }
}

static void scan_directive(Directives *directives, const char *line)
{
    const char *at;
    if ((at = directive_argument(line, "include")) && (*at == '"' || *at == '<'))
        g_ptr_array_add(directives->includes, g_strndup(at, 1 + strcspn(at + 1, "\">\r\n")));
    else if ((at = directive_argument(line, "define")))
        g_ptr_array_add(directives->defined, g_strndup(at, identifier_length(at)));
    else if ((at = directive_argument(line, "undef")))
        g_ptr_array_add(directives->undefined, g_strndup(at, identifier_length(at)));
    else if ((at = directive_argument(line, "if")) || (at = directive_argument(line, "ifdef")) ||
             (at = directive_argument(line, "ifndef")) || (at = directive_argument(line, "elif")))
        add_tested_names(directives->tested, at);
}

static bool has_body(const char *text)
{
    for (const char *at = text; (at = strchr(at, ')')); at++)
        if (at[1 + strspn(at + 1, " \t\r\n")] == '{')
            return true;
    return false;
}

Directives *directives_scan(const char *text)
{
    Directives *directives = g_new(Directives, 1);
    *directives =
        (Directives){.includes = strings_new(),
                     .tested = strings_new(),
                     .defined = strings_new(),
                     .undefined = strings_new(),
                     .has_body = has_body(text),
                     .looks_like_cpp = strstr(text, "\nclass ") || strstr(text, "\nnamespace ") ||
                                       strstr(text, "\ntemplate"),
                     .is_harness = strstr(text, "LLVMFuzzerTestOneInput") != NULL};
    const char *line = g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text;
    for (; *line; line += *line == '\n') {
        if (line[strspn(line, " \t")] == '#')
            scan_directive(directives, line);
        line = strchrnul(line, '\n');
    }
    return directives;
}

Directives *directives_read(const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *text = NULL;
    return directives_scan(g_file_get_contents(path, &text, NULL, NULL) ? text : "");
}

void directives_free(Directives *directives)
{
    if (!directives)
        return;
    g_ptr_array_unref(directives->includes);
    g_ptr_array_unref(directives->tested);
    g_ptr_array_unref(directives->defined);
    g_ptr_array_unref(directives->undefined);
    g_free(directives);
}
