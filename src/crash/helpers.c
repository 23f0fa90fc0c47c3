#include "crash/helpers.h"

#include <glib.h>

#define WIDTH "(8|16|24|32|64)"
#define VALUE                                                                                      \
    "([uisf]?_?(int)?" WIDTH "(_t)?|u?_?(bytes?|char|short|long|int|d?word|bits?|float|double))"
#define ENDIAN "_?(le|be)?_?"

/* read_u32, getLE16, ttUSHORT, le_to_u32, be32dec, sw32_, my_strnstr, Buffer::operator[] */
#define ACCESSOR                                                                                   \
    "(get|put|read|write|peek|load|store|swap|^tt|_to)" ENDIAN VALUE ENDIAN "$"                    \
    "|(^|_)(le|be)_?" WIDTH "(dec|enc)?$|" WIDTH "_to_(le|be)$"                                    \
    "|^_*[a-z]{1,5}_?(16|24|32|64)" ENDIAN "$"                                                     \
    "|(mem(cpy|move|set|cmp|chr|mem)|str[nl]?(case)?(len|cmp|cpy|cat|chr|str|dup))$"               \
    "|operator(\\[\\]|\\*|->)$"
#define ALLOCATOR "(alloc|free|dup)(_?(impl|array|zero|mem|wrapper|\\d+))?$"

#define CONSTRUCTOR "create|acquire|alloc(ate)?|clone"
#define REPORTER "x?(assert(ion)?|abort|fatal|panic|die|fail(ed|ure)?|unreachable|error)"
#define WORD(choices) "(^|[^a-z])(" choices ")([^a-z]|$)"

static bool matches(GRegex **compiled, const char *pattern, const char *text)
{
    if (g_once_init_enter(compiled))
        g_once_init_leave(compiled, g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL));
    return g_regex_match(*compiled, text, 0, NULL);
}

bool helper_is_accessor(const char *function)
{
    static GRegex *pattern;
    return matches(&pattern, ACCESSOR, function);
}

bool helper_is_allocator(const char *function)
{
    static GRegex *pattern;
    return matches(&pattern, ALLOCATOR, function);
}

/* With an underscore wherever a capital begins a word. */
static bool has_word(GRegex **compiled, const char *pattern, const char *function)
{
    g_autoptr(GString) words = g_string_new(NULL);

    for (const char *at = function; *at; at++) {
        if (at > function && g_ascii_isupper(*at) && g_ascii_islower(at[-1]))
            g_string_append_c(words, '_');
        g_string_append_c(words, *at);
    }
    return matches(compiled, pattern, words->str);
}

bool helper_is_constructor(const char *function)
{
    static GRegex *pattern;
    return has_word(&pattern, WORD(CONSTRUCTOR), function);
}

bool helper_is_reporter(const char *function)
{
    static GRegex *pattern;
    return has_word(&pattern, WORD(REPORTER), function);
}
