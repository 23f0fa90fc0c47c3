#include "fuzz/exec/input_watch.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

#include <errno.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

/* A user gets only so many watches, and with many cores our own workers can hold them all. */
#define WAIT_FOR_WATCH_S 60
#define RETRY_US 50000
#define EVENT_BYTES 16384

struct InputWatch {
    int events;
    GHashTable *numbers; /* a tally by the file's name of its position, from 1 */
    size_t begun;
};

static int open_events(void)
{
    gint64 deadline = deadline_after(WAIT_FOR_WATCH_S);

    for (;;) {
        int events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        if (events >= 0 || errno != EMFILE || g_get_monotonic_time() > deadline)
            return events;
        g_usleep(RETRY_US);
    }
}

InputWatch *input_watch_new(const GPtrArray *paths, bool is_stdin, GError **error)
{
    g_autoptr(InputWatch) watch = g_new(InputWatch, 1);
    *watch = (InputWatch){.events = open_events(), .numbers = string_map_new(NULL)};

    g_autofree char *folder = g_path_get_dirname(paths->pdata[0]);
    uint32_t mask = is_stdin ? IN_ACCESS : IN_OPEN;
    if (watch->events < 0 || inotify_add_watch(watch->events, folder, mask) < 0)
        return fail_null(error, "%s: cannot be watched: %s; see the limits in /proc/sys/fs/inotify",
                         folder, g_strerror(errno));

    for (guint i = 0; i < paths->len; i++)
        tally_add(watch->numbers, path_name(paths->pdata[i]), i + 1);
    return g_steal_pointer(&watch);
}

void input_watch_free(InputWatch *watch)
{
    if (!watch)
        return;

    if (watch->events >= 0)
        close(watch->events);
    g_hash_table_unref(watch->numbers);
    g_free(watch);
}

size_t input_watch_begun(InputWatch *watch)
{
    alignas(struct inotify_event) char buffer[EVENT_BYTES];
    ssize_t length;

    while ((length = read(watch->events, buffer, sizeof buffer)) > 0) {
        for (const char *at = buffer; at < buffer + length;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            if (event->len)
                watch->begun = MAX(watch->begun, tally_get(watch->numbers, event->name));
            at += sizeof *event + event->len;
        }
    }
    return watch->begun;
}
