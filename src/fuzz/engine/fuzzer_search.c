#include "fuzz/engine/fuzzer_search.h"

#include "base/files.h"
#include "base/process_tree.h"
#include "base/text.h"

struct FuzzerSearch {
    Collector *collector;
    CommandLog *log;
    char *found_path;
    char *command_key;  /* of the fuzzer that the command names; or NULL */
    GHashTable *others; /* "pid program" of the last search's processes that are no fuzzers */
};

FuzzerSearch *fuzzer_search_new(Collector *collector, CommandLog *log, const char *found_path)
{
    FuzzerSearch *search = g_new(FuzzerSearch, 1);
    *search = (FuzzerSearch){.collector = collector,
                             .log = log,
                             .found_path = g_strdup(found_path),
                             .others = string_map_new(NULL)};
    return search;
}

/* Takes over `fuzzer`. */
static bool add_fuzzer(FuzzerSearch *search, Fuzzer *fuzzer, GError **error)
{
    g_autofree char *text = fuzzer_to_text(fuzzer, false);
    g_autofree char *line = g_strconcat(text, "\n", NULL);

    if (!collector_add_fuzzer(search->collector, fuzzer, error))
        return false;
    if (!search->found_path)
        return true;
    return file_append(search->found_path, line, error);
}

bool fuzzer_search_command(FuzzerSearch *search, const FuzzCommand *command, GError **error)
{
    g_autoptr(GPtrArray) named = fuzzers_of_command(command);
    if (!named->len)
        return true;

    Fuzzer *fuzzer = g_ptr_array_steal_index(named, 0);
    search->command_key = g_strdup(fuzzer->key);
    return add_fuzzer(search, fuzzer, error);
}

/* A script may send a fuzzer's messages to a file of its own, or nowhere. */
static void check_redirection(const FuzzerSearch *search, Fuzzer *fuzzer)
{
    g_autofree char *messages = process_link(fuzzer->pid, "fd/2");
    if (!messages || command_log_is_pipe(search->log, messages) ||
        g_strcmp0(fuzzer->key, search->command_key) == 0)
        return;

    fuzzer->output_is_unreadable = true;
    fuzzer->ownership = OWNS_ALL;
    if (file_written_ns(messages) >= 0)
        command_log_follow(search->log, messages, file_size(messages));
}

static void add_with_workers(GHashTable *pids, GPid pid)
{
    g_autoptr(GArray) workers = process_descendants(pid);

    g_hash_table_add(pids, GINT_TO_POINTER(pid));
    for (guint i = 0; i < workers->len; i++)
        g_hash_table_add(pids, GINT_TO_POINTER(g_array_index(workers, GPid, i)));
}

/* A set with the pids of the known fuzzers that run, and of their workers. */
static GHashTable *pids_of_known_fuzzers(const FuzzerSearch *search)
{
    const GPtrArray *fuzzers = collector_fuzzers(search->collector);
    GHashTable *pids = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < fuzzers->len; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        if (process_is_alive(fuzzer->pid))
            add_with_workers(pids, fuzzer->pid);
    }
    return pids;
}

/* NULL when the process is no fuzzer. That is remembered while it runs the same program. */
static Fuzzer *recognise_fuzzer(FuzzerSearch *search, GPid pid, GHashTable *others_before)
{
    /* In the middle of exec a process has its new program, but no arguments or environment yet. */
    g_autofree char *program = process_link(pid, "exe");
    g_auto(GStrv) environment = process_strings(pid, "environ");
    if (!program || !environment || !*environment)
        return NULL;

    g_autofree char *identity = g_strdup_printf("%d %s", pid, program);
    Fuzzer *fuzzer = NULL;
    if (!g_hash_table_contains(others_before, identity))
        fuzzer = fuzzer_of_process(pid);

    if (!fuzzer)
        g_hash_table_add(search->others, g_steal_pointer(&identity));
    return fuzzer;
}

bool fuzzer_search_processes(FuzzerSearch *search, const GArray *pids, GError **error)
{
    g_autoptr(GHashTable) taken = pids_of_known_fuzzers(search);
    g_autoptr(GHashTable) others_before = search->others;
    search->others = string_map_new(NULL);

    for (guint i = 0; i < pids->len; i++) {
        GPid pid = g_array_index(pids, GPid, i);
        if (g_hash_table_contains(taken, GINT_TO_POINTER(pid)))
            continue;

        Fuzzer *fuzzer = recognise_fuzzer(search, pid, others_before);
        if (!fuzzer)
            continue;

        add_with_workers(taken, pid);
        check_redirection(search, fuzzer);
        if (!add_fuzzer(search, fuzzer, error))
            return false;
    }
    return true;
}
