/* Reduces the names of tables and columns to stems, which show what might refer to what. The words
 * that it knows are English. */
#pragma once

#include "base/text.h"

/* The stems of "dim_Customers", "c_custkey" and "ShipToAddressID" are "customer", "cust" and
 * "shiptoaddress". The stem of "id" is empty. */
typedef struct {
    GStrv words; /* of the stem, each in the singular */
    char *text;  /* those words, joined */
    bool is_like_id;
    bool is_measure; /* like "quantity" or "year" */
    bool is_role;    /* like "manager", which refers to a row of its own table */
} NameStem;

NameStem name_stem_of_column(const char *name);
NameStem name_stem_of_table(const char *dataset);
void name_stem_clear(NameStem *stem);

/* With at least this affinity, a column is clearly named after something. */
#define CLEAR_AFFINITY 0.85

/* Returns, from 0 to 1, how well a column's name fits that of a table or key it might refer to. */
double name_stem_affinity(const NameStem *column, const NameStem *target);

/* Whether the affinity is at least CLEAR_AFFINITY. This is much quicker than computing it. */
bool name_stem_is_named_after(const NameStem *column, const NameStem *target);
