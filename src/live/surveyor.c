#include "live/surveyor.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/helper.h"
#include "live/surveying.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

/* The kernel may kill it for a target's use of memory. */
#define MAX_STARTS 3
#define MAX_ANSWER_BYTES 4096

struct Surveyor {
    SurveyPlaces places;
    Follower *results;
    Helper helper;
    size_t starts;
    bool is_at_work, is_asked_again;
    char *failure;
};

Surveyor *surveyor_new(const char *campaign, const char *instance, const char *scratch)
{
    Surveyor *s = g_new(Surveyor, 1);
    *s = (Surveyor){.places = {.campaign = campaign,
                               .scratch = scratch,
                               .results = g_strconcat(instance, ".surveyed", NULL),
                               .start_ns = g_get_real_time() * 1000}};
    file_drop_cut_line(s->places.results);
    s->results = follower_new(s->places.results, 0);
    return s;
}

void surveyor_free(Surveyor *s)
{
    if (!s)
        return;
    helper_stop(&s->helper);
    follower_free(s->results);
    g_free(s->places.results);
    g_free(s->failure);
    g_free(s);
}

static void give_up(Surveyor *s, const char *cause)
{
    helper_stop(&s->helper);
    s->failure = g_strdup(cause);
    s->is_at_work = false;
}

static void send_request(Surveyor *s)
{
    g_autoptr(GError) error = NULL;
    if (!s->helper.pid && s->starts++ == MAX_STARTS) {
        give_up(s, "the process that replays the corpus keeps ending; is memory short?");
        return;
    }
    if (!s->helper.pid &&
        !helper_start(&s->helper, "greenfuzz-cover", surveying_serve, &s->places, &error)) {
        give_up(s, error->message);
        return;
    }

    send(s->helper.channel, "?", 1, MSG_NOSIGNAL);
    s->is_at_work = true;
    s->is_asked_again = false;
}

void surveyor_ask(Surveyor *s)
{
    if (s->is_at_work)
        s->is_asked_again = true;
    else if (!s->failure)
        send_request(s);
}

bool surveyor_poll(Surveyor *s, CoverageMap *functions)
{
    if (!s->is_at_work)
        return true;

    char answer[MAX_ANSWER_BYTES + 1];
    ssize_t length = recv(s->helper.channel, answer, MAX_ANSWER_BYTES, MSG_DONTWAIT);
    bool has_news = length >= 0 || errno != EAGAIN;
    for (const char *line; (line = follower_line(s->results));)
        surveying_add_result(functions, line);
    if (!has_news)
        return false;

    answer[MAX(length, 0)] = '\0';
    s->is_at_work = false;
    if (length <= 0) {
        helper_stop(&s->helper);
        send_request(s);
    } else if (!g_str_equal(answer, SURVEY_DONE)) {
        give_up(s, answer);
    } else if (s->is_asked_again) {
        send_request(s);
    }
    return !s->is_at_work;
}

const char *surveyor_failure(const Surveyor *s)
{
    return s->failure;
}
