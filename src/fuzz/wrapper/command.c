#include "fuzz/wrapper/command.h"

#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

#define MAX_RESPONSE_FILES 64
/* A longer list of objects is in a file because it does not fit a command line. */
#define MAX_RESPONSE_BYTES 100000

#define SOURCE_NAMES "*.c *.i *.cc *.cp *.cpp *.cxx *.c++ *.C *.CC *.CPP *.CXX *.C++ *.ii"
#define SOURCE_LANGUAGES "c c++ cpp-output c++-cpp-output"
#define HEADER_NAMES "*.h *.hh *.hpp *.hxx *.H"

#define TAKE_A_VALUE                                                                               \
    "-o -x -A -B -D -F -G -I -L -T -U -e -l -u -z -MF -MJ -MQ -MT -Xanalyzer -Xassembler -Xclang " \
    "-Xlinker -Xpreprocessor -arch -cxx-isystem -dumpdir -gen-cdb-fragment-path -idirafter "       \
    "-iframework -imacros -imultilib -include -include-pch -iprefix -iquote -isysroot -isystem "   \
    "-isystem-after -ivfsoverlay -iwithprefix -iwithprefixbefore -iwithsysroot -mllvm "            \
    "-resource-dir -rpath -serialize-diagnostics -target -working-directory --config "             \
    "--define-macro --include --include-directory --language --library-directory --output "        \
    "--param --serialize-diagnostics --std --sysroot --undefine-macro"
#define MAKE_NO_CODE                                                                               \
    "-E -M -MM -fsyntax-only -### -emit-ast -extract-api -fdriver-only -dump[mv]* -print-* -help " \
    "--analyze --dependencies --user-dependencies --help* --precompile --preprocess --print-* "    \
    "--version"
#define LINK_NO_PROGRAM                                                                            \
    "-c -S -r -shared -nostdlib -nostartfiles -nodefaultlibs -nolibc -m16 -m32 -mx32 "             \
    "--assemble --compile --shared --emit-static-lib --no-standard-libraries "                     \
    "-Wl,-r -Wl,--relocatable -Wl,-shared* -Wl,--shared* -Wl,*,-shared*"
#define WRITE_SIDE_FILES                                                                           \
    "-MJ* -gen-cdb-fragment-path -serialize-diagnostics --serialize-diagnostics -save-temps* "     \
    "--save-temps* -save-stats* -ftime-trace* -fstack-usage -fproc-stat-report* "                  \
    "-fsave-optimization-record* -foptimization-record-*"
/* These act the same when the compilation is split at the bitcode. */
#define PLAIN_FLAGS                                                                                \
    "-c -w -g -g[0-3] -ggdb* -gdwarf* -gline-tables-only -O* -[DUILlW]* -std=* -stdlib=* -pipe "   \
    "-pthread -pedantic* -shared -rdynamic -isystem* -iquote* -include -M[DPFTQ]* -MMD -march=* "  \
    "-m64 -msse* -mavx* -fPI[CE] -fpi[ce] -fsanitize* -fno-* -fvisibility* -f*-sections "          \
    "-fstack-protector* -fwrapv -fcommon -fexceptions -funroll-loops -f*-prefix-map=* "            \
    "-fdiagnostics-color*"
/* Exceptions to PLAIN_FLAGS: what these report depends on the machine code, which probes change. */
#define UNPLAIN_FLAGS                                                                              \
    "-Wframe-larger-than* -Wstack-usage* -Wa,* -Wl,*-Map* -Wl,*--print-* -Wl,*--verbose* "         \
    "-Wl,*--trace*"

static bool matches(const char *word, const char *patterns)
{
    g_auto(GStrv) list = g_strsplit(patterns, " ", -1);

    for (size_t i = 0; list[i]; i++)
        if (fnmatch(list[i], word, 0) == 0)
            return true;
    return false;
}

/* The words in the file that "@file" names. NULL when the word is to stay as it is. */
static GStrv read_response_file(const char *word)
{
    if (*word != '@')
        return NULL;

    g_autofree char *text = NULL;
    if (!g_file_get_contents(word + 1, &text, NULL, NULL))
        return NULL;
    if (strlen(text) > MAX_RESPONSE_BYTES)
        return NULL;

    GStrv words = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, NULL))
        return NULL;
    return words;
}

/* The words after the compiler's name. A response file can name further ones. */
static GPtrArray *open_response_files(const char *const *typed)
{
    GPtrArray *words = strings_new();
    for (size_t i = 1; typed[i]; i++)
        strings_add(words, typed[i]);

    guint position = 0;
    guint opened = 0;
    while (position < words->len && opened < MAX_RESPONSE_FILES) {
        g_auto(GStrv) inner = read_response_file(words->pdata[position]);
        if (!inner) {
            position++;
            continue;
        }

        g_ptr_array_remove_index(words, position);
        for (guint i = 0; inner[i]; i++)
            g_ptr_array_insert(words, (gint)(position + i), g_strdup(inner[i]));
        opened++;
    }
    return words;
}

static bool is_source(const char *path, const char *language)
{
    if (g_str_equal(language, "none"))
        return matches(path, SOURCE_NAMES);
    return text_is_one_of(language, SOURCE_LANGUAGES);
}

static bool is_header(const char *path, const char *language)
{
    if (g_str_equal(language, "none"))
        return matches(path, HEADER_NAMES);
    return strstr(language, "header") != NULL;
}

static void classify_input(CompilerCommand *command, Word *word, const char *language)
{
    word->language = language;
    if (is_source(word->text, language)) {
        word->kind = WORD_SOURCE;
        command->sources++;
        return;
    }

    /* A header is only precompiled, and makes no code. */
    word->kind = WORD_OTHER_INPUT;
    if (!is_header(word->text, language))
        command->other_inputs++;
}

static WordKind kind_of_flag(const char *flag)
{
    if (g_str_equal(flag, "--"))
        return WORD_END_OF_FLAGS;
    if (matches(flag, "-o* --output --output=*") && !g_str_has_prefix(flag, "-objcmt"))
        return WORD_OUTPUT;
    if (matches(flag, "-x* --language --language=*"))
        return WORD_LANGUAGE;
    if (matches(flag, WRITE_SIDE_FILES))
        return WORD_SIDE_FILE;
    return WORD_FLAG;
}

/* The "file" of "-ofile" or "--output=file". */
static const char *joined_value(const char *flag)
{
    const char *equals = strchr(flag, '=');
    if (flag[1] == '-' && equals)
        return equals + 1;
    return flag + strlen("-o");
}

static void classify(CompilerCommand *command)
{
    GArray *words = command->words;
    const char *language = "none";
    bool flags_are_over = false;

    for (guint i = 0; i < words->len; i++) {
        Word *word = &g_array_index(words, Word, i);
        if (flags_are_over || word->text[0] != '-' || g_str_equal(word->text, "-")) {
            classify_input(command, word, language);
            continue;
        }

        word->kind = kind_of_flag(word->text);
        const char *value = joined_value(word->text);
        if (text_is_one_of(word->text, TAKE_A_VALUE) && i + 1 < words->len) {
            i++;
            Word *next = &g_array_index(words, Word, i);
            next->kind = word->kind;
            next->is_value = true;
            value = next->text;
        }

        if (word->kind == WORD_END_OF_FLAGS)
            flags_are_over = true;
        else if (word->kind == WORD_LANGUAGE)
            language = value;
        else if (word->kind == WORD_OUTPUT)
            command->output = value;
    }
}

static void word_clear(void *data)
{
    Word *word = data;
    g_free(word->text);
}

CompilerCommand *command_parse(const char *const *typed)
{
    CompilerCommand *command = g_new(CompilerCommand, 1);
    *command = (CompilerCommand){.typed = typed, .words = g_array_new(false, false, sizeof(Word))};
    g_array_set_clear_func(command->words, word_clear);

    g_autoptr(GPtrArray) texts = open_response_files(typed);
    for (guint i = 0; i < texts->len; i++) {
        Word word = {.text = g_strdup(texts->pdata[i])};
        g_array_append_val(command->words, word);
    }

    classify(command);
    return command;
}

void command_free(CompilerCommand *command)
{
    if (!command)
        return;

    g_array_unref(command->words);
    g_free(command);
}

static bool is_flag(const Word *word)
{
    return (word->kind == WORD_FLAG || word->kind == WORD_SIDE_FILE) && !word->is_value;
}

bool command_has(const CompilerCommand *command, const char *patterns)
{
    for (guint i = 0; i < command->words->len; i++) {
        const Word *word = command_word(command, i);
        if (is_flag(word) && matches(word->text, patterns))
            return true;
    }
    return false;
}

static bool is_stream_or_device(const char *output)
{
    if (!output)
        return false;
    if (g_str_equal(output, "-"))
        return true;
    return g_file_test(output, G_FILE_TEST_EXISTS) && !g_file_test(output, G_FILE_TEST_IS_REGULAR);
}

bool command_makes_code(const CompilerCommand *command)
{
    if (command->sources + command->other_inputs == 0)
        return false;
    if (command_has(command, MAKE_NO_CODE))
        return false;

    /* What goes to standard output or to a device is only looked at, and never run. */
    return !is_stream_or_device(command->output);
}

bool command_links_program(const CompilerCommand *command)
{
    return !command_has(command, LINK_NO_PROGRAM);
}

bool command_is_plain(const CompilerCommand *command)
{
    for (guint i = 0; i < command->words->len; i++) {
        const Word *word = command_word(command, i);
        if (is_flag(word) && !matches(word->text, PLAIN_FLAGS))
            return false;
    }

    if (command_has(command, UNPLAIN_FLAGS))
        return false;

    /* With several sources or a link, the names of dependency files depend on the compiler's
     * version. */
    bool lists_dependencies = command_has(command, "-M* -Wp,*");
    bool is_one_compilation = command->sources <= 1 && command_has(command, "-c");
    return !lists_dependencies || is_one_compilation;
}
