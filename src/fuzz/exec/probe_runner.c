/* The runtime in the target acts as a fork server: it says that it is ready, and then forks one
 * child for each request. */
#include "fuzz/exec/probe_runner.h"

#include "base/files.h"
#include "base/process.h"
#include "fuzz/runtime/layout.h"

#include <poll.h>
#include <string.h>

#define START_LIMIT_S 30
#define POLL_MS 20
/* The runtime answers a request with the child's id, and then with its wait status. */
#define ANSWER_BYTES (2 * sizeof(int))

struct ProbeRunner {
    Invocation *invocation;
    char *input_path;
    double limit_s;
    ProbeMap *map;
    Child server;
    bool is_ready; /* the server has said so */
    GString *answer;
    gint64 deadline;
};

static void set_variable(Invocation *invocation, const char *name, const char *value)
{
    invocation->environment = g_environ_setenv(invocation->environment, name, value, true);
}

ProbeRunner *probe_runner_new(Invocation *invocation, const char *scratch, double limit_s,
                              GError **error)
{
    g_autofree char *folder = g_build_filename(scratch, "replay-XXXXXX", NULL);
    g_mkdtemp(folder);
    g_autofree char *map_path = g_build_filename(folder, MAP_NAME, NULL);

    g_autoptr(ProbeRunner) runner = g_new(ProbeRunner, 1);
    *runner = (ProbeRunner){.invocation = invocation,
                            .input_path = invocation_input_path(invocation, folder),
                            .limit_s = limit_s,
                            .map = probe_map_new(map_path, error),
                            .answer = g_string_new(NULL)};

    set_variable(invocation, ENV_MAP, map_path);
    set_variable(invocation, ENV_REPLAY_INPUT, runner->input_path);
    set_variable(invocation, ENV_REPLAY_LOG, "/dev/null");
    invocation_ask_for_reports(invocation);
    invocation_add_options(invocation, "ASAN_OPTIONS", "detect_leaks=0");

    if (!runner->map)
        return NULL;
    return g_steal_pointer(&runner);
}

void probe_runner_free(ProbeRunner *runner)
{
    if (!runner)
        return;

    child_stop(&runner->server);
    probe_map_free(runner->map);
    invocation_free(runner->invocation);
    g_string_free(runner->answer, true);
    g_free(runner->input_path);
    g_free(runner);
}

static void send_request(ProbeRunner *runner)
{
    probe_map_clear(runner->map);
    g_string_truncate(runner->answer, 0);
    child_write(&runner->server, "r", 1);
    runner->deadline = deadline_after(runner->limit_s);
}

static bool start_server(ProbeRunner *runner, GError **error)
{
    g_string_truncate(runner->answer, 0);
    runner->is_ready = false;
    runner->deadline = deadline_after(START_LIMIT_S);

    const Invocation *invocation = runner->invocation;
    g_auto(GStrv) argv = invocation_argv(invocation, runner->input_path);
    return child_start(&runner->server, (const char **)argv, invocation->folder,
                       invocation->environment, error);
}

bool probe_runner_begin(ProbeRunner *runner, const GString *input, GError **error)
{
    if (!file_overwrite(runner->input_path, input->str, input->len, error))
        return false;
    if (!runner->server.pid)
        return start_server(runner, error);

    send_request(runner);
    return true;
}

/* A new server says that it is ready with the int 0. Then it gets the request that was waiting. */
static bool check_server_start(ProbeRunner *runner, bool can_answer, GError **error)
{
    static const int ready = 0;
    const GString *answer = runner->answer;

    if (answer->len == sizeof ready && memcmp(answer->str, &ready, sizeof ready) == 0) {
        runner->is_ready = true;
        send_request(runner);
        return true;
    }

    if (!can_answer || answer->len > sizeof ready)
        return fail(error,
                    "%s: does not start, or has no probes; build it with CC=\"vpfuzz cc COMPILER\"",
                    (char *)runner->invocation->words->pdata[0]);
    return true;
}

bool probe_runner_poll(ProbeRunner *runner, TraceEnd *end, GError **error)
{
    bool is_open = child_read_ready(&runner->server, runner->answer);
    bool can_answer = is_open && g_get_monotonic_time() < runner->deadline;

    *end = TRACE_RUNNING;
    if (!runner->is_ready)
        return check_server_start(runner, can_answer, error);

    if (runner->answer->len >= ANSWER_BYTES) {
        *end = TRACE_ENDED;
    } else if (!can_answer) {
        /* This also ends whatever the input started. */
        child_stop(&runner->server);
        *end = TRACE_TIMED_OUT;
    }
    return true;
}

bool probe_runner_run(ProbeRunner *runner, const GString *input, TraceEnd *end, GError **error)
{
    if (!probe_runner_begin(runner, input, error))
        return false;

    do {
        struct pollfd pipe = {.fd = runner->server.output, .events = POLLIN};
        poll(&pipe, 1, POLL_MS);
        if (!probe_runner_poll(runner, end, error))
            return false;
    } while (*end == TRACE_RUNNING);
    return true;
}

const CoverageMap *probe_runner_coverage(ProbeRunner *runner)
{
    return probe_map_read(runner->map);
}
