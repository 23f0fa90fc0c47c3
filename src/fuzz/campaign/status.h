/* How a campaign stands. */
#pragma once

#include "fuzz/bugs/listing.h"
#include "fuzz/campaign/end_reason.h"
#include "fuzz/campaign/record.h"
#include "fuzz/steer/steering_status.h"
#include "stopping/rules/criterion.h"

/* A function that a report points at. */
typedef struct {
    char *function, *file;
    double risk; /* NaN when it is not known */
    bool is_in_binary;

    /* For a fleet. */
    GPtrArray *reached_by; /* the names of targets */
    size_t line;
    size_t lines, lines_run;  /* of those in focus that have code */
    GPtrArray *lines_not_run; /* their numbers, as strings */
} ListedFunction;

ListedFunction *listed_function_new(void);
void listed_function_free(ListedFunction *function);
GPtrArray *listed_functions_new(void);
ListedFunction *listed_function_of_row(const SubjectPredictions *predictions, size_t row);

typedef enum {
    CAMPAIGN_OWN, /* the caller runs it */
    CAMPAIGN_RUNNING,
    CAMPAIGN_ENDED,
    CAMPAIGN_KILLED, /* no instance runs, and it has no result */
    N_CAMPAIGN_STATES
} CampaignState;

/* Ends in NULL. */
extern const char *const campaign_state_names[N_CAMPAIGN_STATES + 1];

typedef struct {
    Forecast figures; /* for as long again as it has run; `age_s` is NaN when there are none */
    char *outside;    /* how it differs from the campaigns that were fitted on, or "" */
} StatusForecast;

/* A figure that is not known is NaN. */
typedef struct {
    double elapsed_s, inputs, cpu_s, edges;
    double functions, functions_covered, flagged, flagged_covered;
    double flagged_in_table, functions_in_table;
    double window_left_s;
    GPtrArray *unreached; /* ListedFunction: the riskiest flagged ones that no input has reached */
    StatusForecast forecast;
    Listing listing;
    char *missing; /* why functions cannot be measured, or "" */
    SteeringStatus steering;
    EndReason reason;
    double stop_s;
    CampaignState state;
} Status;

Status *status_new(void);
void status_free(Status *status);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Status, status_free)

/* `stopper` may be NULL. */
void status_add_coverage(Status *status, const Record *record, const Stopper *stopper,
                         double sample_s);
void status_add_forecast(Status *status, const Record *record, const Forecaster *forecaster);
