#include "live/crash_watch.h"

#include "base/files.h"
#include "base/text.h"
#include "live/fuzzers.h"
#include "live/triage.h"

#include <sys/stat.h>

#define REPLAY_LIMIT_S 10

struct CrashWatch {
    const char *scratch;
    const Team *team;
    Triage *triage;
    GHashTable *replayers; /* by the fuzzer's output */
    GHashTable *seen;      /* paths */
};

CrashWatch *crash_watch_new(const char *campaign_folder, const char *scratch, const Team *team)
{
    CrashWatch *watch = g_new(CrashWatch, 1);
    *watch = (CrashWatch){scratch, team, triage_new(campaign_folder),
                          string_map_new((GDestroyNotify)replayer_free), string_map_new(NULL)};
    return watch;
}

void crash_watch_free(CrashWatch *watch)
{
    if (!watch)
        return;
    triage_free(watch->triage);
    g_hash_table_unref(watch->replayers);
    g_hash_table_unref(watch->seen);
    g_free(watch);
}

static Replayer *replayer_for(CrashWatch *watch, const Fuzzer *fuzzer, GError **error)
{
    Replayer *replayer = g_hash_table_lookup(watch->replayers, fuzzer->output);
    ReplayOptions options = {(const char **)fuzzer->target, fuzzer->folder, watch->scratch,
                             REPLAY_LIMIT_S, fuzzer->kind == FUZZER_LIBFUZZER};
    if (!replayer && (replayer = replayer_new(&options, error)))
        g_hash_table_insert(watch->replayers, g_strdup(fuzzer->output), replayer);
    return replayer;
}

static bool handle(CrashWatch *watch, const Fuzzer *fuzzer, const char *path, const Record *record,
                   GError **error)
{
    g_autoptr(GString) input = file_read(path, NULL);
    g_autofree char *id = input ? input_id(input) : NULL;
    if (!id || (record && g_hash_table_contains(record->crash_ids, id)))
        return true;
    Replayer *replayer = replayer_for(watch, fuzzer, error);
    g_autofree char *report = replayer ? triage_crash(watch->triage, replayer, input, error) : NULL;
    return report && team_publish_crash(watch->team, id, report, error);
}

/* An empty file that is fresh is as a rule still being written. */
static bool is_due(CrashWatch *watch, const char *path, bool is_last_look)
{
    struct stat status;
    if (g_hash_table_contains(watch->seen, path) || stat(path, &status) != 0 ||
        (!status.st_size && !is_last_look && status.st_mtime + 2 > time(NULL)))
        return false;
    g_hash_table_add(watch->seen, g_strdup(path));
    return status.st_mtime >= team_founded(watch->team);
}

bool crash_watch_poll(CrashWatch *watch, const GPtrArray *fuzzers, const Record *record,
                      gint64 deadline, GError **error)
{
    for (guint i = 0; i < fuzzers->len; i++) {
        g_autoptr(GPtrArray) paths = fuzzer_crashes(fuzzers->pdata[i]);
        for (guint j = 0; j < paths->len && g_get_monotonic_time() < deadline; j++)
            if (is_due(watch, paths->pdata[j], deadline == G_MAXINT64) &&
                !handle(watch, fuzzers->pdata[i], paths->pdata[j], record, error))
                return false;
    }
    return true;
}
