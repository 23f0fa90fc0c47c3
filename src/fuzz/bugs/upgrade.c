/* Format 2 stored no bug's id, and stored the value of every variable that differed from vpfuzz's
 * own, unless it was named like a secret. Format 1 also had no forecast, no digests of binaries and
 * no column "repeats". It kept one input for each report, under the report's name, and its journals
 * had lines "ID REPORT". A folder that was resumed as format 2 still has such inputs and journals.
 *
 * Every step can be done twice, and the version is raised last. */
#include "fuzz/bugs/upgrade.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/table.h"
#include "base/text.h"
#include "fuzz/binary/probes.h"
#include "fuzz/bugs/artifact_files.h"
#include "fuzz/bugs/journal.h"
#include "stopping/forecast/forecast_file.h"
#include "stopping/timeline/blocks.h"
#include "stopping/timeline/campaigns.h"
#include "stopping/timeline/settings.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define OLD_BUG_RULE ((BugRule){.frames = 3})
#define FORMAT_1_JOURNAL_SUFFIX ".crashes"
#define JOURNALS INSTANCES_FOLDER "/*{" JOURNAL_SUFFIX "," FORMAT_1_JOURNAL_SUFFIX "}"
#define STATUS_FILES "{" STATUS_FILE "," RESULT_FILE "}"
/* A stored fuzzer: three marks, and then its folder, words and settings. */
#define FUZZER_TYPE "(ibbayaayaay)"
#define FUZZER_FORMAT "(ibb^ay^aay^aay)"
#define STATUS_DIGITS 12

bool upgrade_is_due(const char *folder)
{
    g_autoptr(CampaignSettings) settings = settings_load(folder, NULL);
    return !settings || settings->version != CAMPAIGN_VERSION;
}

/* --- Repeat commands: [(input=PATH; ]cd FOLDER[ && cp ...] &&[ env SETTING...] /PROGRAM ... --- */

/* As a shell splits them, with their quotes. */
static GPtrArray *split_words(const char *command)
{
    GPtrArray *words = strings_new();
    const char *start = command;
    bool is_quoted = false;

    for (const char *at = command; *at; at++) {
        if (*at == '\'') {
            is_quoted = !is_quoted;
        } else if (!is_quoted && *at == '\\' && at[1]) {
            at++;
        } else if (!is_quoted && *at == ' ') {
            g_ptr_array_add(words, g_strndup(start, at - start));
            start = at + 1;
        }
    }

    strings_add(words, start);
    return words;
}

/* Removes the settings from `first` on that may not be stored, and returns their names. */
static char *withhold_settings(GPtrArray *words, guint first)
{
    g_auto(GStrv) removed = g_new0(char *, 1);
    guint next = first;

    while (next < words->len) {
        const char *word = words->pdata[next];
        g_autofree char *setting = g_shell_unquote(word, NULL);
        if (setting && (*setting == '/' || !strchr(setting, '=')))
            break;

        char *alone[] = {setting, NULL};
        g_auto(GStrv) stored = environment_for_target(alone);
        if (*stored) {
            next++;
        } else {
            removed = environment_with(removed, alone);
            g_ptr_array_remove_index(words, next);
        }
    }

    bool is_env_needless = next == first;
    if (is_env_needless)
        g_ptr_array_remove_index(words, first - 1);
    return environment_withheld(removed, NULL);
}

char *upgrade_command(const char *command)
{
    g_autoptr(GPtrArray) words = split_words(command);

    for (guint i = 2; i < words->len; i++) {
        if (!g_str_equal(words->pdata[i - 1], "&&") || !g_str_equal(words->pdata[i], "env"))
            continue;

        g_autofree char *names = withhold_settings(words, i + 1);
        g_autofree char *needs = invocation_needs_text(names);
        guint first = g_str_has_prefix(command, "(input=") ? 1 : 0;
        g_autofree char *start = g_strconcat(needs, words->pdata[first], NULL);
        text_set((char **)&words->pdata[first], start);
        break;
    }

    g_ptr_array_add(words, NULL);
    return g_strjoinv(" ", (GStrv)words->pdata);
}

/* --- Artifacts --- */

typedef struct {
    const char *folder;
    GHashTable *digests; /* by report: that of its top frames, or "" */
    GHashTable *shown; /* by report and by digest: the id that the folder's status gives the bug */
} OldIds;

static const char *digest_of_report(OldIds *ids, const char *report)
{
    if (!g_hash_table_contains(ids->digests, report)) {
        g_autofree char *path = g_build_filename(ids->folder, report, NULL);
        g_autoptr(Crash) crash = *report ? crash_read(path, NULL) : NULL;
        g_autofree char *key = crash ? crash_bug_key(crash, OLD_BUG_RULE) : NULL;
        g_hash_table_insert(ids->digests, g_strdup(report),
                            key ? text_digest(key, strlen(key)) : g_strdup(""));
    }
    return g_hash_table_lookup(ids->digests, report);
}

/* Today's parser may find other frames in a report, so the id that was shown comes first. */
static OldIds old_ids_read(const char *folder)
{
    OldIds ids = {
        .folder = folder, .digests = string_map_new(g_free), .shown = string_map_new(g_free)};
    g_autoptr(GPtrArray) paths = folder_glob(folder, STATUS_FILES);

    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(json_t) status = json_read_file(paths->pdata[i], NULL);
        const json_t *bugs = json_at(status, "bug_list");

        for (size_t j = 0; j < json_array_size(bugs); j++) {
            const json_t *bug = json_array_get(bugs, j);
            const char *report = json_text_at(bug, "report");
            const char *digest = digest_of_report(&ids, report);
            const char *id = json_text_at(bug, "id");
            if (!*digest || !artifact_is_id(id))
                continue;

            g_hash_table_insert(ids.shown, g_strdup(report), g_strdup(id));
            g_hash_table_insert(ids.shown, g_strdup(digest), g_strdup(id));
        }
    }
    return ids;
}

static void old_ids_clear(OldIds *ids)
{
    g_hash_table_unref(ids->digests);
    g_hash_table_unref(ids->shown);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OldIds, old_ids_clear)

static void upgrade_artifact(Artifact *artifact, OldIds *ids)
{
    g_autofree char *command = upgrade_command(artifact->command);
    text_set(&artifact->command, command);
    if (artifact->class != ARTIFACT_CRASH || *artifact->bug_id)
        return;

    const char *digest = digest_of_report(ids, artifact->report);
    const char *shown = g_hash_table_lookup(ids->shown, artifact->report);
    if (!shown)
        shown = g_hash_table_lookup(ids->shown, digest);
    text_set(&artifact->bug_id, shown ? shown : digest);
}

/* Format 1 kept a report only for a crash that repeats. */
static Repeat repeat_of_format_1(const Artifact *artifact)
{
    return *artifact->report ? REPEAT_YES : REPEAT_NO;
}

static bool lacks_repeats(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, CRASHES_FILE, NULL);
    g_autoptr(TableReader) table = table_open(path, "time_s", NULL);
    return table && table_column(table, "repeats") < 0;
}

static Ledger *read_tables(OldIds *ids, GError **error)
{
    Ledger *ledger = ledger_load(ids->folder, error);
    if (!ledger)
        return NULL;

    bool is_format_1 = lacks_repeats(ids->folder);
    for (guint i = 0; i < ledger->artifacts->len; i++) {
        Artifact *artifact = ledger->artifacts->pdata[i];
        upgrade_artifact(artifact, ids);
        if (is_format_1 && artifact->class == ARTIFACT_CRASH)
            artifact->repeat = repeat_of_format_1(artifact);
    }
    return ledger;
}

static Artifact *parse_format_1_entry(const char *line)
{
    g_auto(GStrv) parts = g_strsplit(line, " ", 2);
    if (!parts[0] || !parts[1] || !artifact_is_id(parts[0]))
        return NULL;

    Artifact *artifact = artifact_new(ARTIFACT_CRASH, parts[0]);
    text_set(&artifact->report, parts[1]);
    artifact->repeat = repeat_of_format_1(artifact);
    return artifact;
}

/* The recovery of a killed run adds present entries to an old journal. */
static Artifact *parse_entry(const char *line)
{
    if (!g_str_has_suffix(line, ")"))
        return parse_format_1_entry(line);

    Artifact *present = artifact_from_text(line);
    if (present)
        return present;

    g_autofree char *with_bug_id = g_strdup_printf("%.*s, '')", (int)strlen(line) - 1, line);
    return artifact_from_text(with_bug_id);
}

static GPtrArray *read_journal(const char *path, OldIds *ids)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)artifact_free);
    g_autoptr(Follower) lines = follower_new(path, 0);

    const char *line;
    while ((line = follower_line(lines))) {
        Artifact *entry = parse_entry(line);
        if (entry) {
            upgrade_artifact(entry, ids);
            g_ptr_array_add(entries, entry);
        }
    }
    return entries;
}

/* An input that is named after a report is that of the first crash with this report. */
static void find_inputs(Ledger *ledger)
{
    g_autoptr(GHashTable) reports = string_map_new(NULL);

    for (guint i = 0; i < ledger->artifacts->len; i++) {
        Artifact *artifact = ledger->artifacts->pdata[i];
        if (!ledger_crash(ledger, artifact) ||
            !g_hash_table_add(reports, g_strdup(artifact->report)))
            continue;

        const char *report = path_name(artifact->report);
        g_autofree char *name = g_strndup(report, strcspn(report, "."));
        g_autofree char *shared = g_build_filename(INPUTS_FOLDER, name, NULL);
        g_autofree char *own = store_input_name(artifact);
        if (!file_exists_below(ledger->campaign, own) &&
            file_exists_below(ledger->campaign, shared))
            artifact->input = g_steal_pointer(&shared);
    }
}

Ledger *upgrade_read_ledger(const char *folder, GError **error)
{
    g_auto(OldIds) ids = old_ids_read(folder);
    Ledger *ledger = read_tables(&ids, error);
    if (!ledger)
        return NULL;

    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)artifact_free);
    g_autoptr(GPtrArray) paths = folder_glob(folder, JOURNALS);
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_extend_and_steal(entries, read_journal(paths->pdata[i], &ids));

    ledger_note_all(ledger, entries, 0);
    find_inputs(ledger);
    return ledger;
}

/* --- The status --- */

static void upgrade_list(json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        g_autofree char *command = upgrade_command(json_text_at(item, "command"));
        if (*command)
            json_object_set_new(item, "command", json_from_text(command));
    }
}

static void set_figure(json_t *forecast, const char *key, double figure)
{
    json_object_set_new(forecast, key, json_from_number(round(figure * 1e4) / 1e4));
}

static void add_forecast(json_t *status, const char *folder)
{
    CampaignOptions options = {.cutoff = NAN, .bug_rule = DEFAULT_BUG_RULE, .jobs = 1};
    g_autoptr(GPtrArray) paths = strings_new();
    g_autoptr(GPtrArray) warnings = strings_new();
    strings_add(paths, folder);

    g_autoptr(Campaigns) campaigns = campaigns_load(paths, &options, warnings, NULL);
    Forecaster forecaster;
    if (!campaigns || campaigns->trials->len != 1 || !forecaster_load(NULL, &forecaster, NULL))
        return;

    Past past = past_at(campaigns->trials->pdata[0], INFINITY);
    Forecast figures = forecast_ahead(&forecaster, &past, past.age_s);
    g_autofree char *caveat = forecast_caveat(&forecaster, &past);

    json_t *forecast = json_pack("{ss?}", "outside", caveat);
    set_figure(forecast, "age_s", figures.age_s);
    set_figure(forecast, "ahead_s", figures.ahead_s);
    set_figure(forecast, "expected_bugs", figures.expected_bugs);
    set_figure(forecast, "low", figures.low);
    set_figure(forecast, "high", figures.high);
    set_figure(forecast, "chance_of_bug", figures.chance_of_bug);
    set_figure(forecast, "next_bug_s", figures.next_bug_s);
    json_object_set_new(status, "forecast", forecast);
}

void upgrade_commands(json_t *document)
{
    const char *key;
    json_t *value;
    json_object_foreach(document, key, value)
    {
        if (g_str_has_suffix(key, "_list"))
            upgrade_list(value);
    }
}

void upgrade_status(json_t *status, const char *folder)
{
    upgrade_commands(status);

    if (!json_is_object(json_at(status, "forecast")))
        add_forecast(status, folder);
}

/* --- Rewriting a folder --- */

static bool has_unrecorded_function(const char *folder, const char *target)
{
    g_autofree char *path = g_build_filename(folder, BLOCKS_FILE, NULL);
    g_autoptr(Blocks) blocks = blocks_load(path, NULL);
    if (!blocks || !blocks->functions->len)
        return false;

    g_autoptr(GHashTable) recorded = string_map_new(NULL);
    for (guint i = 0; i < blocks->functions->len; i++) {
        const CoveredFunction *function = &g_array_index(blocks->functions, CoveredFunction, i);
        g_hash_table_add(recorded, g_strdup_printf("%s:%u", function->name, function->line));
    }

    g_autoptr(CoverageMap) present = coverage_map_new();
    binary_read_probes(target, present, NULL, NULL);
    for (guint i = 0; i < present->probes->len; i++) {
        const Probe *probe = present->probes->pdata[i];
        g_autofree char *function = g_strdup_printf("%s:%u", probe->function, probe->line);
        if (!g_hash_table_contains(recorded, function))
            return true;
    }
    return false;
}

/* Without digests, only a function that is new or has moved shows a rebuild. The record then gets
 * a digest that no build has. */
static bool note_rebuild(const char *folder, const char *target, GError **error)
{
    if (!target || file_exists_below(folder, BINARIES_FILE) ||
        !has_unrecorded_function(folder, target))
        return true;

    g_autoptr(GString) table = g_string_new(NULL);
    table_put_header(table, "digest path");
    table_put_text(table, "unknown");
    table_put_text(table, target);
    table_end_row(table);
    return file_write_below(folder, BINARIES_FILE, table, error);
}

/* They are copied, since another crash may have the old name as its id. */
static bool copy_inputs(const char *folder, GError **error)
{
    g_autoptr(Ledger) ledger = upgrade_read_ledger(folder, error);
    if (!ledger)
        return false;

    for (guint i = 0; i < ledger->artifacts->len; i++) {
        Artifact *artifact = ledger->artifacts->pdata[i];
        if (!artifact->input)
            continue;

        g_autofree char *path = g_build_filename(folder, artifact->input, NULL);
        g_autoptr(GString) input = file_read(path, error);
        g_clear_pointer(&artifact->input, g_free);
        if (!input || !store_input(folder, artifact, input, error))
            return false;
    }
    return true;
}

static bool rewrite_journal(const char *path, OldIds *ids, GError **error)
{
    g_autoptr(GPtrArray) entries = read_journal(path, ids);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *line = artifact_to_text(entries->pdata[i]);
        g_string_append_printf(text, "%s\n", line);
    }

    if (g_str_has_suffix(path, JOURNAL_SUFFIX))
        return file_write(path, text, error);

    g_autofree char *renamed = g_strconcat(path, JOURNAL_SUFFIX, NULL);
    if (!file_write(renamed, text, error))
        return false;
    unlink(path);
    return true;
}

/* A crash that only a journal holds stays out of the tables, so that its bug is still new. */
static bool rewrite_artifacts(const char *folder, GError **error)
{
    g_auto(OldIds) ids = old_ids_read(folder);
    g_autoptr(Ledger) ledger = read_tables(&ids, error);
    if (!ledger || !ledger_save(ledger, error))
        return false;

    g_autoptr(GPtrArray) paths = folder_glob(folder, JOURNALS);
    for (guint i = 0; i < paths->len; i++)
        if (!rewrite_journal(paths->pdata[i], &ids, error))
            return false;
    return true;
}

/* Each of these gives a file's new content, or NULL for one that is damaged and so of no use. */
typedef GString *(*Converter)(const char *path, const GString *content);

static GString *convert_fuzzer(const char *path G_GNUC_UNUSED, const GString *content)
{
    g_autoptr(GVariant) old =
        g_variant_parse(G_VARIANT_TYPE(FUZZER_TYPE), content->str, NULL, NULL, NULL);
    if (!old)
        return NULL;

    gboolean output_is_unreadable;
    g_autofree char *folder = NULL;
    g_auto(GStrv) words = NULL;
    g_auto(GStrv) settings = NULL;
    g_variant_get(old, FUZZER_FORMAT, NULL, &output_is_unreadable, NULL, &folder, &words,
                  &settings);

    g_auto(GStrv) stored = environment_to_store(settings, NULL, words);
    g_autoptr(GVariant) converted = g_variant_ref_sink(
        g_variant_new(FUZZER_FORMAT, 0, output_is_unreadable, false, folder, words, stored));
    return g_variant_print_string(converted, NULL, false);
}

static GString *convert_log(const char *path G_GNUC_UNUSED, const GString *content)
{
    GString *log = g_string_new_len(content->str, (gssize)content->len);
    return g_string_truncate(log,
                             environment_filter_output(&(OutputFilter){0}, log->str, log->len));
}

static GString *convert_status(const char *path, const GString *content G_GNUC_UNUSED)
{
    g_autoptr(json_t) status = json_read_file(path, NULL);
    if (!status)
        return NULL;

    g_autofree char *folder = g_path_get_dirname(path);
    upgrade_status(status, folder);
    return json_counts_to_text(status, JSON_INDENT(2) | JSON_REAL_PRECISION(STATUS_DIGITS));
}

static bool rewrite_files(const char *folder, const char *pattern, Converter convert,
                          GError **error)
{
    g_autoptr(GPtrArray) paths = folder_glob(folder, pattern);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autoptr(GString) old = file_read(path, error);
        if (!old)
            return false;

        g_autoptr(GString) converted = convert(path, old);
        if (!converted)
            unlink(path);
        else if (!g_string_equal(converted, old) && !file_write(path, converted, error))
            return false;
    }
    return true;
}

bool upgrade_folder(const char *folder, const char *target, GError **error)
{
    g_autoptr(CampaignSettings) settings = settings_load(folder, error);
    if (!settings)
        return false;
    if (settings->version == CAMPAIGN_VERSION)
        return true;

    if (!note_rebuild(folder, target, error))
        return false;
    if (!copy_inputs(folder, error))
        return false;
    if (!rewrite_artifacts(folder, error))
        return false;
    if (!rewrite_files(folder, INSTANCES_FOLDER "/*.fuzzer", convert_fuzzer, error))
        return false;
    if (!rewrite_files(folder, "fuzzer*.log{,.old}", convert_log, error))
        return false;
    if (!rewrite_files(folder, STATUS_FILES, convert_status, error))
        return false;

    settings->version = CAMPAIGN_VERSION;
    return settings_save(settings, folder, error);
}
