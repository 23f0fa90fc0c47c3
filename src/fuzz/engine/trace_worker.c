#include "fuzz/engine/trace_worker.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/helper.h"
#include "fuzz/engine/trace_process.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

/* The process is started again when it ends, since the kernel may kill it for a target's use of
 * memory. */
#define MAX_STARTS 3
#define MAX_ANSWER_BYTES 4096
#define NS_PER_US 1000

struct TraceWorker {
    TraceOptions options;
    Follower *results;
    Helper helper;
    size_t starts;
    bool is_busy;
    bool is_asked_again; /* while it was busy */
    char *failure;
};

TraceWorker *trace_worker_new(const char *campaign, const char *instance, const char *scratch,
                              const MemoryFile *fuzzer_list)
{
    TraceWorker *worker = g_new(TraceWorker, 1);
    *worker =
        (TraceWorker){.options = {.campaign = campaign,
                                  .scratch = scratch,
                                  .fuzzer_list = fuzzer_list->path,
                                  .results = g_strconcat(instance, TRACE_RESULTS_SUFFIX, NULL),
                                  .start_ns = g_get_real_time() * NS_PER_US},
                      .helper = {.shared = fuzzer_list}};

    file_drop_cut_line(worker->options.results);
    worker->results = follower_new(worker->options.results, 0);
    return worker;
}

void trace_worker_free(TraceWorker *worker)
{
    if (!worker)
        return;

    helper_stop(&worker->helper);
    follower_free(worker->results);
    g_free(worker->options.results);
    g_free(worker->failure);
    g_free(worker);
}

static void give_up(TraceWorker *worker, const char *cause)
{
    helper_stop(&worker->helper);
    worker->failure = g_strdup(cause);
    worker->is_busy = false;
}

/* After a failure the trace worker has given up. */
static bool start_process(TraceWorker *worker)
{
    if (worker->starts == MAX_STARTS) {
        give_up(worker, "the process that replays the corpus keeps ending; is memory short?");
        return false;
    }
    worker->starts++;

    g_autoptr(GError) error = NULL;
    if (!helper_start(&worker->helper, "greenfuzz-cover", trace_process_serve, &worker->options,
                      &error)) {
        give_up(worker, error->message);
        return false;
    }
    return true;
}

static void send_request(TraceWorker *worker)
{
    if (!worker->helper.pid && !start_process(worker))
        return;

    send(worker->helper.channel, "?", 1, MSG_NOSIGNAL);
    worker->is_busy = true;
    worker->is_asked_again = false;
}

void trace_worker_ask(TraceWorker *worker)
{
    if (worker->is_busy)
        worker->is_asked_again = true;
    else if (!worker->failure)
        send_request(worker);
}

bool trace_worker_poll(TraceWorker *worker, CoverageMap *functions)
{
    if (!worker->is_busy)
        return true;

    char answer[MAX_ANSWER_BYTES + 1];
    ssize_t length = recv(worker->helper.channel, answer, MAX_ANSWER_BYTES, MSG_DONTWAIT);
    bool is_still_busy = length < 0 && errno == EAGAIN;

    /* The results are read after the answer, so that they hold all that it speaks for. */
    const char *line;
    while ((line = follower_line(worker->results)))
        trace_result_read_function(functions, line);
    if (is_still_busy)
        return false;

    answer[MAX(length, 0)] = '\0';
    worker->is_busy = false;

    bool has_died = length <= 0;
    if (has_died) {
        helper_stop(&worker->helper);
        send_request(worker);
    } else if (!g_str_equal(answer, TRACE_DONE)) {
        give_up(worker, answer);
    } else if (worker->is_asked_again) {
        send_request(worker);
    }
    return !worker->is_busy;
}

const char *trace_worker_failure(const TraceWorker *worker)
{
    return worker->failure;
}
