#include "fuzz/steer/ranking.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/exec/probe_runner.h"
#include "stats/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define RERUN_LIMIT_S 2
/* How many entries get a rank before the fuzzer has found them. */
#define RANKED_AHEAD 4096
#define NO_ENTRY (-1)

/* As RankTable holds them. */
#define RANK_UNSTEERED 0
#define RANK_NEAREST 1
#define RANK_FARTHEST UINT8_MAX

/* The blocks that a queue entry passed, as positions in the lists of PlaceDistances. Both are NULL
 * until it is rerun. */
typedef struct {
    GArray *places, *deviations;
} Entry;

struct QueueRanking {
    char *table_path;
    ProbeRunner *runner;
    GHashTable *seen;     /* paths */
    GQueue waiting;       /* paths that are yet to be rerun */
    gint64 running_id;    /* of the entry that is being rerun, or NO_ENTRY */
    GArray *entries;      /* Entry, by id */
    bool has_new_entries; /* since the ranks were last published */
};

static void entry_clear(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->places, g_array_unref);
    g_clear_pointer(&entry->deviations, g_array_unref);
}

QueueRanking *queue_ranking_new(const Fuzzer *fuzzer, const char *scratch, GError **error)
{
    /* A fixed input file is in use by the fuzzer, so reruns take one of their own. */
    Invocation *invocation = fuzzer->kind->invocation(fuzzer, 0);
    g_clear_pointer(&invocation->fixed_path, g_free);
    ProbeRunner *runner = probe_runner_new(invocation, scratch, RERUN_LIMIT_S, error);
    if (!runner)
        return NULL;

    QueueRanking *ranking = g_new(QueueRanking, 1);
    *ranking = (QueueRanking){
        .table_path = g_strconcat(scratch, "/" MAP_NAME ".", path_name(fuzzer->output), NULL),
        .runner = runner,
        .seen = string_map_new(NULL),
        .running_id = NO_ENTRY,
        .entries = g_array_new(false, true, sizeof(Entry))};
    g_array_set_clear_func(ranking->entries, entry_clear);
    return ranking;
}

void queue_ranking_free(QueueRanking *ranking)
{
    if (!ranking)
        return;

    probe_runner_free(ranking->runner);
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

void queue_ranking_scan(QueueRanking *ranking, const Fuzzer *fuzzer)
{
    g_autoptr(GPtrArray) paths = fuzzer->kind->list_corpus(fuzzer);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_hash_table_contains(ranking->seen, path))
            continue;

        /* An empty file is one that AFL++ is writing just now. */
        if (!file_size(path))
            continue;

        g_hash_table_add(ranking->seen, g_strdup(path));
        g_queue_push_tail(&ranking->waiting, g_strdup(path));
    }
}

static bool start_rerun(QueueRanking *ranking, GError **error)
{
    g_autofree char *path = g_queue_pop_head(&ranking->waiting);
    g_autoptr(GString) input = file_read(path, NULL);
    const char *name = path_name(path);
    if (!input || !g_str_has_prefix(name, "id"))
        return true;

    guint64 id = g_ascii_strtoull(name + strlen("id:"), NULL, 10);
    if (id >= RANKED_ENTRIES)
        return true;

    ranking->running_id = (gint64)id;
    return probe_runner_begin(ranking->runner, input, error);
}

static void note_rerun(QueueRanking *ranking, const PlaceDistances *places)
{
    size_t id = ranking->running_id;
    g_array_set_size(ranking->entries, MAX(ranking->entries->len, id + 1));
    ranking->running_id = NO_ENTRY;
    ranking->has_new_entries = true;

    Entry *entry = &g_array_index(ranking->entries, Entry, id);
    entry_clear(entry);
    *entry = (Entry){.places = g_array_new(false, false, sizeof(guint32)),
                     .deviations = g_array_new(false, false, sizeof(guint32))};

    const CoverageMap *run = probe_runner_coverage(ranking->runner);
    for (guint32 i = 0; i < places->mapped->len; i++) {
        const Place *place = places->mapped->pdata[i];
        note_if_passed(entry->places, i, run, places->graph, place->block);
    }
    for (guint32 i = 0; i < places->deviations->len; i++) {
        guint32 block = g_array_index(places->deviations, guint32, i);
        note_if_passed(entry->deviations, i, run, places->graph, block);
    }
}

bool queue_ranking_step(QueueRanking *ranking, const PlaceDistances *places, bool *is_busy,
                        GError **error)
{
    if (ranking->running_id != NO_ENTRY) {
        TraceEnd end;
        if (!probe_runner_poll(ranking->runner, &end, error))
            return false;
        if (end != TRACE_RUNNING)
            note_rerun(ranking, places);
    }

    if (ranking->running_id == NO_ENTRY && ranking->waiting.length) {
        if (!start_rerun(ranking, error))
            return false;
    }

    if (ranking->running_id != NO_ENTRY || ranking->waiting.length)
        *is_busy = true;
    return true;
}

/* SASTFuzz, section 3.2.2: an input's distance is the arithmetic mean over the deviation blocks
 * that it passed. It is infinite when none of them leads to an active place. */
static double input_distance(const Entry *entry, const PlaceDistances *places)
{
    Summary summary = {0};
    for (guint i = 0; i < entry->deviations->len; i++) {
        guint32 deviation = g_array_index(entry->deviations, guint32, i);
        double distance = places->mean_distances[deviation];
        if (distance > 0)
            summary_add(&summary, distance);
    }

    return summary.count > 0 ? summary.mean : INFINITY;
}

static double active_score_reached(const Entry *entry, const PlaceDistances *places)
{
    double score = 0;
    for (guint i = 0; i < entry->places->len; i++) {
        guint32 position = g_array_index(entry->places, guint32, i);
        const ScheduledPlace *place = &places->scheduled[position];
        if (place->state == PLACE_ACTIVE)
            score += place->score;
    }
    return score;
}

/* Unlike in the paper, an entry that reaches active places comes before all that do not: its
 * distance is the negated sum of their scores. */
static double entry_distance(const Entry *entry, const PlaceDistances *places)
{
    bool is_being_rerun = entry->places != NULL;
    if (!is_being_rerun)
        return INFINITY;

    double score = active_score_reached(entry, places);
    if (score > 0)
        return -score;
    return input_distance(entry, places);
}

/* A rank is the share of entries that are as near or nearer, rounded up, so that a crowd of equally
 * far ones ranks last. The nearest rank first, however many they are. */
static guint8 rank_of(double distance, const double *sorted, size_t count)
{
    if (distance == sorted[0])
        return RANK_NEAREST;
    if (isinf(distance))
        return RANK_FARTHEST;

    size_t as_near = doubles_count_below(sorted, count, nextafter(distance, INFINITY));
    return RANK_NEAREST + (as_near * (RANK_FARTHEST - RANK_NEAREST) + count - 1) / count;
}

/* The paper sorts the fuzzer's queue by distance. We give each entry a rank for the plug-in. */
static void rank_entries(const GArray *entries, const PlaceDistances *places, guint8 *ranks)
{
    size_t count = entries->len;
    g_autofree double *distances = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        distances[i] = entry_distance(&g_array_index(entries, Entry, i), places);

    g_autofree double *sorted = g_memdup2(distances, count * sizeof *distances);
    doubles_sort(sorted, count);

    for (size_t i = 0; i < count; i++)
        ranks[i] = rank_of(distances[i], sorted, count);
}

static bool fill_rank_file(int file, const guint8 *ranks, size_t size)
{
    if (ftruncate(file, sizeof(RankTable)) != 0)
        return false;

    return write(file, ranks, size) == (ssize_t)size;
}

/* The plug-in maps the file, so it must have its full size as soon as it has its name. The first
 * ranks therefore go under another name, and later ones are written in place. */
static bool write_ranks(const char *path, const guint8 *ranks, size_t size, GError **error)
{
    g_autofree char *fresh = g_strconcat(path, ".new", NULL);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    int file = open(exists ? path : fresh, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    bool is_written = fill_rank_file(file, ranks, size);
    if (is_written && !exists)
        is_written = rename(fresh, path) == 0;
    int cause = errno;
    close(file);

    if (!is_written)
        return fail(error, "%s: cannot be written: %s", path, g_strerror(cause));
    return true;
}

static bool publish_ranks(const QueueRanking *ranking, const PlaceDistances *places, GError **error)
{
    size_t count = ranking->entries->len;
    size_t size = MIN(count + RANKED_AHEAD, RANKED_ENTRIES);
    g_autofree guint8 *ranks = g_malloc(size);

    if (count && schedule_any_active(places->scheduled, places->mapped->len)) {
        /* Entries that come before the next look count as far, or they would take every turn. */
        memset(ranks, RANK_FARTHEST, size);
        rank_entries(ranking->entries, places, ranks);
    } else {
        memset(ranks, RANK_UNSTEERED, size);
    }

    return write_ranks(ranking->table_path, ranks, size, error);
}

bool queue_ranking_publish(QueueRanking *ranking, const PlaceDistances *places, bool is_stale,
                           GError **error)
{
    if (!is_stale && !ranking->has_new_entries)
        return true;

    ranking->has_new_entries = false;
    return publish_ranks(ranking, places, error);
}

Turns queue_ranking_turns(const QueueRanking *ranking)
{
    int file = open(ranking->table_path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (Turns){0};

    Turns turns;
    ssize_t size = pread(file, &turns, sizeof turns, offsetof(RankTable, turns));
    close(file);

    if (size != sizeof turns)
        return (Turns){0};
    return turns;
}
