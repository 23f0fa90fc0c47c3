#include "triage/collector.h"

#include "base/files.h"
#include "base/text.h"
#include "crash/identity.h"
#include "triage/journal.h"
#include "triage/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define FILES_A_LOOK 200

/* What a file was like at the last look. */
typedef struct {
    gint64 written_ns, size;
    bool is_saved;
} Sighting;

struct Collector {
    char *campaign, *instance, *run_path, *marker;
    int run_file;
    gint64 start_ns;
    bool is_heir; /* output may have gone unread */
    GPtrArray *fuzzers;
    GHashTable *commands;  /* by the fuzzer's key */
    GHashTable *sightings; /* by path */
    GHashTable *saved;     /* a tally by class and id of how much is known; see weight_of */
};

static Collector *open_run_file(const char *campaign, const char *instance, int flags)
{
    g_autoptr(Collector) c = g_new(Collector, 1);
    *c = (Collector){.campaign = g_strdup(campaign),
                     .instance = g_strdup(instance),
                     .run_path = g_strconcat(instance, RUN_SUFFIX, NULL),
                     .fuzzers = fuzzers_new(),
                     .commands = string_map_new(g_free),
                     .sightings = string_map_new(g_free),
                     .saved = string_map_new(NULL)};

    c->run_file = open(c->run_path, O_RDWR | O_CLOEXEC | flags, 0666);
    return file_lock(c->run_file, 0) ? g_steal_pointer(&c) : NULL;
}

/* The file has the start, the marker, and then the key of each fuzzer, a line each. */
Collector *collector_new(const char *campaign, const char *instance, const char *marker,
                         GError **error)
{
    g_autofree char *path = g_strconcat(instance, RUN_SUFFIX, NULL);
    unlink(path);
    g_autoptr(Collector) c = open_run_file(campaign, instance, O_CREAT);
    if (!c)
        return fail_null(error, "%s: cannot be written: %s", path, g_strerror(errno));

    /* Files get their times from a coarser clock than ours, or from another host's. */
    c->start_ns = file_written_ns(path);
    c->marker = g_strdup(marker);
    g_autofree char *head = g_strdup_printf("%" G_GINT64_FORMAT "\n%s\n", c->start_ns, marker);
    return file_append(path, head, error) ? g_steal_pointer(&c) : NULL;
}

Collector *collector_inherit(const char *campaign, const char *instance)
{
    g_autoptr(Collector) c = open_run_file(campaign, instance, 0);
    g_autoptr(GString) text = c ? file_read(c->run_path, NULL) : NULL;
    if (!text)
        return NULL;

    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    bool is_whole = g_strv_length(lines) > 2;
    c->is_heir = true;
    c->start_ns = is_whole ? g_ascii_strtoll(lines[0], NULL, 10) : 0;
    c->marker = g_strdup(is_whole ? lines[1] : "");

    for (size_t i = 2; is_whole && lines[i]; i++) {
        Fuzzer *fuzzer = store_read_fuzzer(campaign, lines[i]);
        if (fuzzer)
            fuzzers_add(c->fuzzers, fuzzer);
    }
    return g_steal_pointer(&c);
}

bool collector_has_left_work(const char *instance)
{
    g_autofree char *path = g_strconcat(instance, RUN_SUFFIX, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void collector_free(Collector *c)
{
    if (!c)
        return;
    if (c->run_file >= 0)
        close(c->run_file);
    g_hash_table_unref(c->saved);
    g_hash_table_unref(c->sightings);
    g_hash_table_unref(c->commands);
    g_ptr_array_unref(c->fuzzers);
    g_free(c->campaign);
    g_free(c->instance);
    g_free(c->run_path);
    g_free(c->marker);
    g_free(c);
}

time_t collector_start(const Collector *c)
{
    return c->start_ns / 1000000000;
}

const char *collector_marker(const Collector *c)
{
    return c->marker;
}

const GPtrArray *collector_fuzzers(const Collector *c)
{
    return c->fuzzers;
}

bool collector_add_fuzzer(Collector *c, Fuzzer *fuzzer, GError **error)
{
    const Fuzzer *known = fuzzers_find(c->fuzzers, fuzzer->key);
    bool is_new = !known || known->is_unheard != fuzzer->is_unheard;
    g_autofree char *line = g_strconcat(fuzzer->key, "\n", NULL);

    fuzzers_add(c->fuzzers, fuzzer);
    return !is_new ||
           (store_fuzzer(c->campaign, fuzzer, error) && file_append(c->run_path, line, error));
}

static const char *command_of(Collector *c, const Fuzzer *fuzzer)
{
    if (!g_hash_table_contains(c->commands, fuzzer->key)) {
        g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, 0);
        g_hash_table_insert(c->commands, g_strdup(fuzzer->key),
                            invocation_shell_command(invocation));
    }
    return g_hash_table_lookup(c->commands, fuzzer->key);
}

static void name_finders(Collector *c, Finding *finding, const GPtrArray *finders)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    for (guint i = 0; i < finders->len; i++)
        g_string_append_printf(keys, "%s%s", i ? " " : "", ((Fuzzer *)finders->pdata[i])->key);

    text_set(&finding->fuzzers, keys->str);
    if (finders->len)
        text_set(&finding->command, command_of(c, finders->pdata[0]));
}

static bool keep_report(const Collector *c, Finding *finding, const char *report, GError **error)
{
    g_autoptr(Crash) crash = crash_of_text(report);
    if (finding->class != FINDING_CRASH || crash_is_identified(crash))
        return store_report(c->campaign, finding, report, error);
    return store_pending_report(c->campaign, finding, report, error);
}

/* A finding is saved again only when more is known of it. */
static size_t weight_of(const Finding *finding, const char *report)
{
    return 1 + finding->is_claimed + (report != NULL);
}

static bool save(Collector *c, Finding *finding, const GString *input, const char *report,
                 GError **error)
{
    g_autofree char *key = g_strconcat(class_files[finding->class].name, finding->id, NULL);
    size_t before = tally_get(c->saved, key);
    if (weight_of(finding, report) <= before)
        return true;

    /* A hang or a lack of memory would cost a replay much, and tell little. */
    if (finding->class != FINDING_CRASH && finding->is_claimed)
        finding->repeat = REPEAT_UNTRIED;
    if (input && !store_input(c->campaign, finding, input, error))
        return false;
    if (report && !keep_report(c, finding, report, error))
        return false;
    if (!journal_append(c->instance, finding, error))
        return false;

    tally_add(c->saved, key, weight_of(finding, report) - before);
    return true;
}

static Finding *finding_of_input(FindingClass class, const GString *input)
{
    g_autofree char *id = text_digest(input->str, input->len);
    return finding_new(class, id);
}

bool collector_add_report(Collector *c, const char *report, GError **error)
{
    g_autoptr(Crash) crash = crash_of_text(report);
    g_autofree char *key = crash_bug_key(crash, DEFAULT_BUG_RULE);
    g_autoptr(GString) identity = g_string_new(key);
    g_autoptr(Finding) finding = finding_of_input(FINDING_CRASH, identity);
    return !key || save(c, finding, NULL, report, error);
}

/* Adds the fuzzers that can have saved the announced input, and returns its content or NULL. */
static GString *read_announced(const Collector *c, const FuzzerKind *kind,
                               const Announcement *announcement, GPtrArray *finders)
{
    GString *input = NULL;

    for (guint i = 0; i < c->fuzzers->len; i++) {
        Fuzzer *fuzzer = c->fuzzers->pdata[i];
        g_autofree char *path =
            fuzzer->kind == kind ? kind->locate(fuzzer, announcement->name) : NULL;
        if (!path || fuzzers_find(finders, fuzzer->key))
            continue;

        bool is_named = announcement->report && strstr(announcement->report, fuzzer->target);
        g_ptr_array_insert(finders, is_named ? 0 : -1, fuzzer);
        if (!input && file_written_ns(path) >= 0)
            input = file_read(path, NULL);
    }

    /* A fuzzer can end before it is seen. */
    if (!input && !finders->len && file_written_ns(announcement->name) >= c->start_ns)
        input = file_read(announcement->name, NULL);
    return input;
}

bool collector_hear(Collector *c, const FuzzerKind *kind, const Announcement *announcement,
                    GError **error)
{
    g_autoptr(GPtrArray) finders = g_ptr_array_new();
    g_autoptr(GString) from_file = read_announced(c, kind, announcement, finders);
    const GString *input = announcement->input ? announcement->input : from_file;
    if (!input)
        return announcement->class != FINDING_CRASH || !announcement->report ||
               collector_add_report(c, announcement->report, error);

    g_autoptr(Finding) finding = finding_of_input(announcement->class, input);
    name_finders(c, finding, finders);
    return save(c, finding, input, announcement->report, error);
}

/* A file that is the same at two looks is whole. */
static bool is_due(Collector *c, const char *path, bool is_last_look)
{
    Sighting now = {.written_ns = file_written_ns(path), .size = file_size(path)};
    if (now.written_ns < c->start_ns)
        return false;

    const Sighting *before = g_hash_table_lookup(c->sightings, path);
    if (before && before->written_ns == now.written_ns && before->size == now.size)
        return !before->is_saved;

    g_hash_table_insert(c->sightings, g_strdup(path), g_memdup2(&now, sizeof now));
    return is_last_look;
}

static bool save_file(Collector *c, const Fuzzer *fuzzer, FindingClass class, const char *path,
                      GError **error)
{
    g_autoptr(GString) input = file_read(path, NULL);
    if (!input)
        return true;

    g_autoptr(GPtrArray) finders = g_ptr_array_new();
    for (guint i = 0; i < c->fuzzers->len; i++) {
        Fuzzer *other = c->fuzzers->pdata[i];
        if (g_str_equal(other->output, fuzzer->output) && !fuzzers_find(finders, other->key))
            g_ptr_array_add(finders, other);
    }

    g_autoptr(Finding) finding = finding_of_input(class, input);
    finding->is_claimed = fuzzer->claim == CLAIM_ALL;
    name_finders(c, finding, finders);
    if (!save(c, finding, input, NULL, error))
        return false;

    ((Sighting *)g_hash_table_lookup(c->sightings, path))->is_saved = true;
    return true;
}

/* `room` counts down the files that may be saved; without a limit this is the last look. */
static bool look(Collector *c, size_t *room, GError **error)
{
    bool is_last_look = *room == G_MAXSIZE;

    for (guint i = 0; i < c->fuzzers->len; i++) {
        const Fuzzer *fuzzer = c->fuzzers->pdata[i];
        if (fuzzer->claim == CLAIM_ANNOUNCED && !c->is_heir)
            continue;

        for (FindingClass class = 0; class < N_FINDING_CLASSES; class ++) {
            g_autoptr(GPtrArray) paths = fuzzer->kind->list_findings(fuzzer, class);
            for (guint j = 0; j < paths->len && *room; j++) {
                if (!is_due(c, paths->pdata[j], is_last_look))
                    continue;
                if (!save_file(c, fuzzer, class, paths->pdata[j], error))
                    return false;
                --*room;
            }
        }
    }
    return true;
}

bool collector_look(Collector *c, bool *has_more, GError **error)
{
    size_t room = FILES_A_LOOK;
    bool is_done = look(c, &room, error);
    *has_more = room == 0;
    return is_done;
}

bool collector_finish(Collector *c, GError **error)
{
    size_t room = G_MAXSIZE;
    if (!look(c, &room, error))
        return false;

    unlink(c->run_path);
    return true;
}
