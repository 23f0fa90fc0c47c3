#include "forecast/forecast_file.h"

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

static const char *const term_names[N_FORECAST_TERMS] = {"level", "recent_bugs", "edge_growth"};

static const Field positive_fields[] = {{"size", offsetof(Forecaster, size)},
                                        {"youngest_s", offsetof(Forecaster, youngest_s)},
                                        {"oldest_s", offsetof(Forecaster, oldest_s)},
                                        {"most_bugs", offsetof(Forecaster, most_bugs)}};

static const Field status_fields[] = {{"age_s", offsetof(Forecast, age_s)},
                                      {"ahead_s", offsetof(Forecast, ahead_s)},
                                      {"expected_bugs", offsetof(Forecast, expected_bugs)},
                                      {"low", offsetof(Forecast, low)},
                                      {"high", offsetof(Forecast, high)},
                                      {"chance_of_bug", offsetof(Forecast, chance_of_bug)},
                                      {"next_bug_s", offsetof(Forecast, next_bug_s)}};

static bool read_weight(const json_t *object, const char *key, const char *path, double *weight,
                        GError **error)
{
    *weight = json_number_at(object, key);
    return (json_is_number(json_at(object, key)) && fabs(*weight) <= LARGEST_WEIGHT) ||
           fail(error, "%s: \"%s\" must be a number from -%d to %d", path, key, LARGEST_WEIGHT,
                LARGEST_WEIGHT);
}

bool forecaster_load(const char *named_path, Forecaster *f, GError **error)
{
    g_autofree char *path = named_path ? g_strdup(named_path) : bundled_path(BUNDLED_FILE);
    g_autoptr(json_t) document = json_read_file(path, error);
    if (!document || !json_check_format(document, path, FORMAT, VERSION, error))
        return false;

    for (size_t i = 0; i < N_FORECAST_TERMS; i++)
        if (!read_weight(json_at(document, "with_edges"), term_names[i], path, &f->with_edges[i],
                         error) ||
            !read_weight(json_at(document, "without_edges"), term_names[i], path,
                         &f->without_edges[i], error))
            return false;

    for (size_t i = 0; i < G_N_ELEMENTS(positive_fields); i++) {
        double number = json_number_at(document, positive_fields[i].key);
        if (!(number > 0))
            return fail(error, "%s: \"%s\" must be a number above 0", path, positive_fields[i].key);
        G_STRUCT_MEMBER(double, f, positive_fields[i].offset) = number;
    }
    return read_weight(document, "size_power", path, &f->size_power, error);
}

static json_t *weights_to_json(const double *weights)
{
    json_t *object = json_object();
    for (size_t i = 0; i < N_FORECAST_TERMS; i++)
        json_object_set_new(object, term_names[i], json_from_number(round(weights[i] * 1e4) / 1e4));
    return object;
}

GString *forecaster_to_json(const Forecaster *f, json_t *provenance)
{
    g_autoptr(json_t) document =
        json_pack("{ss si so so sf}", "format", FORMAT, "version", VERSION, "with_edges",
                  weights_to_json(f->with_edges), "without_edges",
                  weights_to_json(f->without_edges), "size_power", f->size_power);

    for (size_t i = 0; i < G_N_ELEMENTS(positive_fields); i++)
        json_object_set_new(
            document, positive_fields[i].key,
            json_from_number(G_STRUCT_MEMBER(double, f, positive_fields[i].offset)));
    json_object_set_new(document, "provenance", provenance);
    return json_to_text(document, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
}

json_t *forecast_to_status(const Forecaster *f, const Trial *trial)
{
    if (!trial->samples->len)
        return json_null();

    Past past = past_at(trial, INFINITY);
    Forecast forecast = forecast_ahead(f, &past, past.age_s);
    g_autofree char *caveat = forecast_caveat(f, &past);

    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(status_fields); i++) {
        double number = G_STRUCT_MEMBER(double, &forecast, status_fields[i].offset);
        json_object_set_new(object, status_fields[i].key,
                            json_from_number(round(number * 1e4) / 1e4));
    }
    json_object_set_new(object, "outside", caveat ? json_string(caveat) : json_null());
    return object;
}

Forecast forecast_from_status(const json_t *object)
{
    Forecast forecast;
    for (size_t i = 0; i < G_N_ELEMENTS(status_fields); i++)
        G_STRUCT_MEMBER(double, &forecast, status_fields[i].offset) =
            json_number_at(object, status_fields[i].key);
    return forecast;
}
