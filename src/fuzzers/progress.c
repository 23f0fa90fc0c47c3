#include "fuzzers/progress.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/process_tree.h"
#include "base/text.h"
#include "fuzzers/counter.h"
#include "fuzzers/statsd.h"

#include <fcntl.h>
#include <string.h>

#define UPDATES_A_SEARCH 4

/* Sources of one channel speak of different inputs, and those of different channels of the same. */
typedef enum {
    CHANNEL_OUTPUT,
    CHANNEL_FILES,
    CHANNEL_DIRECT,
    N_CHANNELS
} Channel;

typedef struct {
    Channel channel;
    Tally tally;
    GPid pid;         /* with which it ends; 0 for never */
    Follower *log;    /* or NULL */
    Counter *counter; /* or NULL */
    guint64 before;   /* what it had counted when it was first read */
} Source;

struct Tracker {
    GHashTable *sources;       /* by a name of ours */
    guint64 ended[N_CHANNELS]; /* the inputs of sources that are gone */
    Statsd *statsd;            /* may be NULL */
    CounterPlaces *places;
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
    Tracker *t = g_new(Tracker, 1);
    *t = (Tracker){.sources = string_map_new((GDestroyNotify)source_free),
                   .places = counter_places_new(),
                   .progress = {.is_coarse = true}};
    return t;
}

void tracker_free(Tracker *t)
{
    if (!t)
        return;
    g_hash_table_unref(t->sources);
    statsd_free(t->statsd);
    counter_places_free(t->places);
    g_free(t);
}

static Source *add_source(Tracker *t, const char *name, Channel channel, GPid pid)
{
    Source *source = g_new(Source, 1);
    *source = (Source){.channel = channel, .pid = pid};
    g_hash_table_insert(t->sources, g_strdup(name), source);
    return source;
}

static void hear(Source *source, const char *line)
{
    for (const FuzzerKind *const *kind = fuzzer_kinds; *kind; kind++)
        (*kind)->hear_progress(line, &source->tally);
}

/* What such a file holds at first is of earlier runs, if the fuzzer resumes them. */
static void read_stats(Tracker *t, const Fuzzer *fuzzer)
{
    if (!fuzzer->kind->read_progress)
        return;

    Source *source = g_hash_table_lookup(t->sources, fuzzer->output);
    if (!source) {
        source = add_source(t, fuzzer->output, CHANNEL_FILES, 0);
        source->before = fuzzer->kind->earlier_inputs(fuzzer);
    }
    fuzzer->kind->read_progress(fuzzer, &source->tally);
}

GStrv tracker_begin(Tracker *t, const char *log_path, const GPtrArray *fuzzers, GStrv environment)
{
    add_source(t, "output", CHANNEL_OUTPUT, 0)->log = follower_new(log_path, file_size(log_path));
    for (guint i = 0; i < fuzzers->len; i++)
        read_stats(t, fuzzers->pdata[i]);

    t->statsd = statsd_new();
    for (const FuzzerKind *const *kind = fuzzer_kinds; t->statsd && *kind; kind++)
        if ((*kind)->use_statsd)
            environment = (*kind)->use_statsd(environment, statsd_port(t->statsd));
    return environment;
}

static void follow(Tracker *t, GPid pid, const char *path, gint64 offset)
{
    g_autofree char *name = g_strdup_printf("%d %s", pid, path);
    if (!g_hash_table_contains(t->sources, name))
        add_source(t, name, CHANNEL_FILES, pid)->log = follower_new(path, offset);
}

/* A file that it appends to starts with other runs. */
static void follow_messages(Tracker *t, GPid pid)
{
    g_autofree char *path = process_link(pid, "fd/2");
    if (path && file_written_ns(path) >= 0)
        follow(t, pid, path, process_file_flags(pid, 2) & O_APPEND ? file_size(path) : 0);
}

static void watch_worker(Tracker *t, const Fuzzer *fuzzer, GPid pid)
{
    g_autofree char *name = g_strdup_printf("%d", pid);
    if (g_hash_table_contains(t->sources, name))
        return;

    Counter *counter = counter_new(t->places, fuzzer, pid);
    if (counter) {
        add_source(t, name, CHANNEL_DIRECT, pid)->counter = counter;
        follow_messages(t, pid);
    }
}

static void search_sources(Tracker *t, const Fuzzer *fuzzer)
{
    if (!process_is_alive(fuzzer->pid))
        return;

    follow_messages(t, fuzzer->pid);
    g_autoptr(GPtrArray) logs =
        fuzzer->kind->list_progress_logs ? fuzzer->kind->list_progress_logs(fuzzer) : NULL;
    for (guint i = 0; logs && i < logs->len; i++)
        follow(t, fuzzer->pid, logs->pdata[i], 0);

    if (!fuzzer->kind->counter_symbol)
        return;
    g_autoptr(GArray) workers = process_descendants(fuzzer->pid);
    watch_worker(t, fuzzer, fuzzer->pid);
    for (guint i = 0; i < workers->len; i++)
        watch_worker(t, fuzzer, g_array_index(workers, GPid, i));
}

/* A sender's first count can be of earlier runs, so only what it adds is taken. */
static void read_statsd(Tracker *t)
{
    char *sender;
    for (GStrv lines; t->statsd && (lines = statsd_next(t->statsd, &sender));) {
        Source *source = g_hash_table_lookup(t->sources, sender);
        if (!source)
            source = add_source(t, sender, CHANNEL_DIRECT, 0);

        bool is_first = !source->tally.inputs;
        for (char **line = lines; *line; line++)
            hear(source, *line);
        if (is_first && source->tally.inputs)
            source->before = source->tally.inputs - 1;

        g_strfreev(lines);
        g_free(sender);
    }
}

static guint64 inputs_of(const Source *source)
{
    guint64 all = source->tally.earlier_inputs + source->tally.inputs;
    return all - MIN(source->before, all);
}

static void read_source(Source *source)
{
    for (const char *line; source->log && (line = follower_line(source->log));)
        hear(source, line);
    if (source->counter)
        source->tally.inputs = MAX(source->tally.inputs, counter_read(source->counter));
}

static void add_up(Tracker *t, bool drops_ended)
{
    Progress *progress = &t->progress;
    guint64 running[N_CHANNELS] = {0}, edge_reports = 0;

    GHashTableIter sources;
    g_hash_table_iter_init(&sources, t->sources);
    for (Source *source; g_hash_table_iter_next(&sources, NULL, (void **)&source);) {
        bool has_ended = drops_ended && source->pid && !process_is_alive(source->pid);
        read_source(source);
        progress->edges = MAX(progress->edges, source->tally.edges);
        edge_reports += source->tally.edge_reports;

        (has_ended ? t->ended : running)[source->channel] += inputs_of(source);
        if (has_ended)
            g_hash_table_iter_remove(&sources);
    }

    progress->signs = 0;
    for (Channel channel = 0; channel < N_CHANNELS; channel++) {
        progress->inputs = MAX(progress->inputs, t->ended[channel] + running[channel]);
        progress->signs += t->ended[channel] + running[channel];
    }
    progress->is_coarse = t->ended[CHANNEL_DIRECT] + running[CHANNEL_DIRECT] == 0;
    progress->edge_news = edge_reports ? edge_reports : progress->edge_news + 1;
}

void tracker_update(Tracker *t, const GPtrArray *fuzzers, bool is_last)
{
    bool searches = is_last || !t->progress.signs || ++t->updates % UPDATES_A_SEARCH == 0;

    for (guint i = 0; searches && i < fuzzers->len; i++) {
        search_sources(t, fuzzers->pdata[i]);
        read_stats(t, fuzzers->pdata[i]);
    }
    read_statsd(t);
    add_up(t, searches);
}

Progress tracker_progress(const Tracker *t)
{
    return t->progress;
}
