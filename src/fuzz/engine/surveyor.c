#include "fuzz/engine/surveyor.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/helper.h"
#include "fuzz/engine/surveyor_process.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

/* The process is started again when it ends, since the kernel may kill it for a target's use of
 * memory. */
#define MAX_STARTS 3
#define MAX_ANSWER_BYTES 4096
#define NS_PER_US 1000

struct Surveyor {
    SurveyOptions options;
    Follower *results;
    Helper helper;
    size_t starts;
    bool is_busy;
    bool is_asked_again; /* while it was busy */
    char *failure;
};

Surveyor *surveyor_new(const char *campaign, const char *instance, const char *scratch)
{
    Surveyor *surveyor = g_new(Surveyor, 1);
    *surveyor = (Surveyor){.options = {.campaign = campaign,
                                       .scratch = scratch,
                                       .results = g_strconcat(instance, ".surveyed", NULL),
                                       .start_ns = g_get_real_time() * NS_PER_US}};

    file_drop_cut_line(surveyor->options.results);
    surveyor->results = follower_new(surveyor->options.results, 0);
    return surveyor;
}

void surveyor_free(Surveyor *surveyor)
{
    if (!surveyor)
        return;

    helper_stop(&surveyor->helper);
    follower_free(surveyor->results);
    g_free(surveyor->options.results);
    g_free(surveyor->failure);
    g_free(surveyor);
}

static void give_up(Surveyor *surveyor, const char *cause)
{
    helper_stop(&surveyor->helper);
    surveyor->failure = g_strdup(cause);
    surveyor->is_busy = false;
}

/* After a failure the surveyor has given up. */
static bool start_process(Surveyor *surveyor)
{
    if (surveyor->starts == MAX_STARTS) {
        give_up(surveyor, "the process that replays the corpus keeps ending; is memory short?");
        return false;
    }
    surveyor->starts++;

    g_autoptr(GError) error = NULL;
    if (!helper_start(&surveyor->helper, "greenfuzz-cover", surveyor_process_serve,
                      &surveyor->options, &error)) {
        give_up(surveyor, error->message);
        return false;
    }
    return true;
}

static void send_request(Surveyor *surveyor)
{
    if (!surveyor->helper.pid && !start_process(surveyor))
        return;

    send(surveyor->helper.channel, "?", 1, MSG_NOSIGNAL);
    surveyor->is_busy = true;
    surveyor->is_asked_again = false;
}

void surveyor_ask(Surveyor *surveyor)
{
    if (surveyor->is_busy)
        surveyor->is_asked_again = true;
    else if (!surveyor->failure)
        send_request(surveyor);
}

bool surveyor_poll(Surveyor *surveyor, CoverageMap *functions)
{
    if (!surveyor->is_busy)
        return true;

    char answer[MAX_ANSWER_BYTES + 1];
    ssize_t length = recv(surveyor->helper.channel, answer, MAX_ANSWER_BYTES, MSG_DONTWAIT);
    bool is_still_busy = length < 0 && errno == EAGAIN;

    /* The results are read after the answer, so that they hold all that it speaks for. */
    const char *line;
    while ((line = follower_line(surveyor->results)))
        surveyor_parse_result(functions, line);
    if (is_still_busy)
        return false;

    answer[MAX(length, 0)] = '\0';
    surveyor->is_busy = false;

    bool has_died = length <= 0;
    if (has_died) {
        helper_stop(&surveyor->helper);
        send_request(surveyor);
    } else if (!g_str_equal(answer, SURVEY_DONE)) {
        give_up(surveyor, answer);
    } else if (surveyor->is_asked_again) {
        send_request(surveyor);
    }
    return !surveyor->is_busy;
}

const char *surveyor_failure(const Surveyor *surveyor)
{
    return surveyor->failure;
}
