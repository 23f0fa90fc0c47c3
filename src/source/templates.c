#include "source/templates.h"

#include "base/text.h"
#include "source/directives.h"

#include <string.h>

char *template_header(const char *path, size_t *rank)
{
    static const char *const endings[] = {".h.prebuilt", ".h.generic", ".h.dist",  ".h.in",
                                          ".hin",        ".in.h",      "_h.in",    ".h.cmake.in",
                                          ".h.cmake",    ".h.cmakein", ".h.meson", ".h.acr"};
    for (*rank = 0; *rank < G_N_ELEMENTS(endings); ++*rank)
        if (g_str_has_suffix(path, endings[*rank]))
            return g_strdup_printf("%.*s.h", (int)(strlen(path) - strlen(endings[*rank])), path);
    return NULL;
}

bool header_is_standard(const char *name)
{
    g_autofree char *first = g_strndup(name, strcspn(name, "./"));
    if (name[strlen(first)] == '/')
        return text_in(first, "sys netinet arpa net linux asm bits");
    return text_in(
        first, "alloca assert byteswap complex ctype dirent dlfcn endian errno fcntl features fenv "
               "float fnmatch getopt glob grp iconv inttypes libgen limits locale malloc math "
               "memory netdb poll pthread pwd regex sched search semaphore setjmp signal stdalign "
               "stdarg stdatomic stdbool stddef stdint stdio stdlib string strings syslog "
               "termios time unistd utime wchar wctype");
}

/* HAVE_SYS_TYPES_H asks for sys/types.h. */
static bool system_has_header(const char *macro)
{
    static const char *const folders[] = {"/usr/include", "/usr/include/" MULTIARCH,
                                          CLANG_RESOURCE_DIR "/include"};
    g_autofree char *name = g_ascii_strdown(strstr(macro, "HAVE_") + 5, -1);
    name[strlen(name) - 2] = '.';
    for (int attempt = 0; attempt < 2; attempt++) {
        for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
            g_autofree char *path = g_build_filename(folders[i], name, NULL);
            if (g_file_test(path, G_FILE_TEST_EXISTS))
                return true;
        }
        if (strchr(name, '_'))
            *strchr(name, '_') = '/';
    }
    return false;
}

static bool has_word(const char *macro, const char *words)
{
    g_auto(GStrv) parts = g_strsplit(macro, "_", -1);
    for (char **part = parts; *part; part++)
        if (text_in(*part, words))
            return true;
    return false;
}

static bool is_off(const char *macro)
{
    return has_word(macro,
                    "WIN WIN32 WIN64 WINDOWS WINSOCK MSVC MINGW CYGWIN APPLE DARWIN MACOS OSX "
                    "BSD FREEBSD SOLARIS AIX HPUX VMS ANDROID DISABLE DISABLED NO NOT WITHOUT "
                    "BROKEN BIGENDIAN BIG DEBUG ONLY MINIMAL AMALGAMATION");
}

/* The value that a configure step would likely give the macro, or NULL for none. */
static const char *guess_value(const char *macro)
{
    if (*macro == '_' || is_off(macro))
        return NULL;
    if (has_word(macro, "SIZEOF") && !has_word(macro, "HAVE")) {
        if (has_word(macro, "LONG P T DOUBLE"))
            return "8";
        return has_word(macro, "CHAR") ? "1" : has_word(macro, "SHORT") ? "2" : "4";
    }
    const char *have = strstr(macro, "HAVE_");
    if (have && strlen(have) > 7 && g_str_has_suffix(macro, "_H"))
        return system_has_header(macro) ? "1" : NULL;
    return has_word(macro, "HAVE HAS ENABLE ENABLED USE WITH SUPPORT SUPPORTED STDC") ? "1" : NULL;
}

/* Replaces @NAME@ and ${NAME}: by a number in a directive, by a type in a declaration, and by
 * nothing where it stands for whole lines. */
static void append_substituted(GString *out, const char *line)
{
    bool in_directive = line[strspn(line, " \t")] == '#';
    for (const char *at = line; *at; at++) {
        size_t opening = *at == '@' ? 1 : g_str_has_prefix(at, "${") ? 2 : 0;
        size_t length = opening ? identifier_length(at + opening) : 0;
        if (!length || at[opening + length] != (opening == 1 ? '@' : '}')) {
            g_string_append_c(out, *at);
            continue;
        }
        g_autofree char *name = g_strndup(at + opening, length);
        const char *value = guess_value(name);
        if (in_directive)
            g_string_append(out, value                                    ? value
                                 : is_off(name) || has_word(name, "HAVE") ? "0"
                                                                          : "1");
        else if (strchr(at, ';'))
            g_string_append(out, "int");
        at += opening + length;
    }
    g_string_append_c(out, '\n');
}

static void fill_line(GString *out, const char *line)
{
    const char *boolean = directive_argument(line, "cmakedefine01");
    const char *optional = directive_argument(line, "cmakedefine");
    const char *undefined = directive_argument(line, "undef");
    const char *at = boolean     ? boolean
                     : optional  ? optional
                     : undefined ? undefined
                                 : directive_argument(line, "mesondefine");
    g_autofree char *macro = at ? g_strndup(at, identifier_length(at)) : NULL;
    const char *value = macro ? guess_value(macro) : NULL;
    if (value || boolean)
        g_string_append_printf(out, "#define %s %s\n", macro, value ? value : "0");
    else if (optional && strchr(optional, '"'))
        g_string_append_printf(out, "#define %s \"\"\n", macro);
    else
        append_substituted(out, macro && !undefined ? "" : line);
}

GString *template_fill(const char *text)
{
    GString *out = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        fill_line(out, *line);
    return out;
}

GString *template_invent_config(const GPtrArray *tested_names)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < tested_names->len; i++) {
        const char *macro = tested_names->pdata[i];
        const char *value = has_word(macro, "HAVE ENABLE SIZEOF STDC") ? guess_value(macro) : NULL;
        if (value)
            g_string_append_printf(out, "#ifndef %s\n#define %s %s\n#endif\n", macro, macro, value);
    }
    return out;
}
