#include "fuzz/exec/signal_report.h"

#include "crash/report.h"
#include "fuzz/binary/tracee.h"
#include "fuzz/binary/unwind.h"

#include <signal.h>
#include <string.h>

#define QUOTED_OUTPUT_BYTES 2000

static void prepare_target(void *data)
{
    const SignalRun *run = data;
    invocation_prepare_child(run->invocation, run->input_path, true);
}

/* A program may handle the signal and go on, so the last one counts; a sanitizer ends at the
 * first. */
static void add_traced_stack(const SignalRun *run, int fatal_signal, bool has_sanitizer,
                             GString *report)
{
    g_auto(GStrv) argv = invocation_argv(run->invocation, run->input_path);
    Tracee tracee = {.child = {.prepare = prepare_target, .prepare_data = (void *)run}};
    if (!tracee_start(&tracee, (const char **)argv, run->invocation->folder,
                      run->invocation->environment, NULL))
        return;

    gint64 deadline = deadline_after(run->limit_s);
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

char *signal_report_new(const SignalRun *run, int signal, const GString *output)
{
    size_t skipped = output->len > QUOTED_OUTPUT_BYTES ? output->len - QUOTED_OUTPUT_BYTES : 0;
    GString *report = g_string_new(output->str + skipped);
    g_string_append_printf(report, "\n==0==ERROR: vpfuzz: %s ended the process\n",
                           sigabbrev_np(signal));

    add_traced_stack(run, signal, false, report);
    return g_string_free(report, false);
}

/* After a call through a wild pointer, a sanitizer's own unwinder crashes. Without a stack, all
 * such bugs would pass for one. */
char *signal_report_complete(const SignalRun *run, const char *report)
{
    g_autoptr(Crash) crash = crash_of_text(report);
    if (crash->has_stack || g_strcmp0(crash->kind, "SEGV") != 0)
        return g_strdup(report);

    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    GString *completed = g_string_new(NULL);
    for (size_t i = 0; lines[i]; i++) {
        g_string_append_printf(completed, "%s\n", lines[i]);
        if (i == crash->first_line)
            add_traced_stack(run, SIGSEGV, true, completed);
    }
    return g_string_free(completed, false);
}
