#include "base/scratch.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The pipe closes when the parent ends, however it ends. */
G_GNUC_NORETURN static void run_janitor(const char *path, int pipe_end)
{
    setsid();
    prctl(PR_SET_NAME, "greenfuzz-tidy");
    dup2(pipe_end, STDIN_FILENO);
    closefrom(STDOUT_FILENO);

    char byte;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;

    folder_remove(path);
    _exit(0);
}

Scratch *scratch_new(GError **error)
{
    return scratch_new_in(g_get_tmp_dir(), error);
}

Scratch *scratch_new_in(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "greenfuzz-XXXXXX", NULL);
    if (!g_mkdtemp(path))
        return fail_null(error, "%s: cannot hold a scratch folder: %s", folder, g_strerror(errno));

    int ends[2];
    GPid janitor = -1;
    if (pipe2(ends, O_CLOEXEC) == 0)
        janitor = fork();
    if (janitor < 0) {
        rmdir(path);
        return fail_null(error, "cannot start a process: %s", g_strerror(errno));
    }

    if (janitor == 0)
        run_janitor(path, ends[0]);
    close(ends[0]);

    Scratch *scratch = g_new(Scratch, 1);
    *scratch =
        (Scratch){.path = path_resolve(path, NULL), .janitor_pipe = ends[1], .janitor = janitor};
    return scratch;
}

void scratch_free(Scratch *scratch)
{
    if (!scratch)
        return;

    close(scratch->janitor_pipe);
    waitpid(scratch->janitor, NULL, 0);
    g_free(scratch->path);
    g_free(scratch);
}
