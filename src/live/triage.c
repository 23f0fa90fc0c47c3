#include "live/triage.h"

#include "base/files.h"
#include "base/input.h"
#include "base/process.h"
#include "base/text.h"
#include "crash/identity.h"

#include <string.h>

#define SYMBOLIZER_LIMIT_S 120
#define ID_DIGITS 16

struct Triage {
    char *folder;
    Child symbolizer;
    GHashTable *answers; /* by question */
    GRegex *raw_frame;
};

Triage *triage_new(const char *campaign_folder)
{
    Triage *triage = g_new(Triage, 1);
    *triage = (Triage){g_strdup(campaign_folder),
                       {0},
                       string_map_new(g_free),
                       g_regex_new("^\\s*#(\\d+) (0x[0-9a-f]+) +\\((.+)\\+(0x[0-9a-f]+)\\)",
                                   G_REGEX_RAW, 0, NULL)};
    return triage;
}

void triage_free(Triage *triage)
{
    if (!triage)
        return;
    child_stop(&triage->symbolizer);
    g_hash_table_unref(triage->answers);
    g_regex_unref(triage->raw_frame);
    g_free(triage->folder);
    g_free(triage);
}

char *input_id(const GString *input)
{
    char *id = g_compute_checksum_for_data(G_CHECKSUM_SHA1, (guchar *)input->str, input->len);
    id[ID_DIGITS] = '\0';
    return id;
}

/* The answer is a line with the function and one with its place, for each inlined frame. */
static const char *ask(Triage *t, const char *question, GError **error)
{
    const char *known = g_hash_table_lookup(t->answers, question);
    if (known)
        return known;
    /* Debug servers are left out: they would be asked over the network. */
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "DEBUGINFOD_URLS");
    if (!t->symbolizer.pid &&
        !child_start(&t->symbolizer, (const char *[]){LLVM_PREFIX "/bin/llvm-symbolizer", NULL},
                     NULL, environment, error))
        return NULL;
    g_autoptr(GString) answer = g_string_new(NULL);
    gint64 deadline = deadline_after(SYMBOLIZER_LIMIT_S);
    child_write(&t->symbolizer, question, strlen(question));
    for (char byte; !g_str_has_suffix(answer->str, "\n\n"); g_string_append_c(answer, byte))
        if (!child_read(&t->symbolizer, &byte, 1, deadline))
            return fail_null(error, "llvm-symbolizer gave no answer for %s", question);
    g_hash_table_insert(t->answers, g_strdup(question), g_strdup(answer->str));
    return g_hash_table_lookup(t->answers, question);
}

static bool symbolize_line(Triage *t, const char *line, size_t *number, GPtrArray *out,
                           GError **error)
{
    g_auto(GStrv) parts = g_regex_split(t->raw_frame, line, 0);
    if (g_strv_length(parts) < 5) {
        strings_add(out, line);
        return true;
    }
    const char *address = parts[2], *module = parts[3], *offset = parts[4];
    g_autofree char *question = g_strdup_printf("\"%s\" %s\n", module, offset),
                    *place = g_strdup_printf("(%s+%s)", module, offset);
    const char *answer = ask(t, question, error);
    g_auto(GStrv) lines = g_strsplit(answer ? answer : "", "\n", -1);
    *number = g_str_equal(parts[1], "0") ? 0 : *number;
    for (char **at = lines; at[0] && *at[0] && at[1]; at += 2) {
        bool is_named = !g_str_equal(at[0], "??"),
             is_placed = !g_str_has_prefix(at[1], "??") && !g_str_has_suffix(at[1], ":0:0");
        g_ptr_array_add(out, g_strdup_printf("    #%zu %s %s%s %s", (*number)++, address,
                                             is_named ? "in " : "", is_named ? at[0] : "",
                                             is_placed ? at[1] : place));
    }
    return answer != NULL;
}

static char *stack_id(const Crash *crash)
{
    g_autofree char *key = crash_bug_key(crash, (BugRule){G_MAXINT, true});
    return input_id(&(GString){key, strlen(key), 0});
}

static bool save(const Triage *t, const char *relative, const GString *content, GError **error)
{
    g_autofree char *path = g_build_filename(t->folder, relative, NULL),
                    *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    return g_file_test(path, G_FILE_TEST_EXISTS) || file_write(path, content, error);
}

char *triage_crash(Triage *t, Replayer *replayer, const GString *input, GError **error)
{
    ReplayEnd end;
    if (!replayer_run(replayer, input, &end, error))
        return NULL;
    g_autoptr(Input) log = input_open(replayer_log_path(replayer), NULL);
    g_autoptr(GPtrArray) lines = log ? input_lines(log, NULL) : NULL;
    g_autoptr(GPtrArray) symbolized = strings_new();
    for (size_t i = 0, number = 0; lines && i < lines->len; i++)
        if (!symbolize_line(t, lines->pdata[i], &number, symbolized, error))
            return NULL;
    g_autoptr(Crash) crash = crash_parse(symbolized);
    if (!crash->kind)
        return g_strdup("");
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < symbolized->len; i++)
        g_string_append_printf(text, "%s\n", (char *)symbolized->pdata[i]);
    g_autofree char *id = stack_id(crash), *report = g_strdup_printf("crashes/%s.txt", id),
                    *example = g_strconcat("inputs/", id, NULL);
    return save(t, example, input, error) && save(t, report, text, error) ? g_steal_pointer(&report)
                                                                          : NULL;
}
