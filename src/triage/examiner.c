#include "triage/examiner.h"

#include "base/files.h"
#include "base/process.h"
#include "base/process_tree.h"
#include "base/text.h"
#include "triage/examine.h"
#include "triage/journal.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* What OSS-Fuzz allows one input. */
#define REPLAY_LIMIT_S 25
#define MAX_ANSWER_BYTES 4096
#define ANSWER_DONE "done"

struct Examiner {
    char *campaign, *instance, *scratch, *request_path;
    GPid worker;
    int channel;
    Finding *current; /* NULL while it is idle */
};

Examiner *examiner_new(const char *campaign, const char *instance, const char *scratch)
{
    Examiner *examiner = g_new(Examiner, 1);
    *examiner = (Examiner){.campaign = g_strdup(campaign),
                           .instance = g_strdup(instance),
                           .scratch = g_build_filename(scratch, "replay", NULL),
                           .request_path = g_build_filename(scratch, "request", NULL)};
    return examiner;
}

static void stop_worker(Examiner *examiner)
{
    if (!examiner->worker)
        return;

    kill(examiner->worker, SIGSTOP);
    g_autoptr(GArray) below = process_descendants(examiner->worker);
    processes_signal(below, SIGKILL);
    kill(examiner->worker, SIGKILL);
    waitpid(examiner->worker, NULL, 0);

    close(examiner->channel);
    examiner->worker = 0;
}

void examiner_free(Examiner *examiner)
{
    if (!examiner)
        return;
    stop_worker(examiner);
    finding_free(examiner->current);
    g_free(examiner->campaign);
    g_free(examiner->instance);
    g_free(examiner->scratch);
    g_free(examiner->request_path);
    g_free(examiner);
}

/* A request has a line for the finding, and one for each fuzzer. */
static bool serve_request(const Examining *examining, const char *path, GError **error)
{
    g_autoptr(GString) request = file_read(path, error);
    if (!request)
        return false;

    g_auto(GStrv) lines = g_strsplit(request->str, "\n", -1);
    g_autoptr(Finding) finding = finding_from_text(lines[0]);
    g_autoptr(GPtrArray) fuzzers = fuzzers_new();
    for (char **line = lines + 1; *line; line++) {
        Fuzzer *fuzzer = fuzzer_from_text(*line);
        if (fuzzer)
            g_ptr_array_add(fuzzers, fuzzer);
    }
    return examine_finding(examining, finding, fuzzers, error);
}

G_GNUC_NORETURN static void serve(const Examiner *examiner, int channel)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    g_mkdir_with_parents(examiner->scratch, 0700);
    Examining examining = {.campaign = examiner->campaign,
                           .instance = examiner->instance,
                           .scratch = examiner->scratch,
                           .limit_s = REPLAY_LIMIT_S,
                           .symbolizer = symbolizer_new()};

    for (char request; recv(channel, &request, 1, 0) == 1;) {
        g_autoptr(GError) error = NULL;
        const char *answer = serve_request(&examining, examiner->request_path, &error)
                                 ? ANSWER_DONE
                                 : error->message;
        send(channel, answer, strlen(answer), MSG_NOSIGNAL);
    }
    _exit(0);
}

static bool start_worker(Examiner *examiner, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "cannot start a process: %s", g_strerror(errno));

    GPid worker = process_fork("greenfuzz-rerun", &ends[1], 1);
    if (worker == 0)
        serve(examiner, ends[1]);
    int cause = errno;
    close(ends[1]);
    if (worker < 0) {
        close(ends[0]);
        return fail(error, "cannot start a process: %s", g_strerror(cause));
    }

    examiner->worker = worker;
    examiner->channel = ends[0];
    return true;
}

bool examiner_begin(Examiner *examiner, const Finding *finding, const GPtrArray *fuzzers,
                    GError **error)
{
    g_autofree char *first_line = finding_to_text(finding);
    g_autoptr(GString) request = g_string_new(first_line);
    for (guint i = 0; i < fuzzers->len; i++) {
        g_autofree char *line = fuzzer_to_text(fuzzers->pdata[i], false);
        g_string_append_printf(request, "\n%s", line);
    }

    if (!file_overwrite(examiner->request_path, request->str, request->len, error))
        return false;
    if (!examiner->worker && !start_worker(examiner, error))
        return false;

    examiner->current = finding_copy(finding);
    send(examiner->channel, "r", 1, MSG_NOSIGNAL);
    return true;
}

bool examiner_poll(Examiner *examiner, bool *is_busy, GError **error)
{
    char answer[MAX_ANSWER_BYTES] = {0};
    *is_busy = false;
    if (!examiner->current)
        return true;

    ssize_t length = recv(examiner->channel, answer, sizeof answer - 1, MSG_DONTWAIT);
    *is_busy = length < 0 && errno == EAGAIN;
    if (*is_busy)
        return true;

    /* A worker that was killed leaves its finding pending, for the next run. */
    g_clear_pointer(&examiner->current, finding_free);
    if (length <= 0)
        stop_worker(examiner);
    return length <= 0 || g_str_equal(answer, ANSWER_DONE) || fail(error, "%s", answer);
}
