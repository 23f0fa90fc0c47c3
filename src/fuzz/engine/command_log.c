#include "fuzz/engine/command_log.h"

#include "base/files.h"
#include "base/text.h"
#include "crash/excerpt.h"
#include "crash/report.h"
#include "fuzz/fuzzers/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_LOG_BYTES ((gint64)8 << 20)
#define OLDER_LOG_SUFFIX ".old"
#define CHUNK_BYTES 65536
/* Enough to empty a full pipe. */
#define CHUNKS_PER_READ 16

struct CommandLog {
    int pipe, file;
    char *path;
    char *pipe_link; /* what /proc calls the pipe */
    OutputFilter filter;
    Collector *collector;
    Listener *listener;
    GHashTable *side_logs; /* a Listener for each further log, by path */
};

static bool open_file(CommandLog *log, GError **error)
{
    log->file = open(log->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log->file < 0)
        return fail(error, "%s: cannot be written: %s", log->path, g_strerror(errno));
    return true;
}

CommandLog *command_log_new(int pipe, const char *path, Collector *collector, GError **error)
{
    g_autofree char *descriptor = g_strdup_printf("/proc/self/fd/%d", pipe);
    CommandLog *log = g_new(CommandLog, 1);
    *log = (CommandLog){.pipe = pipe,
                        .path = g_strdup(path),
                        .pipe_link = g_file_read_link(descriptor, NULL),
                        .collector = collector,
                        .side_logs = string_map_new((GDestroyNotify)listener_free)};

    if (!open_file(log, error))
        return NULL;

    log->listener = listener_new(path, file_size(path));
    return log;
}

bool command_log_is_pipe(const CommandLog *log, const char *link)
{
    return g_strcmp0(link, log->pipe_link) == 0;
}

void command_log_follow(CommandLog *log, const char *path, gint64 offset)
{
    if (!g_hash_table_contains(log->side_logs, path))
        g_hash_table_insert(log->side_logs, g_strdup(path), listener_new(path, offset));
}

static bool collect_announcements(const CommandLog *log, Listener *listener, GError **error)
{
    for (;;) {
        g_auto(Announcement) announcement = {0};
        const FuzzerKind *kind = listener_next(listener, &announcement);
        if (!kind)
            return true;
        if (!collector_add_announced(log->collector, kind, &announcement, error))
            return false;
    }
}

static bool rotate_log(CommandLog *log, GError **error)
{
    g_autofree char *older = g_strconcat(log->path, OLDER_LOG_SUFFIX, NULL);

    rename(log->path, older);
    close(log->file);
    return open_file(log, error);
}

static bool copy_from_pipe(CommandLog *log, GError **error)
{
    char chunk[CHUNK_BYTES];

    for (size_t i = 0; i < CHUNKS_PER_READ; i++) {
        ssize_t length = read(log->pipe, chunk, sizeof chunk);
        if (length <= 0)
            break;
        length = (ssize_t)environment_filter_output(&log->filter, chunk, (size_t)length);

        /* A short write sets no errno. */
        errno = ENOSPC;
        if (write(log->file, chunk, length) != length)
            return fail(error, "%s: cannot be written: %s", log->path, g_strerror(errno));
    }

    if (!collect_announcements(log, log->listener, error))
        return false;

    if (lseek(log->file, 0, SEEK_CUR) >= MAX_LOG_BYTES)
        return rotate_log(log, error);
    return true;
}

static void follow_worker_logs(CommandLog *log)
{
    const GPtrArray *fuzzers = collector_fuzzers(log->collector);

    for (guint i = 0; i < fuzzers->len; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        if (!fuzzer->kind->list_logs)
            continue;

        g_autoptr(GPtrArray) paths = fuzzer->kind->list_logs(fuzzer);
        for (guint j = 0; paths && j < paths->len; j++)
            command_log_follow(log, paths->pdata[j], 0);
    }
}

static bool read_side_logs(CommandLog *log, GError **error)
{
    GHashTableIter logs;
    void *path, *listener;

    g_hash_table_iter_init(&logs, log->side_logs);
    while (g_hash_table_iter_next(&logs, &path, &listener)) {
        /* Tested before the reading, so that a log is dropped only once it is read to its end. */
        bool is_gone = !g_file_test(path, G_FILE_TEST_EXISTS);
        if (!collect_announcements(log, listener, error))
            return false;
        if (is_gone)
            g_hash_table_iter_remove(&logs);
    }
    return true;
}

bool command_log_read(CommandLog *log, GError **error)
{
    if (!copy_from_pipe(log, error))
        return false;

    follow_worker_logs(log);
    return read_side_logs(log, error);
}

bool command_log_finish(CommandLog *log, bool has_failed, GError **error)
{
    if (!command_log_read(log, error))
        return false;
    if (!has_failed)
        return true;

    /* UBSan's warnings have no "ERROR: ", and need not be what ended the command. */
    g_autofree char *report = crash_excerpt(listener_lines(log->listener));
    if (!report || !strstr(report, "ERROR: "))
        return true;

    g_autoptr(Crash) crash = crash_of_text(report);
    if (!crash->has_stack || text_is_one_of(crash->kind, "timeout out-of-memory"))
        return true;
    return collector_add_report(log->collector, report, error);
}
