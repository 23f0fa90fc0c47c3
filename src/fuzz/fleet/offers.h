/* The files that are offered to every target as seeds: those of --seeds, and the project's own. */
#pragma once

#include "base/scratch.h"
#include "fuzz/fleet/origins.h"

typedef struct {
    char *path;   /* absolute */
    char *origin; /* for a person */
    char *key;    /* a word that changes with its content */
    Source source;
    gint64 bytes;
    size_t shift; /* so many zeroes go before it */
    char *blob;   /* its id in git, which its content must still have; or NULL */
} Offer;

typedef struct {
    GPtrArray *list;  /* Offer. Those of --seeds come first, and each part by size. */
    Scratch *scratch; /* has the members of zip files; or NULL */
} Offers;

/* `project` and `paths` may be NULL. */
Offers *offers_gather(const char *project, GStrv paths, GPtrArray *warnings, GError **error);
void offers_free(Offers *offers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Offers, offers_free)

/* An empty list of Offer. */
GPtrArray *offer_list_new(void);
Offer *offer_new(const char *path, const char *origin, const char *key, Source source);
/* NULL when it cannot be read, or is not what git has stored. */
GString *offer_read(const Offer *offer);
