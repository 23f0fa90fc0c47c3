#include "ir/command.h"

#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

#define MAX_RESPONSE_FILES 64
/* A longer list of objects is in a file because it does not fit a command line. */
#define MAX_RESPONSE_BYTES 100000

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
#define PLAIN_FLAGS                                                                                \
    "-c -w -g -g[0-3] -ggdb* -gdwarf* -gline-tables-only -O* -[DUILlW]* -std=* -stdlib=* -pipe "   \
    "-pthread -pedantic* -shared -rdynamic -isystem* -iquote* -include -M[DPFTQ]* -MMD -march=* "  \
    "-m64 -msse* -mavx* -fPI[CE] -fpi[ce] -fsanitize* -fno-* -fvisibility* -f*-sections "          \
    "-fstack-protector* -fwrapv -fcommon -fexceptions -funroll-loops -f*-prefix-map=* "            \
    "-fdiagnostics-color*"
/* The code generator decides these, and probes can change its mind. */
#define UNPLAIN_FLAGS                                                                              \
    "-Wframe-larger-than* -Wstack-usage* -Wa,* -Wl,*-Map* -Wl,*--print-* -Wl,*--verbose* "         \
    "-Wl,*--trace*"

static bool matches(const char *word, const char *patterns)
{
    g_auto(GStrv) list = g_strsplit(patterns, " ", -1);

    for (char **pattern = list; *pattern; pattern++)
        if (fnmatch(*pattern, word, 0) == 0)
            return true;
    return false;
}

static GPtrArray *open_response_files(const char *const *typed)
{
    GPtrArray *words = strings_new();
    for (typed++; *typed; typed++)
        strings_add(words, *typed);

    for (guint i = 0, opened = 0; i < words->len && opened < MAX_RESPONSE_FILES;) {
        const char *word = words->pdata[i];
        g_autofree char *text = NULL;
        g_auto(GStrv) inner = NULL;
        if (*word != '@' || !g_file_get_contents(word + 1, &text, NULL, NULL) ||
            strlen(text) > MAX_RESPONSE_BYTES || !g_shell_parse_argv(text, NULL, &inner, NULL)) {
            i++;
            continue;
        }

        g_ptr_array_remove_index(words, i);
        for (guint j = 0; inner[j]; j++)
            g_ptr_array_insert(words, (gint)(i + j), g_strdup(inner[j]));
        opened++;
    }
    return words;
}

static void classify_input(CompilerCommand *command, Word *word, const char *language)
{
    bool is_by_name = g_str_equal(language, "none");
    bool is_source =
        is_by_name ? matches(word->text,
                             "*.c *.i *.cc *.cp *.cpp *.cxx *.c++ *.C *.CC *.CPP *.CXX *.C++ *.ii")
                   : text_in(language, "c c++ cpp-output c++-cpp-output");
    bool is_header = is_by_name ? matches(word->text, "*.h *.hh *.hpp *.hxx *.H")
                                : strstr(language, "header") != NULL;

    word->kind = is_source ? WORD_SOURCE : WORD_OTHER_INPUT;
    word->language = language;
    command->sources += is_source;
    command->other_inputs += !is_source && !is_header;
}

static WordKind kind_of_flag(const char *flag)
{
    if (g_str_equal(flag, "--"))
        return WORD_END_OF_FLAGS;
    if (matches(flag, "-o* --output --output=*") && !g_str_has_prefix(flag, "-objcmt"))
        return WORD_OUTPUT;
    if (matches(flag, "-x* --language --language=*"))
        return WORD_LANGUAGE;
    return matches(flag, WRITE_SIDE_FILES) ? WORD_SIDE_FILE : WORD_FLAG;
}

/* Of "-ofile" or "--output=file". */
static const char *joined_value(const char *flag)
{
    const char *equals = strchr(flag, '=');
    return flag[1] == '-' && equals ? equals + 1 : flag + 2;
}

static void classify(CompilerCommand *command)
{
    Word *word = (Word *)command->words->data, *end = word + command->words->len;
    const char *language = "none";

    for (bool flags_are_over = false; word < end; word++) {
        if (flags_are_over || word->text[0] != '-' || !word->text[1]) {
            classify_input(command, word, language);
            continue;
        }

        WordKind kind = word->kind = kind_of_flag(word->text);
        const char *value = joined_value(word->text);
        if (text_in(word->text, TAKE_A_VALUE) && word + 1 < end) {
            word++;
            word->kind = kind;
            word->is_value = true;
            value = word->text;
        }

        flags_are_over = kind == WORD_END_OF_FLAGS;
        if (kind == WORD_LANGUAGE)
            language = value;
        if (kind == WORD_OUTPUT)
            command->output = value;
    }
}

static void word_clear(void *word)
{
    g_free(((Word *)word)->text);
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
    g_array_unref(command->words);
    g_free(command);
}

static bool is_flag(const Word *word)
{
    return (word->kind == WORD_FLAG || word->kind == WORD_SIDE_FILE) && !word->is_value;
}

bool command_has(const CompilerCommand *command, const char *patterns)
{
    for (guint i = 0; i < command->words->len; i++)
        if (is_flag(command_word(command, i)) && matches(command_word(command, i)->text, patterns))
            return true;
    return false;
}

/* What goes to standard output or to a device is only looked at. */
bool command_makes_code(const CompilerCommand *command)
{
    const char *output = command->output;
    bool is_device = output && g_file_test(output, G_FILE_TEST_EXISTS) &&
                     !g_file_test(output, G_FILE_TEST_IS_REGULAR);

    return command->sources + command->other_inputs > 0 && !command_has(command, MAKE_NO_CODE) &&
           !is_device && g_strcmp0(output, "-") != 0;
}

bool command_links_program(const CompilerCommand *command)
{
    return !command_has(command, LINK_NO_PROGRAM);
}

/* With several sources, the names of side files depend on the compiler's version. */
bool command_is_plain(const CompilerCommand *command)
{
    for (guint i = 0; i < command->words->len; i++)
        if (is_flag(command_word(command, i)) &&
            !matches(command_word(command, i)->text, PLAIN_FLAGS))
            return false;

    bool lists_dependencies = command_has(command, "-M* -Wp,*");
    return !command_has(command, UNPLAIN_FLAGS) &&
           !(lists_dependencies && (command->sources > 1 || !command_has(command, "-c")));
}
