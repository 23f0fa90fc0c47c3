/* A fuzzer saves every input that reaches new code, so its corpus and its crashes reach every
 * function that any input has. */
#include "fuzz/engine/trace_process.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/process.h"
#include "base/text.h"
#include "fuzz/binary/probes.h"
#include "fuzz/exec/tracer.h"
#include "fuzz/fuzzers/fuzzer.h"
#include "stopping/timeline/settings.h"

#include <string.h>
#include <sys/socket.h>

#define INPUT_LIMIT_S 5
/* After a longer pass, the fuzzer has saved enough for another. */
#define SHORT_PASS_S 0.2
#define FEW_CRASHES 30
#define WRITE_EVERY_S 1
/* File times come from a coarser clock. */
#define CLOCK_SLACK_NS 100000000

typedef struct {
    Tracer *tracer;
    const char *path;
    GHashTable *digests; /* of the inputs that it has run */
} Target;

typedef struct {
    const TraceOptions *options;
    Follower *fuzzer_list;
    GPtrArray *fuzzers;
    GHashTable *targets; /* by path; NULL for one with probes */
    GHashTable *sizes;   /* a tally of each file that was run: its size, plus 1 */
    CoverageMap *functions;
    GByteArray *written;       /* for each function, whether the results call it reached */
    GString *unwritten_inputs; /* their lines for the results */
    gint64 next_write;
} TraceProcess;

static GPtrArray *results_of_all_runs(const TraceProcess *process)
{
    return folder_glob(process->options->campaign, INSTANCES_FOLDER "/*" TRACE_RESULTS_SUFFIX);
}

static void recall_inputs(const TraceProcess *process, Target *target)
{
    g_autoptr(GPtrArray) paths = results_of_all_runs(process);

    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(Follower) lines = follower_new(paths->pdata[i], 0);
        const char *line;

        while ((line = follower_line(lines))) {
            char *digest = trace_result_read_input(line, target->path);
            if (digest)
                g_hash_table_add(target->digests, digest);
        }
    }
}

/* Writes nothing until a function is reached, since only that shows that breakpoints work. */
static bool write_results(TraceProcess *process, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    guint written_before = process->written->len;
    bool has_reached_any = false;

    g_byte_array_set_size(process->written, process->functions->probes->len);
    for (guint i = 0; i < process->functions->probes->len; i++) {
        const Probe *function = process->functions->probes->pdata[i];
        if (function->inputs > 0)
            has_reached_any = true;
        if (i < written_before && process->written->data[i] == function->inputs)
            continue;

        process->written->data[i] = function->inputs;
        trace_result_put_function(lines, function);
    }

    process->next_write = deadline_after(WRITE_EVERY_S);
    if (!has_reached_any) {
        g_byte_array_set_size(process->written, 0);
        return true;
    }

    /* An input counts as run only after what it reached is written. */
    g_string_append(lines, process->unwritten_inputs->str);
    g_string_truncate(process->unwritten_inputs, 0);
    if (!lines->len)
        return true;
    return file_append(process->options->results, lines->str, error);
}

static bool run_input(TraceProcess *process, const Target *target, const GString *input,
                      bool is_crash, GError **error)
{
    bool is_new = g_hash_table_add(target->digests, text_digest(input->str, input->len));
    if (!is_new)
        return true;

    TraceEnd end;
    if (!tracer_run(target->tracer, input, is_crash, &end, error))
        return false;

    trace_result_put_input(process->unwritten_inputs, input, target->path);
    if (g_get_monotonic_time() < process->next_write)
        return true;
    return write_results(process, error);
}

/* A file that was still being written has another size at the next look. */
static bool run_file(TraceProcess *process, const Target *target, const char *path, bool is_crash,
                     GError **error)
{
    g_autofree char *key = g_strdup_printf("%p %s", (const void *)target, path);
    if (tally_get(process->sizes, key) == (size_t)file_size(path) + 1)
        return true;

    g_autoptr(GString) input = file_read(path, NULL);
    if (!input)
        return true;

    g_hash_table_remove(process->sizes, key);
    tally_add(process->sizes, key, input->len + 1);
    return run_input(process, target, input, is_crash, error);
}

/* Each crash needs a process of its own, and most repeat an earlier one. So once there are many,
 * only those with a new stack are run: the ones that a report is named after. */
static bool run_crashes(TraceProcess *process, const Target *target, GError **error)
{
    g_autoptr(GPtrArray) paths = folder_glob(process->options->campaign, INPUTS_FOLDER "/*");

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *report = g_strdup_printf(REPORTS_FOLDER "/%s.txt", path_name(path));
        if (paths->len > FEW_CRASHES && !file_exists_below(process->options->campaign, report))
            continue;

        bool is_of_this_run = file_written_ns(path) + CLOCK_SLACK_NS >= process->options->start_ns;
        if (is_of_this_run && !run_file(process, target, path, true, error))
            return false;
    }
    return true;
}

static bool add_target(TraceProcess *process, const Fuzzer *fuzzer, GError **error)
{
    if (binary_has_runtime(fuzzer->target)) {
        g_hash_table_insert(process->targets, g_strdup(fuzzer->target), NULL);
        return true;
    }

    g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, 0);
    if (invocation->fixed_path)
        return fail(error,
                    "%s: reads only %s, which the fuzzer is using; let it take the file as an "
                    "argument, or build it with CC=\"vpfuzz cc COMPILER\"",
                    fuzzer->target, invocation->fixed_path);
    if (fuzzer->saves_no_corpus)
        return fail(error, "%s: keeps its corpus in memory only; give it a corpus folder",
                    fuzzer->target);

    Target *target = g_new(Target, 1);
    *target = (Target){.tracer = tracer_new(g_steal_pointer(&invocation), process->options->scratch,
                                            INPUT_LIMIT_S,
                                            breakpoints_new(process->functions, NULL, NULL)),
                       .path = fuzzer->target,
                       .digests = string_map_new(NULL)};

    recall_inputs(process, target);
    g_hash_table_insert(process->targets, g_strdup(fuzzer->target), target);
    return true;
}

static bool trace_fuzzer(TraceProcess *process, const Fuzzer *fuzzer, GError **error)
{
    bool is_known = g_hash_table_contains(process->targets, fuzzer->target);
    if (!is_known && !add_target(process, fuzzer, error))
        return false;

    const Target *target = g_hash_table_lookup(process->targets, fuzzer->target);
    if (!target)
        return true;

    g_autoptr(GPtrArray) corpus = fuzzer->kind->list_corpus(fuzzer);
    for (guint i = 0; i < corpus->len; i++)
        if (!run_file(process, target, corpus->pdata[i], false, error))
            return false;

    /* With an empty corpus libFuzzer starts from this input, and does not save it. */
    g_autoptr(GString) line_end = g_string_new("\n");
    if (!corpus->len && !run_input(process, target, line_end, false, error))
        return false;

    return run_crashes(process, target, error);
}

static bool make_pass(TraceProcess *process, GError **error)
{
    const char *line;
    while ((line = follower_line(process->fuzzer_list))) {
        Fuzzer *fuzzer = fuzzer_from_text(line);
        if (fuzzer)
            fuzzers_add(process->fuzzers, fuzzer);
    }

    for (guint i = 0; i < process->fuzzers->len; i++)
        if (!trace_fuzzer(process, process->fuzzers->pdata[i], error))
            return false;
    return true;
}

static guint count_runs(const TraceProcess *process)
{
    guint runs = 0;
    GHashTableIter targets;
    Target *target;

    g_hash_table_iter_init(&targets, process->targets);
    while (g_hash_table_iter_next(&targets, NULL, (void **)&target))
        if (target)
            runs += g_hash_table_size(target->digests);
    return runs;
}

static bool catch_up(TraceProcess *process, GError **error)
{
    bool is_behind = true;

    while (is_behind) {
        gint64 deadline = deadline_after(SHORT_PASS_S);
        guint runs_before = count_runs(process);
        if (!make_pass(process, error))
            return false;
        is_behind = count_runs(process) > runs_before && g_get_monotonic_time() > deadline;
    }

    return write_results(process, error);
}

static void read_functions(TraceProcess *process, const char *results)
{
    g_autoptr(Follower) lines = follower_new(results, 0);
    const char *line;
    while ((line = follower_line(lines)))
        trace_result_read_function(process->functions, line);
}

/* What any run on this build has found need not be found again. Only this instance's own results
 * count as written. */
static void recall_functions(TraceProcess *process)
{
    read_functions(process, process->options->results);
    for (guint i = 0; i < process->functions->probes->len; i++) {
        const Probe *function = process->functions->probes->pdata[i];
        guint8 is_reached = function->inputs;
        g_byte_array_append(process->written, &is_reached, 1);
    }

    g_autoptr(GPtrArray) paths = results_of_all_runs(process);
    for (guint i = 0; i < paths->len; i++)
        if (!g_str_equal(path_name(paths->pdata[i]), path_name(process->options->results)))
            read_functions(process, paths->pdata[i]);
}

void trace_process_serve(int channel, void *options)
{
    TraceProcess process = {.options = options,
                            .fuzzers = fuzzers_new(),
                            .targets = string_map_new(NULL),
                            .sizes = string_map_new(NULL),
                            .functions = coverage_map_new(),
                            .written = g_byte_array_new(),
                            .unwritten_inputs = g_string_new(NULL)};

    process.fuzzer_list = follower_new(process.options->fuzzer_list, 0);
    recall_functions(&process);

    char request;
    while (recv(channel, &request, 1, 0) == 1) {
        g_autoptr(GError) error = NULL;
        bool is_done = catch_up(&process, &error);

        const char *answer = is_done ? TRACE_DONE : error->message;
        send(channel, answer, strlen(answer), MSG_NOSIGNAL);
    }
}
