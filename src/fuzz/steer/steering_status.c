#include "fuzz/steer/steering_status.h"

#include <math.h>

const char *const place_state_names[] = {
    [PLACE_ACTIVE] = "active", [PLACE_PAUSED] = "paused", [PLACE_FINISHED] = "finished", NULL};

PlaceFigures *place_figures_new(void)
{
    PlaceFigures *place = g_new(PlaceFigures, 1);
    *place = (PlaceFigures){.file = g_strdup(""), .function = g_strdup("")};
    return place;
}

static void place_figures_free(PlaceFigures *place)
{
    g_free(place->file);
    g_free(place->function);
    g_free(place);
}

void steering_status_init(SteeringStatus *status)
{
    *status = (SteeringStatus){
        .mode = g_strdup(""),
        .places = g_ptr_array_new_with_free_func((GDestroyNotify)place_figures_free),
        .steered_turns = NAN,
        .far_turns = NAN};
}

void steering_status_clear(SteeringStatus *status)
{
    g_free(status->mode);
    g_ptr_array_unref(status->places);
}
