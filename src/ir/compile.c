/* Only the bare command can say what the bare command would. So both halves run in silence, and
 * whenever they would have printed anything, failed, or had a flag that we do not know, the command
 * as typed runs first. Its status, messages and side files are what the user gets. */
#include "ir/compile.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "ir/command.h"
#include "ir/instrument.h"
#include "ir/llvm.h"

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

typedef struct {
    const char *input, *log; /* NULL leaves ours */
} Streams;

static void redirect(void *data)
{
    const Streams *streams = data;
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);

    if (streams->input)
        dup2(open(streams->input, O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (streams->log) {
        dup2(open(streams->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDOUT_FILENO);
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

static bool run_bare(const Compilation *c, int *status, GError **error)
{
    return run(c->command->typed, (Streams){.input = c->stdin_copy}, status, error);
}

/* Returns whether it succeeded. Its output is added to the log. */
static bool run_silently(const Compilation *c, GStrvBuilder *words)
{
    g_auto(GStrv) argv = g_strv_builder_end(words);
    int status;
    return run((const char **)argv, (Streams){.input = c->stdin_copy, .log = c->log}, &status,
               NULL) &&
           status == 0;
}

static char *with_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path_name(path), '.');
    size_t kept = dot ? (size_t)(dot - path) : strlen(path);
    return g_strdup_printf("%.*s%s", (int)kept, path, extension);
}

/* The name stays, since the compiler names its output after it. */
static char *bitcode_path(const Compilation *c, size_t source)
{
    g_autofree char *name =
        with_extension(path_name(command_word(c->command, source)->text), ".bc");
    return g_strdup_printf("%s/%zu/%s", c->scratch, source, name);
}

static void add_input(GStrvBuilder *words, const char *path, const char *language,
                      const char **language_so_far)
{
    if (!g_str_equal(language, *language_so_far))
        g_strv_builder_add_many(words, "-x", language, NULL);
    *language_so_far = language;

    g_autofree char *unlike_a_flag = g_strconcat(*path == '-' && path[1] ? "./" : "", path, NULL);
    g_strv_builder_add(words, unlike_a_flag);
}

static void add_line_tables(const CompilerCommand *command, GStrvBuilder *words)
{
    if (!command_has(command, "-g -g[1-3] -ggdb* -gdwarf*") || command_has(command, "-g0 -ggdb0"))
        g_strv_builder_add(words, "-gline-tables-only");
}

/* The list must name the real output. */
static void add_dependency_names(const CompilerCommand *command, const Word *source,
                                 GStrvBuilder *words)
{
    g_autofree char *object =
        command->output ? g_strdup(command->output) : with_extension(path_name(source->text), ".o");
    g_autofree char *list = with_extension(object, ".d");

    if (command_has(command, "-MD -MMD") && !command_has(command, "-MF*"))
        g_strv_builder_add_many(words, "-MF", list, NULL);
    if (command_has(command, "-MD -MMD -Wp,-MD,* -Wp,-MMD,*") && !command_has(command, "-MT* -MQ*"))
        g_strv_builder_add_many(words, "-MQ", object, NULL);
}

/* The words that the driver would give its compiler proper for the source of this number. */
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
    for (char **line = lines; *line; line++)
        if (strstr(*line, "\"-cc1\"") && strstr(*line, "\"-coverage-") && number-- == 0)
            g_shell_parse_argv(*line, NULL, &words, NULL);
    return words;
}

/* The names of gcov's files go into the bitcode, and would be made from that file's name. */
static void add_gcov_names(const CompilerCommand *command, size_t number, GStrvBuilder *words)
{
    if (!command_has(command, "--coverage -coverage -ftest-coverage -fprofile-arcs"))
        return;

    /* Up to clang 16, a command that also links gives no names. */
    g_auto(GStrv) frontend = frontend_words(command, number);
    if (!frontend)
        g_strv_builder_add_many(words, "-Xclang", "-coverage-notes-file", "-Xclang", "", "-Xclang",
                                "-coverage-data-file", "-Xclang", "", NULL);

    for (char **word = frontend; word && *word; word++) {
        if (!g_str_has_prefix(*word, "-coverage-notes-file") &&
            !g_str_has_prefix(*word, "-coverage-data-file"))
            continue;
        g_strv_builder_add_many(words, "-Xclang", *word, NULL);
        if (!strchr(*word, '=') && word[1])
            g_strv_builder_add_many(words, "-Xclang", word[1], NULL);
    }
}

/* The fuzzer's compiler makes the bitcode too, since it adds macros and flags of its own. */
static bool make_bitcode(const Compilation *c, size_t index, size_t number, const char *bitcode)
{
    const CompilerCommand *command = c->command;
    const Word *source = command_word(command, index);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    g_strv_builder_add(words, command->typed[0]);
    for (guint i = 0; i < command->words->len; i++) {
        const Word *word = command_word(command, i);
        if (word->kind == WORD_FLAG &&
            (word->is_value || !text_in(word->text, "-c -S --compile --assemble")))
            g_strv_builder_add(words, word->text);
    }

    add_dependency_names(command, source, words);
    add_gcov_names(command, number, words);
    add_line_tables(command, words);
    if (!command_has(command, "-c"))
        g_strv_builder_add(words, "-Qunused-arguments");
    g_strv_builder_add_many(words, "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o",
                            bitcode, NULL);
    add_input(words, source->text, source->language, &(const char *){"none"});
    return run_silently(c, words);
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
    return choice->all || coverage_map_add_table(choice->listed, list, error);
}

/* The first half. `is_made` turns false when the compiler fails. */
static bool make_probed_bitcode(const Compilation *c, bool *is_made, GError **error)
{
    g_autoptr(CoverageMap) listed = coverage_map_new();
    BlockChoice choice = {.listed = listed};
    if (!choose_blocks(&choice, error) || !llvm_load_for(c->command->typed[0], error))
        return false;

    for (size_t i = 0, number = 0; *is_made && i < c->command->words->len; i++) {
        if (command_word(c->command, i)->kind != WORD_SOURCE)
            continue;

        g_autofree char *bitcode = bitcode_path(c, i);
        g_autofree char *folder = g_path_get_dirname(bitcode);
        g_mkdir_with_parents(folder, 0700);
        *is_made = make_bitcode(c, i, number++, bitcode);
        if (*is_made && !instrument_file(bitcode, &choice, error))
            return false;
    }
    return true;
}

/* The second half: the command as typed, with bitcode in place of each source. */
static bool finish_with_probes(const Compilation *c)
{
    const CompilerCommand *command = c->command;
    const char *language = "none";
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    g_strv_builder_add(words, command->typed[0]);
    for (guint i = 0; i < command->words->len; i++) {
        const Word *word = command_word(command, i);
        g_autofree char *bitcode = word->kind == WORD_SOURCE ? bitcode_path(c, i) : NULL;
        if (bitcode)
            add_input(words, bitcode, "ir", &language);
        else if (word->kind == WORD_OTHER_INPUT)
            add_input(words, word->text, word->language, &language);
        else if (word->kind == WORD_FLAG || word->kind == WORD_OUTPUT)
            g_strv_builder_add(words, word->text);
    }

    g_autofree char *runtime = bundled_path(RUNTIME_OBJECT);
    if (command_links_program(command))
        g_strv_builder_add_many(words, EXPORTS, "-Xlinker", runtime, NULL);
    if (command->sources) {
        add_line_tables(command, words);
        g_strv_builder_add(words, "-Qunused-arguments");
    }
    return run_silently(c, words);
}

static bool copy_stdin(Compilation *c, GError **error)
{
    for (guint i = 0; i < c->command->words->len; i++) {
        const Word *word = command_word(c->command, i);
        if (!word->language || !g_str_equal(word->text, "-"))
            continue;

        g_autoptr(GString) source = file_read("/dev/stdin", error);
        c->stdin_copy = g_build_filename(c->scratch, "stdin", NULL);
        return source && file_overwrite(c->stdin_copy, source->str, source->len, error);
    }
    return true;
}

/* What the bare command made may have been removed by the half that failed. */
static bool go_without_probes(Compilation *c, int *status, GPtrArray *warnings, GError **error)
{
    g_autoptr(GString) log = file_read(c->log, NULL);
    g_autofree char *complaint = process_complaint(log ? log->str : (char[]){""});
    const char *output = c->command->output;

    warning_add(warnings, "%s is built without probes, since with them: %s",
                output ? output : "the output", complaint);
    return run(c->command->typed, (Streams){.input = c->stdin_copy, .log = c->log}, status, error);
}

static bool compile(Compilation *c, int *status, GPtrArray *warnings, GError **error)
{
    bool is_made = true;
    if (!copy_stdin(c, error) || (c->command->sources && !make_probed_bitcode(c, &is_made, error)))
        return false;

    *status = 0;
    bool is_uneventful = is_made && !file_size(c->log) && command_is_plain(c->command);
    if (is_uneventful && finish_with_probes(c) && !file_size(c->log))
        return true;

    if (!run_bare(c, status, error))
        return false;
    if (*status != 0 || (is_made && finish_with_probes(c)))
        return true;
    return go_without_probes(c, status, warnings, error);
}

bool compile_with_probes(const char *const *typed, int *status, GPtrArray *warnings, GError **error)
{
    g_autoptr(CompilerCommand) command = command_parse(typed);
    if (!command_makes_code(command) || (!command->sources && !command_links_program(command)))
        return run(typed, (Streams){0}, status, error);

    g_autoptr(Scratch) scratch = scratch_new(error);
    if (!scratch)
        return false;

    g_autofree char *log = g_build_filename(scratch->path, "log", NULL);
    Compilation c = {.command = command, .scratch = scratch->path, .log = log};
    bool is_done = compile(&c, status, warnings, error);
    g_free(c.stdin_copy);
    return is_done;
}
