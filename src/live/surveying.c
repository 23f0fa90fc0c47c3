/* A fuzzer saves every input that reaches new code, so its corpus and its crashes reach every
 * function that any input has. */
#include "live/surveying.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/process.h"
#include "base/text.h"
#include "binary/probes.h"
#include "campaign/settings.h"
#include "cover/survey.h"
#include "fuzzers/fuzzer.h"
#include "live/keeper.h"

#include <string.h>
#include <sys/socket.h>

#define INPUT_LIMIT_S 5
/* After a longer pass, the fuzzer has saved enough for another. */
#define SHORT_PASS_S 0.2
#define FEW_CRASHES 30
#define TELL_EVERY_S 1
/* File times come from a coarser clock. */
#define CLOCK_SLACK_NS 100000000

typedef struct {
    Survey *survey;
    char *name;
    GHashTable *digests; /* of the inputs that it has run */
} Target;

typedef struct {
    const SurveyPlaces *places;
    Follower *found;
    GPtrArray *fuzzers;
    GHashTable *targets; /* by path; NULL for one with probes */
    GHashTable *sizes;   /* a tally of each file that was run: its size, plus 1 */
    CoverageMap *functions;
    GByteArray *told; /* for each function, whether it was told as reached */
    GString *untold_inputs;
    gint64 next_telling;
} Surveying;

/* Lines of two fields name an input that was run, and its target. */
static void recall_inputs(const Surveying *s, const char *name, Target *target)
{
    g_autoptr(Follower) lines = follower_new(s->places->results, 0);

    for (const char *line; (line = follower_line(lines));)
        if (strlen(line) > DIGEST_DIGITS && line[DIGEST_DIGITS] == '\t' &&
            g_str_equal(line + DIGEST_DIGITS + 1, name))
            g_hash_table_add(target->digests, g_strndup(line, DIGEST_DIGITS));
}

void surveying_add_result(CoverageMap *functions, const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, "\t", -1);
    if (g_strv_length(fields) != 4)
        return;

    g_autofree char *file = g_strcompress(fields[2]);
    g_autofree char *name = g_strcompress(fields[3]);
    Probe *function =
        coverage_map_add(functions, file, name, g_ascii_strtoull(fields[1], NULL, 10), 0);
    function->inputs = MAX(function->inputs, (guint64)(*fields[0] == '1'));
}

/* Until one is reached, nothing shows that breakpoints work. */
static bool tell_news(Surveying *s, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    guint told_before = s->told->len;
    bool has_reached_any = false;

    g_byte_array_set_size(s->told, s->functions->probes->len);
    for (guint i = 0; i < s->functions->probes->len; i++) {
        const Probe *function = s->functions->probes->pdata[i];
        has_reached_any |= function->inputs > 0;
        if (i < told_before && s->told->data[i] == function->inputs)
            continue;

        g_autofree char *file = g_strescape(function->file, NULL);
        g_autofree char *name = g_strescape(function->function, NULL);
        s->told->data[i] = function->inputs;
        g_string_append_printf(lines, "%d\t%u\t%s\t%s\n", s->told->data[i], function->line, file,
                               name);
    }

    s->next_telling = deadline_after(TELL_EVERY_S);
    if (!has_reached_any) {
        g_byte_array_set_size(s->told, 0);
        return true;
    }

    /* An input counts as run only after what it reached is written. */
    g_string_append(lines, s->untold_inputs->str);
    g_string_truncate(s->untold_inputs, 0);
    return !lines->len || file_append(s->places->results, lines->str, error);
}

static bool run_input(Surveying *s, const Target *target, const GString *input, bool is_crash,
                      GError **error)
{
    g_autofree char *digest = text_digest(input->str, input->len);
    if (!g_hash_table_add(target->digests, g_strdup(digest)))
        return true;

    ReplayEnd end;
    if (!survey_run(target->survey, input, is_crash, &end, error))
        return false;

    g_string_append_printf(s->untold_inputs, "%s\t%s\n", digest, target->name);
    return g_get_monotonic_time() < s->next_telling || tell_news(s, error);
}

/* A file that was still being written has another size at the next look. */
static bool run_file(Surveying *s, const Target *target, const char *path, bool is_crash,
                     GError **error)
{
    g_autofree char *key = g_strdup_printf("%p %s", (const void *)target, path);
    if (tally_get(s->sizes, key) == (size_t)file_size(path) + 1)
        return true;

    g_autoptr(GString) input = file_read(path, NULL);
    if (!input)
        return true;

    g_hash_table_remove(s->sizes, key);
    tally_add(s->sizes, key, input->len + 1);
    return run_input(s, target, input, is_crash, error);
}

/* Each needs a process of its own, and most repeat an earlier one. So once there are many, only
 * those are run that a report is named after, since their stack was new. */
static bool run_crashes(Surveying *s, const Target *target, GError **error)
{
    g_autoptr(GPtrArray) paths = folder_glob(s->places->campaign, INPUTS_FOLDER "/*");

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *report = g_strdup_printf(REPORTS_FOLDER "/%s.txt", path_name(path));
        if (paths->len > FEW_CRASHES && !file_exists_below(s->places->campaign, report))
            continue;

        bool is_of_this_run = file_written_ns(path) + CLOCK_SLACK_NS >= s->places->start_ns;
        if (is_of_this_run && !run_file(s, target, path, true, error))
            return false;
    }
    return true;
}

static bool add_target(Surveying *s, const Fuzzer *fuzzer, GError **error)
{
    if (binary_has_runtime(fuzzer->target)) {
        g_hash_table_insert(s->targets, g_strdup(fuzzer->target), NULL);
        return true;
    }

    g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, 0);
    if (invocation->fixed_path)
        return fail(error,
                    "%s: reads only %s, which the fuzzer is using; let it take the file as an "
                    "argument, or build it with CC=\"vpfuzz cc COMPILER\"",
                    fuzzer->target, invocation->fixed_path);
    if (fuzzer->saves_no_corpus)
        return fail(error, "%s: keeps its corpus in memory only; give it a corpus folder",
                    fuzzer->target);

    Target *target = g_new(Target, 1);
    *target = (Target){.survey = survey_new(g_steal_pointer(&invocation), s->places->scratch,
                                            INPUT_LIMIT_S, s->functions),
                       .name = g_strescape(path_name(fuzzer->target), NULL),
                       .digests = string_map_new(NULL)};
    recall_inputs(s, target->name, target);
    g_hash_table_insert(s->targets, g_strdup(fuzzer->target), target);
    return true;
}

static bool survey_fuzzer(Surveying *s, const Fuzzer *fuzzer, GError **error)
{
    if (!g_hash_table_contains(s->targets, fuzzer->target) && !add_target(s, fuzzer, error))
        return false;
    const Target *target = g_hash_table_lookup(s->targets, fuzzer->target);
    if (!target)
        return true;

    g_autoptr(GPtrArray) corpus = fuzzer->kind->list_corpus(fuzzer);
    for (guint i = 0; i < corpus->len; i++)
        if (!run_file(s, target, corpus->pdata[i], false, error))
            return false;

    /* libFuzzer starts from this, and does not save it. */
    g_autoptr(GString) line_end = g_string_new("\n");
    if (!corpus->len && !run_input(s, target, line_end, false, error))
        return false;

    return run_crashes(s, target, error);
}

static bool make_pass(Surveying *s, GError **error)
{
    for (const char *line; (line = follower_line(s->found));) {
        Fuzzer *fuzzer = fuzzer_from_text(line);
        if (fuzzer)
            fuzzers_add(s->fuzzers, fuzzer);
    }

    for (guint i = 0; i < s->fuzzers->len; i++)
        if (!survey_fuzzer(s, s->fuzzers->pdata[i], error))
            return false;
    return true;
}

static guint count_runs(const Surveying *s)
{
    guint runs = 0;
    GHashTableIter targets;

    g_hash_table_iter_init(&targets, s->targets);
    for (Target *target; g_hash_table_iter_next(&targets, NULL, (void **)&target);)
        runs += target ? g_hash_table_size(target->digests) : 0;
    return runs;
}

static bool catch_up(Surveying *s, GError **error)
{
    for (bool is_behind = true; is_behind;) {
        gint64 deadline = deadline_after(SHORT_PASS_S);
        guint runs_before = count_runs(s);
        if (!make_pass(s, error))
            return false;
        is_behind = count_runs(s) > runs_before && g_get_monotonic_time() > deadline;
    }
    return tell_news(s, error);
}

/* What earlier runs on this build found need not be found again. */
static void recall_functions(Surveying *s)
{
    g_autoptr(Follower) lines = follower_new(s->places->results, 0);
    for (const char *line; (line = follower_line(lines));)
        surveying_add_result(s->functions, line);

    for (guint i = 0; i < s->functions->probes->len; i++) {
        guint8 is_reached = ((Probe *)s->functions->probes->pdata[i])->inputs;
        g_byte_array_append(s->told, &is_reached, 1);
    }
}

void surveying_serve(int channel, void *places)
{
    Surveying s = {.places = places,
                   .fuzzers = fuzzers_new(),
                   .targets = string_map_new(NULL),
                   .sizes = string_map_new(NULL),
                   .functions = coverage_map_new(),
                   .told = g_byte_array_new()};
    g_autofree char *found = g_build_filename(s.places->scratch, KEEPER_FUZZERS_FILE, NULL);
    s.found = follower_new(found, 0);
    s.untold_inputs = g_string_new(NULL);
    recall_functions(&s);

    for (char request; recv(channel, &request, 1, 0) == 1;) {
        g_autoptr(GError) error = NULL;
        const char *answer = catch_up(&s, &error) ? SURVEY_DONE : error->message;
        send(channel, answer, strlen(answer), MSG_NOSIGNAL);
    }
}
