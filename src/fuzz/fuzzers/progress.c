#include "fuzz/fuzzers/progress.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/process_tree.h"
#include "base/text.h"
#include "fuzz/fuzzers/counter.h"
#include "fuzz/fuzzers/statsd.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Once inputs are being counted, only one update in this many looks for new sources. */
#define UPDATES_A_SEARCH 4

/* The sources of one channel count different inputs, so their counts add up. Different channels
 * count the same inputs, so the highest total is taken. */
typedef enum {
    CHANNEL_OUTPUT, /* the command's own output */
    CHANNEL_FILES,  /* other logs, and files of statistics */
    CHANNEL_DIRECT, /* StatsD messages, and counters in memory */
    N_CHANNELS
} Channel;

/* One log, file, socket or process that reports progress. */
typedef struct {
    Channel channel;
    FuzzerStats stats;
    GPid pid;         /* the process with which it ends; 0 for never */
    Follower *log;    /* or NULL */
    Counter *counter; /* or NULL */
    guint64 baseline; /* the inputs that it had counted when it was first read */
} Source;

struct Tracker {
    GHashTable *sources;       /* by a name of ours */
    guint64 ended[N_CHANNELS]; /* the inputs of sources that are gone */
    Statsd *statsd;            /* may be NULL */
    CounterCache *counter_cache;
    size_t updates;
    Progress progress;
};

static void source_free(Source *source)
{
    follower_free(source->log);
    counter_free(source->counter);
    g_free(source);
}

Tracker *tracker_new(void)
{
    Tracker *tracker = g_new(Tracker, 1);
    *tracker = (Tracker){.sources = string_map_new((GDestroyNotify)source_free),
                         .counter_cache = counter_cache_new(),
                         .progress = {.is_coarse = true}};
    return tracker;
}

void tracker_free(Tracker *tracker)
{
    if (!tracker)
        return;

    g_hash_table_unref(tracker->sources);
    statsd_free(tracker->statsd);
    counter_cache_free(tracker->counter_cache);
    g_free(tracker);
}

static Source *add_source(Tracker *tracker, const char *name, Channel channel, GPid pid)
{
    Source *source = g_new(Source, 1);
    *source = (Source){.channel = channel, .pid = pid};
    g_hash_table_insert(tracker->sources, g_strdup(name), source);
    return source;
}

static void parse_line(Source *source, const char *line)
{
    for (size_t i = 0; fuzzer_kinds[i]; i++)
        fuzzer_kinds[i]->parse_progress(line, &source->stats);
}

/* What such a file holds at first is of earlier runs, if the fuzzer resumes them. */
static void read_stats_file(Tracker *tracker, const Fuzzer *fuzzer)
{
    if (!fuzzer->kind->read_progress)
        return;

    Source *source = g_hash_table_lookup(tracker->sources, fuzzer->output);
    if (!source) {
        source = add_source(tracker, fuzzer->output, CHANNEL_FILES, 0);
        source->baseline = fuzzer->kind->earlier_inputs(fuzzer);
    }
    fuzzer->kind->read_progress(fuzzer, &source->stats);
}

GStrv tracker_begin(Tracker *tracker, const char *log_path, const GPtrArray *fuzzers,
                    GStrv environment)
{
    Source *output = add_source(tracker, "output", CHANNEL_OUTPUT, 0);
    output->log = follower_new(log_path, file_size(log_path));
    for (guint i = 0; i < fuzzers->len; i++)
        read_stats_file(tracker, fuzzers->pdata[i]);

    tracker->statsd = statsd_new();
    if (!tracker->statsd)
        return environment;

    for (size_t i = 0; fuzzer_kinds[i]; i++)
        if (fuzzer_kinds[i]->use_statsd)
            environment = fuzzer_kinds[i]->use_statsd(environment, statsd_port(tracker->statsd));
    return environment;
}

static void follow_log(Tracker *tracker, GPid pid, const char *path, gint64 offset)
{
    g_autofree char *name = g_strdup_printf("%d %s", pid, path);
    if (g_hash_table_contains(tracker->sources, name))
        return;

    Source *source = add_source(tracker, name, CHANNEL_FILES, pid);
    source->log = follower_new(path, offset);
}

/* Follows a process's standard error, if that goes to a regular file. */
static void follow_stderr(Tracker *tracker, GPid pid)
{
    g_autofree char *path = process_link(pid, "fd/2");
    if (!path || file_written_ns(path) < 0)
        return;

    /* A file that it appends to starts with the output of other runs. */
    gint64 offset = 0;
    if (process_file_flags(pid, STDERR_FILENO) & O_APPEND)
        offset = file_size(path);
    follow_log(tracker, pid, path, offset);
}

static void watch_worker(Tracker *tracker, const Fuzzer *fuzzer, GPid pid)
{
    g_autofree char *name = g_strdup_printf("%d", pid);
    if (g_hash_table_contains(tracker->sources, name))
        return;

    Counter *counter = counter_new(tracker->counter_cache, fuzzer, pid);
    if (!counter)
        return;

    Source *source = add_source(tracker, name, CHANNEL_DIRECT, pid);
    source->counter = counter;
    follow_stderr(tracker, pid);
}

static void search_sources(Tracker *tracker, const Fuzzer *fuzzer)
{
    if (!process_is_alive(fuzzer->pid))
        return;

    follow_stderr(tracker, fuzzer->pid);

    if (fuzzer->kind->list_progress_logs) {
        g_autoptr(GPtrArray) logs = fuzzer->kind->list_progress_logs(fuzzer);
        for (guint i = 0; i < logs->len; i++)
            follow_log(tracker, fuzzer->pid, logs->pdata[i], 0);
    }

    if (fuzzer->kind->counter_symbol) {
        g_autoptr(GArray) workers = process_descendants(fuzzer->pid);
        watch_worker(tracker, fuzzer, fuzzer->pid);
        for (guint i = 0; i < workers->len; i++)
            watch_worker(tracker, fuzzer, g_array_index(workers, GPid, i));
    }
}

static void take_statsd_message(Tracker *tracker, const char *sender, GStrv lines)
{
    Source *source = g_hash_table_lookup(tracker->sources, sender);
    if (!source)
        source = add_source(tracker, sender, CHANNEL_DIRECT, 0);

    bool is_first = source->stats.inputs == 0;
    for (char **line = lines; *line; line++)
        parse_line(source, *line);

    /* A sender's first count can be of earlier runs, so it stands for just one input. */
    if (is_first && source->stats.inputs > 0)
        source->baseline = source->stats.inputs - 1;
}

static void read_statsd(Tracker *tracker)
{
    if (!tracker->statsd)
        return;

    char *sender;
    GStrv lines;
    while ((lines = statsd_next(tracker->statsd, &sender))) {
        take_statsd_message(tracker, sender, lines);
        g_strfreev(lines);
        g_free(sender);
    }
}

static guint64 inputs_of(const Source *source)
{
    guint64 all = source->stats.earlier_inputs + source->stats.inputs;
    return all - MIN(source->baseline, all);
}

static void read_source(Source *source)
{
    if (source->log) {
        const char *line;
        while ((line = follower_line(source->log)))
            parse_line(source, line);
    }

    if (source->counter)
        source->stats.inputs = MAX(source->stats.inputs, counter_read(source->counter));
}

/* `running` has, for each channel, the inputs of the sources that have not ended. */
static void combine_channels(Tracker *tracker, const guint64 running[N_CHANNELS])
{
    Progress *progress = &tracker->progress;

    progress->activity = 0;
    for (Channel channel = 0; channel < N_CHANNELS; channel++) {
        guint64 inputs = tracker->ended[channel] + running[channel];
        progress->inputs = MAX(progress->inputs, inputs);
        progress->activity += inputs;
    }
    progress->is_coarse = tracker->ended[CHANNEL_DIRECT] + running[CHANNEL_DIRECT] == 0;
}

static void read_sources(Tracker *tracker, bool drops_ended)
{
    Progress *progress = &tracker->progress;
    guint64 running[N_CHANNELS] = {0};
    guint64 edge_reports = 0;

    GHashTableIter sources;
    Source *source;
    g_hash_table_iter_init(&sources, tracker->sources);
    while (g_hash_table_iter_next(&sources, NULL, (void **)&source)) {
        /* Asked before the reading, so that nothing is lost that the process writes in between. */
        bool has_ended = drops_ended && source->pid && !process_is_alive(source->pid);

        read_source(source);
        progress->edges = MAX(progress->edges, source->stats.edges);
        edge_reports += source->stats.edge_reports;
        if (source->stats.has_loaded)
            progress->has_loaded = true;

        if (has_ended) {
            tracker->ended[source->channel] += inputs_of(source);
            g_hash_table_iter_remove(&sources);
        } else {
            running[source->channel] += inputs_of(source);
        }
    }

    combine_channels(tracker, running);

    /* Fuzzers that report each new edge at once are up to date at every reading. */
    if (edge_reports > 0)
        progress->edge_updates = edge_reports;
    else
        progress->edge_updates++;
}

void tracker_update(Tracker *tracker, const GPtrArray *fuzzers, bool is_last)
{
    bool searches = true;
    if (!is_last && tracker->progress.activity > 0) {
        tracker->updates++;
        searches = tracker->updates % UPDATES_A_SEARCH == 0;
    }

    if (searches) {
        for (guint i = 0; i < fuzzers->len; i++) {
            search_sources(tracker, fuzzers->pdata[i]);
            read_stats_file(tracker, fuzzers->pdata[i]);
        }
    }

    read_statsd(tracker);
    read_sources(tracker, searches);
}

Progress tracker_progress(const Tracker *tracker)
{
    return tracker->progress;
}
