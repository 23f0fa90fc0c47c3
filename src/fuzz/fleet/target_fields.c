#include "fuzz/fleet/target_fields.h"

#include "fuzz/fleet/history.h"

static const Field reason_fields[] = {
    FIELD_AS("first_turn", TimeByReason, s[TURN_FIRST]),
    FIELD_AS("floor", TimeByReason, s[TURN_BELOW_FLOOR]),
    FIELD_AS("cheapest", TimeByReason, s[TURN_CHEAPEST]),
    FIELD_AS("equal", TimeByReason, s[TURN_EQUAL]),
    FIELDS_END,
};

static const Field gain_fields[] = {
    FIELD(SourceGain, inputs),
    FIELD(SourceGain, edges),
    FIELDS_END,
};

static const Field gains_fields[] = {
    FIELD_AS("project", SourceGains, of[SOURCE_PROJECT], .fields = gain_fields),
    FIELD_AS("seeds", SourceGains, of[SOURCE_SEEDS], .fields = gain_fields),
    FIELD_AS("shifted", SourceGains, of[SOURCE_SHIFTED], .fields = gain_fields),
    FIELD_AS("other_build", SourceGains, of[SOURCE_OTHER_BUILD], .fields = gain_fields),
    FIELD_AS("other_target", SourceGains, of[SOURCE_OTHER_TARGET], .fields = gain_fields),
    FIELD(SourceGains, untried),
    FIELDS_END,
};

const Field target_figures_fields[] = {
    FIELD(TargetFigures, cpu_s),
    FIELD(TargetFigures, fuzzer_cpu_s),
    FIELD(TargetFigures, check_cpu_s),
    FIELD(TargetFigures, steered_s),
    FIELD(TargetFigures, inputs),
    FIELD(TargetFigures, edges, .empty = EMPTY_LEFT_OUT),
    FIELD_AS("by_ground_s", TargetFigures, by_reason, .fields = reason_fields),
    FIELD(TargetFigures, reach, .words = change_reach_names, .empty = EMPTY_LEFT_OUT),
    FIELD(TargetFigures, gains, .fields = gains_fields),
    FIELD(TargetFigures, has_partial_turn),
    FIELDS_END,
};

json_t *history_write(const void *member)
{
    const Trial *history = *(Trial *const *)member;
    json_t *samples = json_array();

    for (guint i = 0; i < history->samples->len; i++) {
        const Tick *tick = trial_sample(history, i);
        json_array_append_new(
            samples, json_pack("[fff]", tick->time_s, tick->bugs, tick->values[MEASURE_COVERAGE]));
    }
    return samples;
}

void history_read(const json_t *samples, void *member)
{
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *numbers = json_array_get(samples, i);
        Tick tick = history_tick(json_number_value(json_array_get(numbers, 0)),
                                 json_number_value(json_array_get(numbers, 1)),
                                 json_number_value(json_array_get(numbers, 2)));
        history_add(*(Trial **)member, tick, false);
    }
}
