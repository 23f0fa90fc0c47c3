#include "predict/source/directives.h"

#include "base/text.h"
#include "program/c_text.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

const char *include_name(const char *include)
{
    return include + 1;
}

bool include_is_quoted(const char *include)
{
    return *include == '"';
}

/* Reads on over continued lines, and stops at a slash, which may begin a comment. */
static void add_tested_names(GPtrArray *tested, const char *condition)
{
    const char *at = condition;

    while (*at && *at != '\n' && *at != '/') {
        size_t length = identifier_length(at);
        if (length) {
            g_ptr_array_add(tested, g_strndup(at, length));
            at += length;
        } else if (at[0] == '\\' && at[1] == '\n') {
            at += 2;
        } else {
            at++;
        }
    }
}

/* The condition of an #if or one of its kin, else NULL. */
static const char *directive_condition(const char *line)
{
    static const char *const conditionals[] = {"if", "ifdef", "ifndef", "elif"};

    for (size_t i = 0; i < G_N_ELEMENTS(conditionals); i++) {
        const char *condition = directive_argument(line, conditionals[i]);
        if (condition)
            return condition;
    }
    return NULL;
}

static void scan_directive(Directives *directives, const char *line)
{
    const char *header = directive_argument(line, "include");
    if (header && (*header == '"' || *header == '<')) {
        size_t name_length = strcspn(header + 1, "\">\r\n");
        g_ptr_array_add(directives->includes, g_strndup(header, 1 + name_length));
        return;
    }

    const char *defined = directive_argument(line, "define");
    if (defined) {
        g_ptr_array_add(directives->defined, g_strndup(defined, identifier_length(defined)));
        return;
    }

    const char *undefined = directive_argument(line, "undef");
    if (undefined) {
        g_ptr_array_add(directives->undefined, g_strndup(undefined, identifier_length(undefined)));
        return;
    }

    const char *condition = directive_condition(line);
    if (condition)
        add_tested_names(directives->tested, condition);
}

static bool has_body(const char *text)
{
    for (const char *at = strchr(text, ')'); at; at = strchr(at + 1, ')')) {
        const char *after = at + 1;
        if (after[strspn(after, " \t\r\n")] == '{')
            return true;
    }
    return false;
}

static bool looks_like_cpp(const char *text)
{
    return strstr(text, "\nclass ") || strstr(text, "\nnamespace ") || strstr(text, "\ntemplate");
}

Directives *directives_scan(const char *text)
{
    Directives *directives = g_new(Directives, 1);
    *directives = (Directives){
        .includes = strings_new(),
        .tested = strings_new(),
        .defined = strings_new(),
        .undefined = strings_new(),
        .has_body = has_body(text),
        .looks_like_cpp = looks_like_cpp(text),
        .is_harness = strstr(text, HARNESS_ENTRY_NAME) != NULL,
    };

    const char *line = text;
    if (g_str_has_prefix(line, BYTE_ORDER_MARK))
        line += strlen(BYTE_ORDER_MARK);

    while (*line) {
        if (line[strspn(line, " \t")] == '#')
            scan_directive(directives, line);

        line = strchrnul(line, '\n');
        if (*line)
            line++;
    }
    return directives;
}

Directives *directives_read(const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return directives_scan("");

    return directives_scan(text);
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
