#include "fuzz/fleet/workplaces.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/launch.h"
#include "stopping/timeline/settings.h"

#include <string.h>
#include <unistd.h>

/* In the folder of a queue that lacks what a partial start has found. */
#define STALE_MARK "stale"

static GPtrArray *list_queues(const char *folder)
{
    return folder_glob(folder, WORK_FOLDER "/" QUEUE_PREFIX "[0-9]*");
}

static size_t slot_of(const char *path)
{
    const char *name = path_name(path);
    return g_ascii_strtoull(name + strcspn(name, "0123456789"), NULL, 10);
}

bool workplaces_gather(const Target *target, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths =
        folder_glob(folder, WORK_FOLDER "/{" QUEUE_PREFIX "," PART_PREFIX "}[0-9]*");

    for (guint i = 0; i < paths->len; i++) {
        LaunchStyle style = {.slot = slot_of(paths->pdata[i]),
                             .is_partial =
                                 g_str_has_prefix(path_name(paths->pdata[i]), PART_PREFIX)};
        g_autoptr(TargetLaunch) launch = target_launch_new(target, folder, style, error);
        if (!launch || !corpus_collect(launch->fuzzer, folder, error))
            return false;

        if (style.is_partial)
            workplaces_remove_part(folder, style.slot);
    }
    return true;
}

void workplaces_discard_queues(const Target *target, const char *folder)
{
    g_autoptr(GPtrArray) paths = list_queues(folder);

    for (guint i = 0; target->kind->discard_queue && i < paths->len; i++)
        target->kind->discard_queue(paths->pdata[i]);
}

bool workplaces_fill_part(const char *folder, size_t slot, const GPtrArray *stored, GError **error)
{
    g_autofree char *work =
        launch_work_folder(folder, (LaunchStyle){.slot = slot, .is_partial = true});
    g_autofree char *part = g_build_filename(work, CORPUS_FOLDER, NULL);
    if (stored->len)
        g_mkdir_with_parents(part, 0777);

    for (guint i = 0; i < stored->len; i++) {
        g_autoptr(GString) input = file_read_or_empty(folder, stored->pdata[i]);
        g_autofree char *name = corpus_name_of(input);
        g_autofree char *copy = g_build_filename(part, name, NULL);
        if (!file_overwrite(copy, input->str, input->len, error))
            return false;
    }
    return true;
}

bool workplaces_refresh_queue(const Fuzzer *fuzzer, const char *folder, GError **error)
{
    g_autofree char *mark = g_build_filename(fuzzer->output, STALE_MARK, NULL);
    if (!fuzzer->kind->discard_queue || file_written_ns(mark) < 0)
        return true;
    if (!corpus_collect(fuzzer, folder, error))
        return false;

    fuzzer->kind->discard_queue(fuzzer->output);
    unlink(mark);
    return true;
}

void workplaces_remove_part(const char *folder, size_t slot)
{
    g_autoptr(GPtrArray) queues = list_queues(folder);
    for (guint i = 0; i < queues->len; i++) {
        g_autofree char *mark = g_build_filename(queues->pdata[i], STALE_MARK, NULL);
        file_overwrite(mark, "", 0, NULL);
    }

    g_autofree char *work =
        launch_work_folder(folder, (LaunchStyle){.slot = slot, .is_partial = true});
    folder_remove(work);
}
