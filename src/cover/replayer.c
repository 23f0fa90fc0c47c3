#include "cover/replayer.h"

#include "base/files.h"
#include "base/process.h"
#include "runtime/layout.h"

#include <poll.h>
#include <string.h>

#define START_LIMIT_S 30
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
    g_autofree char *own = g_build_filename(scratch, "replay-XXXXXX", NULL);
    g_mkdtemp(own);
    g_autofree char *map_path = g_build_filename(own, MAP_NAME, NULL);

    g_autoptr(Replayer) r = g_new(Replayer, 1);
    *r = (Replayer){.invocation = invocation,
                    .input_path = invocation_input_path(invocation, own),
                    .limit_s = limit_s,
                    .map = probe_map_new(map_path, error),
                    .answer = g_string_new(NULL)};

    set_variable(invocation, ENV_MAP, map_path);
    set_variable(invocation, ENV_REPLAY_INPUT, r->input_path);
    set_variable(invocation, ENV_REPLAY_LOG, "/dev/null");
    invocation_ask_for_reports(invocation);
    invocation_add_options(invocation, "ASAN_OPTIONS", "detect_leaks=0");
    return r->map ? g_steal_pointer(&r) : NULL;
}

void replayer_free(Replayer *r)
{
    if (!r)
        return;
    child_stop(&r->server);
    probe_map_free(r->map);
    invocation_free(r->invocation);
    g_string_free(r->answer, true);
    g_free(r->input_path);
    g_free(r);
}

static void send_request(Replayer *r)
{
    probe_map_clear(r->map);
    g_string_truncate(r->answer, 0);
    child_write(&r->server, "r", 1);
    r->deadline = deadline_after(r->limit_s);
}

bool replayer_begin(Replayer *r, const GString *input, GError **error)
{
    if (!file_overwrite(r->input_path, input->str, input->len, error))
        return false;
    if (r->server.pid) {
        send_request(r);
        return true;
    }

    g_auto(GStrv) argv = invocation_argv(r->invocation, r->input_path);
    g_string_truncate(r->answer, 0);
    r->is_ready = false;
    r->deadline = deadline_after(START_LIMIT_S);
    return child_start(&r->server, (const char **)argv, r->invocation->folder,
                       r->invocation->environment, error);
}

bool replayer_poll(Replayer *r, ReplayEnd *end, GError **error)
{
    static const int ready = 0;
    bool can_answer =
        child_read_ready(&r->server, r->answer) && g_get_monotonic_time() < r->deadline;
    *end = REPLAY_RUNNING;

    if (!r->is_ready) {
        r->is_ready =
            r->answer->len == sizeof ready && memcmp(r->answer->str, &ready, sizeof ready) == 0;
        if (r->is_ready)
            send_request(r);
        else if (!can_answer || r->answer->len > sizeof ready)
            return fail(
                error,
                "%s: does not start, or has no probes; build it with CC=\"vpfuzz cc COMPILER\"",
                (char *)r->invocation->words->pdata[0]);
        return true;
    }

    if (r->answer->len >= ANSWER_BYTES) {
        *end = REPLAY_ENDED;
    } else if (!can_answer) {
        /* This also ends whatever the input started. */
        child_stop(&r->server);
        *end = REPLAY_TIMED_OUT;
    }
    return true;
}

bool replayer_run(Replayer *r, const GString *input, ReplayEnd *end, GError **error)
{
    if (!replayer_begin(r, input, error))
        return false;

    do {
        poll(&(struct pollfd){.fd = r->server.output, .events = POLLIN}, 1, 20);
        if (!replayer_poll(r, end, error))
            return false;
    } while (*end == REPLAY_RUNNING);
    return true;
}

const CoverageMap *replayer_coverage(Replayer *r)
{
    return probe_map_read(r->map);
}
