#include "base/process.h"

#include "base/files.h"
#include "base/input.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void prepare_child(void *data)
{
    const Child *child = data;
    if (child->prepare)
        child->prepare(child->prepare_data);

    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
}

static bool spawn(Child *child, const char *const *argv, const char *folder, GStrv environment,
                  int *errors, GError **error)
{
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES;
    return g_spawn_async_with_pipes(
        folder, (char **)argv, environment, errors ? flags : flags | G_SPAWN_STDERR_TO_DEV_NULL,
        prepare_child, child, &child->pid, &child->input, &child->output, errors, error);
}

bool child_start(Child *child, const char *const *argv, const char *folder, GStrv environment,
                 GError **error)
{
    return spawn(child, argv, folder, environment, NULL, error);
}

gint64 deadline_after(double seconds)
{
    return g_get_monotonic_time() + (gint64)(MIN(seconds, 1e9) * G_USEC_PER_SEC);
}

static bool wait_readable(struct pollfd *pipes, size_t count, gint64 deadline)
{
    for (gint64 left; (left = deadline - g_get_monotonic_time()) > 0;)
        if (poll(pipes, count, (int)MIN(left / 1000 + 1, 60000)) > 0)
            return true;
    return false;
}

bool child_write(Child *child, const void *data, size_t size)
{
    for (ssize_t sent; size > 0; size -= sent, data = (const char *)data + sent)
        if ((sent = write(child->input, data, size)) <= 0)
            return false;
    return true;
}

bool child_read(Child *child, void *data, size_t size, gint64 deadline)
{
    struct pollfd pipe = {.fd = child->output, .events = POLLIN};
    for (ssize_t got; size > 0; size -= got, data = (char *)data + got)
        if (!wait_readable(&pipe, 1, deadline) || (got = read(child->output, data, size)) <= 0)
            return false;
    return true;
}

int child_stop(Child *child)
{
    int status = 0;
    if (!child->pid)
        return status;
    kill(-child->pid, SIGKILL);
    waitpid(child->pid, &status, 0);
    if (child->input >= 0)
        close(child->input);
    close(child->output);
    child->pid = 0;
    return status;
}

/* Reads both pipes until they close; false when the deadline or the size limit comes first. */
static bool drain(struct pollfd pipes[2], GString *texts[2], gint64 deadline)
{
    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        if (!wait_readable(pipes, 2, deadline) ||
            texts[0]->len + texts[1]->len > INPUT_MAX_WHOLE_BYTES)
            return false;
        for (size_t i = 0; i < 2; i++) {
            char chunk[16384];
            if (!pipes[i].revents)
                continue;
            ssize_t got = read(pipes[i].fd, chunk, sizeof chunk);
            if (got > 0)
                g_string_append_len(texts[i], chunk, got);
            else
                pipes[i].fd = -1;
        }
    }
    return true;
}

/* Leaves the child unreaped, so that its process group can still be killed safely. */
static bool wait_for_exit(GPid pid, gint64 deadline)
{
    for (gulong pause_us = 50;; pause_us = MIN(2 * pause_us, 50000)) {
        siginfo_t info = {0};
        if (waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid)
            return true;
        if (g_get_monotonic_time() >= deadline)
            return false;
        g_usleep(pause_us);
    }
}

bool child_read_ready(Child *child, GString *text)
{
    char chunk[65536];
    if (poll(&(struct pollfd){.fd = child->output, .events = POLLIN}, 1, 0) <= 0)
        return true;

    ssize_t got = read(child->output, chunk, sizeof chunk);
    g_string_append_len(text, chunk, MAX(got, 0));
    return got > 0;
}

bool child_read_tail(Child *child, GString *text, size_t kept, gint64 deadline)
{
    struct pollfd pipe = {.fd = child->output, .events = POLLIN};

    /* What the child started can keep the pipe open after it has ended. */
    while (g_get_monotonic_time() < deadline) {
        bool has_ended = wait_for_exit(child->pid, 0);
        if (poll(&pipe, 1, has_ended ? 0 : 20) <= 0 && has_ended)
            return true;
        if (!child_read_ready(child, text))
            break;
        if (text->len > 2 * kept)
            g_string_erase(text, 0, (gssize)(text->len - kept));
    }
    return wait_for_exit(child->pid, deadline);
}

char *process_complaint(char *text)
{
    const char *at = strcasestr(g_strchomp(text), "error");
    if (!at)
        at = text + strlen(text);
    while (at > text && at[-1] != '\n')
        at--;
    return g_strndup(at, MIN(strcspn(at, "\n"), 300));
}

GString *process_run(const char *const *argv, const char *folder, double limit_s, GError **error)
{
    Child child = {0};
    int errors;
    if (!spawn(&child, argv, folder, NULL, &errors, error))
        return NULL;
    close(child.input);
    child.input = -1;
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) messages = g_string_new(NULL);
    struct pollfd pipes[] = {{.fd = child.output, .events = POLLIN},
                             {.fd = errors, .events = POLLIN}};
    gint64 deadline = deadline_after(limit_s);
    bool ended = drain(pipes, (GString *[]){output, messages}, deadline) &&
                 wait_for_exit(child.pid, deadline);
    int status = child_stop(&child);
    close(errors);
    if (!ended)
        return fail_null(error, "%s did not finish within %g s", argv[0], limit_s);
    if (WIFSIGNALED(status))
        return fail_null(error, "%s was ended by a signal: %s", argv[0],
                         g_strsignal(WTERMSIG(status)));
    if (status != 0) {
        g_autofree char *line = process_complaint(messages->len ? messages->str : output->str);
        return fail_null(error, "%s exited with status %d: %s", argv[0], WEXITSTATUS(status), line);
    }
    return g_steal_pointer(&output);
}

char *program_path(const char *word, const char *folder, GStrv environment)
{
    const char *search_path = strchr(word, '/') ? NULL : g_environ_getenv(environment, "PATH");
    g_auto(GStrv) places = g_strsplit(search_path ? search_path : "", ":", -1);

    for (char **place = places; *place; place++) {
        g_autofree char *joined = g_build_filename(**place ? *place : ".", word, NULL);
        g_autofree char *path = g_canonicalize_filename(joined, folder);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0)
            return g_steal_pointer(&path);
    }
    return g_canonicalize_filename(word, folder);
}

int process_exit_status(int wait_status)
{
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

static int smaller_first(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

GPid process_fork(const char *name, int *kept_files, size_t count)
{
    fflush(NULL);
    GPid pid = fork();
    if (pid != 0)
        return pid;

    prctl(PR_SET_NAME, name);
    if (count)
        qsort(kept_files, count, sizeof *kept_files, smaller_first);

    int first = STDERR_FILENO + 1;
    for (size_t i = 0; i < count; i++) {
        for (; first < kept_files[i]; first++)
            close(first);
        first = MAX(first, kept_files[i] + 1);
    }
    closefrom(first);
    return 0;
}
