/* The runtime in the target acts as a fork server: it says that it is ready, and then forks one
 * child for each request. */
#include "fuzz/exec/replayer.h"

#include "base/files.h"
#include "base/process.h"
#include "fuzz/runtime/layout.h"

#include <poll.h>
#include <string.h>

#define START_LIMIT_S 30
#define POLL_MS 20
/* The runtime answers a request with the child's id, and then with its wait status. */
#define ANSWER_BYTES (2 * sizeof(int))

struct Replayer {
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

Replayer *replayer_new(Invocation *invocation, const char *scratch, double limit_s, GError **error)
{
    g_autofree char *folder = g_build_filename(scratch, "replay-XXXXXX", NULL);
    g_mkdtemp(folder);
    g_autofree char *map_path = g_build_filename(folder, MAP_NAME, NULL);

    g_autoptr(Replayer) replayer = g_new(Replayer, 1);
    *replayer = (Replayer){.invocation = invocation,
                           .input_path = invocation_input_path(invocation, folder),
                           .limit_s = limit_s,
                           .map = probe_map_new(map_path, error),
                           .answer = g_string_new(NULL)};

    set_variable(invocation, ENV_MAP, map_path);
    set_variable(invocation, ENV_REPLAY_INPUT, replayer->input_path);
    set_variable(invocation, ENV_REPLAY_LOG, "/dev/null");
    invocation_ask_for_reports(invocation);
    invocation_add_options(invocation, "ASAN_OPTIONS", "detect_leaks=0");

    if (!replayer->map)
        return NULL;
    return g_steal_pointer(&replayer);
}

void replayer_free(Replayer *replayer)
{
    if (!replayer)
        return;

    child_stop(&replayer->server);
    probe_map_free(replayer->map);
    invocation_free(replayer->invocation);
    g_string_free(replayer->answer, true);
    g_free(replayer->input_path);
    g_free(replayer);
}

static void send_request(Replayer *replayer)
{
    probe_map_clear(replayer->map);
    g_string_truncate(replayer->answer, 0);
    child_write(&replayer->server, "r", 1);
    replayer->deadline = deadline_after(replayer->limit_s);
}

static bool start_server(Replayer *replayer, GError **error)
{
    g_string_truncate(replayer->answer, 0);
    replayer->is_ready = false;
    replayer->deadline = deadline_after(START_LIMIT_S);

    const Invocation *invocation = replayer->invocation;
    g_auto(GStrv) argv = invocation_argv(invocation, replayer->input_path);
    return child_start(&replayer->server, (const char **)argv, invocation->folder,
                       invocation->environment, error);
}

bool replayer_begin(Replayer *replayer, const GString *input, GError **error)
{
    if (!file_overwrite(replayer->input_path, input->str, input->len, error))
        return false;
    if (!replayer->server.pid)
        return start_server(replayer, error);

    send_request(replayer);
    return true;
}

/* A new server says that it is ready with the int 0. Then it gets the request that was waiting. */
static bool check_server_start(Replayer *replayer, bool can_answer, GError **error)
{
    static const int ready = 0;
    const GString *answer = replayer->answer;

    if (answer->len == sizeof ready && memcmp(answer->str, &ready, sizeof ready) == 0) {
        replayer->is_ready = true;
        send_request(replayer);
        return true;
    }

    if (!can_answer || answer->len > sizeof ready)
        return fail(error,
                    "%s: does not start, or has no probes; build it with CC=\"vpfuzz cc COMPILER\"",
                    (char *)replayer->invocation->words->pdata[0]);
    return true;
}

bool replayer_poll(Replayer *replayer, ReplayEnd *end, GError **error)
{
    bool is_open = child_read_ready(&replayer->server, replayer->answer);
    bool can_answer = is_open && g_get_monotonic_time() < replayer->deadline;

    *end = REPLAY_RUNNING;
    if (!replayer->is_ready)
        return check_server_start(replayer, can_answer, error);

    if (replayer->answer->len >= ANSWER_BYTES) {
        *end = REPLAY_ENDED;
    } else if (!can_answer) {
        /* This also ends whatever the input started. */
        child_stop(&replayer->server);
        *end = REPLAY_TIMED_OUT;
    }
    return true;
}

bool replayer_run(Replayer *replayer, const GString *input, ReplayEnd *end, GError **error)
{
    if (!replayer_begin(replayer, input, error))
        return false;

    do {
        struct pollfd pipe = {.fd = replayer->server.output, .events = POLLIN};
        poll(&pipe, 1, POLL_MS);
        if (!replayer_poll(replayer, end, error))
            return false;
    } while (*end == REPLAY_RUNNING);
    return true;
}

const CoverageMap *replayer_coverage(Replayer *replayer)
{
    return probe_map_read(replayer->map);
}
