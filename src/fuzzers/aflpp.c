/* AFL++. Each instance has a folder to itself, and saves inputs without a report. */
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "binary/elf_file.h"
#include "fuzzers/fuzzer.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#define FLAGS_WITH_VALUE "abBceEfFgGHiIKlLmMopPrsStTVwx"
#define DRIVER_TEXT "This binary is built for afl++"

typedef struct {
    const char *input, *output, *instance, *extension, *file, *memory;
    GPtrArray *sanitized; /* SAND's further builds of the target, from -w */
    char **target;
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
    char **word = words + 1;

    /* Before a "--", a bare word is the value of an option newer than we know. */
    for (; *word && (has_dashes || **word == '-') && !g_str_equal(*word, "--"); word++) {
        const char *flag = *word + strcspn(*word, FLAGS_WITH_VALUE);
        if (**word != '-' || !*flag)
            continue;
        if (flag[1])
            take_option(&options, *flag, flag + 1);
        else if (word[1])
            take_option(&options, *flag, *++word);
    }

    options.target = g_strcmp0(*word, "--") == 0 ? word + 1 : word;
    return options;
}

static bool recognise(Fuzzer *fuzzer)
{
    if (!g_str_has_prefix(path_name(fuzzer->words[0]), "afl-fuzz"))
        return false;
    g_auto(Options) options = read_options(fuzzer->words);
    if (!options.output || !*options.target)
        return false;

    g_autofree char *instance = g_strdup_printf(
        "%s/%.*s", options.output, (int)strcspn(options.instance, ":"), options.instance);
    fuzzer->output = g_canonicalize_filename(instance, fuzzer->folder);
    fuzzer->target = program_path(*options.target, fuzzer->folder, fuzzer->environment);
    fuzzer->claim = CLAIM_ALL;
    return true;
}

/* As 4.09; infinite when the program does not say, as a script does not. */
static double version_of(const char *path)
{
    static const char banner[] = "afl-fuzz++";
    g_autoptr(GString) program = file_read(path, NULL);
    const char *at = program ? memmem(program->str, program->len, banner, strlen(banner)) : NULL;

    double version = at ? g_ascii_strtod(at + strlen(banner), NULL) : 0;
    return version > 0 ? version : INFINITY;
}

/* From 4.09 on, AFL++ offers its smallest favoured entry until that has run, refused or not. With
 * -Z it walks the queue in order, at the price of its preference for fast entries. */
static void complete_command(const Fuzzer *fuzzer, const CommandNeeds *needs, GPtrArray *words)
{
    if (needs->is_steered && version_of(fuzzer->words[0]) >= 4.09)
        g_ptr_array_insert(words, 1, g_strdup("-Z"));
}

static bool is_target(const char *path)
{
    g_autofree char *variable = g_strconcat("__AFL_", "SHM_ID", NULL);
    g_autoptr(GBytes) code = elf_file_section(path, ".text");
    size_t size = 0;
    const void *bytes = code ? g_bytes_get_data(code, &size) : NULL;

    /* afl-gcc puts the name among the code. */
    return elf_file_has_text(path, variable) ||
           (size && memmem(bytes, size, variable, strlen(variable)));
}

static GStrv launch(Launch *launch)
{
    /* These keep it from asking for a core to itself, or for changes to the system's settings. */
    launch->environment = environment_with(launch->environment,
                                           (char *[]){"AFL_NO_AFFINITY=1", "AFL_SKIP_CPUFREQ=1",
                                                      "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
                                                      "AFL_AUTORESUME=1", "AFL_FAST_CAL=1", NULL});
    if (g_environ_getenv(launch->environment, "ASAN_OPTIONS"))
        launch->environment = environment_add_options(launch->environment, "ASAN_OPTIONS",
                                                      "abort_on_error=1:symbolize=0");

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *instance = g_strdup_printf("slot%zu", launch->slot);
    g_strv_builder_add_many(words, "afl-fuzz", "-i", launch->corpus, "-o", launch->work, "-S",
                            instance, "-t", "1000+", NULL);
    launch_add_option(launch, "dict", "-x", words);
    launch_add_option(launch, "max_len", "-G", words);
    g_strv_builder_add_many(words, "--", launch->target, NULL);
    return g_strv_builder_end(words);
}

/* With a queue, it resumes and never looks at its seeds. */
static void forget_corpus(const Fuzzer *fuzzer)
{
    g_autoptr(GPtrArray) paths = folder_glob(fuzzer->output, "{fuzzer_stats,queue/*,_resume/*}");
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
static GPtrArray *list_findings(const Fuzzer *fuzzer, FindingClass class)
{
    if (class == FINDING_OOM)
        return strings_new();
    return list_inputs(fuzzer, class == FINDING_CRASH ? "crashes*" : "hangs*");
}

static GPtrArray *list_corpus(const Fuzzer *fuzzer)
{
    return list_inputs(fuzzer, "queue");
}

/* A seed that crashes or hangs is skipped, and saved nowhere but in the queue. */
static bool hear(const GPtrArray *lines, Announcement *announcement)
{
    static const char before[] = "Test case '";
    const char *name = strstr(lines->pdata[lines->len - 1], before);
    const char *end = name ? g_strrstr(name, "' results in a ") : NULL;
    if (!end)
        return false;

    name += strlen(before);
    *announcement =
        (Announcement){.class = strstr(end, "timeout") ? FINDING_TIMEOUT : FINDING_CRASH,
                       .name = g_strndup(name, MAX(end - name, 0))};
    return true;
}

static char *locate(const Fuzzer *fuzzer, const char *name)
{
    g_autofree char *path = g_build_filename(fuzzer->output, "queue", path_name(name), NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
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

    /* Its defaults for a sanitizer hold only while the user sets none. */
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

/* Returns whether any of them names the input. */
static bool add_arguments(Invocation *invocation, const Options *options)
{
    bool names_input = false;

    for (char **word = options->target + 1; *word; word++) {
        bool is_file = g_strcmp0(*word, options->file) == 0;
        strings_add(invocation->words, is_file ? INPUT_MARK : *word);
        names_input |= is_file || strstr(*word, INPUT_MARK);
    }
    return names_input;
}

static Invocation *invocation(const Fuzzer *fuzzer, size_t number)
{
    g_auto(Options) options = read_options(fuzzer->words);
    if (number > options.sanitized->len)
        return NULL;

    Invocation *run = invocation_new(fuzzer->folder, fuzzer->environment);
    const char *program = number ? options.sanitized->pdata[number - 1] : fuzzer->target;
    g_ptr_array_add(run->words, program_path(program, fuzzer->folder, fuzzer->environment));
    set_environment(run, fuzzer);
    if (options.memory && !number)
        run->memory_mb = memory_limit_mb(options.memory);

    /* Outside afl-fuzz, its driver for libFuzzer's harnesses runs the file in its first argument.
     */
    bool names_input = add_arguments(run, &options);
    if (!names_input && elf_file_has_text(run->words->pdata[0], DRIVER_TEXT)) {
        g_ptr_array_insert(run->words, 1, g_strdup(INPUT_MARK));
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
static void mend_output(const Fuzzer *fuzzer)
{
    g_autofree char *path = g_build_filename(fuzzer->output, "fuzzer_stats", NULL);
    g_autoptr(GString) stats = file_read(path, NULL);
    g_autoptr(GPtrArray) queue = list_inputs(fuzzer, "{queue,_resume}");
    if (stats && strstr(stats->str, "\nrun_time"))
        return;

    g_autoptr(GString) least = g_string_new("start_time        : 0\nlast_update       : 0\n");
    if (queue->len)
        file_write(path, least, NULL);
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
    const char *colon = at ? strchr(at, ':') : NULL;
    return colon ? g_ascii_strtod(colon + 1, NULL) : NAN;
}

static void take_progress(Tally *tally, double inputs, double edges)
{
    if (inputs > (double)tally->inputs) {
        tally->inputs = (guint64)inputs;
        tally->edge_reports++;
    }
    tally->edges = fmax(tally->edges, edges);
}

static void hear_progress(const char *line, Tally *tally)
{
    if (g_str_has_prefix(line, "fuzzing."))
        take_progress(tally, number_after(line, ".execs_done"), number_after(line, ".edges_found"));
}

/* Its files are a minute behind, and StatsD a second. A user's own server is left alone. */
static GStrv use_statsd(GStrv environment, unsigned port)
{
    if (g_environ_getenv(environment, "AFL_STATSD"))
        return environment;

    g_autofree char *port_setting = g_strdup_printf("AFL_STATSD_PORT=%u", port);
    return environment_with(
        environment, (char *[]){"AFL_STATSD=1", "AFL_STATSD_HOST=127.0.0.1", port_setting, NULL});
}

static GString *read_stats(const Fuzzer *fuzzer)
{
    g_autofree char *path = g_build_filename(fuzzer->output, "fuzzer_stats", NULL);
    GString *stats = file_read(path, NULL);
    return stats ? stats : g_string_new(NULL);
}

/* A file with another process's id is of an earlier run. */
static void read_progress(const Fuzzer *fuzzer, Tally *tally)
{
    g_autoptr(GString) stats = read_stats(fuzzer);
    if (number_after(stats->str, "\nfuzzer_pid") == fuzzer->pid)
        take_progress(tally, number_after(stats->str, "\nexecs_done"),
                      number_after(stats->str, "\nedges_found"));
}

static guint64 earlier_inputs(const Fuzzer *fuzzer)
{
    g_auto(Options) options = read_options(fuzzer->words);
    g_autoptr(GString) stats = read_stats(fuzzer);
    bool resumes = g_strcmp0(options.input, "-") == 0 ||
                   g_environ_getenv(fuzzer->environment, "AFL_AUTORESUME");
    return resumes ? (guint64)fmax(number_after(stats->str, "\nexecs_done"), 0) : 0;
}

const FuzzerKind aflpp_kind = {
    .name = "aflpp",
    .is_target = is_target,
    .launch = launch,
    .forget_corpus = forget_corpus,
    .recognise = recognise,
    .complete_command = complete_command,
    .list_findings = list_findings,
    .list_corpus = list_corpus,
    .hear = hear,
    .locate = locate,
    .invocation = invocation,
    .mend_output = mend_output,
    .stop = stop,
    .resume_variable = "AFL_AUTORESUME",
    .hear_progress = hear_progress,
    .use_statsd = use_statsd,
    .read_progress = read_progress,
    .earlier_inputs = earlier_inputs,
};
