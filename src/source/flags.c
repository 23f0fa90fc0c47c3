#include "source/flags.h"

#include "base/files.h"
#include "base/text.h"

#include <string.h>

#define MAX_RESPONSE_FILES 64

static const char *const path_flags[] = {"-I",        "-isystem", "-iquote",  "-idirafter",
                                         "-isysroot", "-include", "-imacros", "--sysroot="};
enum {
    N_FOLDER_FLAGS = 4
};

static const char *extension(const char *path)
{
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot + 1 : "";
}

bool file_is_cpp(const char *path)
{
    return text_in(extension(path), "cc cpp cxx c++ C hh hpp hxx");
}

bool file_is_source(const char *path)
{
    return text_in(extension(path), "c cc cpp cxx c++ C");
}

bool file_is_header(const char *path)
{
    return text_in(extension(path), "h hh hpp hxx");
}

GPtrArray *flags_split(const char *command)
{
    GPtrArray *words = strings_new();
    g_autoptr(GString) word = g_string_new(NULL);
    bool in_word = false;
    for (char quote = 0;; command++) {
        char c = *command;
        if (!c || (!quote && g_ascii_isspace(c))) {
            if (in_word)
                strings_add(words, word->str);
            if (!c)
                return words;
            g_string_truncate(word, 0);
            in_word = false;
            continue;
        }
        in_word = true;
        /* Before a letter or digit, a backslash separates the folders of a Windows path. */
        if (c == '\\' && quote != '\'' && command[1] && !g_ascii_isalnum(command[1]) &&
            !strchr("._", command[1]))
            g_string_append_c(word, *++command);
        else if (c == quote || (!quote && (c == '"' || c == '\'')))
            quote = quote ? '\0' : c;
        else
            g_string_append_c(word, c);
    }
}

static bool has_drive(const char *path)
{
    return g_ascii_isalpha(path[0]) && path[1] == ':';
}

static char *absolute_path(const char *path, const char *folder)
{
    g_autofree char *slashed = g_strdelimit(g_strdup(path), "\\", '/');
    if (has_drive(slashed))
        return g_strdup_printf("/%c%s", g_ascii_tolower(slashed[0]), slashed + 1);
    return path_resolve(slashed, folder);
}

static void insert_words(GPtrArray *args, guint at, char *const *words, guint count)
{
    for (guint i = 0; i < count; i++)
        g_ptr_array_insert(args, (gint)(at + i), g_strdup(words[i]));
}

/* Opens response files and -Wp, lists, and drops the -X... that only passes on the next word. */
static GPtrArray *expand(const GPtrArray *given, const char *folder, GPtrArray *warnings)
{
    g_autoptr(GPtrArray) args = strings_new();
    insert_words(args, 0, (char **)given->pdata, given->len);
    GPtrArray *expanded = strings_new();
    for (guint i = 0, response_files = 0; i < args->len; i++) {
        const char *arg = args->pdata[i];
        if (*arg == '@') {
            g_autofree char *path = absolute_path(arg + 1, folder);
            g_autofree char *text = NULL;
            if (++response_files > MAX_RESPONSE_FILES) {
                warning_add(warnings,
                            "%s: more than %d response files in one command; the rest are not read",
                            path, MAX_RESPONSE_FILES);
            } else if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                       g_file_get_contents(path, &text, NULL, NULL)) {
                g_autoptr(GPtrArray) words = flags_split(text);
                insert_words(args, i + 1, (char **)words->pdata, words->len);
            } else {
                warning_add(warnings,
                            "%s: the response file is gone, and its flags with it; configure the "
                            "build again",
                            path);
            }
        } else if (g_str_has_prefix(arg, "-Wp,")) {
            g_auto(GStrv) words = g_strsplit(arg + 4, ",", -1);
            insert_words(args, i + 1, words, g_strv_length(words));
        } else if (!text_in(arg, "-Xclang -Xpreprocessor")) {
            strings_add(expanded, arg);
        }
    }
    return expanded;
}

static bool is_language_flag(const char *flag)
{
    return text_in(flag, "-ansi -nostdinc -nostdinc++ -pthread -undef -trigraphs -funsigned-char "
                         "-fsigned-char -fshort-enums -fshort-wchar -fms-extensions -fdeclspec "
                         "-fblocks -ffreestanding -fgnu89-inline -fno-exceptions -fno-rtti");
}

static bool is_unportable_flag(const char *flag)
{
    return g_str_has_prefix(flag, "-std=") || g_str_has_prefix(flag, "--target=") ||
           (g_str_has_prefix(flag, "-m") &&
            g_regex_match_simple("^-m(32|64|arch=|cpu=|fpu=|sse|ssse|avx|bmi|aes|pclmul|fma|f16c|"
                                 "popcnt|lzcnt|sha$|altivec|vsx)",
                                 flag, 0, 0));
}

const char *flag_path(const char *flag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(path_flags); i++)
        if (g_str_has_prefix(flag, path_flags[i]))
            return flag + strlen(path_flags[i]);
    return NULL;
}

const char *flag_include_folder(const char *flag)
{
    for (size_t i = 0; i < N_FOLDER_FLAGS; i++)
        if (g_str_has_prefix(flag, path_flags[i]))
            return flag_path(flag);
    return NULL;
}

typedef struct {
    const char *other, *usual;
} Spelling;

/* Without their first character, which may be / or -. */
static const Spelling msvc_spellings[] = {{"external:I", "-isystem"},
                                          {"imsvc", "-isystem"},
                                          {"FI", "-include"},
                                          {"std:", "-std="},
                                          {"clang:", ""},
                                          {"TP", "-xc++"},
                                          {"TC", "-xc"},
                                          {"I", "-I"},
                                          {"D", "-D"},
                                          {"U", "-U"},
                                          {NULL, NULL}};

static const Spelling long_spellings[] = {{"--include-directory-after", "-idirafter"},
                                          {"--include-directory", "-I"},
                                          {"--include", "-include"},
                                          {"--imacros", "-imacros"},
                                          {"--define-macro", "-D"},
                                          {"--undefine-macro", "-U"},
                                          {"-cxx-isystem", "-isystem"},
                                          {NULL, NULL}};

static char *usual_spelling(const char *flag, bool is_msvc)
{
    for (const Spelling *s = msvc_spellings; is_msvc && *flag && strchr("/-", *flag) && s->other;
         s++)
        if (g_str_has_prefix(flag + 1, s->other))
            return g_strconcat(s->usual, flag + 1 + strlen(s->other), NULL);

    for (const Spelling *s = long_spellings; s->other; s++) {
        if (!g_str_has_prefix(flag, s->other))
            continue;
        const char *value = flag + strlen(s->other);
        if (*value != '-')
            return g_strconcat(s->usual, value + (*value == '='), NULL);
    }
    return g_strdup(flag);
}

/* The flag at `*at` as one word; `*at` moves past a value that stands apart. */
static char *join_value(const GPtrArray *args, guint *at, bool is_msvc)
{
    g_autofree char *flag = usual_spelling(args->pdata[*at], is_msvc);
    const char *next = *at + 1 < args->len ? args->pdata[*at + 1] : "";
    if (text_in(flag, "-target --target --sysroot")) {
        ++*at;
        return g_strconcat("--", flag + strspn(flag, "-"), "=", next, NULL);
    }
    if (text_in(flag, "-o -MF -MT -MQ -MJ -mllvm -Xlinker -Xassembler -include-pch")) {
        ++*at;
        return g_strdup("");
    }
    if (!text_in(flag, "-D -U -x") && g_strcmp0(flag_path(flag), "") != 0)
        return g_steal_pointer(&flag);
    ++*at;
    return *next ? g_strconcat(flag, next, NULL) : g_strdup("");
}

void flags_clean(const GPtrArray *given, const char *folder, GPtrArray *flags, GPtrArray *warnings)
{
    g_autoptr(GPtrArray) args = expand(given, folder, warnings);
    bool is_msvc = false;
    for (guint i = 0; i < args->len; i++) {
        g_autofree char *flag = join_value(args, &i, is_msvc);
        g_assert(flag);
        const char *path = flag_path(flag);
        if (path) {
            g_autofree char *absolute = absolute_path(path, folder);
            /* The file of -include may also lie on the include path. */
            bool searched = g_str_has_prefix(flag, "-include") && !g_path_is_absolute(path) &&
                            !has_drive(path) && !g_file_test(absolute, G_FILE_TEST_EXISTS);
            g_ptr_array_add(flags, g_strdup_printf("%.*s%s", (int)(path - flag), flag,
                                                   searched ? path : absolute));
        } else if (g_str_has_prefix(flag, "-D") || g_str_has_prefix(flag, "-U") ||
                   text_in(flag, "-xc -xc++") || is_language_flag(flag) ||
                   is_unportable_flag(flag)) {
            strings_add(flags, flag);
        } else if (g_str_equal(flag, "--driver-mode=cl")) {
            is_msvc = true;
        } else if (*flag != '-' && i < 3) {
            /* The compiler, perhaps after launchers such as ccache. */
            is_msvc |= g_regex_match_simple("(^|[/\\\\-])cl(\\.exe)?$", flag, G_REGEX_CASELESS, 0);
            if (g_regex_match_simple("(c|g|clang)\\+\\+[-.\\d]*(exe)?$", flag, 0, 0))
                strings_add(flags, "-xc++");
        }
    }
}

bool flags_mean_cpp(const char *const *flags, const char *file)
{
    bool is_cpp = file_is_cpp(file);
    for (; *flags; flags++)
        if (g_str_has_prefix(*flags, "-x"))
            is_cpp = g_str_equal(*flags, "-xc++");
    return is_cpp;
}

GPtrArray *flags_for_clang(const char *const *flags, const char *file, bool portable_only)
{
    bool is_cpp = flags_mean_cpp(flags, file);
    GPtrArray *args = flags_split("-w -ferror-limit=0 -fno-spell-checking -fbracket-depth=4096 "
                                  "-Wno-implicit-function-declaration -Wno-implicit-int "
                                  "-Wno-int-conversion -Wno-incompatible-function-pointer-types "
                                  "-Wno-return-mismatch -Wno-register -Wno-c++11-narrowing");
    strings_add(args, is_cpp ? "-xc++" : "-xc");
    for (; *flags; flags++) {
        bool other_language =
            g_str_has_prefix(*flags, "-std=") && is_cpp != (strstr(*flags, "++") != NULL);
        if (other_language || (portable_only && is_unportable_flag(*flags)))
            continue;
        /* The driver would swap the header for a precompiled one of another compiler. */
        if (g_str_has_prefix(*flags, "-include"))
            strings_add(args, "-Xclang");
        strings_add(args, *flags);
    }
    return args;
}
