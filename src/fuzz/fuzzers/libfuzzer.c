/* libFuzzer. It is part of the target, saves artifacts into a folder that others may share, and
 * prints a report and the file's name for each. */
#include "base/files.h"
#include "base/process.h"
#include "base/process_tree.h"
#include "base/text.h"
#include "crash/excerpt.h"
#include "crash/quotes.h"
#include "fuzz/binary/elf_file.h"
#include "fuzz/fuzzers/merge.h"
#include "fuzz/fuzzers/sanitizers.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#define SAVED_TEXT "Test unit written to "
#define FINAL_COUNT "stat::number_of_executed_units: "
/* The words after this one are left to the harness. */
#define LAST_FLAG "-ignore_remaining_args=1"
/* Where, in fork mode's temporary folder, each job keeps its new inputs. */
#define UNMERGED_INPUTS "C*/*"
/* What OSS-Fuzz allows a target. */
#define USUAL_MEMORY_MB "2560"
/* After so many tries without a smaller crash, it gives up. */
#define MINIMIZING_RUNS "30000"

/* These say how to fuzz, not how to run one input. */
#define FUZZING_FLAGS                                                                              \
    "fork fork_corpus_groups jobs workers runs max_total_time seed seed_inputs dict merge "        \
    "set_cover_merge merge_control_file minimize_crash cleanse_crash artifact_prefix "             \
    "exact_artifact_path ignore_crashes ignore_timeouts ignore_ooms close_fd_mask print_coverage " \
    "print_final_stats print_pcs features_dir stop_file reload "                                   \
    "print_funcs error_exitcode timeout_exitcode entropic_scale_per_exec_time len_control"

/* The value of -name=, the last that is given; or NULL. */
static const char *flag_value(const Fuzzer *fuzzer, const char *name)
{
    g_autofree char *prefix = g_strconcat("-", name, "=", NULL);
    const char *value = NULL;

    for (char **word = fuzzer->words + 1; *word && !g_str_equal(*word, LAST_FLAG); word++)
        if (g_str_has_prefix(*word, prefix))
            value = *word + strlen(prefix);
    return value;
}

static bool flag_is_on(const Fuzzer *fuzzer, const char *flag)
{
    const char *value = flag_value(fuzzer, flag);
    return value && !g_str_equal(value, "0");
}

static char *in_folder(const Fuzzer *fuzzer, const char *path)
{
    if (*path == '/')
        return g_strdup(path);
    return g_strconcat(fuzzer->folder, "/", path, NULL);
}

/* The first folder is the one that it adds to. */
static GPtrArray *corpus_folders(const Fuzzer *fuzzer)
{
    GPtrArray *folders = strings_new();

    for (char **word = fuzzer->words + 1; *word && !g_str_equal(*word, LAST_FLAG); word++) {
        g_autofree char *path = in_folder(fuzzer, *word);
        if (**word != '-' && g_file_test(path, G_FILE_TEST_IS_DIR))
            strings_add(folders, path);
    }
    return folders;
}

static GPtrArray *list_in_fork_folder(const Fuzzer *fuzzer, const char *pattern)
{
    const char *temporary = g_environ_getenv(fuzzer->environment, "TMPDIR");
    g_autofree char *below = g_strdup_printf("libFuzzerTemp*Fork%d.dir/%s", fuzzer->pid, pattern);
    return folder_glob(temporary ? temporary : "/tmp", below);
}

static bool is_target(const char *path)
{
    /* In one piece, the text would make our own programs pass for fuzzers. */
    g_autofree char *message = g_strconcat("== ERROR: ", "libFuzzer: deadly signal", NULL);
    return elf_file_has_text(path, message);
}

/* Of flags that come twice, the last counts, so the user's override ours. Printing each new
 * function would start a symbolizer, and favouring fast inputs runs two or three times as many. */
static GStrv launch(Launch *launch)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)launch->target);
    g_strv_builder_add_many(words, "-print_funcs=0", "-print_final_stats=1",
                            "-entropic_scale_per_exec_time=1", NULL);

    /* Inputs grow by the count of runs, which is too slowly for most targets. With a mutator of its
     * own, a target has no such limit. */
    if (launch->style.is_for_fuzzing &&
        !elf_file_has_function(launch->target[0], "LLVMFuzzerCustomMutator"))
        g_strv_builder_add(words, "-len_control=10");
    if (!g_hash_table_contains(launch->options, "rss_limit_mb"))
        g_strv_builder_add(words, "-rss_limit_mb=" USUAL_MEMORY_MB);

    g_autoptr(GPtrArray) names = string_map_keys(launch->options);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *flag =
            g_strconcat("-", name, "=", g_hash_table_lookup(launch->options, name), NULL);
        if (!g_str_equal(name, "timeout"))
            g_strv_builder_add(words, flag);
    }

    g_autofree char *folder = launch_artifacts_folder(launch);
    g_autofree char *prefix = g_strconcat("-artifact_prefix=", folder, NULL);
    g_autofree char *timeout = g_strdup_printf("-timeout=%.0f", launch_limit_s(launch));
    g_strv_builder_add_many(words, timeout, prefix, launch->corpus, NULL);

    /* After a jump to a wild address, the exact unwinder dies before the input is saved. */
    if (launch->style.is_for_fuzzing)
        launch->environment =
            sanitizer_add_options(launch->environment, "ASAN_OPTIONS", FAST_UNWINDER);
    return g_strv_builder_end(words);
}

static bool recognise(Fuzzer *fuzzer)
{
    if (!is_target(fuzzer->words[0]))
        return false;

    const char *prefix = flag_value(fuzzer, "exact_artifact_path");
    if (!prefix)
        prefix = flag_value(fuzzer, "artifact_prefix");
    if (!prefix)
        prefix = "./";

    fuzzer->output = in_folder(fuzzer, prefix);
    fuzzer->target = g_strdup(fuzzer->words[0]);

    /* The workers that merge corpora print to nowhere, so their artifacts are not announced. */
    bool has_silent_workers =
        flag_is_on(fuzzer, "fork") || flag_is_on(fuzzer, "jobs") || flag_is_on(fuzzer, "merge");
    fuzzer->ownership = has_silent_workers ? OWNS_REPEATING : OWNS_ANNOUNCED;

    g_autoptr(GPtrArray) folders = corpus_folders(fuzzer);
    fuzzer->saves_no_corpus = folders->len == 0;
    return true;
}

/* Adds a corpus folder to a command that has only flags. With any other word, it already has a
 * corpus, or runs single files. */
static void complete_command(const Fuzzer *fuzzer G_GNUC_UNUSED, const CommandNeeds *needs,
                             GPtrArray *words)
{
    guint end = 1;
    for (; end < words->len; end++) {
        const char *word = words->pdata[end];
        if (g_str_equal(word, LAST_FLAG))
            break;
        if (*word != '-')
            return;
    }

    if (needs->corpus && g_mkdir_with_parents(needs->corpus, 0777) == 0)
        g_ptr_array_insert(words, (gint)end, g_strdup(needs->corpus));
}

static GPtrArray *list_artifacts(const Fuzzer *fuzzer, ArtifactClass class)
{
    static const char *const patterns[N_ARTIFACT_CLASSES] = {
        [ARTIFACT_CRASH] = "{crash,leak}-" SHA1_PATTERN,
        [ARTIFACT_TIMEOUT] = "timeout-" SHA1_PATTERN,
        [ARTIFACT_OOM] = "oom-" SHA1_PATTERN};

    if (!flag_value(fuzzer, "exact_artifact_path"))
        return prefix_glob(fuzzer->output, patterns[class]);

    /* The name of that one file tells no class, so it is listed as a crash. */
    if (class == ARTIFACT_CRASH)
        return prefix_glob(fuzzer->output, "");
    return strings_new();
}

/* In fork mode, new inputs reach the corpus only when their job ends. */
static GPtrArray *list_corpus(const Fuzzer *fuzzer)
{
    g_autoptr(GPtrArray) folders = corpus_folders(fuzzer);
    GPtrArray *paths = list_in_fork_folder(fuzzer, UNMERGED_INPUTS);

    for (guint i = 0; i < folders->len; i++) {
        GPtrArray *files = path_files(folders->pdata[i], NULL);
        if (files)
            g_ptr_array_extend_and_steal(paths, files);
    }
    return paths;
}

/* A short input is printed as "0x58,0xa,". That outlasts a file that is moved or overwritten. */
static GString *read_hex_dump(const char *line)
{
    if (!g_regex_match_simple("^(0x[0-9a-f]{1,2},)++$", line, G_REGEX_RAW, 0))
        return NULL;

    GString *bytes = g_string_new(NULL);
    const char *at = line;
    while (*at) {
        char *comma;
        guint64 byte = g_ascii_strtoull(at, &comma, 16);
        g_string_append_c(bytes, (char)byte);
        at = comma + 1;
    }
    return bytes;
}

static bool report_says(const char *report, const char *text)
{
    return report && strstr(report, text);
}

static ArtifactClass class_of(const char *name, const char *report)
{
    if (g_str_has_prefix(name, "timeout-") || report_says(report, "ERROR: libFuzzer: timeout"))
        return ARTIFACT_TIMEOUT;
    if (g_str_has_prefix(name, "oom-") || report_says(report, "ERROR: libFuzzer: out-of-memory"))
        return ARTIFACT_OOM;
    return ARTIFACT_CRASH;
}

static bool parse_announcement(const GPtrArray *lines, Announcement *announcement)
{
    const char *saved = strstr(lines->pdata[lines->len - 1], SAVED_TEXT);
    if (!saved || log_line_is_quote(lines, lines->len - 1))
        return false;

    /* It saves slow inputs in the same words, but those are no artifacts. */
    if (lines->len > 1 && strstr(lines->pdata[lines->len - 2], "Slowest unit: "))
        return false;

    const char *name = saved + strlen(SAVED_TEXT);
    char *report = crash_excerpt(lines);
    *announcement = (Announcement){
        .class = class_of(path_name(name), report),
        .name = g_strdup(name),
        .report = report,
    };
    if (lines->len > 2)
        announcement->input = read_hex_dump(lines->pdata[lines->len - 3]);
    return true;
}

static char *locate(const Fuzzer *fuzzer, const char *name)
{
    g_autofree char *path = in_folder(fuzzer, name);
    if (!g_str_has_prefix(path, fuzzer->output))
        return NULL;
    return g_steal_pointer(&path);
}

static GPtrArray *list_logs(const Fuzzer *fuzzer)
{
    if (!flag_is_on(fuzzer, "fork"))
        return strings_new();
    return list_in_fork_folder(fuzzer, "*.log");
}

/* Does the word belong in a command that runs one input? All do but the flags for fuzzing, the
 * corpora and other inputs: libFuzzer passes over "--name", and a harness can take words of its own
 * out of the command. */
static bool is_for_one_input(const Fuzzer *fuzzer, const char *word, const char *word_before)
{
    if (*word == '-') {
        g_autofree char *name = g_strndup(word + 1, strcspn(word + 1, "="));
        return !text_is_one_of(name, FUZZING_FLAGS);
    }

    /* A file that follows a flag without "=" is that flag's value, and no input. */
    g_autofree char *path = in_folder(fuzzer, word);
    bool may_be_value = *word_before == '-' && !strchr(word_before, '=');
    return !g_file_test(path, may_be_value ? G_FILE_TEST_IS_DIR : G_FILE_TEST_EXISTS);
}

static Invocation *invocation(const Fuzzer *fuzzer, size_t number)
{
    if (number > 0)
        return NULL;

    Invocation *run = invocation_new(fuzzer->folder, fuzzer->environment);
    GStrv words = fuzzer->words;
    run->driver = DRIVER_LIBFUZZER;
    strings_add(run->words, words[0]);

    const char *timeout = g_environ_getenv(fuzzer->environment, ENV_TIMEOUT);
    size_t i = 1;
    for (; words[i] && !g_str_equal(words[i], LAST_FLAG); i++) {
        if (timeout && g_str_has_prefix(words[i], "-timeout="))
            g_ptr_array_add(run->words, g_strconcat("-timeout=", timeout, NULL));
        else if (is_for_one_input(fuzzer, words[i], words[i - 1]))
            strings_add(run->words, words[i]);
    }

    strings_add(run->words, INPUT_MARK);
    for (; words[i]; i++)
        strings_add(run->words, words[i]);
    return run;
}

/* One step of -minimize_crash, which itself would hand its paths to a shell. */
static GStrv minimizer(const Fuzzer *fuzzer, const char *from, const char *to)
{
    g_autoptr(Invocation) run = invocation(fuzzer, 0);
    invocation_take_whole_inputs(run);

    int place = strings_find(run->words, INPUT_MARK);
    g_ptr_array_insert(run->words, place, g_strconcat("-exact_artifact_path=", to, NULL));
    g_ptr_array_insert(run->words, place, g_strdup("-minimize_crash_internal_step=1"));
    g_ptr_array_insert(run->words, place, g_strdup("-runs=" MINIMIZING_RUNS));
    return invocation_argv(run, from);
}

/* Fork mode deletes the inputs that it has not merged yet. An input is named by its hash, which
 * tells a whole one from one that was being written. */
static void save_unmerged_inputs(const Fuzzer *fuzzer)
{
    g_autoptr(GPtrArray) folders = corpus_folders(fuzzer);
    g_autoptr(GPtrArray) inputs = list_in_fork_folder(fuzzer, UNMERGED_INPUTS);
    if (!folders->len)
        return;

    for (guint i = 0; i < inputs->len; i++) {
        g_autoptr(GString) content = file_read(inputs->pdata[i], NULL);
        if (!content)
            continue;

        g_autofree char *hash =
            g_compute_checksum_for_data(G_CHECKSUM_SHA1, (guchar *)content->str, content->len);
        g_autofree char *copy = g_build_filename(folders->pdata[0], hash, NULL);
        if (g_str_equal(hash, path_name(inputs->pdata[i])))
            file_write(copy, content, NULL);
    }
}

static bool is_symbolizer(GPid pid)
{
    g_autofree char *program = process_link(pid, "exe");
    return program && strstr(path_name(program), "symbolizer");
}

static void stop(const Fuzzer *fuzzer, bool is_running)
{
    save_unmerged_inputs(fuzzer);
    if (!is_running)
        return;

    g_autoptr(GArray) workers = process_descendants(fuzzer->pid);
    kill(fuzzer->pid, SIGUSR1);

    /* A symbolizer that is at work on a report must finish it. */
    for (guint i = 0; i < workers->len; i++) {
        GPid worker = g_array_index(workers, GPid, i);
        if (!is_symbolizer(worker))
            kill(worker, SIGUSR1);
    }
}

/* It prints "#12 NEW cov: 34" at each new edge. Fork mode prints "#12: cov: 34" after each job, and
 * also quotes the lines of jobs that failed, which must not count. */
static void parse_progress(const char *line, FuzzerStats *stats)
{
    /* Each run starts by printing its seed, and counts its inputs from 0. */
    bool is_forking = stats->edge_reports > 0;
    if (strstr(line, "INFO: Seed: ") && !is_forking) {
        stats->earlier_inputs += stats->inputs;
        stats->inputs = 0;
    }

    if (g_str_has_prefix(line, FINAL_COUNT) && !is_forking)
        stats->inputs = MAX(stats->inputs, g_ascii_strtoull(line + strlen(FINAL_COUNT), NULL, 10));
    if (strstr(line, "\tINITED "))
        stats->has_loaded = true;

    const char *coverage = strstr(line, " cov: ");
    if (!coverage)
        return;
    const char *count = g_strrstr_len(line, coverage - line, "#");
    if (!count)
        return;

    char *after_count;
    guint64 inputs = g_ascii_strtoull(count + 1, &after_count, 10);
    bool is_fork_line = *after_count == ':';
    if (is_forking && !is_fork_line)
        return;

    double edges = g_ascii_strtod(coverage + strlen(" cov: "), NULL);
    stats->inputs = MAX(stats->inputs, inputs);
    if (isfinite(edges))
        stats->edges = MAX(stats->edges, edges);
    if (is_fork_line)
        stats->edge_reports++;
}

const FuzzerKind libfuzzer_kind = {
    .name = "libfuzzer",
    .is_target = is_target,
    .launch = launch,
    .merge = libfuzzer_merge,
    .runs_to_load = 1,
    .runs_to_merge = 1,
    .minimizer = minimizer,
    .starts_with_empty_input = true,
    .ends_at_artifact = true,
    .finds_leaks = true,
    .recognise = recognise,
    .complete_command = complete_command,
    .list_artifacts = list_artifacts,
    .list_corpus = list_corpus,
    .parse_announcement = parse_announcement,
    .locate = locate,
    .list_logs = list_logs,
    .invocation = invocation,
    .stop = stop,
    .parse_progress = parse_progress,
    /* fuzzer::F->TotalNumberOfRuns, since its output is silent while it finds nothing. */
    .counter_symbol = "_ZN6fuzzerL1FE",
    .counter_offset = 40,

};
