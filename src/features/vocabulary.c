#include "features/vocabulary.h"

#include "base/text.h"

static const struct {
    Topic topic;
    const char *words;
} vocabulary[] = {
    {TOPIC_READ, "read reader parse parser parsing decode decoder dec load loader unpack dissect "
                 "scan lex lexer token "
                 "decompress uncompress inflate demux deserialize extract peek next skip header "
                 "chunk process interpret"},
    {TOPIC_WRITE, "write writer encode encoder enc save dump print show output export serialize "
                  "mux send usage help log debug"},
    {TOPIC_PLATFORM, "win win32 windows w32 darwin osx macos android ios bsd freebsd solaris os2 "
                     "vms arm neon mips ppc "
                     "altivec tool tools util utils apps applications programs prog cli cmd gui "
                     "main bindings python"},
};

unsigned vocabulary_topics(const char *name)
{
    unsigned topics = 0;
    while (*name) {
        size_t length = 0;
        while (g_ascii_isalnum(name[length]) &&
               !(length && g_ascii_isupper(name[length]) && g_ascii_islower(name[length - 1])))
            length++;
        g_autofree char *word = g_ascii_strdown(name, (gssize)length);
        for (size_t i = 0; i < G_N_ELEMENTS(vocabulary); i++)
            topics |= text_in(word, vocabulary[i].words) ? vocabulary[i].topic : 0;
        name += MAX(length, 1);
    }
    return topics;
}
