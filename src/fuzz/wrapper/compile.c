/* The user must get the status, messages and side files of the command as typed, and only that
 * command is sure to give them. So both halves run in silence. Whenever they print anything, fail,
 * or meet a flag that we do not know, the command also runs as typed, and the second half then
 * replaces its output. */
#include "fuzz/wrapper/compile.h"

#include "base/files.h"
#include "base/process.h"
#include "base/scratch.h"
#include "base/text.h"
#include "fuzz/wrapper/command.h"
#include "fuzz/wrapper/instrument.h"
#include "fuzz/wrapper/llvm.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define RUNTIME_OBJECT "../../lib/greenfuzz/runtime.o"
#define EXPORTS                                                                                    \
    "-Wl,--export-dynamic-symbol=__vpfuzz_register,--export-dynamic-symbol=__vpfuzz_input_done"

typedef struct {
    const CompilerCommand *command;
    const char *scratch;
    char *stdin_copy; /* when a source is read from standard input */
    char *log;        /* of the silent steps */
} Compilation;

/* The files that a child reads and writes. For NULL it inherits our own streams. */
typedef struct {
    const char *input, *log;
} Streams;

static void redirect(void *data)
{
    const Streams *streams = data;
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);

    if (streams->input) {
        int input = open(streams->input, O_RDONLY | O_CLOEXEC);
        dup2(input, STDIN_FILENO);
    }

    if (streams->log) {
        int log = open(streams->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        dup2(log, STDOUT_FILENO);
        dup2(STDOUT_FILENO, STDERR_FILENO);
    }
}

static bool run(const char *const *argv, Streams streams, int *status, GError **error)
{
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, flags, redirect, &streams, NULL, NULL, status,
                      error))
        return false;

    *status = process_exit_status(*status);
    return true;
}

static bool run_as_typed(const Compilation *compilation, int *status, GError **error)
{
    return run(compilation->command->typed, (Streams){.input = compilation->stdin_copy}, status,
               error);
}

/* Returns whether it succeeded. Its output is added to the log. */
static bool run_silently(const Compilation *compilation, GStrvBuilder *words)
{
    g_auto(GStrv) argv = g_strv_builder_end(words);
    Streams streams = {.input = compilation->stdin_copy, .log = compilation->log};

    int status;
    if (!run((const char **)argv, streams, &status, NULL))
        return false;
    return status == 0;
}

static char *with_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path_name(path), '.');
    size_t kept = dot ? (size_t)(dot - path) : strlen(path);
    return g_strdup_printf("%.*s%s", (int)kept, path, extension);
}

/* The name stays, since the compiler names its output after it. */
static char *bitcode_path(const Compilation *compilation, size_t source)
{
    g_autofree char *name =
        with_extension(path_name(command_word(compilation->command, source)->text), ".bc");
    return g_strdup_printf("%s/%zu/%s", compilation->scratch, source, name);
}

static void add_input(GStrvBuilder *words, const char *path, const char *language,
                      const char **language_so_far)
{
    if (!g_str_equal(language, *language_so_far))
        g_strv_builder_add_many(words, "-x", language, NULL);
    *language_so_far = language;

    bool looks_like_flag = path[0] == '-' && path[1];
    g_autofree char *word = g_strconcat(looks_like_flag ? "./" : "", path, NULL);
    g_strv_builder_add(words, word);
}

/* Probes are named by file and line, which only debug information gives. */
static void add_line_tables(const CompilerCommand *command, GStrvBuilder *words)
{
    if (!command_has(command, "-g -g[1-3] -ggdb* -gdwarf*") || command_has(command, "-g0 -ggdb0"))
        g_strv_builder_add(words, "-gline-tables-only");
}

static char *object_path(const CompilerCommand *command, const Word *source)
{
    if (command->output)
        return g_strdup(command->output);
    return with_extension(path_name(source->text), ".o");
}

/* The dependency file must be named after the real output and list that, not our bitcode. */
static void add_dependency_names(const CompilerCommand *command, const Word *source,
                                 GStrvBuilder *words)
{
    g_autofree char *object = object_path(command, source);
    g_autofree char *list = with_extension(object, ".d");

    if (command_has(command, "-MD -MMD") && !command_has(command, "-MF*"))
        g_strv_builder_add_many(words, "-MF", list, NULL);
    if (command_has(command, "-MD -MMD -Wp,-MD,* -Wp,-MMD,*") && !command_has(command, "-MT* -MQ*"))
        g_strv_builder_add_many(words, "-MQ", object, NULL);
}

/* The arguments that clang's driver would give its front end (-cc1) for the source of this number.
 * NULL unless they name gcov's files. */
static GStrv frontend_words(const CompilerCommand *command, size_t number)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, command->typed[0], "-###", NULL);
    g_strv_builder_addv(builder, (const char **)command->typed + 1);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    g_autofree char *ignored = NULL;
    g_autofree char *jobs = NULL;
    g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &ignored, &jobs, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(jobs ? jobs : "", "\n", -1);

    GStrv words = NULL;
    size_t seen = 0;
    for (size_t i = 0; lines[i]; i++) {
        if (!strstr(lines[i], "\"-cc1\"") || !strstr(lines[i], "\"-coverage-"))
            continue;

        if (seen == number)
            g_shell_parse_argv(lines[i], NULL, &words, NULL);
        seen++;
    }
    return words;
}

/* The names of gcov's files go into the bitcode. They must be those of the command as typed, and
 * would else be made from the bitcode file's name. */
static void add_gcov_names(const CompilerCommand *command, size_t number, GStrvBuilder *words)
{
    if (!command_has(command, "--coverage -coverage -ftest-coverage -fprofile-arcs"))
        return;

    /* Up to clang 16, a command that also links gives no names. */
    g_auto(GStrv) frontend = frontend_words(command, number);
    if (!frontend) {
        g_strv_builder_add_many(words, "-Xclang", "-coverage-notes-file", "-Xclang", "", "-Xclang",
                                "-coverage-data-file", "-Xclang", "", NULL);
        return;
    }

    for (size_t i = 0; frontend[i]; i++) {
        const char *flag = frontend[i];
        if (!g_str_has_prefix(flag, "-coverage-notes-file") &&
            !g_str_has_prefix(flag, "-coverage-data-file"))
            continue;

        const char *next = frontend[i + 1];
        g_strv_builder_add_many(words, "-Xclang", flag, NULL);
        if (!strchr(flag, '=') && next)
            g_strv_builder_add_many(words, "-Xclang", next, NULL);
    }
}

/* The fuzzer's compiler makes the bitcode too, since it adds macros and flags of its own. The
 * source is at `index` among the words, and at `number` among the sources. */
static bool make_bitcode(const Compilation *compilation, size_t index, size_t number,
                         const char *bitcode)
{
    const CompilerCommand *command = compilation->command;
    const Word *source = command_word(command, index);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    g_strv_builder_add(words, command->typed[0]);
    for (guint i = 0; i < command->words->len; i++) {
        const Word *word = command_word(command, i);
        bool selects_stage =
            !word->is_value && text_is_one_of(word->text, "-c -S --compile --assemble");
        if (word->kind == WORD_FLAG && !selects_stage)
            g_strv_builder_add(words, word->text);
    }

    add_dependency_names(command, source, words);
    add_gcov_names(command, number, words);
    add_line_tables(command, words);
    if (!command_has(command, "-c"))
        g_strv_builder_add(words, "-Qunused-arguments");
    g_strv_builder_add_many(words, "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o",
                            bitcode, NULL);

    const char *language = "none";
    add_input(words, source->text, source->language, &language);
    return run_silently(compilation, words);
}

static bool choose_blocks(BlockChoice *choice, GError **error)
{
    const char *targets = g_getenv(ENV_TARGETS);
    if (!targets || !*targets)
        return true;
    if (!g_file_test(targets, G_FILE_TEST_EXISTS))
        return fail(error,
                    ENV_TARGETS
                    "=%s: no such file; builds change folders, so give its absolute path",
                    targets);

    g_autofree char *list = g_strconcat(targets, PROBE_LIST_SUFFIX, NULL);
    choice->all = !g_file_test(list, G_FILE_TEST_EXISTS);
    if (choice->all)
        return true;
    return coverage_map_add_table(choice->listed, list, error);
}

/* The first half. A compiler that fails is no error: it only turns `is_made` false. */
static bool make_probed_bitcode(const Compilation *compilation, bool *is_made, GError **error)
{
    const CompilerCommand *command = compilation->command;
    g_autoptr(CoverageMap) listed = coverage_map_new();
    BlockChoice choice = {.listed = listed};
    if (!choose_blocks(&choice, error))
        return false;
    if (!llvm_load_for(command->typed[0], error))
        return false;

    size_t number = 0;
    for (size_t i = 0; i < command->words->len; i++) {
        if (command_word(command, i)->kind != WORD_SOURCE)
            continue;

        g_autofree char *bitcode = bitcode_path(compilation, i);
        g_autofree char *folder = g_path_get_dirname(bitcode);
        g_mkdir_with_parents(folder, 0700);

        *is_made = make_bitcode(compilation, i, number, bitcode);
        if (!*is_made)
            return true;
        if (!instrument_file(bitcode, &choice, error))
            return false;
        number++;
    }
    return true;
}

/* The second half: the command as typed, with bitcode in place of each source. */
static bool finish_with_probes(const Compilation *compilation)
{
    const CompilerCommand *command = compilation->command;
    const char *language = "none";
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    g_strv_builder_add(words, command->typed[0]);
    for (guint i = 0; i < command->words->len; i++) {
        const Word *word = command_word(command, i);
        if (word->kind == WORD_SOURCE) {
            g_autofree char *bitcode = bitcode_path(compilation, i);
            add_input(words, bitcode, "ir", &language);
        } else if (word->kind == WORD_OTHER_INPUT) {
            add_input(words, word->text, word->language, &language);
        } else if (word->kind == WORD_FLAG || word->kind == WORD_OUTPUT) {
            g_strv_builder_add(words, word->text);
        }
    }

    g_autofree char *runtime = bundled_path(RUNTIME_OBJECT);
    if (command_links_program(command))
        g_strv_builder_add_many(words, EXPORTS, "-Xlinker", runtime, NULL);
    if (command->sources) {
        add_line_tables(command, words);
        g_strv_builder_add(words, "-Qunused-arguments");
    }
    return run_silently(compilation, words);
}

/* Standard input can be read only once, and the compiler may run several times. */
static bool copy_stdin(Compilation *compilation, GError **error)
{
    for (guint i = 0; i < compilation->command->words->len; i++) {
        const Word *word = command_word(compilation->command, i);
        if (!word->language || !g_str_equal(word->text, "-"))
            continue;

        g_autoptr(GString) source = file_read("/dev/stdin", error);
        if (!source)
            return false;

        compilation->stdin_copy = g_build_filename(compilation->scratch, "stdin", NULL);
        return file_overwrite(compilation->stdin_copy, source->str, source->len, error);
    }
    return true;
}

/* The command runs as typed once more, since the half that failed may have removed its output. */
static bool go_without_probes(Compilation *compilation, int *status, GPtrArray *warnings,
                              GError **error)
{
    g_autoptr(GString) log = file_read(compilation->log, NULL);
    char no_log[] = "";
    g_autofree char *complaint = process_complaint(log ? log->str : no_log);
    const char *output = compilation->command->output;
    warning_add(warnings, "%s is built without probes, since with them: %s",
                output ? output : "the output", complaint);

    Streams streams = {.input = compilation->stdin_copy, .log = compilation->log};
    return run(compilation->command->typed, streams, status, error);
}

/* Tries the second half at once. True when that made the output and nothing was printed, so that
 * the command need not run as typed. */
static bool finish_unnoticed(const Compilation *compilation)
{
    if (file_size(compilation->log) || !command_is_plain(compilation->command))
        return false;
    if (!finish_with_probes(compilation))
        return false;
    return !file_size(compilation->log);
}

static bool compile(Compilation *compilation, int *status, GPtrArray *warnings, GError **error)
{
    if (!copy_stdin(compilation, error))
        return false;

    bool has_bitcode = true;
    if (compilation->command->sources) {
        if (!make_probed_bitcode(compilation, &has_bitcode, error))
            return false;
    }

    *status = 0;
    if (has_bitcode) {
        if (finish_unnoticed(compilation))
            return true;
    }

    if (!run_as_typed(compilation, status, error))
        return false;
    if (*status != 0)
        return true;

    if (has_bitcode) {
        if (finish_with_probes(compilation))
            return true;
    }
    return go_without_probes(compilation, status, warnings, error);
}

bool compile_with_probes(const char *const *typed, int *status, GPtrArray *warnings, GError **error)
{
    g_autoptr(CompilerCommand) command = command_parse(typed);
    bool needs_probes_or_runtime = command->sources || command_links_program(command);
    if (!command_makes_code(command) || !needs_probes_or_runtime)
        return run(typed, (Streams){0}, status, error);

    g_autoptr(Scratch) scratch = scratch_new(error);
    if (!scratch)
        return false;

    g_autofree char *log = g_build_filename(scratch->path, "log", NULL);
    Compilation compilation = {.command = command, .scratch = scratch->path, .log = log};
    bool is_done = compile(&compilation, status, warnings, error);
    g_free(compilation.stdin_copy);
    return is_done;
}
