/* honggfuzz. It saves one input for each stack hash into a folder that others may share, and names
 * the file at every crash. */
#include "base/files.h"
#include "base/follow.h"
#include "base/process.h"
#include "base/process_tree.h"
#include "base/text.h"
#include "fuzz/binary/elf_file.h"
#include "fuzz/fuzzers/merge.h"
#include "fuzz/fuzzers/sanitizers.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#define FLAGS_WITH_VALUE "BceEfFgilnNoprRtwW"
#define FILE_MARK "___FILE___"
/* Up to 2.6 it refuses a higher limit. */
#define LARGEST_INPUT_BYTES (1 << 20)
#define CRASH_LIST "HONGGFUZZ.REPORT.TXT"
#define SANITIZER_LOG "HF.sanitizer.log"
#define TIMEOUT_PREFIX "SIGVTALRM."

/* What follows the option in this word, which is "" when its value is the next word. NULL when the
 * word is not this option. `letter` is its short form, or 0. */
static const char *match_option(const char *word, const char *name, char letter)
{
    if (g_str_has_prefix(word, "--")) {
        const char *typed = word + strlen("--");
        size_t length = strcspn(typed, "=");
        if (length != strlen(name) || strncmp(typed, name, length) != 0)
            return NULL;

        const char *rest = typed + length;
        return *rest == '=' ? rest + 1 : rest;
    }

    if (word[0] != '-')
        return NULL;

    /* Flags without a value may come first in the same word, as in -qn4. */
    const char *flag = strpbrk(word, FLAGS_WITH_VALUE);
    if (!flag || *flag != letter)
        return NULL;
    return flag + 1;
}

/* The values are borrowed from the fuzzer's words. */
static GPtrArray *option_values(const Fuzzer *fuzzer, const char *name, char letter)
{
    GPtrArray *values = g_ptr_array_new();
    GStrv words = fuzzer->words;

    for (size_t i = 1; words[i] && !g_str_equal(words[i], "--"); i++) {
        const char *rest = match_option(words[i], name, letter);
        if (!rest)
            continue;

        if (*rest) {
            g_ptr_array_add(values, (char *)rest);
        } else if (words[i + 1]) {
            i++;
            g_ptr_array_add(values, words[i]);
        }
    }
    return values;
}

/* The last value that is given, or NULL. */
static const char *option(const Fuzzer *fuzzer, const char *name, char letter)
{
    g_autoptr(GPtrArray) values = option_values(fuzzer, name, letter);
    return values->len ? values->pdata[values->len - 1] : NULL;
}

static bool recognise(Fuzzer *fuzzer)
{
    if (!g_str_has_prefix(path_name(fuzzer->words[0]), "honggfuzz") ||
        !*fuzzer_target_words(fuzzer))
        return false;

    const char *crashes = option(fuzzer, "crashdir", 0);
    if (!crashes)
        crashes = option(fuzzer, "workspace", 'W');
    if (!crashes)
        crashes = ".";

    fuzzer->output = g_canonicalize_filename(crashes, fuzzer->folder);
    fuzzer->target =
        program_path(*fuzzer_target_words(fuzzer), fuzzer->folder, fuzzer->environment);

    /* With --quiet its output names no artifact. */
    fuzzer->ownership = OWNS_REPEATING;
    return true;
}

static bool is_target(const char *path)
{
    /* In one piece, the text would make our own programs pass for targets. */
    g_autofree char *signature = g_strconcat("LIBHFUZZ_", "module_instrument", NULL);
    return elf_file_has_text(path, signature);
}

static GStrv launch(Launch *launch)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *folder = launch_artifacts_folder(launch);
    g_autofree char *timeout = g_strdup_printf("%.0f", launch_limit_s(launch));

    g_strv_builder_add_many(words, "honggfuzz", "-n", "1", "-s", "-T", "-t", timeout, "-i",
                            launch->corpus, "-W", folder, NULL);
    launch_add_option(launch, "dict", "-w", words);
    const char *max_len = g_hash_table_lookup(launch->options, "max_len");
    if (max_len && g_ascii_strtoull(max_len, NULL, 10) <= LARGEST_INPUT_BYTES)
        launch_add_option(launch, "max_len", "-F", words);

    g_strv_builder_add(words, "--");
    g_strv_builder_addv(words, (const char **)launch->target);

    /* It tells crashes apart by the stacks in this log. A variable that is not set it would fill
     * itself, with a path that has no quotes. */
    launch->environment = g_environ_setenv(launch->environment, "LSAN_OPTIONS", "", false);
    launch->environment = g_environ_setenv(launch->environment, "MSAN_OPTIONS", "", false);
    g_autofree char *options =
        g_strdup_printf("abort_on_error=1:symbolize=1:log_path=\"%s" SANITIZER_LOG "\"", folder);
    launch->environment = sanitizers_add_options(launch->environment, options);
    return g_strv_builder_end(words);
}

/* Its output counts inputs only at the end, so a version that can write statistics is asked to. */
static void complete_command(const Fuzzer *fuzzer, const CommandNeeds *needs, GPtrArray *words)
{
    if (!option(fuzzer, "statsfile", 0) && elf_file_has_text(fuzzer->words[0], "statsfile"))
        g_ptr_array_insert(words, 1, g_strconcat("--statsfile=", needs->stats, NULL));
}

static GPtrArray *list_artifacts(const Fuzzer *fuzzer, ArtifactClass class)
{
    if (class == ARTIFACT_OOM)
        return strings_new();
    if (class == ARTIFACT_TIMEOUT)
        return folder_glob(fuzzer->output, TIMEOUT_PREFIX "PC.*");
    return folder_glob(fuzzer->output, "SIG{ABRT,BUS,FPE,ILL,SEGV,SYS,TRAP}.PC.*");
}

static GPtrArray *list_corpus(const Fuzzer *fuzzer)
{
    const char *folders[] = {option(fuzzer, "input", 'i'), option(fuzzer, "input", 'f'),
                             option(fuzzer, "output", 'o'), option(fuzzer, "covdir_all", 0)};
    GPtrArray *paths = strings_new();

    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        if (!folders[i])
            continue;

        g_autofree char *folder = g_canonicalize_filename(folders[i], fuzzer->folder);
        GPtrArray *files = path_files(folder, NULL);
        if (files)
            g_ptr_array_extend_and_steal(paths, files);
    }
    return paths;
}

/* The text between `opening` and the line's last quote; or NULL. */
static char *quoted_after(const char *line, const char *opening)
{
    const char *start = strstr(line, opening);
    if (!start)
        return NULL;

    start += strlen(opening);
    const char *end = strrchr(start, '\'');
    if (!end)
        return NULL;
    return g_strndup(start, end - start);
}

static bool parse_announcement(const GPtrArray *lines, Announcement *announcement)
{
    const char *line = lines->pdata[lines->len - 1];
    char *name = quoted_after(line, "Crash: saved as '");
    if (!name)
        name = quoted_after(line, "Crash (dup): '");
    if (!name)
        return false;

    bool is_timeout = g_str_has_prefix(path_name(name), TIMEOUT_PREFIX);
    *announcement =
        (Announcement){.class = is_timeout ? ARTIFACT_TIMEOUT : ARTIFACT_CRASH, .name = name};
    return true;
}

static char *locate(const Fuzzer *fuzzer, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, fuzzer->folder);
    if (!path_below(path, fuzzer->output))
        return NULL;
    return g_steal_pointer(&path);
}

static bool file_holds(const char *path, const GString *input)
{
    g_autoptr(GString) content =
        file_size(path) == (gint64)input->len ? file_read(path, NULL) : NULL;
    return content && g_string_equal(content, input);
}

/* Only while it fuzzes does its driver poison the memory after an input, so a read past the end
 * never repeats. Its list of crashes has each one's file, and the process whose log tells of it. */
static char *find_report(const Fuzzer *fuzzer, const GString *input)
{
    const char *named = option(fuzzer, "workspace", 'W');
    g_autofree char *workspace = g_canonicalize_filename(named ? named : ".", fuzzer->folder);
    g_autofree char *list_path = g_build_filename(workspace, CRASH_LIST, NULL);
    g_autoptr(Follower) list = follower_new(list_path, 0);
    bool is_its_entry = false;
    const char *line;

    while ((line = follower_line(list))) {
        if (g_str_has_prefix(line, "FUZZ_FNAME: ")) {
            g_autofree char *path =
                g_canonicalize_filename(line + strlen("FUZZ_FNAME: "), fuzzer->folder);
            is_its_entry = file_holds(path, input);
        } else if (is_its_entry && g_str_has_prefix(line, "PID: ")) {
            g_autofree char *path = g_strdup_printf("%s/" SANITIZER_LOG ".%s", workspace,
                                                    path_name(line + strlen("PID: ")));
            GString *log = file_read(path, NULL);
            if (log)
                return g_string_free(log, false);
        }
    }
    return NULL;
}

/* Until honggfuzz has opened such a file, it holds an earlier run. `name` may be NULL. */
static void add_if_open(const Fuzzer *fuzzer, const char *name, GPtrArray *paths)
{
    if (!name)
        return;

    g_autofree char *path = g_canonicalize_filename(name, fuzzer->folder);
    if (process_has_open(fuzzer->pid, path))
        strings_add(paths, path);
}

static GPtrArray *list_logs(const Fuzzer *fuzzer)
{
    GPtrArray *paths = strings_new();
    add_if_open(fuzzer, option(fuzzer, "logfile", 'l'), paths);
    return paths;
}

static GPtrArray *list_progress_logs(const Fuzzer *fuzzer)
{
    GPtrArray *paths = strings_new();
    add_if_open(fuzzer, option(fuzzer, "statsfile", 0), paths);
    if (!paths->len)
        add_if_open(fuzzer, option(fuzzer, "logfile", 'l'), paths);
    return paths;
}

/* Both its log and its table of statistics get a line for each input that it keeps. A line of the
 * log has no count of inputs, and so stands for one. */
static void parse_progress(const char *line, FuzzerStats *stats)
{
    if (strstr(line, "Entering phase 3/3"))
        stats->has_loaded = true;

    const char *coverage = strstr(line, ", Cur:");
    const char *summary = strstr(line, "Summary iterations:");
    unsigned long inputs = stats->inputs;
    unsigned long edges = 0;
    unsigned long blocks = 0;

    if (coverage && sscanf(coverage, ", Cur:%*u/%*u/%*u/%lu/%lu", &edges, &blocks) == 2) {
        inputs++;
    } else if (summary) {
        sscanf(summary, "Summary iterations:%lu", &inputs);
    } else {
        int columns =
            sscanf(line, "%*u, %*u, %lu, %*u, %*u, %*u, %*u, %lu, %lu", &inputs, &edges, &blocks);
        if (columns != 3)
            return;
    }

    /* A target that clang built has edges, and one that GCC built has blocks. */
    unsigned long covered = edges ? edges : blocks;
    stats->inputs = MAX(stats->inputs, inputs);
    stats->edges = MAX(stats->edges, covered);
}

static void set_environment(Invocation *run, const Fuzzer *fuzzer)
{
    static const char *const variables[] = {"ASAN_OPTIONS", "MSAN_OPTIONS", "UBSAN_OPTIONS"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (!g_environ_getenv(run->environment, variables[i]))
            invocation_add_options(run, variables[i], "detect_leaks=0:allocator_may_return_null=1");

    g_autofree char *options = sanitizers_options(run->environment);
    if (strstr(options, SANITIZER_LOG))
        run->environment = sanitizers_add_options(run->environment, "log_path=stderr");

    g_autoptr(GPtrArray) settings = option_values(fuzzer, "env", 'E');
    g_ptr_array_add(settings, NULL);
    run->environment = environment_with(run->environment, (GStrv)settings->pdata);
}

/* A target with no file among its words reads standard input, as does the driver for harnesses. */
static Invocation *invocation(const Fuzzer *fuzzer, size_t number)
{
    if (number > 0)
        return NULL;

    Invocation *run = invocation_new(fuzzer->folder, fuzzer->environment);
    strings_add(run->words, fuzzer->target);
    for (char **word = fuzzer_target_words(fuzzer) + 1; *word; word++) {
        GString *marked = g_string_new(*word);
        g_string_replace(marked, FILE_MARK, INPUT_MARK, 0);
        g_ptr_array_add(run->words, g_string_free(marked, false));
    }
    set_environment(run, fuzzer);

    const char *extension = option(fuzzer, "extension", 'e');
    if (extension && !invocation_reads_stdin(run))
        run->input_name = g_strconcat("input.", path_name(extension), NULL);

    const char *memory = option(fuzzer, "rlimit_as", 0);
    if (memory)
        run->memory_mb = g_ascii_strtoull(memory, NULL, 10);
    return run;
}

static void stop(const Fuzzer *fuzzer, bool is_running)
{
    if (is_running)
        kill(fuzzer->pid, SIGTERM);
}

const FuzzerKind honggfuzz_kind = {
    .name = "honggfuzz",
    .is_target = is_target,
    .launch = launch,
    .merge = honggfuzz_merge,
    .runs_to_load = 4,
    .runs_to_merge = 4,
    .recognise = recognise,
    .complete_command = complete_command,
    .list_artifacts = list_artifacts,
    .list_corpus = list_corpus,
    .parse_announcement = parse_announcement,
    .locate = locate,
    .find_report = find_report,
    .list_logs = list_logs,
    .invocation = invocation,
    .stop = stop,
    .parse_progress = parse_progress,
    .list_progress_logs = list_progress_logs,
};
