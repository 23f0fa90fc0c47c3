#include "live/output.h"

#include "base/files.h"
#include "base/text.h"
#include "crash/excerpt.h"
#include "crash/report.h"
#include "fuzzers/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_LOG_BYTES ((gint64)8 << 20)
#define OLDER_LOG_SUFFIX ".old"
#define CHUNK_BYTES 65536
/* A full pipe. */
#define CHUNKS_A_READ 16

struct Output {
    int pipe, log;
    char *log_path, *pipe_link;
    Collector *collector;
    Listener *listener;
    GHashTable *side_logs; /* path -> Listener */
};

static bool open_log(Output *output, GError **error)
{
    output->log = open(output->log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return output->log >= 0 ||
           fail(error, "%s: cannot be written: %s", output->log_path, g_strerror(errno));
}

Output *output_new(int pipe, const char *log_path, Collector *collector, GError **error)
{
    g_autofree char *descriptor = g_strdup_printf("/proc/self/fd/%d", pipe);
    Output *output = g_new(Output, 1);
    *output = (Output){.pipe = pipe,
                       .log_path = g_strdup(log_path),
                       .pipe_link = g_file_read_link(descriptor, NULL),
                       .collector = collector,
                       .side_logs = string_map_new((GDestroyNotify)listener_free)};
    if (!open_log(output, error))
        return NULL;

    output->listener = listener_new(log_path, file_size(log_path));
    return output;
}

bool output_is_pipe(const Output *output, const char *link)
{
    return g_strcmp0(link, output->pipe_link) == 0;
}

void output_follow(Output *output, const char *path, gint64 offset)
{
    if (!g_hash_table_contains(output->side_logs, path))
        g_hash_table_insert(output->side_logs, g_strdup(path), listener_new(path, offset));
}

static bool hear_all(const Output *output, Listener *listener, GError **error)
{
    for (;;) {
        g_auto(Announcement) announcement = {0};
        const FuzzerKind *kind = listener_next(listener, &announcement);
        if (!kind)
            return true;
        if (!collector_add_announced(output->collector, kind, &announcement, error))
            return false;
    }
}

static bool rotate_log(Output *output, GError **error)
{
    g_autofree char *older = g_strconcat(output->log_path, OLDER_LOG_SUFFIX, NULL);
    rename(output->log_path, older);
    close(output->log);
    return open_log(output, error);
}

static bool copy_from_pipe(Output *output, GError **error)
{
    char chunk[CHUNK_BYTES];
    ssize_t got;

    for (size_t i = 0; i < CHUNKS_A_READ && (got = read(output->pipe, chunk, sizeof chunk)) > 0;
         i++) {
        errno = ENOSPC;
        if (write(output->log, chunk, got) != got)
            return fail(error, "%s: cannot be written: %s", output->log_path, g_strerror(errno));
    }

    if (!hear_all(output, output->listener, error))
        return false;
    return lseek(output->log, 0, SEEK_CUR) < MAX_LOG_BYTES || rotate_log(output, error);
}

static bool read_side_logs(Output *output, GError **error)
{
    const GPtrArray *fuzzers = collector_fuzzers(output->collector);
    for (guint i = 0; i < fuzzers->len; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        g_autoptr(GPtrArray) paths =
            fuzzer->kind->list_logs ? fuzzer->kind->list_logs(fuzzer) : NULL;
        for (guint j = 0; paths && j < paths->len; j++)
            output_follow(output, paths->pdata[j], 0);
    }

    GHashTableIter logs;
    g_hash_table_iter_init(&logs, output->side_logs);
    for (void *path, *listener; g_hash_table_iter_next(&logs, &path, &listener);) {
        bool is_gone = !g_file_test(path, G_FILE_TEST_EXISTS);
        if (!hear_all(output, listener, error))
            return false;
        if (is_gone)
            g_hash_table_iter_remove(&logs);
    }
    return true;
}

bool output_read(Output *output, GError **error)
{
    return copy_from_pipe(output, error) && read_side_logs(output, error);
}

bool output_finish(Output *output, bool has_failed, GError **error)
{
    if (!output_read(output, error))
        return false;

    /* UBSan's warnings have no such line, and need not be what ended it. */
    g_autofree char *report = has_failed ? crash_excerpt(listener_lines(output->listener)) : NULL;
    g_autoptr(Crash) crash = report && strstr(report, "ERROR: ") ? crash_of_text(report) : NULL;
    if (!crash || !crash->has_stack || text_in(crash->kind, "timeout out-of-memory"))
        return true;
    return collector_add_report(output->collector, report, error);
}
