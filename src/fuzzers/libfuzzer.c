/* libFuzzer. It is part of the target, saves findings into a folder that others may share, and
 * prints a report and the file's name for each. */
#include "base/files.h"
#include "base/follow.h"
#include "base/process.h"
#include "base/process_tree.h"
#include "base/text.h"
#include "binary/elf_file.h"
#include "crash/excerpt.h"
#include "fuzzers/fuzzer.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#define SAVED_TEXT "Test unit written to "
#define LAST_FLAG "-ignore_remaining_args=1"
/* These say how to fuzz, not how to run one input. */
#define FUZZING_FLAGS                                                                              \
    "fork fork_corpus_groups jobs workers runs max_total_time seed seed_inputs dict merge "        \
    "set_cover_merge merge_control_file minimize_crash cleanse_crash artifact_prefix "             \
    "exact_artifact_path ignore_crashes ignore_timeouts ignore_ooms close_fd_mask print_coverage " \
    "print_final_stats print_pcs features_dir stop_file reload"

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

static bool has_workers(const Fuzzer *fuzzer, const char *flag)
{
    const char *value = flag_value(fuzzer, flag);
    return value && !g_str_equal(value, "0");
}

static char *in_folder(const Fuzzer *fuzzer, const char *path)
{
    return *path == '/' ? g_strdup(path) : g_strconcat(fuzzer->folder, "/", path, NULL);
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

/* Only in fork mode does it go on after a crash. */
static GStrv launch(Launch *launch)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *folder = launch_findings_folder(launch);
    g_autofree char *prefix = g_strconcat("-artifact_prefix=", folder, NULL);
    g_autofree char *timeout = g_strdup_printf("-timeout=%.0f", launch_timeout_s(launch));
    g_autoptr(GPtrArray) names = string_map_keys(launch->options);

    g_strv_builder_add(words, launch->target);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *flag =
            g_strconcat("-", name, "=", g_hash_table_lookup(launch->options, name), NULL);
        if (g_str_equal(name, "dict") || !text_in(name, "timeout " FUZZING_FLAGS))
            g_strv_builder_add(words, flag);
    }
    g_strv_builder_add_many(words, "-fork=1", "-ignore_crashes=1", "-ignore_timeouts=1",
                            "-ignore_ooms=1", timeout, prefix, launch->corpus, NULL);
    return g_strv_builder_end(words);
}

static bool recognise(Fuzzer *fuzzer)
{
    if (!is_target(fuzzer->words[0]))
        return false;

    const char *prefix = flag_value(fuzzer, "exact_artifact_path");
    if (!prefix)
        prefix = flag_value(fuzzer, "artifact_prefix");
    fuzzer->output = in_folder(fuzzer, prefix ? prefix : "./");
    fuzzer->target = g_strdup(fuzzer->words[0]);

    /* The workers that merge corpora print to nowhere. */
    bool has_silent_workers =
        has_workers(fuzzer, "fork") || has_workers(fuzzer, "jobs") || has_workers(fuzzer, "merge");
    fuzzer->claim = has_silent_workers ? CLAIM_REPEATING : CLAIM_ANNOUNCED;

    g_autoptr(GPtrArray) folders = corpus_folders(fuzzer);
    fuzzer->saves_no_corpus = folders->len == 0;
    return true;
}

/* With a word that is no flag, it has a corpus, or runs single files. */
static void complete_command(const Fuzzer *fuzzer G_GNUC_UNUSED, const CommandNeeds *needs,
                             GPtrArray *words)
{
    guint end = 1;
    for (; end < words->len && !g_str_equal(words->pdata[end], LAST_FLAG); end++)
        if (*(char *)words->pdata[end] != '-')
            return;

    if (needs->corpus && g_mkdir_with_parents(needs->corpus, 0777) == 0)
        g_ptr_array_insert(words, (gint)end, g_strdup(needs->corpus));
}

static GPtrArray *list_findings(const Fuzzer *fuzzer, FindingClass class)
{
    static const char *const patterns[N_FINDING_CLASSES] = {
        [FINDING_CRASH] = "{crash,leak}-" SHA1_PATTERN,
        [FINDING_TIMEOUT] = "timeout-" SHA1_PATTERN,
        [FINDING_OOM] = "oom-" SHA1_PATTERN};

    if (!flag_value(fuzzer, "exact_artifact_path"))
        return prefix_glob(fuzzer->output, patterns[class]);
    return class == FINDING_CRASH ? prefix_glob(fuzzer->output, "") : strings_new();
}

/* In fork mode, new inputs reach the corpus only when their job ends. */
static GPtrArray *list_corpus(const Fuzzer *fuzzer)
{
    g_autoptr(GPtrArray) folders = corpus_folders(fuzzer);
    GPtrArray *paths = list_in_fork_folder(fuzzer, "C*/*");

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
    for (char *at = (char *)line; *at; at++)
        g_string_append_c(bytes, (char)g_ascii_strtoull(at, &at, 16));
    return bytes;
}

static FindingClass class_of(const char *name, const char *report)
{
    if (g_str_has_prefix(name, "timeout-") ||
        (report && strstr(report, "ERROR: libFuzzer: timeout")))
        return FINDING_TIMEOUT;
    if (g_str_has_prefix(name, "oom-") ||
        (report && strstr(report, "ERROR: libFuzzer: out-of-memory")))
        return FINDING_OOM;
    return FINDING_CRASH;
}

static bool hear(const GPtrArray *lines, Announcement *announcement)
{
    const char *name = strstr(lines->pdata[lines->len - 1], SAVED_TEXT);
    const char *line_before = lines->len > 1 ? lines->pdata[lines->len - 2] : "";
    if (!name || strstr(line_before, "Slowest unit: "))
        return false;

    name += strlen(SAVED_TEXT);
    char *report = crash_excerpt(lines);
    *announcement = (Announcement){
        .class = class_of(path_name(name), report),
        .name = g_strdup(name),
        .input = lines->len > 2 ? read_hex_dump(lines->pdata[lines->len - 3]) : NULL,
        .report = report,
    };
    return true;
}

static char *locate(const Fuzzer *fuzzer, const char *name)
{
    g_autofree char *path = in_folder(fuzzer, name);
    return g_str_has_prefix(path, fuzzer->output) ? g_steal_pointer(&path) : NULL;
}

static GPtrArray *list_logs(const Fuzzer *fuzzer)
{
    return has_workers(fuzzer, "fork") ? list_in_fork_folder(fuzzer, "*.log") : strings_new();
}

/* libFuzzer passes over "--name" and all after LAST_FLAG, and a harness can take out other words.
 */
static bool is_for_one_input(const Fuzzer *fuzzer, const char *word, const char *word_before)
{
    if (*word == '-') {
        g_autofree char *name = g_strndup(word + 1, strcspn(word + 1, "="));
        return !text_in(name, FUZZING_FLAGS);
    }

    g_autofree char *path = in_folder(fuzzer, word);
    bool is_value = *word_before == '-' && !strchr(word_before, '=');
    return !g_file_test(path, is_value ? G_FILE_TEST_IS_DIR : G_FILE_TEST_EXISTS);
}

static Invocation *invocation(const Fuzzer *fuzzer, size_t number)
{
    if (number > 0)
        return NULL;

    Invocation *run = invocation_new(fuzzer->folder, fuzzer->environment);
    char **word = fuzzer->words;
    strings_add(run->words, *word++);

    for (; *word && !g_str_equal(*word, LAST_FLAG); word++)
        if (is_for_one_input(fuzzer, *word, word[-1]))
            strings_add(run->words, *word);
    strings_add(run->words, INPUT_MARK);
    for (; *word; word++)
        strings_add(run->words, *word);
    return run;
}

/* Fork mode deletes the inputs that it has not merged yet. An input is named by its hash, which
 * tells a whole one from one that was being written. */
static void save_unmerged_inputs(const Fuzzer *fuzzer)
{
    g_autoptr(GPtrArray) folders = corpus_folders(fuzzer);
    g_autoptr(GPtrArray) inputs = list_in_fork_folder(fuzzer, "C*/*");

    for (guint i = 0; folders->len && i < inputs->len; i++) {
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

static void stop(const Fuzzer *fuzzer, bool is_running)
{
    save_unmerged_inputs(fuzzer);
    if (!is_running)
        return;

    g_autoptr(GArray) workers = process_descendants(fuzzer->pid);
    kill(fuzzer->pid, SIGUSR1);
    for (guint i = 0; i < workers->len; i++) {
        /* A symbolizer that is at work on a report must finish it. */
        g_autofree char *program = process_link(g_array_index(workers, GPid, i), "exe");
        if (!program || !strstr(path_name(program), "symbolizer"))
            kill(g_array_index(workers, GPid, i), SIGUSR1);
    }
}

/* "#12 NEW cov: 34", at each new edge. Fork mode has "#12: cov: 34" after each job, and quotes the
 * lines of jobs that failed. */
static void hear_progress(const char *line, Tally *tally)
{
    bool is_forking = tally->edge_reports > 0;
    if (strstr(line, "INFO: Seed: ") && !is_forking) {
        tally->earlier_inputs += tally->inputs;
        tally->inputs = 0;
    }

    const char *coverage = strstr(line, " cov: ");
    const char *count = coverage ? g_strrstr_len(line, coverage - line, "#") : NULL;
    if (!count)
        return;

    char *after;
    guint64 inputs = g_ascii_strtoull(count + 1, &after, 10);
    if (is_forking && *after != ':')
        return;
    tally->inputs = MAX(tally->inputs, inputs);
    tally->edges = MAX(tally->edges, g_ascii_strtod(coverage + strlen(" cov: "), NULL));
    tally->edge_reports += *after == ':';
}

/* The worker of a merge runs the inputs that its control file lists, and adds a line "COV 3 17 20"
 * with the new edges of input 3. Started again after a crash, it goes on with the next input. */
static void run_merge_worker(const Fuzzer *fuzzer, const char *control, size_t inputs,
                             double limit_s)
{
    g_autoptr(Invocation) run = invocation(fuzzer, 0);
    int place = strings_find(run->words, INPUT_MARK);
    g_ptr_array_remove_index(run->words, place);
    g_ptr_array_insert(run->words, place, g_strdup("-merge_inner=1"));
    g_ptr_array_insert(run->words, place, g_strconcat("-merge_control_file=", control, NULL));
    g_ptr_array_insert(run->words, place, g_strconcat("-artifact_prefix=", control, NULL));
    g_ptr_array_insert(run->words, place, g_strdup_printf("-timeout=%.0f", ceil(limit_s)));
    invocation_ask_for_reports(run);
    g_auto(GStrv) argv = invocation_argv(run, "");

    for (gint64 size_before = 0; file_size(control) > size_before;) {
        size_before = file_size(control);
        Child child = {0};
        g_autoptr(GString) ignored = g_string_new(NULL);
        if (child_start(&child, (const char **)argv, run->folder, run->environment, NULL))
            child_read_tail(&child, ignored, 1, deadline_after(60 + (double)inputs * limit_s));
        if (child_stop(&child) == 0)
            return;
    }
}

static size_t *count_edges(const Fuzzer *fuzzer, const GPtrArray *paths, const char *scratch,
                           double limit_s)
{
    g_autofree char *control = g_build_filename(scratch, "merge", NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    g_string_printf(list, "%u\n0\n", paths->len);
    for (guint i = 0; i < paths->len; i++)
        g_string_append_printf(list, "%s\n",
                               strchr(paths->pdata[i], '\n') ? control : (char *)paths->pdata[i]);
    if (file_write(control, list, NULL))
        run_merge_worker(fuzzer, control, paths->len, limit_s);

    size_t *edges = g_new0(size_t, paths->len + 1);
    g_autoptr(GHashTable) seen = string_map_new(NULL);
    g_autoptr(Follower) results = follower_new(control, (gint64)list->len);
    for (const char *line; (line = follower_line(results));) {
        g_auto(GStrv) words = g_strsplit(g_str_has_prefix(line, "COV ") ? line + 4 : "", " ", -1);
        for (char **word = words; *word && word[1]; word++)
            string_number(seen, word[1]);
        if (*words)
            edges[MIN(g_ascii_strtoull(*words, NULL, 10), paths->len)] = g_hash_table_size(seen);
    }

    for (guint i = 1; i < paths->len; i++)
        edges[i] = MAX(edges[i], edges[i - 1]);
    return edges;
}

const FuzzerKind libfuzzer_kind = {
    .name = "libfuzzer",
    .is_target = is_target,
    .launch = launch,
    .starts_with_empty_input = true,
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
    /* fuzzer::F->TotalNumberOfRuns, since its output is silent while it finds nothing. */
    .counter_symbol = "_ZN6fuzzerL1FE",
    .counter_offset = 40,
    .count_edges = count_edges,
};
