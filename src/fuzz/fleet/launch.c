#include "fuzz/fleet/launch.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "stopping/timeline/settings.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* A harness may write a file under a name that one beside it has, so these are copied. Beyond
 * these limits, and for programs and folders, a link must do. */
#define MAX_COPIED_FILE_BYTES ((gint64)8 << 20)
#define MAX_COPIED_BYTES ((gint64)64 << 20)

static bool is_worth_copying(const char *path, gint64 copied_bytes)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || (facts.st_mode & S_IXUSR))
        return false;
    if (g_str_has_suffix(path, "_seed_corpus.zip"))
        return false;
    return facts.st_size <= MAX_COPIED_FILE_BYTES &&
           copied_bytes + facts.st_size <= MAX_COPIED_BYTES;
}

static bool mirror_folder(const char *from, const char *to, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(from, 0, error);
    if (!folder)
        return false;

    gint64 copied_bytes = 0;
    const char *name;
    while ((name = g_dir_read_name(folder))) {
        g_autofree char *original = g_build_filename(from, name, NULL);
        g_autofree char *mirrored = g_build_filename(to, name, NULL);
        g_autoptr(GString) content =
            is_worth_copying(original, copied_bytes) ? file_read(original, NULL) : NULL;

        if (content) {
            copied_bytes += (gint64)content->len;
            if (!file_overwrite(mirrored, content->str, content->len, error))
                return false;
        } else if (symlink(original, mirrored) != 0) {
            return fail(error, "%s: cannot be made: %s", mirrored, g_strerror(errno));
        }
    }
    return true;
}

/* A fuzzer that lies beside the targets is the one that they were built for. */
static char *find_program(const char *word, const char *targets_folder)
{
    g_autofree char *beside = g_canonicalize_filename(word, targets_folder);
    char *program = g_find_program_in_path(beside);
    if (!program)
        program = g_find_program_in_path(word);

    /* Inputs can be run without the fuzzer, so only its start fails for the lack of it. */
    return program ? program : g_steal_pointer(&beside);
}

static Fuzzer *make_fuzzer(const Target *target, Launch *launch, GError **error)
{
    g_auto(GStrv) words = target->kind->launch(launch);
    g_autofree char *program = find_program(words[0], launch->targets_folder);

    g_autofree char *absolute = g_canonicalize_filename(program, NULL);
    text_set(&words[0], absolute);
    Fuzzer *fuzzer = fuzzer_new((const char **)words, launch->folder, launch->environment);
    if (!fuzzer)
        return fail_null(error, "%s: is no fuzz target any more", target->path);
    return fuzzer;
}

/* A partial start has a folder apart, or AFL++ would sync the whole corpus into it. */
char *launch_work_folder(const char *folder, LaunchStyle style)
{
    if (style.is_partial)
        return g_strdup_printf("%s/" WORK_FOLDER "/" PART_PREFIX "%zu", folder, style.slot);
    return g_build_filename(folder, WORK_FOLDER, NULL);
}

TargetLaunch *target_launch_new(const Target *target, const char *folder, LaunchStyle style,
                                GError **error)
{
    if (target->problem)
        return fail_null(error, "%s", target->problem);
    if (file_written_ns(target->words[0]) != target->written_ns)
        return fail_null(error, "%s: has changed during this call", target->words[0]);

    g_autoptr(TargetLaunch) self = g_new0(TargetLaunch, 1);
    self->scratch = scratch_new(error);
    if (!self->scratch)
        return NULL;

    g_autofree char *work = launch_work_folder(folder, style);
    g_autofree char *corpus =
        g_build_filename(style.is_partial ? work : folder, CORPUS_FOLDER, NULL);
    g_autofree char *run_folder = g_build_filename(self->scratch->path, "run", NULL);
    g_autofree char *targets_folder = g_path_get_dirname(target->path);
    g_mkdir_with_parents(corpus, 0777);
    g_mkdir_with_parents(work, 0777);
    g_mkdir_with_parents(run_folder, 0700);
    if (!mirror_folder(targets_folder, run_folder, error))
        return NULL;

    Launch launch = {.target = target->words,
                     .targets_folder = targets_folder,
                     .corpus = corpus,
                     .folder = run_folder,
                     .work = work,
                     .style = style,
                     .options = target->flags,
                     .environment = g_strdupv(target->environment)};
    launch.environment = g_environ_setenv(launch.environment, "PWD", run_folder, true);
    launch.environment = g_environ_setenv(launch.environment, "TMPDIR", self->scratch->path, true);

    g_autofree char *timeout = g_strdup_printf("%.0f", target->timeout_s);
    if (launch_limit_s(&launch) < target->timeout_s)
        launch.environment = g_environ_setenv(launch.environment, ENV_TIMEOUT, timeout, true);
    else
        launch.environment = g_environ_unsetenv(launch.environment, ENV_TIMEOUT);

    self->fuzzer = make_fuzzer(target, &launch, error);
    g_strfreev(launch.environment);
    return self->fuzzer ? g_steal_pointer(&self) : NULL;
}

void target_launch_free(TargetLaunch *launch)
{
    if (!launch)
        return;

    fuzzer_free(launch->fuzzer);
    scratch_free(launch->scratch);
    g_free(launch);
}
