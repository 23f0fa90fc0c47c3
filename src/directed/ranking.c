#include "directed/ranking.h"

#include "base/files.h"
#include "base/text.h"
#include "cover/replayer.h"
#include "stats/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define REPLAY_LIMIT_S 2
#define RANKED_AHEAD 4096

/* Positions in Bearings of what a queue entry passed; NULL until it is replayed. */
typedef struct {
    GArray *targets, *deviations;
} Entry;

struct QueueRanking {
    char *table_path;
    Replayer *replayer;
    GHashTable *seen;
    GQueue waiting;  /* paths */
    gint64 replayed; /* the id of the entry that runs, or -1 */
    GArray *entries; /* by id */
    bool has_news;
};

static void entry_clear(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->targets, g_array_unref);
    g_clear_pointer(&entry->deviations, g_array_unref);
}

QueueRanking *queue_ranking_new(const Fuzzer *fuzzer, const char *scratch, GError **error)
{
    /* The fuzzer is using its one file. */
    Invocation *invocation = fuzzer->kind->invocation(fuzzer, 0);
    g_clear_pointer(&invocation->fixed_path, g_free);
    Replayer *replayer = replayer_new(invocation, scratch, REPLAY_LIMIT_S, error);
    if (!replayer)
        return NULL;

    QueueRanking *ranking = g_new(QueueRanking, 1);
    *ranking = (QueueRanking){
        .table_path = g_strconcat(scratch, "/" MAP_NAME ".", path_name(fuzzer->output), NULL),
        .replayer = replayer,
        .seen = string_map_new(NULL),
        .replayed = -1,
        .entries = g_array_new(false, true, sizeof(Entry))};
    g_array_set_clear_func(ranking->entries, entry_clear);
    return ranking;
}

void queue_ranking_free(QueueRanking *ranking)
{
    replayer_free(ranking->replayer);
    g_hash_table_unref(ranking->seen);
    g_array_unref(ranking->entries);
    g_queue_clear_full(&ranking->waiting, g_free);
    g_free(ranking->table_path);
    g_free(ranking);
}

static void note_if_passed(GArray *passed, guint32 position, const CoverageMap *run,
                           const FlowGraph *graph, guint32 block)
{
    const Probe *probe = probe_of_block(run, graph, block);
    if (probe && probe->inputs)
        g_array_append_val(passed, position);
}

void queue_ranking_look(QueueRanking *ranking, const Fuzzer *fuzzer)
{
    g_autoptr(GPtrArray) paths = fuzzer->kind->list_corpus(fuzzer);

    /* An empty file is one that AFL++ is writing just now. */
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_hash_table_contains(ranking->seen, path) || !file_size(path))
            continue;
        g_hash_table_add(ranking->seen, g_strdup(path));
        g_queue_push_tail(&ranking->waiting, g_strdup(path));
    }
}

static bool start_replay(QueueRanking *ranking, GError **error)
{
    g_autofree char *path = g_queue_pop_head(&ranking->waiting);
    g_autoptr(GString) input = file_read(path, NULL);
    guint64 id = g_ascii_strtoull(path_name(path) + strlen("id:"), NULL, 10);
    if (!input || !g_str_has_prefix(path_name(path), "id") || id >= RANKED_ENTRIES)
        return true;

    ranking->replayed = (gint64)id;
    return replayer_begin(ranking->replayer, input, error);
}

static void note_replay(QueueRanking *ranking, const Bearings *b)
{
    size_t id = ranking->replayed;
    g_array_set_size(ranking->entries, MAX(ranking->entries->len, id + 1));
    ranking->replayed = -1;
    ranking->has_news = true;

    Entry *entry = &g_array_index(ranking->entries, Entry, id);
    entry_clear(entry);
    *entry = (Entry){g_array_new(false, false, sizeof(guint32)),
                     g_array_new(false, false, sizeof(guint32))};
    const CoverageMap *run = replayer_coverage(ranking->replayer);
    for (guint32 i = 0; i < b->mapped->len; i++)
        note_if_passed(entry->targets, i, run, b->graph, ((Target *)b->mapped->pdata[i])->block);
    for (guint32 i = 0; i < b->deviations->len; i++)
        note_if_passed(entry->deviations, i, run, b->graph,
                       g_array_index(b->deviations, guint32, i));
}

bool queue_ranking_step(QueueRanking *ranking, const Bearings *bearings, bool *is_busy,
                        GError **error)
{
    if (ranking->replayed >= 0) {
        ReplayEnd end;
        if (!replayer_poll(ranking->replayer, &end, error))
            return false;
        if (end != REPLAY_RUNNING)
            note_replay(ranking, bearings);
    }
    if (ranking->replayed < 0 && ranking->waiting.length && !start_replay(ranking, error))
        return false;

    *is_busy |= ranking->replayed >= 0 || ranking->waiting.length;
    return true;
}

/* The mean over the deviation blocks that it passed. One that reaches active targets comes before
 * all that do not, the sooner the more of their score it reaches. */
static double entry_distance(const Entry *entry, const Bearings *b)
{
    double reached_score = 0;
    for (guint i = 0; entry->targets && i < entry->targets->len; i++) {
        const ScheduledTarget *target = &b->targets[g_array_index(entry->targets, guint32, i)];
        reached_score += target->state == TARGET_ACTIVE ? target->score : 0;
    }
    Summary distance = {0};
    for (guint i = 0; entry->deviations && i < entry->deviations->len; i++)
        if (b->table[g_array_index(entry->deviations, guint32, i)] > 0)
            summary_add(&distance, b->table[g_array_index(entry->deviations, guint32, i)]);
    return reached_score > 0 ? -reached_score : distance.count > 0 ? distance.mean : INFINITY;
}

/* A rank is the share of entries that are as near or nearer, so that a crowd of equally far ones
 * ranks last. The nearest rank first, however many they are. */
static bool publish_ranks(const QueueRanking *ranking, const Bearings *bearings, GError **error)
{
    size_t count = ranking->entries->len;
    g_autofree double *distances = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        distances[i] = entry_distance(&g_array_index(ranking->entries, Entry, i), bearings);
    g_autofree double *sorted = g_memdup2(distances, count * sizeof *distances);
    if (count)
        doubles_sort(sorted, count);
    bool is_steering = count && schedule_any_active(bearings->targets, bearings->mapped->len);
    /* Entries that come before the next look count as far, or they would take every turn. */
    size_t size = MIN(count + RANKED_AHEAD, RANKED_ENTRIES);
    g_autofree guint8 *ranks = memset(g_malloc(size), is_steering ? UINT8_MAX : 0, size);
    for (size_t i = 0; i < count; i++) {
        size_t as_near =
            distances[i] == sorted[0] ? 0
            : isinf(distances[i])
                ? count
                : doubles_count_below(sorted, count, nextafter(distances[i], INFINITY));
        ranks[i] = is_steering ? 1 + (as_near * (UINT8_MAX - 1) + count - 1) / count : 0;
    }
    /* The plug-in maps the file, so it must have its full size as soon as it has its name. */
    g_autofree char *fresh = g_strconcat(ranking->table_path, ".new", NULL);
    bool exists = g_file_test(ranking->table_path, G_FILE_TEST_EXISTS);
    int file = open(exists ? ranking->table_path : fresh, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool written = ftruncate(file, sizeof(RankTable)) == 0 &&
                   write(file, ranks, size) == (ssize_t)size &&
                   (exists || rename(fresh, ranking->table_path) == 0);
    int cause = errno;
    close(file);
    return written ||
           fail(error, "%s: cannot be written: %s", ranking->table_path, g_strerror(cause));
}

bool queue_ranking_publish(QueueRanking *ranking, const Bearings *bearings, bool is_stale,
                           GError **error)
{
    if (!is_stale && !ranking->has_news)
        return true;

    ranking->has_news = false;
    return publish_ranks(ranking, bearings, error);
}

Turns queue_ranking_turns(const QueueRanking *ranking)
{
    Turns turns;
    int file = open(ranking->table_path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (Turns){0};

    ssize_t size = pread(file, &turns, sizeof turns, offsetof(RankTable, turns));
    close(file);
    return size == sizeof turns ? turns : (Turns){0};
}
