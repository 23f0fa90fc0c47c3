/* model.json; docs/formats.md describes it. */
#include "base/text.h"
#include "learn/model.h"

#define MODEL_FORMAT "greenfuzz model"
#define MODEL_VERSION 1

static json_t *member_to_json(const Model *model, const Member *member)
{
    json_t *inputs = json_array();
    for (guint i = 0; i < member->kept->len; i++) {
        KeptFeature kept = g_array_index(member->kept, KeptFeature, i);
        json_array_append_new(
            inputs,
            floats_to_json((float[]){(float)kept.feature, kept.fill, kept.low, kept.range}, 4));
    }
    return json_pack("{soso}", "inputs", inputs, "predictor",
                     model->learner->save(member->predictor));
}

GString *model_to_json(const Model *model)
{
    json_t *features = json_array(), *members = json_array();
    for (guint i = 0; i < model->features->len; i++)
        json_array_append_new(features, json_from_text(model->features->pdata[i]));
    for (guint i = 0; i < model->members->len; i++)
        json_array_append_new(members,
                              member_to_json(model, &g_array_index(model->members, Member, i)));
    g_autofree char *setting = setting_text(model->learner, &model->setting);
    g_autoptr(json_t) document = json_pack(
        "{ss si ss ss sO so ss sb so so}", "format", MODEL_FORMAT, "version", MODEL_VERSION,
        "learner", model->learner->name, "setting", setting, "provenance", model->provenance,
        "features", features, "scale", model->centre_projects ? "project" : "none", "ccn_floor",
        model->ccn_floor, "recall_cutoffs",
        floats_to_json((float *)model->recall_cutoffs->data, model->recall_cutoffs->len), "members",
        members);
    return json_to_text(document, JSON_COMPACT | JSON_REAL_PRECISION(9));
}

static bool load_member(Model *model, const json_t *saved)
{
    const json_t *inputs = json_at(saved, "inputs");
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(KeptFeature));
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        g_autoptr(GArray) numbers = floats_from_json(json_array_get(inputs, i));
        const float *n = numbers && numbers->len == 4 ? (float *)numbers->data : NULL;
        if (!n || !(n[0] >= 0 && n[0] < model->features->len && n[0] == floorf(n[0]) && n[3] > 0))
            return false;
        KeptFeature entry = {(guint32)n[0], n[1], n[2], n[3]};
        g_array_append_val(kept, entry);
    }
    Member member = {kept, kept->len <= model->features->len
                               ? model->learner->load(json_at(saved, "predictor"), kept->len)
                               : NULL};
    if (!member.predictor)
        return false;
    g_array_ref(kept);
    g_array_append_val(model->members, member);
    return true;
}

/* Returns the key that is damaged, or NULL. */
static const char *load_parts(Model *model, const json_t *document)
{
    const json_t *features = json_at(document, "features"), *members = json_at(document, "members");
    for (size_t i = 0; i < json_array_size(features); i++) {
        if (!json_is_string(json_array_get(features, i)))
            return "features";
        strings_add(model->features, json_string_value(json_array_get(features, i)));
    }
    if (!text_in(json_text_at(document, "scale"), "none project"))
        return "scale";
    model->centre_projects = g_str_equal(json_text_at(document, "scale"), "project");
    model->ccn_floor = json_is_true(json_at(document, "ccn_floor"));
    json_object_update(model->provenance, json_at(document, "provenance"));
    g_autoptr(GArray) cutoffs = floats_from_json(json_at(document, "recall_cutoffs"));
    if (!cutoffs)
        return "recall_cutoffs";
    g_array_append_vals(model->recall_cutoffs, cutoffs->data, cutoffs->len);
    for (size_t i = 0; i < json_array_size(members); i++)
        if (!load_member(model, json_array_get(members, i)))
            return "members";
    return model->members->len ? NULL : "members";
}

Model *model_load(const char *path, GError **error)
{
    g_autoptr(json_t) document = json_read_file(path, error);
    if (!document || !json_check_format(document, path, MODEL_FORMAT, MODEL_VERSION, error))
        return NULL;
    const Learner *learner = learner_named(json_text_at(document, "learner"));
    g_autoptr(GArray) grid =
        learner ? learner_grid(learner, json_text_at(document, "setting"), NULL) : NULL;
    g_autoptr(Model) model =
        grid && grid->len == 1 ? model_new(learner, (Setting *)grid->data) : NULL;
    const char *damaged = model ? load_parts(model, document) : learner ? "setting" : "learner";
    if (damaged)
        return fail_null(error,
                         "%s: the model is damaged: \"%s\" is missing or holds an impossible "
                         "value; train it again",
                         path, damaged);
    return g_steal_pointer(&model);
}
