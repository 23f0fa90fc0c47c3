/* Starting a sanitized program costs as much as a hundred inputs. So a libFuzzer harness is stopped
 * when it returns from its first input, and then called again for each further one. Any other
 * program is started once for each input. */
#include "cover/survey.h"

#include "base/files.h"
#include "base/process_tree.h"
#include "binary/registers.h"
#include "binary/symbols.h"
#include "binary/tracee.h"
#include "cover/breakpoints.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define START_LIMIT_S 60
/* A harness may leak. */
#define CALLS_A_PROCESS 1000
/* Further inputs are put on the harness's stack. */
#define LARGEST_CALLED_BYTES ((size_t)1 << 20)
/* If none of so many inputs ends, the target waits for something that only the fuzzer gives. */
#define TRIAL_RUNS 8

/* A breakpoint of our own, which may lie over a function's. */
typedef struct {
    guint64 address; /* 0 when it is not set */
    guint8 original;
} Trap;

typedef enum {
    STOP_RETURNED,
    STOP_ENDED,
    STOP_TIMED_OUT
} Stop;

struct Survey {
    Invocation *invocation;
    char *input_path;
    double limit_s;
    CoverageMap *functions;
    Breakpoints *breakpoints;
    bool has_reached_any, has_ended_any;
    size_t runs;

    Tracee tracee;
    const GString *first_input; /* while it runs */
    Trap entry, exit;           /* of the harness */
    Registers call;             /* at its first entry */
    bool has_entered;
    size_t calls;
    gint64 deadline;
};

static void prepare_target(void *data)
{
    const Survey *s = data;
    invocation_prepare_child(s->invocation, s->input_path, true);
}

Survey *survey_new(Invocation *invocation, const char *scratch, double limit_s,
                   CoverageMap *functions)
{
    g_autofree char *own = g_build_filename(scratch, "survey-XXXXXX", NULL);
    g_mkdtemp(own);

    /* LeakSanitizer does not run under ptrace. */
    invocation_ask_for_reports(invocation);
    invocation_add_options(invocation, "ASAN_OPTIONS", "detect_leaks=0");

    Survey *s = g_new(Survey, 1);
    *s = (Survey){.invocation = invocation,
                  .input_path = invocation_input_path(invocation, own),
                  .limit_s = limit_s,
                  .functions = functions,
                  .breakpoints = breakpoints_new(functions)};

    for (guint i = 0; i < functions->probes->len; i++)
        s->has_reached_any |= ((Probe *)functions->probes->pdata[i])->inputs > 0;
    return s;
}

static void end_process(Survey *s)
{
    tracee_stop(&s->tracee);
    breakpoints_forget_processes(s->breakpoints);
    s->entry = s->exit = (Trap){0};
    s->has_entered = false;
    s->calls = 0;
}

void survey_free(Survey *s)
{
    if (!s)
        return;
    end_process(s);
    breakpoints_free(s->breakpoints);
    invocation_free(s->invocation);
    g_free(s->input_path);
    g_free(s);
}

static bool read_target(const Survey *s, guint64 address, void *bytes, size_t size)
{
    int memory = memory_open(s->tracee.thread, false);
    bool is_read = memory_read(memory, address, bytes, size);
    close(memory);
    return is_read;
}

static bool write_target(const Survey *s, guint64 address, const void *bytes, size_t size)
{
    int memory = memory_open(s->tracee.thread, true);
    bool is_written = memory_write(memory, address, bytes, size);
    close(memory);
    return is_written;
}

static Trap set_trap(const Survey *s, guint64 address)
{
    Trap trap = {.address = address};
    read_target(s, address, &trap.original, 1);
    write_target(s, address, &(guint8){TRAP_BYTE}, 1);
    return trap;
}

static guint64 return_address(const Survey *s, Registers at_entry)
{
    guint64 address = 0;
    read_target(s, at_entry.sp, &address, sizeof address);
    return address;
}

/* Until the harness is entered, the time goes to its set-up. */
static void take_in_new_code(Survey *s)
{
    breakpoints_set(s->breakpoints, s->tracee.thread);

    guint64 harness = breakpoints_harness(s->breakpoints);
    if (harness && !s->entry.address && s->tracee.thread == s->tracee.child.pid) {
        s->entry = set_trap(s, harness);
        s->deadline = deadline_after(START_LIMIT_S);
    }
}

/* Only a driver that passes on the input as it is can be stood in for. */
static void enter_harness(Survey *s, Registers registers)
{
    const GString *input = s->first_input;
    g_autofree char *passed = g_malloc(input->len + 1);

    write_target(s, s->entry.address, &s->entry.original, 1);
    s->has_entered = true;
    s->deadline = deadline_after(s->limit_s);
    s->call = registers;
    if (registers.arguments[1] == input->len &&
        read_target(s, registers.arguments[0], passed, input->len) &&
        memcmp(passed, input->str, input->len) == 0)
        s->exit = set_trap(s, return_address(s, registers));
}

/* Returns whether the trap was ours. */
static bool pass_breakpoint(Survey *s, Registers registers)
{
    registers.pc--;

    if (breakpoints_is_loader_hook(s->breakpoints, registers.pc)) {
        take_in_new_code(s);
        registers.pc = return_address(s, registers);
        registers.sp += sizeof(guint64);
    } else if (registers.pc == s->entry.address && !s->has_entered) {
        enter_harness(s, registers);
    } else if (breakpoints_take(s->breakpoints, s->tracee.thread, registers.pc)) {
        s->has_reached_any = true;
    } else {
        return false;
    }

    registers_write(s->tracee.thread, registers);
    return true;
}

static Stop run_to_stop(Survey *s)
{
    for (int signal = 0;;) {
        TraceeEvent event = tracee_run(&s->tracee, signal, s->deadline);
        if (event == TRACEE_ENDED || event == TRACEE_TIMED_OUT)
            return event == TRACEE_ENDED ? STOP_ENDED : STOP_TIMED_OUT;

        /* Our own work, such as reading a library, is not the input's time. */
        gint64 stopped = g_get_monotonic_time();
        signal = event == TRACEE_SIGNALLED ? s->tracee.signal : 0;
        if (event == TRACEE_EXECUTED)
            take_in_new_code(s);

        /* libFuzzer's timer would take the time between inputs for a hang. */
        if (signal == SIGALRM && s->exit.address)
            signal = 0;

        if (signal == SIGTRAP) {
            Registers registers = registers_read(s->tracee.thread);
            if (registers.pc - 1 == s->exit.address)
                return STOP_RETURNED;
            if (pass_breakpoint(s, registers))
                signal = 0;
        }
        s->deadline += g_get_monotonic_time() - stopped;
    }
}

static bool run_in_new_process(Survey *s, const GString *input, Stop *stop, GError **error)
{
    g_auto(GStrv) argv = invocation_argv(s->invocation, s->input_path);
    end_process(s);
    s->tracee =
        (Tracee){.child = {.prepare = prepare_target, .prepare_data = s}, .follows_forks = true};
    if (!file_overwrite(s->input_path, input->str, input->len, error) ||
        !tracee_start(&s->tracee, (const char **)argv, s->invocation->folder,
                      s->invocation->environment, error))
        return false;

    s->first_input = input;
    s->deadline = 0;
    take_in_new_code(s);
    s->deadline = MAX(s->deadline, deadline_after(s->limit_s));
    *stop = run_to_stop(s);
    return true;
}

static Stop call_harness(Survey *s, const GString *input)
{
    guint64 buffer = (s->call.sp - input->len - 16) & ~(guint64)15;
    Registers call = {
        .pc = s->call.pc, .sp = buffer - sizeof(guint64), .arguments = {buffer, input->len}};
    if (!write_target(s, call.sp, &s->exit.address, sizeof(guint64)) ||
        !write_target(s, buffer, input->str, input->len))
        return STOP_ENDED;

    registers_write(s->tracee.thread, call);
    s->calls++;
    s->deadline = deadline_after(s->limit_s);
    return run_to_stop(s);
}

static bool explain_failure(const Survey *s, GError **error)
{
    const char *target = s->invocation->words->pdata[0];
    g_autoptr(DebugInfo) info = debug_info_open(target);

    if (info && !symbols_are_kept(info))
        return fail(error,
                    "%s: is stripped; build it with -g or -gline-tables-only and do not strip it, "
                    "or put its debug file beside it",
                    target);
    return fail(error,
                "%s: runs no input to its end outside the fuzzer; build it with CC=\"vpfuzz cc "
                "COMPILER\", whose probes count in the fuzzer itself",
                target);
}

bool survey_run(Survey *s, const GString *input, bool is_crash, ReplayEnd *end, GError **error)
{
    if (!registers_are_known())
        return fail(error, "breakpoints work only on x86-64; build the target with CC=\"vpfuzz cc "
                           "COMPILER\"");

    /* A process can also end for what earlier inputs did to it. */
    Stop stop = STOP_ENDED;
    if (s->exit.address && !is_crash && input->len <= LARGEST_CALLED_BYTES)
        stop = call_harness(s, input);
    if (stop == STOP_ENDED && !run_in_new_process(s, input, &stop, error))
        return false;
    if (stop != STOP_RETURNED || is_crash || s->calls == CALLS_A_PROCESS)
        end_process(s);

    *end = stop == STOP_TIMED_OUT ? REPLAY_TIMED_OUT : REPLAY_ENDED;
    s->has_ended_any |= *end == REPLAY_ENDED;
    bool is_early = ++s->runs < TRIAL_RUNS && s->functions->probes->len > 0;
    bool is_of_use = is_early || (s->has_reached_any && s->has_ended_any);
    return is_of_use || explain_failure(s, error);
}
