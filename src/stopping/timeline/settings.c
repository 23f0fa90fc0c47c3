#include "stopping/timeline/settings.h"

#include "base/fields.h"
#include "base/files.h"

#include <math.h>

#define FORMAT "greenfuzz campaign"

static json_t *write_unit(const void *counts_edges)
{
    return json_string(*(const bool *)counts_edges ? "edges" : "functions");
}

static void read_unit(const json_t *value, void *counts_edges)
{
    *(bool *)counts_edges = g_strcmp0(json_string_value(value), "edges") == 0;
}

static const Field settings_fields[] = {
    FIELD(CampaignSettings, version),
    FIELD_BY("coverage_unit", CampaignSettings, counts_edges, write_unit, read_unit),
    FIELD(CampaignSettings, max_time_s, .empty = EMPTY_LEFT_OUT),
    FIELD(CampaignSettings, min_time_s, .empty = EMPTY_LEFT_OUT),
    FIELD(CampaignSettings, min_inputs, .empty = EMPTY_LEFT_OUT),
    FIELD(CampaignSettings, sample_s, .empty = EMPTY_LEFT_OUT),
    FIELD(CampaignSettings, criterion, .empty = EMPTY_LEFT_OUT),
    FIELD(CampaignSettings, subject, .empty = EMPTY_LEFT_OUT),
    FIELDS_END,
};

bool settings_exist(const char *folder)
{
    return file_exists_below(folder, SETTINGS_FILE);
}

CampaignSettings *settings_load(const char *folder, GError **error)
{
    g_autoptr(CampaignSettings) settings = g_new(CampaignSettings, 1);
    *settings = (CampaignSettings){.version = CAMPAIGN_VERSION,
                                   .max_time_s = NAN,
                                   .min_time_s = NAN,
                                   .min_inputs = NAN,
                                   .sample_s = NAN,
                                   .criterion = g_strdup(""),
                                   .subject = g_strdup("")};
    if (!settings_exist(folder)) {
        settings->counts_edges = true;
        return g_steal_pointer(&settings);
    }

    g_autofree char *path = g_build_filename(folder, SETTINGS_FILE, NULL);
    g_autoptr(json_t) document = json_read_file(path, error);
    if (!document || !json_check_format(document, path, FORMAT, CAMPAIGN_VERSION, error))
        return NULL;
    if (!fields_read(settings_fields, document, settings, path, error))
        return NULL;
    return g_steal_pointer(&settings);
}

void settings_free(CampaignSettings *settings)
{
    if (!settings)
        return;

    g_free(settings->criterion);
    g_free(settings->subject);
    g_free(settings);
}

bool settings_save(const CampaignSettings *settings, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, SETTINGS_FILE, NULL);
    g_autoptr(json_t) document =
        settings_exist(folder) ? json_read_file(path, error) : json_pack("{ss}", "format", FORMAT);
    if (!document)
        return false;

    json_object_update_new(document, fields_write(settings_fields, settings));
    g_autoptr(GString) text = json_counts_to_text(document, JSON_INDENT(2));
    return file_write_below(folder, SETTINGS_FILE, text, error);
}

double settings_planned_s(const CampaignSettings *settings)
{
    if (!*settings->criterion || g_str_equal(settings->criterion, "none"))
        return 0;
    return isnan(settings->max_time_s) ? DEFAULT_MAX_TIME_S : settings->max_time_s;
}
