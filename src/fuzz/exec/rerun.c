#include "fuzz/exec/rerun.h"

#include "base/files.h"
#include "base/input.h"
#include "base/text.h"
#include "crash/excerpt.h"
#include "crash/report.h"
#include "fuzz/binary/tracee.h"
#include "fuzz/binary/unwind.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#define LOADER_FAILED_STATUS 127
/* Of the target's output: what is searched for a report, and what precedes a report of ours. */
#define KEPT_OUTPUT_BYTES ((size_t)1 << 20)
#define QUOTED_OUTPUT_BYTES 2000

typedef struct {
    const Invocation *invocation;
    const char *input_path;
    GStrv argv;
    double limit_s;
    bool is_silent;
} Rerun;

static void prepare_target(void *data)
{
    const Rerun *rerun = data;
    invocation_prepare_child(rerun->invocation, rerun->input_path, rerun->is_silent);
}

static char *excerpt_of(const GString *output)
{
    g_autoptr(Input) input = input_of_text("the target's output", output->str, output->len);
    g_autoptr(GPtrArray) lines = input_lines(input, NULL);
    if (!lines)
        return NULL;
    return crash_excerpt(lines);
}

/* Runs it again under ptrace, to see where the signal struck. A program may handle the signal and
 * go on, so the last one counts; a sanitizer ends at the first. */
static void add_traced_stack(Rerun rerun, int fatal_signal, bool has_sanitizer, GString *report)
{
    rerun.is_silent = true;
    Tracee tracee = {.child = {.prepare = prepare_target, .prepare_data = &rerun}};
    if (!tracee_start(&tracee, (const char **)rerun.argv, rerun.invocation->folder,
                      rerun.invocation->environment, NULL))
        return;

    gint64 deadline = deadline_after(rerun.limit_s);
    size_t stack_start = report->len;
    int signal_to_deliver = 0;
    while (tracee_run(&tracee, signal_to_deliver, deadline) == TRACEE_SIGNALLED) {
        signal_to_deliver = tracee.signal;
        if (tracee.signal != fatal_signal)
            continue;

        bool was_wild_call = unwind_wild_call(tracee.thread);
        g_string_truncate(report, stack_start);
        unwind_thread(tracee.child.pid, tracee.thread, report);
        if (was_wild_call || has_sanitizer)
            break;
    }

    tracee_stop(&tracee);
}

static char *report_of_signal(const Rerun *rerun, int signal, const GString *output)
{
    size_t skipped = output->len > QUOTED_OUTPUT_BYTES ? output->len - QUOTED_OUTPUT_BYTES : 0;
    GString *report = g_string_new(output->str + skipped);

    g_string_append_printf(report, "\n==0==ERROR: vpfuzz: %s ended the process\n",
                           sigabbrev_np(signal));
    add_traced_stack(*rerun, signal, false, report);
    return g_string_free(report, false);
}

/* After a call through a wild pointer, a sanitizer's own unwinder crashes. Without a stack, all
 * such bugs would pass for one. */
static void add_missing_stack(const Rerun *rerun, char **report)
{
    g_autoptr(Crash) crash = crash_of_text(*report);
    if (crash->has_stack || g_strcmp0(crash->kind, "SEGV") != 0)
        return;

    g_auto(GStrv) lines = g_strsplit(*report, "\n", -1);
    GString *completed = g_string_new(NULL);
    for (size_t i = 0; lines[i]; i++) {
        g_string_append_printf(completed, "%s\n", lines[i]);
        if (i == crash->first_line)
            add_traced_stack(*rerun, SIGSEGV, true, completed);
    }

    g_free(*report);
    *report = g_string_free(completed, false);
}

/* Other signals come from outside. */
static bool is_fault(int signal)
{
    const char *name = sigabbrev_np(signal);
    return name && text_is_one_of(name, "ABRT BUS FPE ILL SEGV SYS TRAP");
}

static RerunEnd run_and_judge(const Rerun *rerun, char **report)
{
    const Invocation *invocation = rerun->invocation;
    Child child = {.prepare = prepare_target, .prepare_data = (void *)rerun};
    g_autoptr(GError) error = NULL;
    if (!child_start(&child, (const char **)rerun->argv, invocation->folder,
                     invocation->environment, &error)) {
        *report = g_strdup(error->message);
        return RERUN_NOT_STARTED;
    }

    g_autoptr(GString) output = g_string_new(NULL);
    bool has_ended =
        child_read_tail(&child, output, KEPT_OUTPUT_BYTES, deadline_after(rerun->limit_s));
    int status = child_stop(&child);

    if (!has_ended)
        return RERUN_TIMED_OUT;
    if (status == 0)
        return RERUN_CLEAN;
    if (process_exit_status(status) == LOADER_FAILED_STATUS) {
        *report = process_complaint(output->str);
        return RERUN_NOT_STARTED;
    }

    *report = excerpt_of(output);
    if (*report)
        add_missing_stack(rerun, report);
    else if (WIFSIGNALED(status) && is_fault(WTERMSIG(status)))
        *report = report_of_signal(rerun, WTERMSIG(status), output);
    return *report ? RERUN_CRASHED : RERUN_CLEAN;
}

RerunEnd rerun_input(const Invocation *invocation, const GString *input, const char *scratch,
                     double limit_s, char **report)
{
    g_autofree char *path = invocation_input_path(invocation, scratch);
    g_auto(GStrv) argv = invocation_argv(invocation, path);
    Rerun rerun = {.invocation = invocation, .input_path = path, .argv = argv, .limit_s = limit_s};

    *report = NULL;
    if (!file_overwrite(path, input->str, input->len, NULL))
        return RERUN_CLEAN;
    return run_and_judge(&rerun, report);
}
