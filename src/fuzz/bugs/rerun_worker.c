#include "fuzz/bugs/rerun_worker.h"

#include "base/files.h"
#include "base/helper.h"
#include "base/text.h"
#include "fuzz/bugs/journal.h"
#include "fuzz/bugs/reproduce.h"
#include "fuzz/exec/rerun.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#define MAX_ANSWER_BYTES 4096
#define ANSWER_DONE "done"

struct RerunWorker {
    char *campaign, *instance, *scratch;
    MemoryFile *request; /* the next artifact, and its fuzzers with their whole environments */
    Helper helper;
    Artifact *current; /* NULL while it is idle */
};

RerunWorker *rerun_worker_new(const char *campaign, const char *instance, const char *scratch,
                              GError **error)
{
    MemoryFile *request = memory_file_new(error);
    if (!request)
        return NULL;

    RerunWorker *worker = g_new(RerunWorker, 1);
    *worker = (RerunWorker){.campaign = g_strdup(campaign),
                            .instance = g_strdup(instance),
                            .scratch = g_build_filename(scratch, "replay", NULL),
                            .request = request,
                            .helper = {.shared = request}};
    return worker;
}

void rerun_worker_free(RerunWorker *worker)
{
    if (!worker)
        return;

    helper_stop(&worker->helper);
    artifact_free(worker->current);
    g_free(worker->campaign);
    g_free(worker->instance);
    g_free(worker->scratch);
    memory_file_free(worker->request);
    g_free(worker);
}

/* A request has a line for the artifact, and one for each fuzzer. */
static bool serve_request(const ReproduceOptions *options, const char *path, GError **error)
{
    g_autoptr(GString) request = file_read(path, error);
    if (!request)
        return false;

    g_auto(GStrv) lines = g_strsplit(request->str, "\n", -1);
    g_autoptr(Artifact) artifact = artifact_from_text(lines[0]);
    g_autoptr(GPtrArray) fuzzers = fuzzers_new();
    for (size_t i = 1; lines[i]; i++) {
        Fuzzer *fuzzer = fuzzer_from_text(lines[i]);
        if (fuzzer)
            g_ptr_array_add(fuzzers, fuzzer);
    }

    return reproduce_artifact(options, artifact, fuzzers, error);
}

/* Runs in the worker's process. It answers each message with ANSWER_DONE or an error. */
static void serve(int channel, void *data)
{
    const RerunWorker *worker = data;
    g_mkdir_with_parents(worker->scratch, 0700);

    ReproduceOptions options = {.campaign = worker->campaign,
                                .instance = worker->instance,
                                .scratch = worker->scratch,
                                .limit_s = RERUN_USUAL_LIMIT_S,
                                .start_s = RERUN_USUAL_START_S,
                                .symbolizer = symbolizer_new()};

    char request;
    while (recv(channel, &request, 1, 0) == 1) {
        g_autoptr(GError) error = NULL;
        bool is_done = serve_request(&options, worker->request->path, &error);

        const char *answer = is_done ? ANSWER_DONE : error->message;
        send(channel, answer, strlen(answer), MSG_NOSIGNAL);
    }
}

bool rerun_worker_begin(RerunWorker *worker, const Artifact *artifact, const GPtrArray *fuzzers,
                        GError **error)
{
    g_autofree char *first_line = artifact_to_text(artifact);
    g_autoptr(GString) request = g_string_new(first_line);
    for (guint i = 0; i < fuzzers->len; i++) {
        g_autofree char *line = fuzzer_to_text(fuzzers->pdata[i], false);
        g_string_append_printf(request, "\n%s", line);
    }

    if (!file_overwrite(worker->request->path, request->str, request->len, error))
        return false;
    if (!worker->helper.pid &&
        !helper_start(&worker->helper, "greenfuzz-rerun", serve, worker, error))
        return false;

    worker->current = artifact_copy(artifact);
    send(worker->helper.channel, "r", 1, MSG_NOSIGNAL);
    return true;
}

bool rerun_worker_poll(RerunWorker *worker, bool *is_busy, GError **error)
{
    *is_busy = false;
    if (!worker->current)
        return true;

    char answer[MAX_ANSWER_BYTES] = {0};
    ssize_t length = recv(worker->helper.channel, answer, sizeof answer - 1, MSG_DONTWAIT);
    *is_busy = length < 0 && errno == EAGAIN;
    if (*is_busy)
        return true;
    g_clear_pointer(&worker->current, artifact_free);

    /* A worker that was killed leaves its artifact pending, for the next run. */
    if (length <= 0) {
        helper_stop(&worker->helper);
        return true;
    }

    if (!g_str_equal(answer, ANSWER_DONE))
        return fail(error, "%s", answer);
    return true;
}
