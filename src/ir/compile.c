#include "ir/compile.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "ir/instrument.h"

#include <string.h>
#include <sys/wait.h>

#define RUNTIME_OBJECT "../../lib/greenfuzz/runtime.o"
#define MAX_RESPONSE_FILES 64
#define TAKE_A_VALUE                                                                               \
    "-o -x -D -U -I -L -l -u -z -T -B -F -e -MF -MT -MQ -MJ -include -include-pch -imacros "       \
    "-isystem -iquote -idirafter -iprefix "                                                        \
    "-isysroot --sysroot -target -arch -rpath -mllvm --param -Xclang -Xlinker -Xassembler "        \
    "-Xpreprocessor --serialize-diagnostics"
#define MAKE_NO_CODE "-E -M -MM -fsyntax-only -### --analyze --precompile"
#define LINK_NO_PROGRAM "-c -S -shared -r -nostdlib"

typedef enum {
    WORD_FLAG,
    WORD_OUTPUT,
    WORD_SOURCE,
    WORD_OTHER_INPUT
} WordKind;

typedef struct {
    GPtrArray *words; /* response files opened */
    WordKind *kinds;
    const char **languages; /* what -x says at each word */
    const char *output;
    size_t sources, other_inputs;
} Invocation;

static GPtrArray *open_response_files(const char *const *command)
{
    GPtrArray *words = strings_new();
    for (; *command; command++)
        strings_add(words, *command);
    for (guint i = 1, opened = 0; i < words->len && opened < MAX_RESPONSE_FILES; i++) {
        const char *word = words->pdata[i];
        g_autofree char *text = NULL;
        g_auto(GStrv) inner = NULL;
        /* A long list of objects is there because it does not fit a command line. */
        if (*word != '@' || !g_file_get_contents(word + 1, &text, NULL, NULL) ||
            strlen(text) > 100000 || !g_shell_parse_argv(text, NULL, &inner, NULL))
            continue;
        g_ptr_array_remove_index(words, i);
        for (guint j = 0; inner[j]; j++)
            g_ptr_array_insert(words, (gint)(i + j), g_strdup(inner[j]));
        opened++, i--;
    }
    return words;
}

static WordKind input_kind(const char *word, const char *language)
{
    const char *dot = strrchr(word, '.');
    bool is_source = g_str_equal(language, "none")
                         ? dot && text_in(dot + 1, "c i cc cp cpp cxx c++ C CC CPP ii")
                         : text_in(language, "c c++ cpp-output c++-cpp-output");
    return is_source ? WORD_SOURCE : WORD_OTHER_INPUT;
}

static void classify(Invocation *call)
{
    const char *language = "none";
    for (guint i = 1; i < call->words->len; i++) {
        const char *word = call->words->pdata[i];
        bool takes_value = text_in(word, TAKE_A_VALUE) && i + 1 < call->words->len;
        if (word[0] != '-' || !word[1]) {
            call->kinds[i] = input_kind(word, call->languages[i] = language);
            bool is_header = strstr(language, "header") || g_str_has_suffix(word, ".h") ||
                             g_str_has_suffix(word, ".hpp");
            call->sources += call->kinds[i] == WORD_SOURCE;
            call->other_inputs += call->kinds[i] != WORD_SOURCE && !is_header;
            continue;
        }
        const char *value = takes_value ? call->words->pdata[i + 1] : word + 2;
        if (word[1] == 'x')
            language = value;
        if (word[1] == 'o')
            call->output = value, call->kinds[i] = call->kinds[i + takes_value] = WORD_OUTPUT;
        i += takes_value;
    }
}

/* One of the blank-separated `flags`; one that ends in * stands for all that start so. */
static bool has_flag(const Invocation *call, const char *flags)
{
    g_auto(GStrv) patterns = g_strsplit(flags, " ", -1);
    for (guint i = 1; i < call->words->len; i++)
        for (char **pattern = patterns; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, call->words->pdata[i]))
                return true;
    return false;
}

static void add_words(GPtrArray *argv, const char *const *words)
{
    for (; *words; words++)
        strings_add(argv, *words);
}

static bool run(GPtrArray *argv, int *status, GError **error)
{
    g_ptr_array_add(argv, NULL);
    if (!g_spawn_sync(NULL, (char **)argv->pdata, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN |
                          G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                      NULL, NULL, NULL, NULL, status, error))
        return false;
    *status = WIFEXITED(*status) ? WEXITSTATUS(*status) : 1;
    return true;
}

static char *with_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path_name(path), '.');
    return g_strdup_printf("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path,
                           extension);
}

static void add_line_tables(const Invocation *call, GPtrArray *argv)
{
    if (!has_flag(call, "-g -g1 -g2 -g3 -ggdb* -gdwarf*") || has_flag(call, "-g0 -ggdb0"))
        strings_add(argv, "-gline-tables-only");
}

/* The fuzzer's compiler makes the bitcode too, since it adds macros and flags of its own. */
static bool make_bitcode(const Invocation *call, guint source, const char *bitcode, int *status,
                         GError **error)
{
    g_autoptr(GPtrArray) argv = strings_new();
    for (guint i = 0; i < call->words->len; i++)
        if (i == source ||
            (call->kinds[i] == WORD_FLAG && !text_in(call->words->pdata[i], "-c -S")))
            strings_add(argv, call->words->pdata[i]);
    /* The list of dependencies must name the real output. */
    g_autofree char *object = call->output
                                  ? g_strdup(call->output)
                                  : with_extension(path_name(call->words->pdata[source]), ".o");
    g_autofree char *list = with_extension(object, ".d");
    if (has_flag(call, "-MD -MMD") && !has_flag(call, "-MF*"))
        add_words(argv, (const char *[]){"-MF", list, NULL});
    if (has_flag(call, "-MD -MMD -Wp,-MD,* -Wp,-MMD,*") && !has_flag(call, "-MT* -MQ*"))
        add_words(argv, (const char *[]){"-MQ", object, NULL});
    add_line_tables(call, argv);
    add_words(argv, (const char *[]){"-Qunused-arguments", "-c", "-emit-llvm", "-Xclang",
                                     "-disable-llvm-passes", "-o", bitcode, NULL});
    return run(argv, status, error);
}

static void add_runtime(GPtrArray *argv)
{
    add_words(argv, (const char *[]){"-Wl,--export-dynamic-symbol=__vpfuzz_register,--export-"
                                     "dynamic-symbol=__vpfuzz_input_done",
                                     "-x", "none", NULL});
    g_ptr_array_add(argv, bundled_path(RUNTIME_OBJECT));
}

static bool choose_blocks(BlockChoice *choice, GError **error)
{
    const char *targets = g_getenv(ENV_TARGETS);
    if (!targets || !*targets)
        return true;
    g_autofree char *list = g_strconcat(targets, PROBE_LIST_SUFFIX, NULL);
    if (!g_file_test(targets, G_FILE_TEST_EXISTS))
        return fail(error,
                    ENV_TARGETS
                    "=%s: no such file; builds change folders, so give its absolute path",
                    targets);
    choice->all = !g_file_test(list, G_FILE_TEST_EXISTS);
    return choice->all || census_add_table(choice->listed, list, error);
}

static bool compile(const Invocation *call, const char *scratch, int *status, GError **error)
{
    g_autoptr(Census) listed = census_new();
    BlockChoice choice = {false, listed};
    if (call->sources && !choose_blocks(&choice, error))
        return false;
    g_autoptr(GPtrArray) argv = strings_new();
    for (guint i = 0; i < call->words->len; i++) {
        if (call->kinds[i] != WORD_SOURCE) {
            strings_add(argv, call->words->pdata[i]);
            continue;
        }
        /* The name stays, since the compiler names its output after it. */
        g_autofree char *name = with_extension(path_name(call->words->pdata[i]), ".bc");
        g_autofree char *folder = g_strdup_printf("%s/%u", scratch, i),
                        *bitcode = g_build_filename(folder, name, NULL);
        g_mkdir_with_parents(folder, 0700);
        if (!make_bitcode(call, i, bitcode, status, error) ||
            (!*status && !instrument_file(bitcode, &choice, error)))
            return false;
        if (*status)
            return true;
        add_words(argv, (const char *[]){"-x", "ir", bitcode, "-x", call->languages[i], NULL});
    }
    if (call->sources)
        add_line_tables(call, argv);
    if (!has_flag(call, LINK_NO_PROGRAM))
        add_runtime(argv);
    if (call->sources)
        strings_add(argv, "-Qunused-arguments");
    return run(argv, status, error);
}

/* Asked only after a failure, since it costs a process. */
static void blame_version(const Invocation *call, GError **error)
{
    const char *compiler = call->words->pdata[0];
    g_autoptr(GString) version =
        process_run((const char *[]){compiler, "--version", NULL}, NULL, 30, NULL);
    if (!version || strstr(version->str, "clang version " LLVM_VERSION "."))
        return;
    g_clear_error(error);
    error_set(error, GREENFUZZ_ERROR,
              "%s is not clang " LLVM_VERSION
              " (%.*s), and bitcode does not cross versions; use clang-" LLVM_VERSION
              " or an afl-clang-fast built on it, or build greenfuzz with make LLVM_VERSION=N",
              compiler, (int)strcspn(version->str, "\n"), version->str);
}

bool compile_with_probes(const char *const *command, int *status, GError **error)
{
    g_autoptr(GPtrArray) words = open_response_files(command);
    g_autofree WordKind *kinds = g_new0(WordKind, words->len);
    g_autofree const char **languages = g_new0(const char *, words->len);
    Invocation call = {words, kinds, languages, NULL, 0, 0};
    classify(&call);
    if (has_flag(&call, MAKE_NO_CODE) || call.sources + call.other_inputs == 0)
        return run(words, status, error);
    g_autoptr(Scratch) scratch = scratch_new(error);
    if (scratch && (!compile(&call, scratch->path, status, error) || *status) && call.sources)
        blame_version(&call, error);
    return !*error;
}
