/* Starting a sanitized program costs as much as a hundred inputs. So a libFuzzer harness is stopped
 * when it returns from its first input, and then called again for each further one. Any other
 * program is started once for each input. */
#include "fuzz/exec/survey.h"

#include "base/files.h"
#include "base/process_tree.h"
#include "fuzz/binary/registers.h"
#include "fuzz/binary/symbols.h"
#include "fuzz/binary/tracee.h"
#include "fuzz/exec/breakpoints.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define START_LIMIT_S 60
/* A harness may leak memory, so its process is replaced after so many inputs. */
#define CALLS_PER_PROCESS 1000
/* Further inputs are put on the harness's stack, so a larger one gets a new process. */
#define LARGEST_CALLED_BYTES ((size_t)1 << 20)
/* If none of so many inputs ends, the target waits for something that only the fuzzer gives. */
#define TRIAL_RUNS 8
/* What the x86-64 ABI asks of the stack at a call. */
#define STACK_ALIGNMENT 16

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

    /* The current process. */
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
    const Survey *survey = data;
    invocation_prepare_child(survey->invocation, survey->input_path, true);
}

Survey *survey_new(Invocation *invocation, const char *scratch, double limit_s,
                   CoverageMap *functions)
{
    g_autofree char *folder = g_build_filename(scratch, "survey-XXXXXX", NULL);
    g_mkdtemp(folder);

    /* LeakSanitizer does not run under ptrace. */
    invocation_ask_for_reports(invocation);
    invocation_add_options(invocation, "ASAN_OPTIONS", "detect_leaks=0");

    Survey *survey = g_new(Survey, 1);
    *survey = (Survey){.invocation = invocation,
                       .input_path = invocation_input_path(invocation, folder),
                       .limit_s = limit_s,
                       .functions = functions,
                       .breakpoints = breakpoints_new(functions)};

    for (guint i = 0; i < functions->probes->len; i++) {
        const Probe *function = functions->probes->pdata[i];
        if (function->inputs > 0)
            survey->has_reached_any = true;
    }
    return survey;
}

static void end_process(Survey *survey)
{
    tracee_stop(&survey->tracee);
    breakpoints_forget_processes(survey->breakpoints);

    survey->entry = (Trap){0};
    survey->exit = (Trap){0};
    survey->has_entered = false;
    survey->calls = 0;
}

void survey_free(Survey *survey)
{
    if (!survey)
        return;

    end_process(survey);
    breakpoints_free(survey->breakpoints);
    invocation_free(survey->invocation);
    g_free(survey->input_path);
    g_free(survey);
}

static bool read_target(const Survey *survey, guint64 address, void *bytes, size_t size)
{
    int memory = memory_open(survey->tracee.thread, false);
    bool is_read = memory_read(memory, address, bytes, size);
    close(memory);
    return is_read;
}

static bool write_target(const Survey *survey, guint64 address, const void *bytes, size_t size)
{
    int memory = memory_open(survey->tracee.thread, true);
    bool is_written = memory_write(memory, address, bytes, size);
    close(memory);
    return is_written;
}

static Trap set_trap(const Survey *survey, guint64 address)
{
    Trap trap = {.address = address};
    read_target(survey, address, &trap.original, 1);
    write_target(survey, address, &(guint8){TRAP_BYTE}, 1);
    return trap;
}

static guint64 return_address(const Survey *survey, Registers at_entry)
{
    guint64 address = 0;
    read_target(survey, at_entry.sp, &address, sizeof address);
    return address;
}

/* Once a harness is found, START_LIMIT_S applies until it is entered: that time is set-up. */
static void set_breakpoints_in_new_code(Survey *survey)
{
    breakpoints_set(survey->breakpoints, survey->tracee.thread);

    guint64 harness = breakpoints_harness(survey->breakpoints);
    if (harness && !survey->entry.address && survey->tracee.thread == survey->tracee.child.pid) {
        survey->entry = set_trap(survey, harness);
        survey->deadline = deadline_after(START_LIMIT_S);
    }
}

/* Are the harness's arguments the first input, as it is? */
static bool is_called_with_input(const Survey *survey, Registers at_entry)
{
    const GString *input = survey->first_input;
    if (at_entry.arguments[1] != input->len)
        return false;

    g_autofree char *passed = g_malloc(input->len + 1);
    if (!read_target(survey, at_entry.arguments[0], passed, input->len))
        return false;
    return memcmp(passed, input->str, input->len) == 0;
}

static void enter_harness(Survey *survey, Registers registers)
{
    write_target(survey, survey->entry.address, &survey->entry.original, 1);
    survey->has_entered = true;
    survey->deadline = deadline_after(survey->limit_s);
    survey->call = registers;

    /* We can call the harness in the driver's place only if the driver leaves inputs unchanged. */
    if (is_called_with_input(survey, registers))
        survey->exit = set_trap(survey, return_address(survey, registers));
}

/* Returns whether the trap was ours. */
static bool pass_breakpoint(Survey *survey, Registers registers)
{
    /* The thread has stopped just behind the trap instruction. */
    registers.pc--;

    if (breakpoints_is_loader_hook(survey->breakpoints, registers.pc)) {
        set_breakpoints_in_new_code(survey);

        /* The hook would only return, so we do that for it and leave its breakpoint set. */
        registers.pc = return_address(survey, registers);
        registers.sp += sizeof(guint64);
    } else if (registers.pc == survey->entry.address && !survey->has_entered) {
        enter_harness(survey, registers);
    } else if (breakpoints_hit(survey->breakpoints, survey->tracee.thread, registers.pc)) {
        survey->has_reached_any = true;
    } else {
        return false;
    }

    registers_write(survey->tracee.thread, registers);
    return true;
}

static Stop run_to_stop(Survey *survey)
{
    int signal = 0;

    while (true) {
        TraceeEvent event = tracee_run(&survey->tracee, signal, survey->deadline);
        if (event == TRACEE_ENDED)
            return STOP_ENDED;
        if (event == TRACEE_TIMED_OUT)
            return STOP_TIMED_OUT;

        /* Our own work, such as reading a library, is not the input's time. */
        gint64 stopped_at_us = g_get_monotonic_time();
        signal = event == TRACEE_SIGNALLED ? survey->tracee.signal : 0;
        if (event == TRACEE_EXECUTED)
            set_breakpoints_in_new_code(survey);

        /* libFuzzer's timer would take the time between inputs for a hang. */
        if (signal == SIGALRM && survey->exit.address)
            signal = 0;

        if (signal == SIGTRAP) {
            Registers registers = registers_read(survey->tracee.thread);
            if (registers.pc - 1 == survey->exit.address)
                return STOP_RETURNED;
            if (pass_breakpoint(survey, registers))
                signal = 0;
        }
        survey->deadline += g_get_monotonic_time() - stopped_at_us;
    }
}

static bool run_in_new_process(Survey *survey, const GString *input, Stop *stop, GError **error)
{
    g_auto(GStrv) argv = invocation_argv(survey->invocation, survey->input_path);
    end_process(survey);
    survey->tracee = (Tracee){.child = {.prepare = prepare_target, .prepare_data = survey},
                              .follows_forks = true};

    if (!file_overwrite(survey->input_path, input->str, input->len, error))
        return false;
    if (!tracee_start(&survey->tracee, (const char **)argv, survey->invocation->folder,
                      survey->invocation->environment, error))
        return false;

    survey->first_input = input;
    survey->deadline = 0;
    set_breakpoints_in_new_code(survey);
    survey->deadline = MAX(survey->deadline, deadline_after(survey->limit_s));
    *stop = run_to_stop(survey);
    return true;
}

/* Builds a call below the first one's stack: the input, then the exit trap's address, to which
 * the harness returns. */
static Stop call_harness(Survey *survey, const GString *input)
{
    guint64 buffer =
        (survey->call.sp - input->len - STACK_ALIGNMENT) & ~(guint64)(STACK_ALIGNMENT - 1);
    Registers call = {
        .pc = survey->call.pc, .sp = buffer - sizeof(guint64), .arguments = {buffer, input->len}};

    if (!write_target(survey, call.sp, &survey->exit.address, sizeof(guint64)))
        return STOP_ENDED;
    if (!write_target(survey, buffer, input->str, input->len))
        return STOP_ENDED;

    registers_write(survey->tracee.thread, call);
    survey->calls++;
    survey->deadline = deadline_after(survey->limit_s);
    return run_to_stop(survey);
}

static bool explain_failure(const Survey *survey, GError **error)
{
    const char *target = survey->invocation->words->pdata[0];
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

/* A target gets TRIAL_RUNS inputs to reach a function and to end, unless it has no functions. */
static bool is_worth_going_on(const Survey *survey)
{
    if (survey->has_reached_any && survey->has_ended_any)
        return true;
    return survey->runs < TRIAL_RUNS && survey->functions->probes->len > 0;
}

bool survey_run(Survey *survey, const GString *input, bool is_crash, ReplayEnd *end, GError **error)
{
    if (!registers_are_known())
        return fail(error, "breakpoints work only on x86-64; build the target with CC=\"vpfuzz cc "
                           "COMPILER\"");

    Stop stop = STOP_ENDED;
    if (survey->exit.address && !is_crash && input->len <= LARGEST_CALLED_BYTES)
        stop = call_harness(survey, input);

    /* A process can also end for what earlier inputs did to it, so then the input runs again. */
    if (stop == STOP_ENDED && !run_in_new_process(survey, input, &stop, error))
        return false;
    if (stop != STOP_RETURNED || is_crash || survey->calls == CALLS_PER_PROCESS)
        end_process(survey);

    *end = stop == STOP_TIMED_OUT ? REPLAY_TIMED_OUT : REPLAY_ENDED;
    if (*end == REPLAY_ENDED)
        survey->has_ended_any = true;
    survey->runs++;

    if (!is_worth_going_on(survey))
        return explain_failure(survey, error);
    return true;
}
