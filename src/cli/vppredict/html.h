/* Writes the page of vppredict --html. */
#pragma once

#include "predict/advice/ranking.h"

GString *html_page(const Ranking *ranking, const char *table, bool per_line);
