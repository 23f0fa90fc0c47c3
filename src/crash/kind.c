#include "crash/kind.h"

#include <string.h>

/* Any build reports a fatal signal, so the lines for that name no sanitizer. */
static const struct {
    const char *text, *sanitizer;
} openers[] = {
    {"ERROR: AddressSanitizer: ", "asan"},
    {"ERROR: HWAddressSanitizer: ", "hwasan"},
    {"ERROR: LeakSanitizer: ", "leak"},
    {"ERROR: MemorySanitizer: ", "msan"},
    {"WARNING: MemorySanitizer: ", "msan"},
    {"ERROR: ThreadSanitizer: ", "tsan"},
    {"WARNING: ThreadSanitizer: ", "tsan"},
    {"ERROR: UndefinedBehaviorSanitizer: ", ""},
    {"ERROR: libFuzzer: ", ""},
    {"ERROR: vpfuzz: ", ""},
};

/* Messages whose first word is not their kind. The kinds are those of the sanitizers' summaries. */
static const struct {
    const char *message, *kind;
} phrases[] = {
    {"attempting free", "bad-free"},
    {"attempting double-free", "double-free"},
    {"attempting to call malloc_usable_size", "bad-malloc_usable_size"},
    {"detected memory leaks", "memory-leak"},
    {"deadly signal", "deadly-signal"},
    {"requested allocation size", "allocation-size-too-big"},
    {"calloc parameters overflow", "calloc-overflow"},
    {"reallocarray parameters overflow", "reallocarray-overflow"},
    {"pvalloc parameters overflow", "pvalloc-overflow"},
    {"allocator is out of memory", "out-of-memory"},
    {"allocator is trying to allocate", "out-of-memory"},
    {"out of memory", "out-of-memory"},
    {"specified RSS limit exceeded", "rss-limit-exceeded"},
    {"invalid allocation alignment", "invalid-allocation-alignment"},
    {"invalid alignment requested", "invalid-allocation-alignment"},
    {"fuzz target exited", "fuzz-target-exited"},
    {"fuzz target overwrites", "overwrites-const-input"},
    {"data race", "data-race"},
    {"race on", "data-race"},
    {"thread leak", "thread-leak"},
    {"double lock", "double-lock"},
    {"destroy of a locked mutex", "locked-mutex-destroyed"},
    {"use of an invalid mutex", "invalid-mutex"},
    {"unlock of an unlocked mutex", "bad-unlock"},
    {"read lock of", "bad-read-lock"},
    {"read unlock of", "bad-read-unlock"},
    {"signal-unsafe call", "signal-unsafe-call"},
    {"signal handler spoils errno", "signal-handler-spoils-errno"},
};

static char *sanitizer_kind(const char *message)
{
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        if (g_str_has_prefix(message, phrases[i].message))
            return g_strdup(phrases[i].kind);

    return g_strndup(message, strcspn(message, " :"));
}

/* UBSan's message up to its first value: "shift exponent 40 is ..." gives "shift-exponent". */
static char *undefined_behaviour_kind(const char *message)
{
    size_t length = strcspn(message, ":'0123456789");
    while (length && strchr(" -", message[length - 1]))
        length--;

    if (!length)
        return g_strdup("undefined-behavior");
    return g_strdelimit(g_strndup(message, length), " ", '-');
}

char *kind_of_opener(const char *line)
{
    /* UBSan has a line number before the mark, where Go's "panic: runtime error: " has a letter. */
    const char *mark = strstr(line, UNDEFINED_BEHAVIOUR_MARK);
    if (mark && mark > line && !g_ascii_isalpha(mark[-1]))
        return undefined_behaviour_kind(mark + strlen(UNDEFINED_BEHAVIOUR_MARK));

    for (size_t i = 0; i < G_N_ELEMENTS(openers); i++) {
        const char *opener = strstr(line, openers[i].text);
        if (opener)
            return sanitizer_kind(opener + strlen(openers[i].text));
    }
    return NULL;
}

const char *kind_sanitizer(const char *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(openers); i++)
        if (strstr(line, openers[i].text))
            return openers[i].sanitizer;
    return "ubsan";
}
