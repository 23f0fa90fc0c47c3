/* Writes the page of vppredict --html. */
#pragma once

#include "advice/ranking.h"

GString *html_page(const Ranking *ranking, const char *table, bool per_line);
