#include "stopping/forecast/forecast_file.h"

#include "base/files.h"

#include <math.h>

#define FORMAT "greenfuzz forecast"
#define VERSION 1
#define BUNDLED_FILE "models/forecast.json"
/* Far beyond any fit, and small enough for every power to be finite. */
#define LARGEST_WEIGHT 20

typedef struct {
    const char *key;
    size_t offset;
} Field;

static const char *const term_names[N_FORECAST_TERMS] = {
    [FORECAST_INTERCEPT] = "level",
    [FORECAST_RECENT_BUGS] = "recent_bugs",
    [FORECAST_EDGE_GROWTH] = "edge_growth",
};

static const Field positive_fields[] = {{"size", offsetof(Forecaster, size)},
                                        {"youngest_s", offsetof(Forecaster, youngest_s)},
                                        {"oldest_s", offsetof(Forecaster, oldest_s)},
                                        {"most_bugs", offsetof(Forecaster, most_bugs)}};

static bool read_weight(const json_t *object, const char *key, const char *path, double *weight,
                        GError **error)
{
    *weight = json_number_at(object, key);
    if (!json_is_number(json_at(object, key)) || !(fabs(*weight) <= LARGEST_WEIGHT))
        return fail(error, "%s: \"%s\" must be a number from -%d to %d", path, key, LARGEST_WEIGHT,
                    LARGEST_WEIGHT);
    return true;
}

bool forecaster_load(const char *named_path, Forecaster *forecaster, GError **error)
{
    g_autofree char *path = named_path ? g_strdup(named_path) : bundled_path(BUNDLED_FILE);
    g_autoptr(json_t) document = json_read_file(path, error);
    if (!document)
        return false;
    if (!json_check_format(document, path, FORMAT, VERSION, error))
        return false;

    const json_t *with_edges = json_at(document, "with_edges");
    const json_t *without_edges = json_at(document, "without_edges");
    for (size_t i = 0; i < N_FORECAST_TERMS; i++) {
        if (!read_weight(with_edges, term_names[i], path, &forecaster->with_edges[i], error))
            return false;
        if (!read_weight(without_edges, term_names[i], path, &forecaster->without_edges[i], error))
            return false;
    }

    for (size_t i = 0; i < G_N_ELEMENTS(positive_fields); i++) {
        const Field *field = &positive_fields[i];
        double number = json_number_at(document, field->key);
        if (!(number > 0))
            return fail(error, "%s: \"%s\" must be a number above 0", path, field->key);
        G_STRUCT_MEMBER(double, forecaster, field->offset) = number;
    }

    return read_weight(document, "size_power", path, &forecaster->size_power, error);
}

static json_t *to_four_decimals(double number)
{
    return json_from_number(round(number * 1e4) / 1e4);
}

static json_t *weights_to_json(const double *weights)
{
    json_t *object = json_object();
    for (size_t i = 0; i < N_FORECAST_TERMS; i++)
        json_object_set_new(object, term_names[i], to_four_decimals(weights[i]));
    return object;
}

GString *forecaster_to_json(const Forecaster *forecaster, json_t *provenance)
{
    g_autoptr(json_t) document = json_pack("{ss si}", "format", FORMAT, "version", VERSION);
    json_object_set_new(document, "with_edges", weights_to_json(forecaster->with_edges));
    json_object_set_new(document, "without_edges", weights_to_json(forecaster->without_edges));
    json_object_set_new(document, "size_power", json_real(forecaster->size_power));

    for (size_t i = 0; i < G_N_ELEMENTS(positive_fields); i++) {
        double number = G_STRUCT_MEMBER(double, forecaster, positive_fields[i].offset);
        json_object_set_new(document, positive_fields[i].key, json_from_number(number));
    }

    json_object_set_new(document, "provenance", provenance);
    return json_to_text(document, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
}
