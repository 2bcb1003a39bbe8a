/* The times in a log, which Windows writes in the form of the machine's locale, and what they tell
 * of the order of day and month. */
#pragma once

#include "values/temporal.h"

#define NO_TIME G_GINT64_CONSTANT(-1)

typedef struct {
    gint64 ticks[2]; /* by DateOrder; NO_TIME where that gives no date */
    bool has_zone;
    bool has_time_of_day;
} Stamp;

/* Leaves both readings at NO_TIME if it fails. */
bool stamp_parse(Text text, Stamp *stamp);

/* Like 30:07.5, which is all that Excel saves of a time with a fraction of a second. */
bool stamp_is_cut_to_minutes(Text text);

static inline bool stamp_is_ambiguous(const Stamp *stamp)
{
    return stamp->ticks[ORDER_DMY] != stamp->ticks[ORDER_MDY] &&
           stamp->ticks[ORDER_DMY] != NO_TIME && stamp->ticks[ORDER_MDY] != NO_TIME;
}

/* The only reading, or else the one with the day first. */
static inline gint64 stamp_ticks(const Stamp *stamp)
{
    return stamp->ticks[stamp->ticks[ORDER_DMY] == NO_TIME ? ORDER_MDY : ORDER_DMY];
}

/* The other reading of an ambiguous one. */
gint64 swap_day_and_month(gint64 ticks);

/* The machine that ran the package wrote the times in a message, and the one that made the export
 * those beside it, so each has its own order. */
typedef enum {
    CLOCK_OF_PACKAGE,
    CLOCK_OF_EXPORT,
    CLOCK_COUNT,
} Clock;

/* Starts from {0}. */
typedef struct {
    bool is_ruled_out[2][2]; /* by the orders of the two clocks */
} OrderEvidence;

/* Takes the two times of one record, of which either may be missing. */
void order_evidence_add(OrderEvidence *evidence, const Stamp stamps[CLOCK_COUNT]);

/* Whether the evidence leaves this order possible for the clock. */
bool order_evidence_allows(const OrderEvidence *evidence, Clock clock, DateOrder order);

/* The seconds by which the package's time of a record is ahead of the export's, in the readings
 * that are closest. Fails, and gives 0, unless both are there and may tell the same moment. */
bool stamps_find_lead(const Stamp stamps[CLOCK_COUNT], gint32 *lead);
