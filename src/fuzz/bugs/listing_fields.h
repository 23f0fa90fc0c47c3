/* The keys under which status.json and result.json have a Listing and its parts. */
#pragma once

#include "base/fields.h"
#include "fuzz/bugs/listing.h"

/* Ends in NULL. */
extern const char *const bug_state_names[N_BUG_STATES + 1];

extern const Field listing_fields[];
extern const Field listed_bug_fields[];
/* Of a Testcase that is no bug's. */
extern const Field listed_input_fields[];

#define LISTED_BUGS .fields = listed_bug_fields, .create = (void *(*)(void))listed_bug_new
#define LISTED_INPUTS .fields = listed_input_fields, .create = (void *(*)(void))testcase_new
