#include "stopping/forecast/provenance.h"

#include "stopping/timeline/trial.h"

json_t *forecast_provenance(const char *made_by, const GPtrArray *paths, const GPtrArray *trials)
{
    json_t *files = json_array();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        json_array_append_new(files, json_from_text(name));
    }

    json_t *subjects = json_array();
    for (size_t i = 0; i < trials->len; i += trials_group_size(trials, i, false)) {
        const Trial *trial = trials->pdata[i];
        json_array_append_new(subjects, json_from_text(trial->subject));
    }

    json_t *provenance = json_object();
    json_object_set_new(provenance, "made_by", json_string(made_by));
    json_object_set_new(provenance, "data", files);
    json_object_set_new(provenance, "trials", json_integer(trials->len));
    json_object_set_new(provenance, "bugs", json_from_number(trials_bugs(trials, 0, trials->len)));
    json_object_set_new(provenance, "subjects", subjects);
    return provenance;
}
