/* Writes and reads model.json, which docs/formats.md describes. */
#include "base/text.h"
#include "predict/learn/model.h"

#define MODEL_FORMAT "greenfuzz model"
#define MODEL_VERSION 1
/* So many digits hold any float exactly. */
#define FLOAT_DIGITS 9

/* A KeptFeature is saved as a list of these numbers. */
enum {
    INPUT_FEATURE,
    INPUT_FILL,
    INPUT_LOW,
    INPUT_RANGE,
    INPUT_LENGTH
};

static json_t *input_to_json(const KeptFeature *input)
{
    const float numbers[INPUT_LENGTH] = {
        [INPUT_FEATURE] = (float)input->feature,
        [INPUT_FILL] = input->fill,
        [INPUT_LOW] = input->low,
        [INPUT_RANGE] = input->range,
    };
    return floats_to_json(numbers, INPUT_LENGTH);
}

static json_t *member_to_json(const Model *model, const Member *member)
{
    json_t *inputs = json_array();
    for (guint i = 0; i < member->kept->len; i++)
        json_array_append_new(inputs, input_to_json(&g_array_index(member->kept, KeptFeature, i)));

    json_t *predictor = model->learner->save(member->predictor);
    return json_pack("{so so}", "inputs", inputs, "predictor", predictor);
}

GString *model_to_json(const Model *model)
{
    json_t *features = json_array();
    for (guint i = 0; i < model->features->len; i++)
        json_array_append_new(features, json_from_text(model->features->pdata[i]));

    json_t *members = json_array();
    for (guint i = 0; i < model->members->len; i++) {
        const Member *member = &g_array_index(model->members, Member, i);
        json_array_append_new(members, member_to_json(model, member));
    }

    g_autofree char *setting = setting_text(model->learner, &model->setting);
    const char *scale = model->centre_projects ? "project" : "none";
    json_t *cutoffs =
        floats_to_json((float *)model->recall_cutoffs->data, model->recall_cutoffs->len);

    g_autoptr(json_t) document = json_object();
    json_object_set_new(document, "format", json_string(MODEL_FORMAT));
    json_object_set_new(document, "version", json_integer(MODEL_VERSION));
    json_object_set_new(document, "learner", json_string(model->learner->name));
    json_object_set_new(document, "setting", json_string(setting));
    json_object_set(document, "provenance", model->provenance);
    json_object_set_new(document, "features", features);
    json_object_set_new(document, "scale", json_string(scale));
    json_object_set_new(document, "ccn_floor", json_boolean(model->ccn_floor));
    json_object_set_new(document, "recall_cutoffs", cutoffs);
    json_object_set_new(document, "members", members);

    return json_to_text(document, JSON_COMPACT | JSON_REAL_PRECISION(FLOAT_DIGITS));
}

static bool load_input(const json_t *saved, size_t features, KeptFeature *input)
{
    g_autoptr(GArray) list = floats_from_json(saved);
    if (!list || list->len != INPUT_LENGTH)
        return false;

    const float *numbers = (float *)list->data;
    if (!float_is_index(numbers[INPUT_FEATURE], features) || !(numbers[INPUT_RANGE] > 0))
        return false;

    *input = (KeptFeature){
        .feature = (guint32)numbers[INPUT_FEATURE],
        .fill = numbers[INPUT_FILL],
        .low = numbers[INPUT_LOW],
        .range = numbers[INPUT_RANGE],
    };
    return true;
}

static bool load_member(Model *model, const json_t *saved)
{
    const json_t *inputs = json_at(saved, "inputs");
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(KeptFeature));
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        KeptFeature input;
        if (!load_input(json_array_get(inputs, i), model->features->len, &input))
            return false;
        g_array_append_val(kept, input);
    }
    if (kept->len > model->features->len)
        return false;

    void *predictor = model->learner->load(json_at(saved, "predictor"), kept->len);
    if (!predictor)
        return false;

    Member member = {.kept = g_steal_pointer(&kept), .predictor = predictor};
    g_array_append_val(model->members, member);
    return true;
}

static bool load_members(Model *model, const json_t *members)
{
    for (size_t i = 0; i < json_array_size(members); i++)
        if (!load_member(model, json_array_get(members, i)))
            return false;
    return model->members->len > 0;
}

static bool load_features(Model *model, const json_t *features)
{
    for (size_t i = 0; i < json_array_size(features); i++) {
        const json_t *name = json_array_get(features, i);
        if (!json_is_string(name))
            return false;
        strings_add(model->features, json_string_value(name));
    }
    return true;
}

/* Returns the key that is damaged, or NULL. */
static const char *load_parts(Model *model, const json_t *document)
{
    if (!load_features(model, json_at(document, "features")))
        return "features";

    const char *scale = json_text_at(document, "scale");
    if (!text_is_one_of(scale, "none project"))
        return "scale";
    model->centre_projects = g_str_equal(scale, "project");
    model->ccn_floor = json_is_true(json_at(document, "ccn_floor"));
    json_object_update(model->provenance, json_at(document, "provenance"));

    g_autoptr(GArray) cutoffs = floats_from_json(json_at(document, "recall_cutoffs"));
    if (!cutoffs)
        return "recall_cutoffs";
    g_array_append_vals(model->recall_cutoffs, cutoffs->data, cutoffs->len);

    if (!load_members(model, json_at(document, "members")))
        return "members";
    return NULL;
}

static Model *fail_as_damaged(const char *path, const char *key, GError **error)
{
    return fail_null(error,
                     "%s: the model is damaged: \"%s\" is missing or holds an impossible value; "
                     "train it again",
                     path, key);
}

Model *model_load(const char *path, GError **error)
{
    g_autoptr(json_t) document = json_read_file(path, error);
    if (!document)
        return NULL;
    if (!json_check_format(document, path, MODEL_FORMAT, MODEL_VERSION, error))
        return NULL;

    const Learner *learner = learner_named(json_text_at(document, "learner"));
    if (!learner)
        return fail_as_damaged(path, "learner", error);

    /* A complete setting narrows the grid to one point. */
    g_autoptr(GArray) grid = learner_grid(learner, json_text_at(document, "setting"), NULL);
    if (!grid || grid->len != 1)
        return fail_as_damaged(path, "setting", error);

    g_autoptr(Model) model = model_new(learner, &g_array_index(grid, Setting, 0));
    const char *damaged_key = load_parts(model, document);
    if (damaged_key)
        return fail_as_damaged(path, damaged_key, error);
    return g_steal_pointer(&model);
}
