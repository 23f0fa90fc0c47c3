#include "triage/examiner.h"

#include "base/files.h"
#include "base/helper.h"
#include "base/text.h"
#include "triage/examine.h"
#include "triage/journal.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

/* What OSS-Fuzz allows one input. */
#define REPLAY_LIMIT_S 25
#define MAX_ANSWER_BYTES 4096
#define ANSWER_DONE "done"

struct Examiner {
    char *campaign, *instance, *scratch, *request_path;
    Helper worker;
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

void examiner_free(Examiner *examiner)
{
    if (!examiner)
        return;
    helper_stop(&examiner->worker);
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

static void serve(int channel, void *data)
{
    const Examiner *examiner = data;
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
    if (!examiner->worker.pid &&
        !helper_start(&examiner->worker, "greenfuzz-rerun", serve, examiner, error))
        return false;

    examiner->current = finding_copy(finding);
    send(examiner->worker.channel, "r", 1, MSG_NOSIGNAL);
    return true;
}

bool examiner_poll(Examiner *examiner, bool *is_busy, GError **error)
{
    char answer[MAX_ANSWER_BYTES] = {0};
    *is_busy = false;
    if (!examiner->current)
        return true;

    ssize_t length = recv(examiner->worker.channel, answer, sizeof answer - 1, MSG_DONTWAIT);
    *is_busy = length < 0 && errno == EAGAIN;
    if (*is_busy)
        return true;

    /* A worker that was killed leaves its finding pending, for the next run. */
    g_clear_pointer(&examiner->current, finding_free);
    if (length <= 0)
        helper_stop(&examiner->worker);
    return length <= 0 || g_str_equal(answer, ANSWER_DONE) || fail(error, "%s", answer);
}
