/* What the names of tables and columns suggest about the references among them. */
#pragma once

#include "base/text.h"

/* A name, boiled down: "dim_Customers", "c_custkey" and "ShipToAddressID" have the stems
 * "customer", "cust" and "shiptoaddress". That of "id" is empty. */
typedef struct {
    GStrv words; /* of the stem, each in the singular */
    char *stem;
    bool is_like_id;
    bool is_measure; /* like "quantity" or "year" */
    bool is_role;    /* like "manager", which points to a row of its own table */
} Label;

Label label_of_column(const char *name);
Label label_of_table(const char *dataset);
void label_clear(Label *label);

/* From here on, a name all but says that it refers to the other. */
#define CLEAR_AFFINITY 0.85

/* From 0 to 1, how well a column's name fits the name of the thing that it might refer to. */
double label_affinity(const Label *column, const Label *thing);

/* Whether that is at least CLEAR_AFFINITY, which is far quicker to tell. */
bool label_names(const Label *column, const Label *thing);
