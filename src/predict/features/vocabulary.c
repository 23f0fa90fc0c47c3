#include "predict/features/vocabulary.h"

#include "base/text.h"

static const struct {
    Topic topic;
    const char *words;
} vocabulary[] = {
    {TOPIC_READ, "read reader parse parser parsing decode decoder dec load loader unpack dissect "
                 "scan lex lexer token decompress uncompress inflate demux deserialize extract "
                 "peek next skip header chunk process interpret"},
    {TOPIC_WRITE, "write writer encode encoder enc save dump print show output export serialize "
                  "mux send usage help log debug"},
    {TOPIC_PLATFORM, "win win32 windows w32 darwin osx macos android ios bsd freebsd solaris os2 "
                     "vms arm neon mips ppc altivec tool tools util utils apps applications "
                     "programs prog cli cmd gui main bindings python"},
};

/* A word is letters and digits. A capital after a small letter starts the next one. */
static size_t word_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length])) {
        length++;
        if (g_ascii_islower(text[length - 1]) && g_ascii_isupper(text[length]))
            break;
    }
    return length;
}

unsigned vocabulary_topics(const char *name)
{
    unsigned topics = 0;

    while (*name) {
        size_t length = word_length(name);
        if (length == 0) {
            name++;
            continue;
        }

        g_autofree char *word = g_ascii_strdown(name, (gssize)length);
        for (size_t i = 0; i < G_N_ELEMENTS(vocabulary); i++)
            if (text_is_one_of(word, vocabulary[i].words))
                topics |= vocabulary[i].topic;
        name += length;
    }
    return topics;
}
