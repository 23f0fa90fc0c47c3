#include "fuzz/campaign/status_file.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/backlog.h"
#include "fuzz/bugs/listing_fields.h"
#include "fuzz/bugs/upgrade.h"
#include "fuzz/campaign/team.h"

#include <math.h>

#define SIGNIFICANT_DIGITS 12

static const Field function_fields[] = {
    FIELD(ListedFunction, function),
    FIELD(ListedFunction, file),
    FIELD_AS("prob_vuln", ListedFunction, risk),
    FIELD_AS("in_binary", ListedFunction, is_in_binary),
    FIELDS_END,
};

static const Field forecast_fields[] = {
    FIELD_AS("age_s", StatusForecast, figures.age_s),
    FIELD_AS("ahead_s", StatusForecast, figures.ahead_s),
    FIELD_AS("expected_bugs", StatusForecast, figures.expected_bugs),
    FIELD_AS("low", StatusForecast, figures.low),
    FIELD_AS("high", StatusForecast, figures.high),
    FIELD_AS("chance_of_bug", StatusForecast, figures.chance_of_bug),
    FIELD_AS("next_bug_s", StatusForecast, figures.next_bug_s),
    FIELD(StatusForecast, outside, .empty = EMPTY_NULL),
    FIELDS_END,
};

static const Field place_fields[] = {
    FIELD(PlaceFigures, file),
    FIELD(PlaceFigures, line),
    FIELD(PlaceFigures, function),
    FIELD(PlaceFigures, score),
    FIELD(PlaceFigures, state, .words = place_state_names),
    FIELD(PlaceFigures, hits),
    FIELD(PlaceFigures, interval_hits),
    FIELDS_END,
};

static const Field steering_fields[] = {
    FIELD(SteeringStatus, mode, .empty = EMPTY_LEFT_OUT),
    FIELD_AS("targets", SteeringStatus, places, .fields = place_fields,
             .create = (void *(*)(void))place_figures_new, .empty = EMPTY_LEFT_OUT),
    FIELD(SteeringStatus, steered_turns, .empty = EMPTY_LEFT_OUT),
    FIELD(SteeringStatus, far_turns, .empty = EMPTY_LEFT_OUT),
    FIELDS_END,
};

static const Field status_fields[] = {
    FIELD(Status, elapsed_s),
    FIELD(Status, inputs),
    FIELD(Status, functions),
    FIELD(Status, functions_covered),
    FIELD(Status, flagged),
    FIELD(Status, flagged_covered),
    FIELD(Status, flagged_in_table),
    FIELD(Status, functions_in_table),
    FIELD(Status, window_left_s),
    FIELD(Status, cpu_s),
    FIELD(Status, edges),
    FIELD(Status, unreached, .fields = function_fields,
          .create = (void *(*)(void))listed_function_new),
    FIELD(Status, forecast, .fields = forecast_fields),
    FIELD_AS(NULL, Status, listing, .fields = listing_fields),
    FIELD(Status, missing, .empty = EMPTY_LEFT_OUT),
    FIELD_AS(NULL, Status, steering, .fields = steering_fields),
    FIELD(Status, reason, .words = end_reason_names, .empty = EMPTY_LEFT_OUT),
    FIELD(Status, stop_s, .empty = EMPTY_LEFT_OUT),
    FIELD(Status, state, .words = campaign_state_names, .empty = EMPTY_LEFT_OUT),
    FIELDS_END,
};

json_t *status_to_json(const Status *status)
{
    json_t *object = fields_write(status_fields, status);
    if (isnan(status->forecast.figures.age_s))
        json_object_set_new(object, "forecast", json_null());
    return object;
}

GString *status_to_text(const Status *status)
{
    g_autoptr(json_t) object = status_to_json(status);
    return json_to_text(object, JSON_INDENT(2) | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
}

static bool write_as(const Status *status, const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GString) text = status_to_text(status);
    return file_write(path, text, error);
}

bool status_write(const Status *status, const char *folder, GError **error)
{
    return write_as(status, folder, STATUS_FILE, error);
}

bool status_finish(Status *status, const Record *record, EndReason reason, GError **error)
{
    status->reason = reason;
    status->stop_s = record_length_s(record);

    if (!write_as(status, record->folder, STATUS_FILE, error))
        return false;
    return write_as(status, record->folder, RESULT_FILE, error);
}

Status *status_read(const char *path, GError **error)
{
    g_autoptr(json_t) object = json_read_file(path, error);
    if (!object)
        return NULL;

    g_autofree char *folder = g_path_get_dirname(path);
    if (upgrade_is_due(folder))
        upgrade_status(object, folder);

    g_autoptr(Status) status = status_new();
    if (!fields_read(status_fields, object, status, path, error))
        return NULL;
    return g_steal_pointer(&status);
}

/* The folder may have moved, or have artifacts that came after its status. */
static void update_listing(Listing *listing, const char *folder, GPtrArray *warnings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Ledger) ledger = ledger_read_all(folder, &error);
    if (!ledger) {
        warning_add(warnings, "%s; the crashes are shown as they were last recorded",
                    error->message);
        return;
    }
    if (!file_exists_below(folder, CRASHES_FILE))
        return;

    g_autoptr(GHashTable) known = string_map_new(NULL);
    team_add_known(folder, known);
    for (guint i = 0; i < listing->bug_list->len; i++) {
        const ListedBug *bug = listing->bug_list->pdata[i];
        if (!bug->is_new)
            g_hash_table_add(known, g_strdup(bug->id));
    }

    listing_fill(listing, ledger, known);
}

Status *status_load(const char *folder, GPtrArray *warnings, GError **error)
{
    if (!settings_exist(folder))
        return fail_null(error, "%s: is no campaign folder of vpfuzz; it has no " SETTINGS_FILE,
                         folder);

    bool has_ended = file_exists_below(folder, RESULT_FILE);
    g_autofree char *path = g_build_filename(folder, has_ended ? RESULT_FILE : STATUS_FILE, NULL);
    Status *status = status_read(path, error);
    if (!status)
        return NULL;

    status->state = CAMPAIGN_ENDED;
    if (!has_ended)
        status->state = team_is_running(folder) ? CAMPAIGN_RUNNING : CAMPAIGN_KILLED;

    update_listing(&status->listing, folder, warnings);
    return status;
}
