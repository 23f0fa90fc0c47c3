/* AFL++. Each instance has a folder to itself, and saves inputs without a report. */
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "fuzz/binary/elf_file.h"
#include "fuzz/fuzzers/merge.h"
#include "fuzz/fuzzers/sanitizers.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#define FLAGS_WITH_VALUE "abBceEfFgGHiIKlLmMopPrsStTVwx"
/* Marks a binary whose main is AFL++'s driver for libFuzzer harnesses. */
#define DRIVER_TEXT "This binary is built for afl++"
#define UNPOISON_LIBRARY "../../lib/greenfuzz/unpoison.so"
#define STATS_FILE "fuzzer_stats"
#define FIRST_VERSION_NEEDING_Z 4.09
/* The most that OSS-Fuzz lets it choose as the limit for one input. */
#define USUAL_TIMEOUT_MS 5000

typedef struct {
    const char *input, *output, *instance, *extension, *file, *memory;
    GPtrArray *sanitized; /* SAND's further builds of the target, from -w */
    char **target;        /* the words of its command */
} Options;

static void options_clear(Options *options)
{
    g_ptr_array_unref(options->sanitized);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static void take_option(Options *options, char flag, const char *value)
{
    if (flag == 'i')
        options->input = value;
    else if (flag == 'o')
        options->output = value;
    else if (flag == 'M' || flag == 'S')
        options->instance = value;
    else if (flag == 'e')
        options->extension = value;
    else if (flag == 'f')
        options->file = value;
    else if (flag == 'm')
        options->memory = value;
    else if (flag == 'w')
        g_ptr_array_add(options->sanitized, (char *)value);
}

static Options read_options(GStrv words)
{
    Options options = {.instance = "default", .sanitized = g_ptr_array_new()};
    bool has_dashes = g_strv_contains((const char **)words, "--");

    size_t i = 1;
    for (; words[i] && !g_str_equal(words[i], "--"); i++) {
        /* Before a "--", a bare word is the value of an option newer than we know. */
        bool is_bare = words[i][0] != '-';
        if (is_bare && !has_dashes)
            break;

        /* Flags without a value may come first in the same word, as in -dm100. */
        const char *flag = strpbrk(words[i], FLAGS_WITH_VALUE);
        if (is_bare || !flag)
            continue;

        if (flag[1]) {
            take_option(&options, *flag, flag + 1);
        } else if (words[i + 1]) {
            i++;
            take_option(&options, *flag, words[i]);
        }
    }

    if (g_strcmp0(words[i], "--") == 0)
        i++;
    options.target = &words[i];
    return options;
}

static bool recognise(Fuzzer *fuzzer)
{
    if (!g_str_has_prefix(path_name(fuzzer->words[0]), "afl-fuzz"))
        return false;

    g_auto(Options) options = read_options(fuzzer->words);
    if (!options.output || !*options.target)
        return false;

    /* The instance's folder is named without what follows a colon, as in -M main:1/3. */
    int name_length = (int)strcspn(options.instance, ":");
    g_autofree char *instance =
        g_strdup_printf("%s/%.*s", options.output, name_length, options.instance);

    fuzzer->output = g_canonicalize_filename(instance, fuzzer->folder);
    fuzzer->target = program_path(*options.target, fuzzer->folder, fuzzer->environment);
    fuzzer->ownership = OWNS_ALL;
    return true;
}

/* A number such as 4.09; infinite when the program does not say, as a script does not. */
static double version_of(const char *path)
{
    static const char banner[] = "afl-fuzz++";
    g_autoptr(GString) program = file_read(path, NULL);
    if (!program)
        return INFINITY;

    const char *at = memmem(program->str, program->len, banner, strlen(banner));
    if (!at)
        return INFINITY;

    double version = g_ascii_strtod(at + strlen(banner), NULL);
    return version > 0 ? version : INFINITY;
}

/* From 4.09 on, AFL++ offers its smallest favoured entry until that has run, even if our plug-in
 * refuses it. With -Z it walks the queue in order, but no longer prefers fast entries. */
static void complete_command(const Fuzzer *fuzzer, const CommandNeeds *needs, GPtrArray *words)
{
    if (needs->is_steered && version_of(fuzzer->words[0]) >= FIRST_VERSION_NEEDING_Z)
        g_ptr_array_insert(words, 1, g_strdup("-Z"));
}

static bool is_target(const char *path)
{
    /* In one piece, the name would make our own programs pass for targets. */
    g_autofree char *variable = g_strconcat("__AFL_", "SHM_ID", NULL);
    g_autoptr(GBytes) code = elf_file_section(path, ".text");
    if (elf_file_has_text(path, variable))
        return true;
    if (!code)
        return false;

    /* afl-gcc puts the name among the code. */
    size_t size = 0;
    const void *bytes = g_bytes_get_data(code, &size);
    return size > 0 && memmem(bytes, size, variable, strlen(variable));
}

static void set_launch_environment(Launch *launch)
{
    /* OSS-Fuzz's settings. Ours keep it from taking a core to itself, and from starting over. */
    static const char *const defaults[][2] = {
        {"AFL_SKIP_CPUFREQ", "1"},
        {"AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES", "1"},
        {"AFL_FAST_CAL", "1"},
        {"AFL_CMPLOG_ONLY_NEW", "1"},
        {"AFL_FORKSRV_INIT_TMOUT", "30000"},
        {"AFL_IGNORE_PROBLEMS", "1"},
        {"AFL_IGNORE_UNKNOWN_ENVS", "1"},
        {"AFL_NO_AFFINITY", "1"},
        {"AFL_AUTORESUME", "1"},
    };

    GStrv environment = launch->environment;
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        environment = g_environ_setenv(environment, defaults[i][0], defaults[i][1], false);

    /* It calls an input a hang only after this time, whatever limit it fuzzes with. */
    g_autofree char *hang_ms = g_strdup_printf("%.0f", 1e3 * launch_limit_s(launch));
    environment = g_environ_setenv(environment, "AFL_HANG_TMOUT", hang_ms, false);

    /* Where LSan has no options it turns on the slow unwinder, which makes each run ten times as
     * long. Nobody reads the reports of its runs. */
    environment = g_environ_setenv(environment, "LSAN_OPTIONS", "", false);
    if (launch->style.is_for_fuzzing)
        environment = sanitizers_add_options(environment, "malloc_context_size=2");

    /* It sees only signals, and refuses to start unless the sanitizers are told so. */
    environment = sanitizers_add_options(environment, "abort_on_error=1:symbolize=0");
    if (g_environ_getenv(environment, "MSAN_OPTIONS"))
        environment = sanitizer_add_options(environment, "MSAN_OPTIONS", "exit_code=86");
    launch->environment = environment;
}

/* It cuts a dictionary's path at an @, so it gets a link with a plain name. `path` may be NULL. */
static void add_dictionary(const Launch *launch, const char *path, const char *name,
                           GStrvBuilder *words)
{
    if (!path || file_size(path) == 0)
        return;

    g_autofree char *link = g_build_filename(launch->folder, name, NULL);
    g_strv_builder_add_many(words, "-x", symlink(path, link) == 0 ? name : path, NULL);
}

static GStrv launch(Launch *launch)
{
    set_launch_environment(launch);

    /* With a single seed it keeps this limit, and else takes that of the slowest. */
    bool has_timeout =
        launch->style.limit_s > 0 || g_hash_table_contains(launch->options, "timeout");
    g_autofree char *timeout =
        g_strdup_printf("%.0f+", has_timeout ? 1e3 * launch_limit_s(launch) : USUAL_TIMEOUT_MS);
    g_autofree char *instance = g_strdup_printf(QUEUE_PREFIX "%zu", launch->style.slot);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "afl-fuzz", "-i", launch->corpus, "-o", launch->work, "-S",
                            instance, "-t", timeout, NULL);
    add_dictionary(launch, g_hash_table_lookup(launch->options, "dict"), ".own.dict", words);
    launch_add_option(launch, "max_len", "-G", words);

    /* OSS-Fuzz's build leaves these files. */
    g_autofree char *dictionary = g_build_filename(launch->targets_folder, "afl++.dict", NULL);
    add_dictionary(launch, dictionary, ".common.dict", words);
    if (file_exists_below(launch->targets_folder, "afl_cmplog.txt"))
        g_strv_builder_add_many(words, "-c", launch->target[0], NULL);

    g_strv_builder_add(words, "--");
    g_strv_builder_addv(words, (const char **)launch->target);
    return g_strv_builder_end(words);
}

static GStrv minimizer(const Fuzzer *fuzzer, const char *from, const char *to)
{
    g_auto(Options) options = read_options(fuzzer->words);
    g_autofree char *folder = g_path_get_dirname(fuzzer->words[0]);
    g_autofree char *program = g_build_filename(folder, "afl-tmin", NULL);

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, program, "-i", from, "-o", to, "--", NULL);
    g_strv_builder_addv(words, (const char **)options.target);
    return g_strv_builder_end(words);
}

/* With a queue, it resumes and never looks at its seeds. */
static void discard_queue(const char *output)
{
    g_autoptr(GPtrArray) paths = folder_glob(output, "{fuzzer_stats,queue/*,_resume/*}");
    for (guint i = 0; i < paths->len; i++)
        unlink(paths->pdata[i]);
}

/* Names start with id: or, under AFL_SHA1_FILENAMES, are bare hashes. */
static GPtrArray *list_inputs(const Fuzzer *fuzzer, const char *folders)
{
    g_autofree char *pattern = g_strconcat(folders, "/{id[:_]*," SHA1_PATTERN "*}", NULL);
    return folder_glob(fuzzer->output, pattern);
}

/* A resume moves them to crashes.<date> and hangs.<date>. */
static GPtrArray *list_artifacts(const Fuzzer *fuzzer, ArtifactClass class)
{
    if (class == ARTIFACT_OOM)
        return strings_new();

    return list_inputs(fuzzer, class == ARTIFACT_CRASH ? "crashes*" : "hangs*");
}

static GPtrArray *list_corpus(const Fuzzer *fuzzer)
{
    return list_inputs(fuzzer, "queue");
}

/* A seed that crashes or hangs is skipped, and saved nowhere but in the queue. */
static bool parse_announcement(const GPtrArray *lines, Announcement *announcement)
{
    static const char opening[] = "Test case '";
    const char *start = strstr(lines->pdata[lines->len - 1], opening);
    if (!start)
        return false;

    const char *end = g_strrstr(start, "' results in a ");
    if (!end)
        return false;

    const char *name = start + strlen(opening);
    *announcement =
        (Announcement){.class = strstr(end, "timeout") ? ARTIFACT_TIMEOUT : ARTIFACT_CRASH,
                       .name = g_strndup(name, MAX(end - name, 0))};
    return true;
}

static char *locate(const Fuzzer *fuzzer, const char *name)
{
    g_autofree char *path = g_build_filename(fuzzer->output, "queue", path_name(name), NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    return g_steal_pointer(&path);
}

static guint64 memory_limit_mb(const char *text)
{
    char *unit;
    guint64 amount = g_ascii_strtoull(text, &unit, 10);

    switch (*unit) {
    case 'T':
        return amount << 20;
    case 'G':
        return amount << 10;
    case 'k':
        return amount >> 10;
    default:
        return amount;
    }
}

static void set_environment(Invocation *invocation, const Fuzzer *fuzzer)
{
    const char *preload = g_environ_getenv(fuzzer->environment, "AFL_PRELOAD");
    if (preload)
        invocation->environment =
            g_environ_setenv(invocation->environment, "LD_PRELOAD", preload, true);

    /* AFL++'s defaults for a sanitizer hold only while the user sets none. */
    if (!g_environ_getenv(fuzzer->environment, "ASAN_OPTIONS"))
        invocation_add_options(invocation, "ASAN_OPTIONS",
                               "detect_leaks=0:allocator_may_return_null=1:detect_odr_violation=0");
    if (!g_environ_getenv(fuzzer->environment, "MSAN_OPTIONS") &&
        elf_file_has_text(fuzzer->target, "MemorySanitizer"))
        invocation_add_options(invocation, "MSAN_OPTIONS", "allocator_may_return_null=1");
    if (!g_environ_getenv(fuzzer->environment, "UBSAN_OPTIONS") &&
        elf_file_has_text(fuzzer->words[0], "halt_on_error=1"))
        invocation_add_options(invocation, "UBSAN_OPTIONS", "halt_on_error=1");

    const char *for_target = g_environ_getenv(fuzzer->environment, "AFL_TARGET_ENV");
    g_auto(GStrv) settings = NULL;
    if (for_target && g_shell_parse_argv(for_target, NULL, &settings, NULL))
        invocation->environment = environment_with(invocation->environment, settings);
}

/* Adds the target's arguments, and returns whether any of them names the input. */
static bool add_arguments(Invocation *invocation, const Options *options)
{
    bool names_input = false;

    for (size_t i = 1; options->target[i]; i++) {
        const char *word = options->target[i];
        if (g_strcmp0(word, options->file) == 0)
            word = INPUT_MARK;

        strings_add(invocation->words, word);
        if (strstr(word, INPUT_MARK))
            names_input = true;
    }
    return names_input;
}

static void preload_unpoisoning(Invocation *run)
{
    g_autofree char *relative = bundled_path(UNPOISON_LIBRARY);
    g_autofree char *library = g_canonicalize_filename(relative, NULL);
    g_autofree char *all =
        g_strjoin(":", library, g_environ_getenv(run->environment, "LD_PRELOAD"), NULL);
    run->environment = g_environ_setenv(run->environment, "LD_PRELOAD", all, true);
}

/* Number 0 is the target itself, and the others are its sanitized builds. */
static Invocation *invocation(const Fuzzer *fuzzer, size_t number)
{
    g_auto(Options) options = read_options(fuzzer->words);
    if (number > options.sanitized->len)
        return NULL;

    Invocation *run = invocation_new(fuzzer->folder, fuzzer->environment);
    const char *program = number ? options.sanitized->pdata[number - 1] : fuzzer->target;
    g_ptr_array_add(run->words, program_path(program, fuzzer->folder, fuzzer->environment));
    set_environment(run, fuzzer);
    if (options.memory && number == 0)
        run->memory_mb = memory_limit_mb(options.memory);

    /* Outside afl-fuzz, the driver runs the file in its first argument. */
    bool names_input = add_arguments(run, &options);
    if (!names_input && elf_file_has_text(run->words->pdata[0], DRIVER_TEXT)) {
        g_ptr_array_insert(run->words, 1, g_strdup(INPUT_MARK));
        run->driver = DRIVER_AFL;
        if (elf_file_has_symbol(run->words->pdata[0], "__msan_init"))
            preload_unpoisoning(run);
        return run;
    }

    if (options.file && !names_input)
        run->fixed_path = g_canonicalize_filename(options.file, fuzzer->folder);
    else if (options.file)
        run->input_name = g_path_get_basename(options.file);
    else if (options.extension && names_input)
        run->input_name = g_strconcat(".cur_input.", path_name(options.extension), NULL);
    return run;
}

/* Without a whole fuzzer_stats, AFL++ refuses to start, or deletes its queue and crashes. */
static void repair_output(const Fuzzer *fuzzer)
{
    g_autofree char *path = g_build_filename(fuzzer->output, STATS_FILE, NULL);
    g_autoptr(GString) stats = file_read(path, NULL);
    g_autoptr(GPtrArray) queue = list_inputs(fuzzer, "{queue,_resume}");
    if (stats && strstr(stats->str, "\nrun_time"))
        return;

    g_autoptr(GString) minimal = g_string_new("start_time        : 0\nlast_update       : 0\n");
    if (queue->len)
        file_write(path, minimal, NULL);
    else if (stats)
        unlink(path);
}

static void stop(const Fuzzer *fuzzer, bool is_running)
{
    if (is_running)
        kill(fuzzer->pid, SIGTERM);
}

/* NaN unless `text` has `name`, and after that a colon and a number. */
static double number_after(const char *text, const char *name)
{
    const char *at = strstr(text, name);
    if (!at)
        return NAN;

    const char *colon = strchr(at, ':');
    if (!colon)
        return NAN;
    return g_ascii_strtod(colon + 1, NULL);
}

/* A count that is NaN, or too large to be one, changes nothing. */
static void take_progress(FuzzerStats *stats, double inputs, double edges)
{
    if (inputs > (double)stats->inputs && inputs < (double)G_MAXINT64) {
        stats->inputs = (guint64)inputs;
        stats->edge_reports++;
    }
    if (isfinite(edges))
        stats->edges = fmax(stats->edges, edges);
}

/* It sends StatsD messages only once it is past its seeds. Until then its output must tell. */
static void parse_progress(const char *line, FuzzerStats *stats)
{
    if (g_str_has_prefix(line, "fuzzing."))
        take_progress(stats, number_after(line, ".execs_done"), number_after(line, ".edges_found"));
    else if (strstr(line, "Attempting dry run with '"))
        stats->inputs++;
    else if (strstr(line, "All set and ready to roll!"))
        stats->has_loaded = true;
}

/* Its files are a minute behind, and StatsD a second. A user's own server is left alone. */
static GStrv use_statsd(GStrv environment, unsigned port)
{
    if (g_environ_getenv(environment, "AFL_STATSD"))
        return environment;

    g_autofree char *port_setting = g_strdup_printf("AFL_STATSD_PORT=%u", port);
    char *settings[] = {"AFL_STATSD=1", "AFL_STATSD_HOST=127.0.0.1", port_setting, NULL};
    return environment_with(environment, settings);
}

/* Empty when there is none. */
static GString *read_stats_file(const Fuzzer *fuzzer)
{
    g_autofree char *path = g_build_filename(fuzzer->output, STATS_FILE, NULL);
    GString *text = file_read(path, NULL);
    return text ? text : g_string_new(NULL);
}

/* A file with another process's id is of an earlier run. */
static void read_progress(const Fuzzer *fuzzer, FuzzerStats *stats)
{
    g_autoptr(GString) text = read_stats_file(fuzzer);
    if (number_after(text->str, "\nfuzzer_pid") == fuzzer->pid)
        take_progress(stats, number_after(text->str, "\nexecs_done"),
                      number_after(text->str, "\nedges_found"));
}

static guint64 earlier_inputs(const Fuzzer *fuzzer)
{
    g_auto(Options) options = read_options(fuzzer->words);
    g_autoptr(GString) text = read_stats_file(fuzzer);

    bool resumes = g_strcmp0(options.input, "-") == 0 ||
                   g_environ_getenv(fuzzer->environment, "AFL_AUTORESUME");
    if (!resumes)
        return 0;
    return (guint64)fmax(number_after(text->str, "\nexecs_done"), 0);
}

const FuzzerKind aflpp_kind = {
    .name = "aflpp",
    .is_target = is_target,
    .launch = launch,
    .merge = aflpp_merge,
    .runs_to_load = 4,
    .runs_to_merge = 2,
    .minimizer = minimizer,
    .discard_queue = discard_queue,
    .recognise = recognise,
    .complete_command = complete_command,
    .list_artifacts = list_artifacts,
    .list_corpus = list_corpus,
    .parse_announcement = parse_announcement,
    .locate = locate,
    .invocation = invocation,
    .repair_output = repair_output,
    .stop = stop,
    .resume_variable = "AFL_AUTORESUME",
    .parse_progress = parse_progress,
    .use_statsd = use_statsd,
    .read_progress = read_progress,
    .earlier_inputs = earlier_inputs,
};
