/* honggfuzz. It saves one input for each stack hash into a folder that others may share, and names
 * the file at every crash. */
#include "base/files.h"
#include "base/process.h"
#include "base/process_tree.h"
#include "base/text.h"
#include "binary/elf_file.h"
#include "fuzzers/fuzzer.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#define FLAGS_WITH_VALUE "BceEfFgilnNoprRtwW"
#define FILE_MARK "___FILE___"
#define TIMEOUT_PREFIX "SIGVTALRM."

/* Adds the value, if `*word` is this option, and then steps over it. `letter` may be 0. */
static void take_value(char ***word, const char *name, char letter, GPtrArray *values)
{
    const char *rest = NULL;

    if (g_str_has_prefix(**word, "--")) {
        size_t length = strcspn(**word + 2, "=");
        if (length == strlen(name) && strncmp(**word + 2, name, length) == 0)
            rest = **word + 2 + length + ((**word)[2 + length] == '=');
    } else if (***word == '-') {
        const char *flag = **word + strcspn(**word, FLAGS_WITH_VALUE);
        if (letter && *flag == letter)
            rest = flag + 1;
    }

    if (rest && *rest)
        g_ptr_array_add(values, (char *)rest);
    else if (rest && (*word)[1])
        g_ptr_array_add(values, *++*word);
}

static GPtrArray *option_values(const Fuzzer *fuzzer, const char *name, char letter)
{
    GPtrArray *values = g_ptr_array_new();
    for (char **word = fuzzer->words + 1; *word && !g_str_equal(*word, "--"); word++)
        take_value(&word, name, letter, values);
    return values;
}

/* The last that is given, or NULL. */
static const char *option(const Fuzzer *fuzzer, const char *name, char letter)
{
    g_autoptr(GPtrArray) values = option_values(fuzzer, name, letter);
    return values->len ? values->pdata[values->len - 1] : NULL;
}

static char **target_words(const Fuzzer *fuzzer)
{
    char **word = fuzzer->words;
    while (*word && !g_str_equal(*word, "--"))
        word++;
    return *word ? word + 1 : word;
}

static bool recognise(Fuzzer *fuzzer)
{
    if (!g_str_has_prefix(path_name(fuzzer->words[0]), "honggfuzz") || !*target_words(fuzzer))
        return false;

    const char *crashes = option(fuzzer, "crashdir", 0);
    if (!crashes)
        crashes = option(fuzzer, "workspace", 'W');
    fuzzer->output = g_canonicalize_filename(crashes ? crashes : ".", fuzzer->folder);
    fuzzer->target = program_path(*target_words(fuzzer), fuzzer->folder, fuzzer->environment);

    /* With --quiet it names none. */
    fuzzer->claim = CLAIM_REPEATING;
    return true;
}

static bool is_target(const char *path)
{
    g_autofree char *signature = g_strconcat("LIBHFUZZ_", "module_instrument", NULL);
    return elf_file_has_text(path, signature);
}

static GStrv launch(Launch *launch)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *folder = launch_findings_folder(launch);
    g_autofree char *timeout = g_strdup_printf("%.0f", launch_timeout_s(launch));

    g_strv_builder_add_many(words, "honggfuzz", "-n", "1", "-s", "-T", "-t", timeout, "-i",
                            launch->corpus, "-W", folder, NULL);
    launch_add_option(launch, "dict", "-w", words);
    launch_add_option(launch, "max_len", "-F", words);
    g_strv_builder_add_many(words, "--", launch->target, NULL);
    return g_strv_builder_end(words);
}

/* Its output counts inputs only at the end. */
static void complete_command(const Fuzzer *fuzzer, const CommandNeeds *needs, GPtrArray *words)
{
    if (!option(fuzzer, "statsfile", 0) && elf_file_has_text(fuzzer->words[0], "statsfile"))
        g_ptr_array_insert(words, 1, g_strconcat("--statsfile=", needs->stats, NULL));
}

static GPtrArray *list_findings(const Fuzzer *fuzzer, FindingClass class)
{
    if (class == FINDING_OOM)
        return strings_new();
    return folder_glob(fuzzer->output, class == FINDING_TIMEOUT
                                           ? TIMEOUT_PREFIX "PC.*"
                                           : "SIG{ABRT,BUS,FPE,ILL,SEGV,SYS,TRAP}.PC.*");
}

static GPtrArray *list_corpus(const Fuzzer *fuzzer)
{
    const char *folders[] = {option(fuzzer, "input", 'i'), option(fuzzer, "input", 'f'),
                             option(fuzzer, "output", 'o'), option(fuzzer, "covdir_all", 0)};
    GPtrArray *paths = strings_new();

    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *folder =
            folders[i] ? g_canonicalize_filename(folders[i], fuzzer->folder) : NULL;
        GPtrArray *files = folder ? path_files(folder, NULL) : NULL;
        if (files)
            g_ptr_array_extend_and_steal(paths, files);
    }
    return paths;
}

static bool hear(const GPtrArray *lines, Announcement *announcement)
{
    static const char *const openings[] = {"Crash: saved as '", "Crash (dup): '"};
    const char *line = lines->pdata[lines->len - 1];

    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        const char *start = strstr(line, openings[i]);
        const char *end = start ? strrchr(start + strlen(openings[i]), '\'') : NULL;
        if (!end)
            continue;

        start += strlen(openings[i]);
        char *name = g_strndup(start, end - start);
        bool is_timeout = g_str_has_prefix(path_name(name), TIMEOUT_PREFIX);
        *announcement =
            (Announcement){.class = is_timeout ? FINDING_TIMEOUT : FINDING_CRASH, .name = name};
        return true;
    }
    return false;
}

static char *locate(const Fuzzer *fuzzer, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, fuzzer->folder);
    return path_below(path, fuzzer->output) ? g_steal_pointer(&path) : NULL;
}

/* Until it has opened such a file, that holds an earlier run. */
static void add_if_open(const Fuzzer *fuzzer, const char *name, GPtrArray *paths)
{
    g_autofree char *path = name ? g_canonicalize_filename(name, fuzzer->folder) : NULL;
    if (path && process_has_open(fuzzer->pid, path))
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

/* It has edges from clang, and blocks from GCC. Both its log and its table get a line for each
 * input that it keeps. */
static void hear_progress(const char *line, Tally *tally)
{
    const char *coverage = strstr(line, ", Cur:"), *summary = strstr(line, "Summary iterations:");
    unsigned long inputs = tally->inputs, edges = 0, blocks = 0;

    if (coverage && sscanf(coverage, ", Cur:%*u/%*u/%*u/%lu/%lu", &edges, &blocks) == 2)
        inputs++;
    else if (summary)
        sscanf(summary, "Summary iterations:%lu", &inputs);
    else if (sscanf(line, "%*u, %*u, %lu, %*u, %*u, %*u, %*u, %lu, %lu", &inputs, &edges,
                    &blocks) != 3)
        return;

    tally->inputs = MAX(tally->inputs, inputs);
    tally->edges = MAX(tally->edges, edges ? edges : blocks);
}

static void set_environment(Invocation *run, const Fuzzer *fuzzer)
{
    static const char *const variables[] = {"ASAN_OPTIONS", "MSAN_OPTIONS", "UBSAN_OPTIONS"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (!g_environ_getenv(run->environment, variables[i]))
            invocation_add_options(run, variables[i], "detect_leaks=0:allocator_may_return_null=1");

    g_autoptr(GPtrArray) settings = option_values(fuzzer, "env", 'E');
    g_ptr_array_add(settings, NULL);
    run->environment = environment_with(run->environment, (GStrv)settings->pdata);
}

/* Without a file among its words, a target reads standard input. So does the driver for harnesses.
 */
static Invocation *invocation(const Fuzzer *fuzzer, size_t number)
{
    if (number > 0)
        return NULL;

    Invocation *run = invocation_new(fuzzer->folder, fuzzer->environment);
    strings_add(run->words, fuzzer->target);
    for (char **word = target_words(fuzzer) + 1; *word; word++) {
        GString *marked = g_string_new(*word);
        g_string_replace(marked, FILE_MARK, INPUT_MARK, 0);
        g_ptr_array_add(run->words, g_string_free(marked, false));
    }
    set_environment(run, fuzzer);

    const char *extension = option(fuzzer, "extension", 'e');
    const char *memory = option(fuzzer, "rlimit_as", 0);
    if (extension && !invocation_reads_stdin(run))
        run->input_name = g_strconcat("input.", path_name(extension), NULL);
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
    .recognise = recognise,
    .complete_command = complete_command,
    .list_findings = list_findings,
    .list_corpus = list_corpus,
    .hear = hear,
    .locate = locate,
    .list_logs = list_logs,
    .invocation = invocation,
    .stop = stop,
    .hear_progress = hear_progress,
    .list_progress_logs = list_progress_logs,
};
